/* skep export */
#include <errno.h>

#include "cli/client.h"
#include "cli/command.h"
#include "cli/migration.h"

static bool export_file(const SkepSettings *settings, GError **error)
{
    const char *path = skep_settings_switch(settings, "with-credentials") ? "/backup?credentials=true" : "/backup";
    g_autoptr(json_t) reply = skep_client_transfer(settings, "GET", path, NULL, stdout, error);
    return reply &&
           (fflush(stdout) == 0 || skep_fail(error, SKEP_ERROR_IO, "cannot write the output: %s", g_strerror(errno)));
}

static bool run(const SkepSettings *settings, const char *const *operands, GError **error)
{
    if (operands[0])
        return skep_migration_export(settings, operands[0], error);
    return skep_migration_refuse_flags(settings, (const char *[]){"with-credentials", NULL}, error) &&
           export_file(settings, error);
}

const SkepCommand skep_command_export = {
    .name = "export",
    .operands = "[thrift://HOST:PORT]",
    .max_operands = 1,
    .scopes = "client export migration metastore",
    .summary = "Write a backup of the whole catalog to standard output, or copy it into a Hive Metastore",
    .examples = "skep export > catalog.skep\n"
                "skep export --with-credentials | gzip > catalog.skep.gz\n"
                "skep export thrift://hms:9083\n",
    .run = run,
};
