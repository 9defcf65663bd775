/* skep versions, diff and restore */
#include "cli/command.h"
#include "cli/listing.h"
#include "cli/print.h"

enum {
    USUAL_VERSIONS = 50
};

static bool run_versions(const SkepSettings *settings, const char *const *operands, GError **error)
{
    static const SkepListColumn columns[] = {
        {">VERSION", "version", NULL}, {"TIME", "update_time", skep_cell_time},
        {"BY", "author", NULL},        {"VIA", "via", NULL},
        {"CHANGED", "changed", NULL},  {0},
    };
    g_autofree char *path = skep_client_table_path(operands[0], "/versions", error);
    return path && skep_client_list(settings, path, columns, USUAL_VERSIONS, error);
}

static char *dotted(const json_t *path)
{
    g_auto(GStrv) members = skep_json_to_strv(path);
    return g_strjoinv(".", members);
}

static void print_diff(const json_t *diff)
{
    static const SkepListColumn columns[] = {
        {"CHANGE", "kind", NULL}, {"OF", "path", dotted}, {"BEFORE", "before", NULL}, {"AFTER", "after", NULL}, {0}};
    skep_print_items(json_object_get(diff, "changes"), columns);
}

static bool run_diff(const SkepSettings *settings, const char *const *operands, GError **error)
{
    g_autofree char *below = skep_client_path("/versions/%s/diff", operands[2] ? operands[2] : operands[1]);
    skep_client_add_query(&below, "from", operands[2] ? operands[1] : NULL);
    g_autofree char *path = skep_client_table_path(operands[0], below, error);
    return path && skep_client_show(settings, path, print_diff, error);
}

static bool run_restore(const SkepSettings *settings, const char *const *operands, GError **error)
{
    g_autofree char *below = skep_client_path("/versions/%s/restore", operands[1]);
    g_autofree char *path = skep_client_table_path(operands[0], below, error);
    g_autoptr(json_t) table = path ? skep_client_call(settings, "POST", path, NULL, error) : NULL;
    if (!table)
        return false;
    if (skep_settings_switch(settings, "json"))
        skep_print_json(table);
    else
        printf("Restored as version %" G_GINT64_FORMAT ".\n", skep_json_integer(table, "version"));
    return true;
}

const SkepCommand skep_command_versions = {
    .name = "versions",
    .operands = "DATABASE.TABLE",
    .min_operands = 1,
    .max_operands = 1,
    .scopes = "client list",
    .summary = "List a table's versions, newest first",
    .examples = "skep versions sales.orders\n",
    .run = run_versions,
};

const SkepCommand skep_command_diff = {
    .name = "diff",
    .operands = "DATABASE.TABLE [FROM] VERSION",
    .min_operands = 2,
    .max_operands = 3,
    .scopes = "client",
    .summary = "Show what a version of a table changed",
    .examples = "skep diff sales.orders 7\n"
                "skep diff sales.orders 0 7\n",
    .run = run_diff,
};

const SkepCommand skep_command_restore = {
    .name = "restore",
    .operands = "DATABASE.TABLE VERSION",
    .min_operands = 2,
    .max_operands = 2,
    .scopes = "client",
    .summary = "Write an old definition of a table as its new version; no file changes",
    .examples = "skep restore sales.orders 6\n",
    .run = run_restore,
};
