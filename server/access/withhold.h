/* Keeps the secrets in parameters from read-only callers of Thrift and Glue. Engines act on what they read there, so
 * the rule is narrower than that of server/access/secrets.h, and it goes by the key, so that filters can follow it. */
#pragma once

#include "common/json.h"
#include "thrift/walker.h"

/* Lasts for one reply, and remembers what it made of each key. */
typedef struct SkepWithholder SkepWithholder;

SkepWithholder *skep_withholder_new(void);
void skep_withholder_free(SkepWithholder *withholder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepWithholder, skep_withholder_free)

/* Makes a walker that rewrites a Thrift method's result mask the secrets in its maps. */
void skep_withhold_in_walk(SkepWithholder *withholder, SkepThriftWalker *walker);

/* Masks, in place and at any depth, the secrets in the members called "Parameters". */
void skep_withhold_in_glue(json_t *reply);

/* A copy of a Hive event's message, with the secrets masked in the objects that it holds as Thrift's JSON. */
char *skep_withhold_in_event(const char *message);

/* Fails with DENIED if a filter on this parameter could give away what is masked. */
bool skep_withhold_check_filter(const char *key, GError **error);
