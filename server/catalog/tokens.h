/* Tokens, for both ports. Only their hashes are stored. */
#pragma once

#include "server/catalog/access_keys.h"

/* Returns the token, which cannot be had again. From now on loopback requests need one too. */
char *skep_token_create(SkepCatalog *catalog, const SkepActor *actor, const char *name, bool admin, GError **error);

bool skep_token_revoke(SkepCatalog *catalog, const SkepActor *actor, const char *name, GError **error);

/* Revokes every token and access key, and lets loopback requests go without one again. */
bool skep_tokens_reset(SkepCatalog *catalog, const SkepActor *actor, GError **error);

/* [{"name": ..., "admin": ..., "create_time": ...}], by name. */
json_t *skep_tokens_list(SkepCatalog *catalog, GError **error);

/* What a caller has shown. Any may be NULL. */
typedef struct {
    const char *token;
    const char *name; /* of a token, as a client certificate has proved it */
    const char *access_key;
} SkepShownCredentials;

typedef struct {
    bool required; /* a token or an access key has been made */
    char *name;    /* NULL if the token is unknown */
    bool admin;
    SkepAccessKey key; /* empty if the access key is unknown */
} SkepTokenCheck;

void skep_token_check_clear(SkepTokenCheck *check);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SkepTokenCheck, skep_token_check_clear)

/* Asks the database each time, so that a revocation holds at once on every server. */
bool skep_token_check(SkepCatalog *catalog, const SkepShownCredentials *shown, SkepTokenCheck *out_check,
                      GError **error);
