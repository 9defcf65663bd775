/* skep describe */
#include <string.h>

#include "cli/command.h"
#include "cli/listing.h"
#include "cli/print.h"

enum {
    LONGEST_VALUE = 200
};

static void print_columns(const json_t *columns, const char *heading)
{
    if (json_array_size(columns) == 0)
        return;
    putchar('\n');
    skep_print_items(columns, (SkepListColumn[]){
                                  {heading, "name", NULL}, {"TYPE", "type", NULL}, {"COMMENT", "comment", NULL}, {0}});
}

static void print_parameters(json_t *parameters, const char *heading)
{
    g_autoptr(GList) keys = NULL;
    for (void *at = json_object_iter(parameters); at; at = json_object_iter_next(parameters, at))
        keys = g_list_prepend(keys, (gpointer)json_object_iter_key(at));
    if (!keys)
        return;
    keys = g_list_sort(keys, (GCompareFunc)g_strcmp0);
    g_autoptr(SkepGrid) grid = skep_grid_new(heading, "VALUE", NULL);
    for (const GList *key = keys; key; key = key->next) {
        g_autofree char *value = skep_cell_plain(json_object_get(parameters, key->data));
        g_autofree char *shortened =
            g_utf8_strlen(value, -1) > LONGEST_VALUE ? g_utf8_substring(value, 0, LONGEST_VALUE) : NULL;
        skep_grid_add(grid, key->data, NULL);
        skep_grid_append(grid, "%s%s", shortened ? shortened : value, shortened ? "... (--json shows all)" : "");
    }
    putchar('\n');
    skep_grid_print(grid, stdout);
}

static void print_database(const json_t *database)
{
    static const SkepListColumn fields[] = {
        {"Database", "name", NULL}, {"Description", "description", NULL},       {"Location", "location", NULL},
        {"Owner", "owner", NULL},   {"Created", "create_time", skep_cell_time}, {0},
    };
    skep_print_fields(database, fields);
    print_parameters(json_object_get(database, "parameters"), "PARAMETER");
}

static void print_table(const json_t *table)
{
    static const SkepListColumn fields[] = {
        {"Table", "name", NULL},
        {"Database", "database", NULL},
        {"Comment", "comment", NULL},
        {"Type", "type", NULL},
        {"Format", "format", NULL},
        {"Location", "location", NULL},
        {"View", "view_original_text", NULL},
        {"Owner", "owner", NULL},
        {"Created", "create_time", skep_cell_time},
        {"Updated", "update_time", skep_cell_time},
        {"Version", "version", NULL},
        {0},
    };
    skep_print_fields(table, fields);
    print_columns(json_object_get(table, "columns"), "COLUMN");
    print_columns(json_object_get(table, "partition_keys"), "PARTITION KEY");
    print_parameters(json_object_get(table, "parameters"), "PARAMETER");
    print_parameters(json_object_get(json_object_get(table, "storage"), "serde_parameters"), "SERDE PARAMETER");
}

static void print_partition(const json_t *partition)
{
    static const SkepListColumn fields[] = {
        {"Partition", "name", NULL},
        {"Location", "location", NULL},
        {"Created", "create_time", skep_cell_time},
        {"Files", "files", NULL},
        {"Rows", "rows", NULL},
        {"Size", "bytes", skep_cell_bytes},
        {0},
    };
    skep_print_fields(partition, fields);
    print_columns(json_object_get(partition, "columns"), "COLUMN");
    print_parameters(json_object_get(partition, "parameters"), "PARAMETER");
}

static bool run(const SkepSettings *settings, const char *const *operands, GError **error)
{
    const char *partition = operands[1];
    if (!strchr(operands[0], '.') && !partition && *operands[0]) {
        g_autofree char *path = skep_client_path("/databases/%s", operands[0]);
        return skep_client_show(settings, path, print_database, error);
    }
    if (partition && !strchr(partition, '='))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "name the partition as KEY=VALUE/KEY=VALUE, not '%s'",
                         partition);
    g_autofree char *below = partition ? skep_client_path("/partitions/%s", partition) : g_strdup("");
    g_autofree char *path = skep_client_table_path(operands[0], below, error);
    return path && skep_client_show(settings, path, partition ? print_partition : print_table, error);
}

const SkepCommand skep_command_describe = {
    .name = "describe",
    .operands = "DATABASE[.TABLE [PARTITION]]",
    .min_operands = 1,
    .max_operands = 2,
    .scopes = "client",
    .summary = "Show a database, a table or a partition",
    .examples = "skep describe sales.orders\n"
                "skep describe sales.orders year=2023/month=04 --json\n",
    .run = run,
};
