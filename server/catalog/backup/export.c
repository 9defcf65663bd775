/* From a snapshot to a file. */
#include <string.h>

#include "common/log.h"
#include "server/catalog/backup/backup.h"
#include "server/catalog/backup/lines.h"
#include "server/catalog/backup/schema.h"

static bool dump_table(PGconn *connection, const SkepBackupTable *table, SkepBackupLines *lines, GError **error)
{
    g_autofree char *columns = skep_backup_quote(table->columns);
    if (!skep_script_run(connection, error, "COPY \"%s\" (%s) TO STDOUT", table->name, columns))
        return false;
    skep_backup_lines_print(lines, SKEP_BACKUP_COLUMNS "%s\t%s\n", table->name, table->columns);

    g_autofree char *label = g_strconcat(table->name, "\t", NULL);
    char *row = NULL;
    for (int size; (size = PQgetCopyData(connection, &row, false)) > 0;) {
        skep_backup_lines_write(lines, label, strlen(label));
        skep_backup_lines_write(lines, row, size);
        PQfreemem(row);
        if (ferror(lines->file))
            return skep_scratch_file_fail(error);
    }
    g_autoptr(SkepRows) result = PQgetResult(connection);
    return PQresultStatus(result) == PGRES_COMMAND_OK || skep_sql_fail(connection, result, error);
}

/* Sequences know no snapshot, so they are at least as far on as any row. */
static bool dump_sequences(PGconn *connection, SkepBackupLines *lines, GError **error)
{
    g_autoptr(SkepRows) rows = skep_script_query(connection, error,
                                                 "SELECT sequencename, last_value FROM pg_sequences"
                                                 " WHERE schemaname = 'skep' AND last_value IS NOT NULL ORDER BY 1");
    for (int row = 0; row < PQntuples(rows); row++)
        skep_backup_lines_print(lines, SKEP_BACKUP_SEQUENCE "%s\t%s\n", PQgetvalue(rows, row, 0),
                                PQgetvalue(rows, row, 1));
    return rows != NULL;
}

bool skep_backup_dump(PGconn *connection, bool with_credentials, FILE *out, GError **error)
{
    g_autoptr(SkepBackupTables) tables = skep_backup_tables_list(connection, error);
    g_autoptr(SkepBackupLines) lines = tables ? skep_backup_lines_create(out, skep_schema_newest(), error) : NULL;
    if (!lines)
        return false;
    for (unsigned i = 0; i < tables->len; i++) {
        const SkepBackupTable *table = tables->pdata[i];
        SkepBackupKind kind = table->rule.kind;
        bool wanted = kind == SKEP_BACKUP_CARRIED || (kind == SKEP_BACKUP_CREDENTIALS && with_credentials);
        if (wanted && !dump_table(connection, table, lines, error))
            return false;
    }
    return dump_sequences(connection, lines, error) && skep_backup_lines_seal(lines, error);
}

bool skep_backup_export(SkepCatalog *catalog, const SkepActor *actor, bool with_credentials, FILE *out, GError **error)
{
    if (actor->read_only)
        return skep_fail(error, SKEP_ERROR_DENIED, "these credentials are read-only; a backup takes admin rights");
    g_auto(SkepBackupSession) session = {0};
    if (!skep_backup_begin(catalog, "ISOLATION LEVEL REPEATABLE READ READ ONLY", &session, error) ||
        !skep_backup_dump(session.connection, with_credentials, out, error) ||
        !skep_script_run(session.connection, error, "COMMIT"))
        return false;
    skep_log_audit("export", with_credentials ? "catalog and credentials" : "catalog", actor->name, actor->via);
    return true;
}
