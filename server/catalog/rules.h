/* What makes a definition acceptable, and what the catalog fills in. Nothing here reads the database or a file.
 * Private to the catalog. */
#pragma once

#include "server/catalog/catalog.h"

#define SKEP_MAX_NAME_LENGTH 255 /* characters */
#define SKEP_MAX_PARTITION_KEYS 64

/* In bytes. PostgreSQL's indexes hold about 2,700. */
#define SKEP_MAX_PARTITION_NAME_SIZE 2000
#define SKEP_MAX_LOCATION_SIZE 2500

typedef enum {
    SKEP_NAME_DATABASE,
    SKEP_NAME_TABLE,
    SKEP_NAME_FUNCTION,
    SKEP_NAME_CATALOG,
} SkepNameKind;

/* Fails with INVALID_OBJECT. */
bool skep_name_check(const SkepActor *actor, SkepNameKind kind, const char *name, GError **error);

/* Folds a name in place. An absent one becomes `otherwise`, which may be NULL. */
void skep_name_settle(char **name, const char *otherwise);

/* An empty location becomes NULL, and under Hive's rules any other is normalised. */
bool skep_location_settle(const SkepActor *actor, char **location, GError **error);

/* The directory named `name` plus `suffix` in `parent`, whatever characters the name holds. */
char *skep_default_location(const char *parent, const char *name, const char *suffix);

/* Where a partition of this name lives unless told otherwise; NULL if the table has no location. */
char *skep_partition_default_location(const SkepTable *table, const char *name);

/* What comes before the name in each of those. */
char *skep_partition_default_prefix(const SkepTable *table);

/* The creation time to store: `usual`, unless the actor keeps the one given. */
static inline gint64 skep_creation_time(const SkepActor *actor, gint64 given, gint64 usual)
{
    return actor->keeps_times && given ? given : usual;
}

/* Sets transient_lastDdlTime if it is absent. */
void skep_stamp_ddl_time(SkepParams *parameters, gint64 now);

/* Copies into `*extra` the protocols' sections that it lacks, and drops those that it brings empty. */
void skep_extra_inherit(json_t **extra, const json_t *stored);

/* A reference to `given`, or to a copy in which names are folded and whatever only another protocol knows is carried
 * over from `stored`, which may be NULL. */
SkepDescriptor *skep_descriptor_settle(const SkepDescriptor *given, const SkepDescriptor *stored);

/* Completes and checks a table that is about to be written, but for its default location. `stored` is the version
 * that it replaces, or NULL. A broken rule is INVALID_OBJECT. */
bool skep_table_settle(const SkepActor *actor, SkepTable *table, const SkepTable *stored, GError **error);

/* Hive's rules on changing types, by position. Fails with INVALID_OPERATION. */
bool skep_columns_check_change(const SkepColumns *before, const SkepColumns *after, GError **error);

/* Whether Hive accepts the type: it looks at the first word only. */
bool skep_type_is_known(const char *type);

bool skep_columns_same_names(const SkepColumns *a, const SkepColumns *b);
bool skep_columns_same_types(const SkepColumns *a, const SkepColumns *b);
