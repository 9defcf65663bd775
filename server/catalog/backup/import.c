/* Restoring: check the file, bring it up to today's schema, and load it into a catalog that is held empty. */
#include "common/log.h"
#include "server/catalog/backup/backup.h"
#include "server/catalog/backup/lines.h"
#include "server/catalog/backup/schema.h"

static bool must_be_empty(const SkepBackupTable *table)
{
    return table->rule.kind == SKEP_BACKUP_CARRIED || table->rule.kind == SKEP_BACKUP_PENDING;
}

static bool check_empty(PGconn *connection, const SkepBackupTables *tables, GError **error)
{
    for (unsigned i = 0; i < tables->len; i++) {
        const SkepBackupTable *table = tables->pdata[i];
        if (!must_be_empty(table))
            continue;
        g_autoptr(SkepRows) rows =
            skep_script_query(connection, error, "SELECT FROM \"%s\" WHERE NOT (%s) LIMIT 1", table->name,
                              table->rule.leftovers ? table->rule.leftovers : "false");
        if (!rows)
            return false;
        if (PQntuples(rows) > 0 && table->rule.kind == SKEP_BACKUP_PENDING)
            return skep_fail(error, SKEP_ERROR_INVALID_OPERATION,
                             "this catalog is still moving or deleting files; try again when it has finished");
        if (PQntuples(rows) > 0)
            return skep_fail(error, SKEP_ERROR_INVALID_OPERATION,
                             "this catalog is not empty: it has %s of its own; restore into a server with a new "
                             "--data-dir or --postgres database",
                             table->name);
    }
    return true;
}

/* Readers go on seeing the empty catalog, and writers wait. Altering a sequence holds off nextval(), and makes
 * setval() part of the transaction. */
static bool hold_off_writers(PGconn *connection, const SkepBackupTables *tables, GError **error)
{
    for (unsigned i = 0; i < tables->len; i++) {
        const SkepBackupTable *table = tables->pdata[i];
        if (must_be_empty(table) && !skep_script_run(connection, error, "LOCK \"%s\" IN EXCLUSIVE MODE", table->name))
            return false;
    }
    return skep_script_run(connection, error,
                           "DO $$ DECLARE name regclass; BEGIN"
                           " FOR name IN SELECT oid FROM pg_class"
                           "  WHERE relnamespace = 'skep'::regnamespace AND relkind = 'S' ORDER BY oid LOOP"
                           "  EXECUTE format('ALTER SEQUENCE %%s NO CYCLE', name);"
                           " END LOOP; END $$");
}

/* Loads an older file into a schema of its own age, migrates that and writes it out again. No other session sees the
 * stand-in, because it is rolled back. */
static FILE *upgrade(PGconn *connection, FILE *in, gint64 schema, GError **error)
{
    g_autoptr(FILE) out = skep_scratch_file_open(error);
    if (!out || !skep_script_run(connection, error, "SAVEPOINT upgrade; ALTER SCHEMA skep RENAME TO skep_set_aside") ||
        !skep_schema_migrate(connection, schema, error))
        return NULL;
    g_autoptr(SkepBackupTables) tables = skep_backup_tables_list(connection, error);
    g_autoptr(json_t) report = tables ? skep_backup_load(connection, tables, in, error) : NULL;
    bool upgraded = report && skep_schema_migrate(connection, skep_schema_newest(), error) &&
                    skep_backup_dump(connection, json_is_true(json_object_get(report, "credentials")), out, error) &&
                    skep_script_run(connection, error, "ROLLBACK TO upgrade; RELEASE upgrade");
    return upgraded ? g_steal_pointer(&out) : NULL;
}

static void append_update(GString *sql, const SkepBackupTable *table)
{
    g_string_append_printf(sql, ", \"new %s\" AS (UPDATE \"%s\" SET ", table->name, table->name);
    for (char **column = table->id_columns; *column; column++)
        g_string_append_printf(sql, "%s\"%s\" = \"%s\" + shift", column == table->id_columns ? "" : ", ", *column,
                               *column);
    if (table->rule.renumbered)
        g_string_append_printf(sql, ", %s", table->rule.renumbered);
    g_string_append(sql, " FROM renumbering)");
}

