#include "server/catalog/tokens.h"

#include "server/catalog/credentials.h"
#include "server/catalog/event_store.h"
#include "server/catalog/internal.h"

enum {
    RANDOM_BYTES = 20
};

static SkepArg arg_hash(const char *token)
{
    return token ? skep_arg_take_text(g_compute_checksum_for_string(G_CHECKSUM_SHA256, token, -1))
                 : skep_arg_text(NULL);
}

char *skep_token_create(SkepCatalog *catalog, const SkepActor *actor, const char *name, bool admin, GError **error)
{
    if (!skep_credential_check_name("a token", name, error))
        return NULL;
    g_autofree char *token = skep_credential_random("skep_", RANDOM_BYTES, error);
    g_autoptr(SkepSession) session = token ? skep_write_begin(catalog, actor, error) : NULL;
    if (!session)
        return NULL;
    g_autoptr(SkepRows) inserted = skep_sql_query(
        session, "INSERT INTO tokens VALUES ($1, $2, $3, $4) ON CONFLICT (name) DO NOTHING",
        SKEP_ARGS(skep_arg_text(name), arg_hash(token), skep_arg_bool(admin), skep_arg_integer(skep_now())), error);
    if (!inserted)
        return NULL;
    if (skep_rows_affected(inserted) == 0)
        return skep_fail_null(error, SKEP_ERROR_ALREADY_EXISTS,
                              "a token named %s exists; revoke it or choose another name", name);
    skep_credentials_require(session);
    skep_write_audit(session, "create_token", name);
    return skep_write_commit(session, error) ? g_steal_pointer(&token) : NULL;
}

bool skep_token_revoke(SkepCatalog *catalog, const SkepActor *actor, const char *name, GError **error)
{
    g_autoptr(SkepSession) session = skep_write_begin(catalog, actor, error);
    if (!session)
        return false;
    g_autoptr(SkepRows) deleted =
        skep_sql_query(session, "DELETE FROM tokens WHERE name = $1", SKEP_ARGS(skep_arg_text(name)), error);
    if (!deleted)
        return false;
    if (skep_rows_affected(deleted) == 0)
        return skep_fail(error, SKEP_ERROR_NOT_FOUND, "no token has that name; 'skep tokens list' shows the names");
    skep_write_audit(session, "revoke_token", name);
    return skep_write_commit(session, error);
}

bool skep_tokens_reset(SkepCatalog *catalog, const SkepActor *actor, GError **error)
{
    g_autoptr(SkepSession) session = skep_write_begin(catalog, actor, error);
    if (!session)
        return false;
    skep_sql_queue(session, "TRUNCATE tokens, access_keys, credentials_required", SKEP_NO_ARGS);
    skep_write_audit(session, "reset_tokens", "*");
    return skep_write_commit(session, error);
}

json_t *skep_tokens_list(SkepCatalog *catalog, GError **error)
{
    g_autoptr(SkepRows) rows =
        skep_sql_read(catalog, "SELECT name, admin, create_time FROM tokens ORDER BY name", SKEP_NO_ARGS, error);
    if (!rows)
        return NULL;
    json_t *tokens = json_array();
    for (int row = 0; row < skep_rows_count(rows); row++)
        json_array_append_new(tokens, json_pack("{s:s, s:b, s:I}", "name", skep_rows_text(rows, row, 0), "admin",
                                                skep_rows_bool(rows, row, 1), "create_time",
                                                (json_int_t)skep_rows_integer(rows, row, 2)));
    return tokens;
}

void skep_token_check_clear(SkepTokenCheck *check)
{
    g_free(check->name);
    skep_access_key_clear(&check->key);
}

bool skep_token_check(SkepCatalog *catalog, const SkepShownCredentials *shown, SkepTokenCheck *out_check,
                      GError **error)
{
    g_autoptr(SkepRows) rows = skep_sql_read(
        catalog,
        "SELECT t.name, t.admin, k.name, k.access_key, k.secret, k.admin FROM credentials_required r"
        " LEFT JOIN tokens t ON t.hash = $1 OR t.name = $2"
        " LEFT JOIN access_keys k ON k.access_key = $3 WHERE r.single",
        SKEP_ARGS(arg_hash(shown->token), skep_arg_text(shown->name), skep_arg_text(shown->access_key)), error);
    if (!rows)
        return false;
    *out_check = (SkepTokenCheck){.required = skep_rows_count(rows) > 0};
    if (out_check->required) {
        out_check->name = g_strdup(skep_rows_text(rows, 0, 0));
        out_check->admin = skep_rows_bool(rows, 0, 1);
        out_check->key = (SkepAccessKey){g_strdup(skep_rows_text(rows, 0, 2)), g_strdup(skep_rows_text(rows, 0, 3)),
                                         g_strdup(skep_rows_text(rows, 0, 4)), skep_rows_bool(rows, 0, 5)};
    }
    return true;
}
