/* skep drop */
#include "cli/client.h"
#include "cli/command.h"

static bool drop(const SkepSettings *settings, const char *table, const char *partition, GError **error)
{
    g_autofree char *below = partition ? skep_client_path("/partitions/%s", partition) : g_strdup("");
    g_autofree char *path = skep_client_table_path(table, below, error);
    return path && skep_client_delete(settings, path, error);
}

static bool run(const SkepSettings *settings, const char *const *operands, GError **error)
{
    if (!operands[1])
        return drop(settings, operands[0], NULL, error);
    for (const char *const *partition = operands + 1; *partition; partition++) {
        if (!drop(settings, operands[0], *partition, error))
            return false;
    }
    return true;
}

const SkepCommand skep_command_drop = {
    .name = "drop",
    .operands = "DATABASE.TABLE [PARTITION...]",
    .min_operands = 1,
    .max_operands = G_MAXUINT,
    .scopes = "client",
    .summary = "Take a table, or some of its partitions, out of the catalog; no file changes",
    .examples = "skep drop sales.old_orders\n"
                "skep drop sales.orders year=2024/month=11\n",
    .run = run,
};
