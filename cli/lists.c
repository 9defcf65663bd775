/* skep databases, tables, partitions and search */
#include "cli/command.h"
#include "cli/listing.h"

enum {
    USUAL_SEARCH_HITS = 50
};

static bool run_databases(const SkepSettings *settings, const char *const *operands G_GNUC_UNUSED, GError **error)
{
    static const SkepListColumn columns[] = {
        {"DATABASE", "name", NULL}, {"LOCATION", "location", NULL}, {"DESCRIPTION", "description", NULL}, {0}};
    return skep_client_list(settings, "/databases", columns, 0, error);
}

static bool run_tables(const SkepSettings *settings, const char *const *operands, GError **error)
{
    static const SkepListColumn columns[] = {
        {"TABLE", "name", NULL},
        {"FORMAT", "format", NULL},
        {">COLUMNS", "column_count", NULL},
        {"PARTITIONED BY", "partition_keys", NULL},
        {"UPDATED", "update_time", skep_cell_time},
        {"LOCATION", "location", NULL},
        {0},
    };
    g_autofree char *path = skep_client_path("/databases/%s/tables", operands[0]);
    return skep_client_list(settings, path, columns, 0, error);
}

static bool run_partitions(const SkepSettings *settings, const char *const *operands, GError **error)
{
    static const SkepListColumn columns[] = {
        {"PARTITION", "name", NULL},         {">FILES", "files", NULL},      {">ROWS", "rows", NULL},
        {">SIZE", "bytes", skep_cell_bytes}, {"LOCATION", "location", NULL}, {0},
    };
    g_autofree char *path = skep_client_table_path(operands[0], "/partitions", error);
    if (!path)
        return false;
    skep_client_add_query(&path, "filter", skep_settings_text(settings, "filter"));
    return skep_client_list(settings, path, columns, 0, error);
}

static char *full_name(const json_t *hit)
{
    return g_strdup_printf("%s.%s", skep_json_text(hit, "database"), skep_json_text(hit, "name"));
}

static char *column_names(const json_t *columns)
{
    g_autoptr(json_t) names = json_array();
    for (size_t i = 0; i < json_array_size(columns); i++)
        json_array_append(names, json_object_get(json_array_get(columns, i), "name"));
    return skep_cell_plain(names);
}

static bool run_search(const SkepSettings *settings, const char *const *operands, GError **error)
{
    static const SkepListColumn columns[] = {
        {"TABLE", NULL, full_name}, {"MATCHING COLUMNS", "columns", column_names}, {"COMMENT", "comment", NULL}, {0}};
    g_autofree char *words = g_strjoinv(" ", (GStrv)operands);
    g_autofree char *path = skep_client_path("/search?q=%s", words);
    return skep_client_list(settings, path, columns, USUAL_SEARCH_HITS, error);
}

const SkepCommand skep_command_databases = {
    .name = "databases",
    .scopes = "client list",
    .summary = "List the databases",
    .examples = "skep databases\n"
                "skep databases --server https://catalog.internal --json\n",
    .run = run_databases,
};

const SkepCommand skep_command_tables = {
    .name = "tables",
    .operands = "DATABASE",
    .min_operands = 1,
    .max_operands = 1,
    .scopes = "client list",
    .summary = "List a database's tables",
    .examples = "skep tables sales\n",
    .run = run_tables,
};

const SkepCommand skep_command_partitions = {
    .name = "partitions",
    .operands = "DATABASE.TABLE",
    .min_operands = 1,
    .max_operands = 1,
    .scopes = "client list partitions",
    .summary = "List a table's partitions",
    .examples = "skep partitions sales.orders --filter \"year = 2023 AND month >= 4\"\n",
    .run = run_partitions,
};

const SkepCommand skep_command_search = {
    .name = "search",
    .operands = "WORD...",
    .min_operands = 1,
    .max_operands = G_MAXUINT,
    .scopes = "client list",
    .summary = "Find tables by name, column or comment",
    .examples = "skep search customer_id\n"
                "skep search daily revenue --limit 0\n",
    .run = run_search,
};
