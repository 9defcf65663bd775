/* Access keys for the Glue API. They carry the same rights as tokens. */
#pragma once

#include "server/catalog/catalog.h"

typedef struct {
    char *name;
    char *access_key;
    char *secret;
    bool admin;
} SkepAccessKey;

void skep_access_key_clear(SkepAccessKey *key);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SkepAccessKey, skep_access_key_clear)

/* Stores the pair, first making one up if `key` has none, and sealing the secret unless `sealing_key` is NULL. From now
 * on loopback requests need credentials too. */
bool skep_access_key_create(SkepCatalog *catalog, const SkepActor *actor, SkepAccessKey *key, const char *sealing_key,
                            GError **error);

/* Seals the secrets that are stored in the clear. */
bool skep_access_keys_seal(SkepCatalog *catalog, const char *sealing_key, GError **error);

bool skep_access_key_revoke(SkepCatalog *catalog, const SkepActor *actor, const char *name, GError **error);

/* [{"name": ..., "access_key": ..., "admin": ..., "create_time": ...}], by name. */
json_t *skep_access_keys_list(SkepCatalog *catalog, GError **error);
