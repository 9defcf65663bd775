#include "server/catalog/grants.h"

#include "common/hash.h"
#include "server/catalog/database_store.h"
#include "server/catalog/databases.h"
#include "server/catalog/dependents.h"
#include "server/catalog/internal.h"
#include "server/catalog/role_store.h"
#include "server/catalog/rules.h"
#include "server/catalog/table_store.h"

/* The expressions of the index grants_once. */
#define OBJECT_KEY "coalesce(table_id, 0), coalesce(catalog, ''), coalesce(database, ''), coalesce(column_name, '')"
#define MATCHING                                                                                                       \
    " WHERE (" OBJECT_KEY ", grantee_type, grantee, upper(privilege))"                                                 \
    " = ($1, coalesce($2, ''), coalesce($3, ''), coalesce($4, ''), $5, $6, upper($7))"

static const char *const levels[] = {NULL, "global", "database", "table", "column"};

SkepGrants *skep_grants_new(void)
{
    SkepGrants *grants = g_new(SkepGrants, 1);
    grants->items = g_array_new(FALSE, FALSE, sizeof(SkepGrant));
    return grants;
}

void skep_grants_free(SkepGrants *grants)
{
    g_array_unref(grants->items);
    g_free(grants);
}

/* An object as its grants' rows name it. */
typedef struct {
    SkepGrantLevel level;
    gint64 table_id;
    const char *catalog;
    const char *database;
    const char *column;
} Target;

#define MATCHING_ARGS(target, grant, privilege)                                                                        \
    skep_arg_integer((target)->table_id), skep_arg_name((target)->catalog), skep_arg_name((target)->database),         \
        skep_arg_name((target)->column), skep_arg_text((grant)->grantee.type), skep_arg_text((grant)->grantee.name),   \
        skep_arg_take_text(g_strdup(privilege))

static bool find_target(SkepSession *session, const SkepGrantObject *object, Target *out, GError **error)
{
    *out = (Target){.level = object->level};
    if (object->level == SKEP_GRANT_ANY)
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "A grant needs an object");
    if (object->level == SKEP_GRANT_GLOBAL)
        return true;
    if (!object->name.database || (object->level != SKEP_GRANT_DATABASE && !object->name.table))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "A grant on a %s needs its name", levels[object->level]);
    if (object->level == SKEP_GRANT_DATABASE) {
        g_autoptr(SkepDatabase) database = skep_database_hold(session, &object->name, error);
        out->catalog = object->name.catalog && *object->name.catalog ? object->name.catalog : SKEP_DEFAULT_CATALOG;
        out->database = object->name.database;
        return database != NULL;
    }
    g_autoptr(SkepTable) table = skep_table_find(session, &object->name, error);
    if (!table)
        return false;
    out->table_id = table->id;
    out->column = object->level == SKEP_GRANT_COLUMN ? object->column : NULL;
    if (object->level == SKEP_GRANT_COLUMN && (!out->column || !*out->column))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "A grant on a column needs its name");
    return true;
}

static GStrv split_privileges(const SkepGrant *grant, GError **error)
{
    if (!skep_principal_check(&grant->grantee, error))
        return NULL;
    if (!grant->privilege || !*grant->privilege)
        return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "A grant to %s names no privilege", grant->grantee.name);
    GStrv privileges = g_strsplit(grant->privilege, ",", -1);
    for (char **privilege = privileges; *privilege; privilege++)
        g_strstrip(*privilege);
    return privileges;
}

static bool insert(SkepSession *session, const Target *target, const SkepGrant *grant, GError **error)
{
    g_auto(GStrv) privileges = split_privileges(grant, error);
    gint64 time = skep_creation_time(skep_session_actor(session), grant->create_time, skep_now());
    for (char **privilege = privileges; privilege && *privilege; privilege++)
        skep_sql_queue(session,
                       "INSERT INTO grants AS g (table_id, catalog, database, column_name, grantee_type, grantee,"
                       " privilege, level, grantor_type, grantor, grant_option, authorizer, create_time)"
                       " VALUES (nullif($1, 0), $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)"
                       " ON CONFLICT (" OBJECT_KEY ", grantee_type, grantee, upper(privilege),"
                       "  coalesce(grantor_type, ''), coalesce(grantor, ''))"
                       " DO UPDATE SET grant_option = g.grant_option OR $11",
                       SKEP_ARGS(MATCHING_ARGS(target, grant, *privilege), skep_arg_text(levels[target->level]),
                                 skep_arg_text(grant->grantor.type), skep_arg_text(grant->grantor.name),
                                 skep_arg_bool(grant->grant_option), skep_arg_text(grant->authorizer),
                                 skep_arg_integer(time)));
    return privileges != NULL;
}

