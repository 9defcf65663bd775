#include "server/catalog/access_keys.h"

#include "server/catalog/credentials.h"
#include "server/catalog/event_store.h"
#include "server/catalog/internal.h"
#include "server/catalog/seal.h"

void skep_access_key_clear(SkepAccessKey *key)
{
    g_free(key->name);
    g_free(key->access_key);
    g_free(key->secret);
}

static bool complete_pair(SkepAccessKey *key, GError **error)
{
    if (!key->access_key && !key->secret) {
        key->access_key = skep_credential_random("SKEP", 8, error);
        key->secret = key->access_key ? skep_credential_random("", 20, error) : NULL;
        return key->secret != NULL;
    }
    /* The access key is sent between `=` and `/` in a list parted by commas. */
    if (!key->access_key || !g_regex_match_simple("\\A[A-Za-z0-9_.@+-]{3,128}\\z", key->access_key, G_REGEX_RAW, 0))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "an access key is 3 to 128 letters, digits and . _ @ + -");
    if (!key->secret || !g_regex_match_simple("\\A[ -~]{8,1024}\\z", key->secret, G_REGEX_RAW, 0))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "a secret key is 8 to 1024 printable ASCII characters");
    return true;
}

bool skep_access_key_create(SkepCatalog *catalog, const SkepActor *actor, SkepAccessKey *key, const char *sealing_key,
                            GError **error)
{
    if (!skep_credential_check_name("a key", key->name, error) || !complete_pair(key, error))
        return false;
    g_autofree char *stored =
        sealing_key ? skep_seal(sealing_key, key->access_key, key->secret, error) : g_strdup(key->secret);
    g_autoptr(SkepSession) session = stored ? skep_write_begin(catalog, actor, error) : NULL;
    if (!session)
        return false;
    g_autoptr(SkepRows) inserted =
        skep_sql_query(session, "INSERT INTO access_keys VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING",
                       SKEP_ARGS(skep_arg_text(key->name), skep_arg_text(key->access_key), skep_arg_text(stored),
                                 skep_arg_bool(key->admin), skep_arg_integer(skep_now())),
                       error);
    if (!inserted)
        return false;
    if (skep_rows_affected(inserted) == 0)
        return skep_fail(error, SKEP_ERROR_ALREADY_EXISTS,
                         "a key with that name or access key exists; 'skep keys list' shows them");
    skep_credentials_require(session);
    skep_write_audit(session, "create_key", key->name);
    return skep_write_commit(session, error);
}

bool skep_access_keys_seal(SkepCatalog *catalog, const char *sealing_key, GError **error)
{
    static const SkepActor server = {.via = "server"};
    g_autoptr(SkepSession) session = skep_write_begin(catalog, &server, error);
    g_autoptr(SkepRows) rows =
        session ? skep_sql_query(session, "SELECT access_key, secret FROM access_keys ORDER BY name FOR UPDATE",
                                 SKEP_NO_ARGS, error)
                : NULL;
    if (!rows)
        return false;
    for (int row = 0; row < skep_rows_count(rows); row++) {
        const char *access_key = skep_rows_text(rows, row, 0);
        const char *secret = skep_rows_text(rows, row, 1);
        if (skep_is_sealed(secret))
            continue;
        char *sealed = skep_seal(sealing_key, access_key, secret, error);
        if (!sealed)
            return false;
        skep_sql_queue(session, "UPDATE access_keys SET secret = $2 WHERE access_key = $1",
                       SKEP_ARGS(skep_arg_text(access_key), skep_arg_take_text(sealed)));
    }
    return skep_write_commit(session, error);
}

bool skep_access_key_revoke(SkepCatalog *catalog, const SkepActor *actor, const char *name, GError **error)
{
    g_autoptr(SkepSession) session = skep_write_begin(catalog, actor, error);
    g_autoptr(SkepRows) deleted = session ? skep_sql_query(session, "DELETE FROM access_keys WHERE name = $1",
                                                           SKEP_ARGS(skep_arg_text(name)), error)
                                          : NULL;
    if (!deleted)
        return false;
    if (skep_rows_affected(deleted) == 0)
        return skep_fail(error, SKEP_ERROR_NOT_FOUND, "no key has that name; 'skep keys list' shows the names");
    skep_write_audit(session, "revoke_key", name);
    return skep_write_commit(session, error);
}

json_t *skep_access_keys_list(SkepCatalog *catalog, GError **error)
{
    g_autoptr(SkepRows) rows =
        skep_sql_read(catalog,
                      "SELECT coalesce(json_agg(k), '[]') FROM"
                      " (SELECT name, access_key, admin, create_time FROM access_keys ORDER BY name) k",
                      SKEP_NO_ARGS, error);
    return rows ? skep_rows_json(rows, 0, 0) : NULL;
}
