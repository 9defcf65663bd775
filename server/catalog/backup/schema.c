#include "server/catalog/backup/schema.h"

#include <string.h>

/* Any other table is carried, and must be empty before a restore. docs/backup.md says the same in prose. */
static const SkepBackupRule rules[] = {
    {.table = "catalogs", .leftovers = "name = 'hive'"},
    {.table = "databases", .leftovers = "name = 'default'"},
    {.table = "roles", .leftovers = "name IN ('admin', 'public')"},
    {.table = "role_members", .leftovers = "role = 'admin'"},
    {.table = "grants", .leftovers = "level = 'global' AND grantee_type = 'ROLE' AND grantee = 'admin'"},
    {.table = "catalog_state", .leftovers = "true"},

    /* What dropped tables leave behind. */
    {.table = "descriptors", .leftovers = "true"},
    {.table = "table_versions", .leftovers = "true"},
    {.table = "events", .leftovers = "true"},
    {.table = "transfer_marks", .leftovers = "true"},

    /* Setting the version leaves a note for search. */
    {.table = "tables", .renumbered = "version = version"},
    {.table = "partitions",
     .renumbered = "sort_keys = ARRAY(SELECT overlay(key PLACING int8send(table_id + shift) FROM 1)"
                   " FROM unnest(sort_keys) WITH ORDINALITY keys (key, n) ORDER BY n)"},

    {.table = "tokens", .kind = SKEP_BACKUP_CREDENTIALS},
    {.table = "access_keys", .kind = SKEP_BACKUP_CREDENTIALS},
    {.table = "credentials_required", .kind = SKEP_BACKUP_CREDENTIALS},

    {.table = "file_intents", .kind = SKEP_BACKUP_PENDING},

    /* These are about the servers and clients of the moment. */
    {.table = "migrations", .kind = SKEP_BACKUP_LEFT_OUT},
    {.table = "locks", .kind = SKEP_BACKUP_LEFT_OUT},
    {.table = "lock_parts", .kind = SKEP_BACKUP_LEFT_OUT},
    {.table = "crawl_servers", .kind = SKEP_BACKUP_LEFT_OUT},
    {.table = "crawler_generation", .kind = SKEP_BACKUP_LEFT_OUT},

    /* These fill again by themselves. */
    {.table = "crawl_memory", .kind = SKEP_BACKUP_LEFT_OUT},
    {.table = "table_name_stamps", .kind = SKEP_BACKUP_LEFT_OUT},
    {.table = "search_notes", .kind = SKEP_BACKUP_LEFT_OUT},
    {.table = "search_entries", .kind = SKEP_BACKUP_LEFT_OUT},
};

/* Servers cache things under stamps. Carried over, one could mean two things to a server, so a column named *_stamp is
 * left to its default and its triggers. */
static const char list_tables[] =
    "WITH RECURSIVE ranked (id, depth) AS ("
    "  SELECT oid, 0 FROM pg_class WHERE relnamespace = 'skep'::regnamespace AND relkind = 'r'"
    "  UNION SELECT conrelid, depth + 1 FROM ranked JOIN pg_constraint ON confrelid = id AND conrelid <> id)"
    " SELECT relname,"
    "  (SELECT string_agg(attname, E'\\t' ORDER BY attnum) FROM pg_attribute"
    "   WHERE attrelid = id AND attnum > 0 AND NOT attisdropped AND attgenerated = '' AND attname !~ '_stamp$'),"
    "  (SELECT string_agg(attname, E'\\t') FROM pg_attribute WHERE attrelid = id AND ("
    "    attname = 'table_id' OR (relname, attname) = ('tables', 'id') OR EXISTS (SELECT FROM pg_constraint"
    "     WHERE conrelid = id AND conkey = ARRAY[attnum] AND confrelid = 'tables'::regclass)))"
    " FROM ranked JOIN pg_class ON oid = id GROUP BY id, relname ORDER BY max(depth), relname";

static SkepBackupRule rule_for(const char *table)
{
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        if (g_str_equal(rules[i].table, table))
            return rules[i];
    }
    return (SkepBackupRule){.kind = SKEP_BACKUP_CARRIED};
}

static void table_free(gpointer data)
{
    SkepBackupTable *table = data;
    g_free(table->name);
    g_free(table->columns);
    g_strfreev(table->id_columns);
    g_free(table);
}

SkepBackupTables *skep_backup_tables_list(PGconn *connection, GError **error)
{
    g_autoptr(SkepRows) rows = skep_script_query(connection, error, "%s", list_tables);
    if (!rows)
        return NULL;
    SkepBackupTables *tables = g_ptr_array_new_with_free_func(table_free);
    for (int row = 0; row < PQntuples(rows); row++) {
        SkepBackupTable *table = g_new(SkepBackupTable, 1);
        *table = (SkepBackupTable){
            .name = g_strdup(PQgetvalue(rows, row, 0)),
            .columns = g_strdup(PQgetvalue(rows, row, 1)),
            .id_columns = g_strsplit(PQgetvalue(rows, row, 2), "\t", -1),
            .rule = rule_for(PQgetvalue(rows, row, 0)),
        };
        g_ptr_array_add(tables, table);
    }
    return tables;
}

char *skep_backup_quote(const char *names)
{
    GString *list = g_string_new(names);
    g_string_replace(list, "\"", "\"\"", 0);
    g_string_replace(list, "\t", "\", \"", 0);
    return g_string_free(g_string_append_c(g_string_prepend_c(list, '"'), '"'), false);
}

void skep_backup_session_clear(SkepBackupSession *session)
{
    if (session->watch)
        skep_watch_stop(session->watch, skep_watch_verdict(session->watch) != NULL);
    PQfinish(session->connection);
}

bool skep_backup_begin(SkepCatalog *catalog, const char *mode, SkepBackupSession *out_session, GError **error)
{
    SkepBackend backend;
    PGconn *connection = skep_connect_within(catalog->options.postgres, catalog->options.timeout, &backend, error);
    out_session->connection = connection;
    if (!connection || !(out_session->watch = skep_watch_start(catalog->watchdog, connection, backend, error)))
        return false;

    /* The lock comes before the snapshot, in which a table that a migration rewrote later would look empty. */
    gint64 version = 0;
    if (!skep_script_run(connection, error,
                         "BEGIN %s; SET LOCAL search_path = skep; SET LOCAL statement_timeout = 0;"
                         "SET LOCAL lock_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0;"
                         "SET LOCAL enable_seqscan = on; SET LOCAL synchronize_seqscans = off;"
                         "SET LOCAL datestyle = 'ISO, YMD'; SET LOCAL intervalstyle = postgres;"
                         "SET LOCAL timezone = 'UTC'; SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = hex;"
                         "LOCK migrations IN SHARE MODE",
                         mode) ||
        !skep_schema_read_version(connection, &version, error))
        return false;
    return version == skep_schema_newest() ||
           skep_fail(error, SKEP_ERROR_UNSUPPORTED, "a newer skep has migrated the database; call that server instead");
}