bool skep_grants_insert(SkepSession *session, const SkepTable *table, const SkepGrants *grants, GError **error)
{
    const Target target = {.level = SKEP_GRANT_TABLE, .table_id = table->id};
    for (unsigned i = 0; i < grants->items->len; i++)
        if (!insert(session, &target, &g_array_index(grants->items, SkepGrant, i), error))
            return false;
    return true;
}

static void audit(SkepSession *session, const char *action, const SkepGrant *grant)
{
    const SkepName *name = &grant->object.name;
    g_autofree char *object = g_strjoin(".", name->database ? name->database : "*", name->table, NULL);
    g_autofree char *text = g_strdup_printf("%s on %s for %s", grant->privilege, object, grant->grantee.name);
    skep_write_audit(session, action, text);
}

bool skep_grants_add(SkepCatalog *catalog, const SkepActor *actor, const SkepGrants *grants, GError **error)
{
    g_autoptr(SkepSession) session = skep_write_begin(catalog, actor, error);
    for (unsigned i = 0; session && i < grants->items->len; i++) {
        const SkepGrant *grant = &g_array_index(grants->items, SkepGrant, i);
        Target target;
        if (!find_target(session, &grant->object, &target, error) || !skep_role_hold(session, &grant->grantee, error) ||
            !insert(session, &target, grant, error))
            return false;
        audit(session, "grant", grant);
    }
    return session && skep_write_commit(session, error);
}

/* `done` holds what this call has revoked: Trino names a privilege once for each of its grantors. */
static bool revoke_grant(SkepSession *session, const SkepGrant *grant, bool only_grant_option, GHashTable *done,
                         GError **error)
{
    Target target;
    g_auto(GStrv) privileges = split_privileges(grant, error);
    if (!privileges || !find_target(session, &grant->object, &target, error))
        return false;
    for (char **privilege = privileges; *privilege; privilege++) {
        g_autoptr(json_t) key =
            json_pack("[I, s?, s?, s?, s, s, s]", (json_int_t)target.table_id, target.catalog, target.database,
                      target.column, grant->grantee.type, grant->grantee.name, *privilege);
        if (key && !g_hash_table_add(done, skep_json_dump(key)))
            continue;
        g_autoptr(SkepRows) revoked = skep_sql_query(
            session,
            only_grant_option ? "UPDATE grants SET grant_option = false" MATCHING : "DELETE FROM grants" MATCHING,
            SKEP_ARGS(MATCHING_ARGS(&target, grant, *privilege)), error);
        if (!revoked)
            return false;
        if (skep_rows_affected(revoked) == 0)
            return skep_fail(error, SKEP_ERROR_NOT_FOUND, "No grant of %s on this %s to %s was found", *privilege,
                             target.level == SKEP_GRANT_GLOBAL ? "server" : levels[target.level], grant->grantee.name);
    }
    audit(session, "revoke", grant);
    return true;
}

bool skep_grants_revoke(SkepCatalog *catalog, const SkepActor *actor, const SkepGrants *grants, bool only_grant_option,
                        GError **error)
{
    g_autoptr(GHashTable) done = g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, NULL);
    g_autoptr(SkepSession) session = skep_write_begin(catalog, actor, error);
    for (unsigned i = 0; session && i < grants->items->len; i++)
        if (!revoke_grant(session, &g_array_index(grants->items, SkepGrant, i), only_grant_option, done, error))
            return false;
    return session && skep_write_commit(session, error);
}