/* Moves every table's id past all that either catalog has given out. One statement, so that foreign keys hold. */
static bool renumber_tables(PGconn *connection, const SkepBackupTables *tables, GError **error)
{
    g_autoptr(GString) sql = g_string_new("WITH renumbering AS (SELECT last_value AS shift FROM tables_id_seq)");
    for (unsigned i = 0; i < tables->len; i++) {
        const SkepBackupTable *table = tables->pdata[i];
        if (table->rule.kind == SKEP_BACKUP_CARRIED && table->id_columns[0])
            append_update(sql, table);
    }
    return skep_script_run(connection, error, "%s SELECT setval('tables_id_seq', 2 * shift) FROM renumbering",
                           sql->str);
}

/* The server sends these arrays on as it finds them, and no constraint holds them to their shape. */
static bool check_partitions(PGconn *connection, GError **error)
{
    g_autoptr(SkepRows) rows =
        skep_script_query(connection, error,
                          "SELECT name FROM (SELECT name, key_values, parameters FROM partitions UNION ALL"
                          "  SELECT p.name, p.key_values, p.parameters FROM events, unnest(events.partitions) p) p"
                          " WHERE CASE WHEN array_ndims(key_values) > 1 OR array_ndims(parameters) > 1 THEN true"
                          "  ELSE cardinality(parameters) %% 2 = 1 OR array_position(key_values, NULL) IS NOT NULL"
                          "   OR array_position(parameters, NULL) IS NOT NULL END LIMIT 1");
    return rows && (PQntuples(rows) == 0 ||
                    skep_fail(error, SKEP_ERROR_DAMAGED,
                              "the backup is damaged: the partition %s has malformed values or parameters",
                              PQgetvalue(rows, 0, 0)));
}

static json_t *restore(PGconn *connection, const SkepBackupTables *tables, FILE *in, GError **error)
{
    if (!hold_off_writers(connection, tables, error) || !check_empty(connection, tables, error))
        return NULL;

    /* Servers cache tables by id, and may remember those that this catalog has had and dropped. */
    g_autoptr(SkepRows) used = skep_script_query(connection, error, "SELECT FROM tables_id_seq WHERE is_called");
    g_autoptr(json_t) report = used ? skep_backup_load(connection, tables, in, error) : NULL;
    bool renumbered = PQntuples(used) > 0;
    if (!report || !check_partitions(connection, error) ||
        (renumbered && !renumber_tables(connection, tables, error)) ||
        !skep_script_run(connection, error, "UPDATE crawler_generation SET generation = generation + 1"))
        return NULL;
    json_object_set_new(report, "renumbered", json_boolean(renumbered));
    return g_steal_pointer(&report);
}

/* Before the database is touched, so that damage is reported as such and holds up nobody. */
static bool check_file(FILE *in, gint64 *out_schema, GError **error)
{
    if (!skep_backup_verify(in, error) || !skep_scratch_file_rewind(in, error))
        return false;
    g_autoptr(SkepBackupLines) lines = skep_backup_lines_open(in, error);
    if (lines)
        *out_schema = lines->schema;
    return lines && skep_scratch_file_rewind(in, error);
}

static bool commit(PGconn *connection, const SkepActor *actor, GError **error)
{
    if (!skep_script_run(connection, error, "COMMIT")) {
        g_prefix_error(error, "the backup may or may not have been restored: ");
        return false;
    }
    skep_log_audit("import", "catalog", actor->name, actor->via);
    return true;
}

json_t *skep_backup_import(SkepCatalog *catalog, const SkepActor *actor, FILE *in, bool dry_run, GError **error)
{
    if (actor->read_only)
        return skep_fail_null(error, SKEP_ERROR_DENIED,
                              "these credentials are read-only; a restore takes admin rights");
    gint64 schema = 0;
    if (!check_file(in, &schema, error))
        return NULL;
    g_auto(SkepBackupSession) session = {0};
    if (!skep_backup_begin(catalog, "ISOLATION LEVEL READ COMMITTED", &session, error))
        return NULL;
    PGconn *connection = session.connection;

    /* A first look without locks, so that a restore aimed at a catalog in use does not stall it. */
    g_autoptr(SkepBackupTables) tables = skep_backup_tables_list(connection, error);
    if (!tables || !check_empty(connection, tables, error))
        return NULL;
    g_autoptr(FILE) upgraded = NULL;
    if (schema < skep_schema_newest() && !(upgraded = upgrade(connection, in, schema, error)))
        return NULL;
    g_autoptr(json_t) report = restore(connection, tables, upgraded ? upgraded : in, error);
    bool ended =
        report && (dry_run ? skep_script_run(connection, error, "ROLLBACK") : commit(connection, actor, error));
    return ended ? g_steal_pointer(&report) : NULL;
}
