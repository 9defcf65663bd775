/* From a file's lines to rows, at whichever schema the transaction sees. */
#include <string.h>

#include "server/catalog/backup/lines.h"
#include "server/catalog/backup/schema.h"

typedef struct {
    PGconn *connection;
    const SkepBackupTables *tables;
    SkepBackupLines *lines;
    bool more; /* `lines` holds a line that is still to be loaded */
    json_t *rows;
    bool has_credentials;
    gint64 credentials_skipped;
} Load;

static bool advance(Load *load, GError **error)
{
    return skep_backup_lines_next(load->lines, &load->more, error);
}

/* The name that follows `label` on this line, and the rest. NULL if the line is not of that form. */
static GStrv split_line(const Load *load, const char *label)
{
    const GString *line = load->lines->line;
    if (!g_str_has_prefix(line->str, label) || !strchr(line->str + strlen(label), '\t'))
        return NULL;
    g_autofree char *fields = g_strndup(line->str + strlen(label), line->len - strlen(label) - 1);
    return g_strsplit(fields, "\t", 2);
}

static const SkepBackupTable *find_table(const Load *load, const char *name)
{
    for (unsigned i = 0; i < load->tables->len; i++) {
        const SkepBackupTable *table = load->tables->pdata[i];
        if (g_str_equal(table->name, name))
            return table;
    }
    return NULL;
}

/* Feeds a COPY with the lines of table `name`. */
static bool copy_rows(Load *load, const char *name, GError **error)
{
    g_autofree char *label = g_strconcat(name, "\t", NULL);
    const size_t skipped = strlen(label);
    const GString *line = load->lines->line;
    gint64 count = 0;
    for (;; count++) {
        if (!advance(load, error))
            return false;
        if (strncmp(line->str, label, skipped) != 0)
            break;
        if (PQputCopyData(load->connection, line->str + skipped, (int)(line->len - skipped)) != 1)
            return skep_sql_fail(load->connection, NULL, error);
    }
    g_autoptr(SkepRows) result = PQputCopyEnd(load->connection, NULL) == 1 ? PQgetResult(load->connection) : NULL;
    if (PQresultStatus(result) != PGRES_COMMAND_OK) {
        skep_sql_fail(load->connection, result, error);
        g_prefix_error(error, "cannot restore the backup's %s: ", name);
        return false;
    }
    json_object_set_new(load->rows, name, json_integer(count));
    /* COPY takes \. for the end of its input, and passes over the rest. */
    return skep_rows_affected(result) == count ||
           skep_backup_lines_fail(load->lines, "a row before this line is malformed", error);
}

/* Those that the catalog has already stay, so that whoever is restoring is not locked out. */
static bool add_credentials(Load *load, const char *name, const char *columns, GError **error)
{
    if (!skep_script_run(load->connection, error,
                         "CREATE TEMPORARY TABLE arriving (LIKE \"%s\"); COPY arriving (%s) FROM STDIN", name,
                         columns) ||
        !copy_rows(load, name, error))
        return false;
    g_autoptr(SkepRows) skipped = skep_script_query(load->connection, error,
                                                    "INSERT INTO \"%s\" TABLE arriving ON CONFLICT DO NOTHING;"
                                                    "SELECT count(*) FROM (TABLE arriving EXCEPT TABLE \"%s\") skipped",
                                                    name, name);
    if (!skipped)
        return false;
    load->has_credentials = true;
    load->credentials_skipped += skep_script_integer(skipped, 0, 0);
    return skep_script_run(load->connection, error, "DROP TABLE arriving");
}

static bool load_table(Load *load, const char *name, const char *names, GError **error)
{
    const SkepBackupTable *table = find_table(load, name);
    bool is_current = load->lines->schema == skep_schema_newest();
    if (!table || json_object_get(load->rows, name) || (is_current && table->rule.kind > SKEP_BACKUP_CREDENTIALS))
        return skep_backup_lines_fail(load->lines, "a backup of this schema has no such table, or has it once", error);
    g_autofree char *columns = skep_backup_quote(names);
    if (table->rule.kind == SKEP_BACKUP_CREDENTIALS)
        return add_credentials(load, name, columns, error);
    return skep_script_run(load->connection, error, "COPY \"%s\" (%s) FROM STDIN", name, columns) &&
           copy_rows(load, name, error);
}

/* Never back: a server or a client may remember a number that this catalog has given out. */
static bool load_sequence(Load *load, const char *name, const char *text, GError **error)
{
    gint64 value = 0;
    if (!g_regex_match_simple("\\A\\w+\\z", name, G_REGEX_RAW, 0) ||
        !g_ascii_string_to_signed(text, 10, 1, G_MAXINT64, &value, NULL))
        return skep_backup_lines_fail(load->lines, "it must give a sequence's name and value", error);
    return skep_script_run(load->connection, error,
                           "SELECT setval('%s', greatest(last_value, %" G_GINT64_FORMAT ")) FROM \"%s\"", name, value,
                           name) &&
           advance(load, error);
}

static bool load_next(Load *load, GError **error)
{
    g_auto(GStrv) table = split_line(load, SKEP_BACKUP_COLUMNS);
    if (table)
        return load_table(load, table[0], table[1], error);
    g_auto(GStrv) sequence = split_line(load, SKEP_BACKUP_SEQUENCE);
    if (sequence)
        return load_sequence(load, sequence[0], sequence[1], error);
    return skep_backup_lines_fail(load->lines, "it is no row of the table above", error);
}

/* Not TRUNCATE, which would shut out readers and show older snapshots nothing. */
static bool clear_tables(const Load *load, GError **error)
{
    for (unsigned i = load->tables->len; i-- > 0;) {
        const SkepBackupTable *table = load->tables->pdata[i];
        if (table->rule.kind == SKEP_BACKUP_CARRIED &&
            !skep_script_run(load->connection, error, "DELETE FROM \"%s\"", table->name))
            return false;
    }
    return true;
}

static bool check_complete(const Load *load, GError **error)
{
    for (unsigned i = 0; i < load->tables->len; i++) {
        const SkepBackupTable *table = load->tables->pdata[i];
        if (table->rule.kind == SKEP_BACKUP_CARRIED && !json_object_get(load->rows, table->name))
            return skep_fail(error, SKEP_ERROR_DAMAGED, "the backup is damaged: it lacks the table %s", table->name);
    }
    return true;
}

json_t *skep_backup_load(PGconn *connection, const SkepBackupTables *tables, FILE *in, GError **error)
{
    g_autoptr(SkepBackupLines) lines = skep_backup_lines_open(in, error);
    g_autoptr(json_t) rows = json_object();
    Load load = {.connection = connection, .tables = tables, .lines = lines, .rows = rows};
    if (!lines || !clear_tables(&load, error) || !advance(&load, error))
        return NULL;
    while (load.more) {
        if (!load_next(&load, error))
            return NULL;
    }
    if (!check_complete(&load, error))
        return NULL;
    return json_pack("{s:O, s:b, s:I}", "rows", rows, "credentials", load.has_credentials, "credentials_skipped",
                     (json_int_t)load.credentials_skipped);
}