static void select_object(SkepSqlBuilder *sql, const SkepGrantObject *object)
{
    if (object->level != SKEP_GRANT_ANY)
        skep_builder_bind(sql, " AND g.level = ", skep_arg_text(levels[object->level]));
    if (object->level == SKEP_GRANT_COLUMN && object->column)
        skep_builder_bind(sql, " AND g.column_name = ", skep_arg_name(object->column));
    if (object->level <= SKEP_GRANT_GLOBAL || !object->name.database)
        return;
    bool of_table = object->level != SKEP_GRANT_DATABASE;
    skep_builder_bind(
        sql, of_table ? " AND g.table_id = ANY (ARRAY(SELECT id FROM tables WHERE catalog = " : " AND g.catalog = ",
        skep_arg_catalog(object->name.catalog));
    skep_builder_bind(sql, of_table ? " AND database = " : " AND g.database = ", skep_arg_name(object->name.database));
    if (of_table && object->name.table)
        skep_builder_bind(sql, " AND name = ", skep_arg_name(object->name.table));
    skep_builder_add(sql, of_table ? "))" : "");
}

static void select_grantee(SkepSqlBuilder *sql, const SkepGrantQuery *query)
{
    if (query->inherited) {
        skep_builder_bind(sql,
                          " AND (g.grantee_type, g.grantee) IN (WITH RECURSIVE held(type, name) AS ("
                          " SELECT * FROM (SELECT ",
                          skep_arg_text(query->grantee.type));
        skep_builder_bind(sql, ", ", skep_arg_text(query->grantee.name));
        skep_builder_bind(sql, " COLLATE \"C\" UNION ALL SELECT 'GROUP', unnest(", skep_arg_texts(query->groups));
        skep_builder_add(sql, ") UNION ALL SELECT 'ROLE', 'public') direct UNION SELECT 'ROLE', m.role FROM held"
                              " JOIN role_members m ON m.member_type = held.type AND m.member = held.name)"
                              " SELECT * FROM held)");
    } else if (query->grantee.name) {
        skep_builder_bind(sql, " AND g.grantee = ", skep_arg_text(query->grantee.name));
        if (query->grantee.type)
            skep_builder_bind(sql, " AND g.grantee_type = ", skep_arg_text(query->grantee.type));
    }
}

bool skep_grants_each(SkepCatalog *catalog, const SkepGrantQuery *query, SkepGrantFunc visit, gpointer data,
                      GError **error)
{
    g_autoptr(SkepSqlBuilder) sql = skep_builder_new(
        "SELECT g.level, coalesce(g.catalog, t.catalog), coalesce(g.database, t.database), t.name, g.column_name,"
        " g.grantee, g.grantee_type, g.privilege, g.grantor, g.grantor_type, g.grant_option, g.authorizer,"
        " g.create_time FROM grants g LEFT JOIN LATERAL (SELECT * FROM tables WHERE id = g.table_id LIMIT 1) t ON true"
        " WHERE true");
    select_object(sql, &query->object);
    select_grantee(sql, query);
    skep_builder_add(sql, " ORDER BY g.id");

    g_autoptr(SkepRows) rows = skep_sql_read(catalog, sql->text->str, skep_builder_args(sql), error);
    for (int row = 0; rows && row < skep_rows_count(rows); row++) {
        SkepGrant grant = {
            .object.level = SKEP_GRANT_GLOBAL,
            .object.name = {skep_rows_text(rows, row, 1), skep_rows_text(rows, row, 2), skep_rows_text(rows, row, 3)},
            .object.column = skep_rows_text(rows, row, 4),
            .grantee = {skep_rows_text(rows, row, 5), skep_rows_text(rows, row, 6)},
            .privilege = skep_rows_text(rows, row, 7),
            .grantor = {skep_rows_text(rows, row, 8), skep_rows_text(rows, row, 9)},
            .grant_option = skep_rows_bool(rows, row, 10),
            .authorizer = skep_rows_text(rows, row, 11),
            .create_time = skep_rows_integer(rows, row, 12),
        };
        while (grant.object.level < SKEP_GRANT_COLUMN &&
               !g_str_equal(levels[grant.object.level], skep_rows_text(rows, row, 0)))
            grant.object.level++;
        visit(&grant, data);
    }
    return rows != NULL;
}
