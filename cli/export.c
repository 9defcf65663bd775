/* skep export */
#include <errno.h>

#include "cli/client.h"
#include "cli/command.h"

static bool export_file(const SkepSettings *settings, GError **error)
{
    const char *path = skep_settings_switch(settings, "with-credentials") ? "/backup?credentials=true" : "/backup";
    g_autoptr(json_t) reply = skep_client_transfer(settings, "GET", path, NULL, stdout, error);
    return reply &&
           (fflush(stdout) == 0 || skep_fail(error, SKEP_ERROR_IO, "cannot write the output: %s", g_strerror(errno)));
}

static bool run(const SkepSettings *settings, const char *const *operands G_GNUC_UNUSED, GError **error)
{
    return export_file(settings, error);
}

const SkepCommand skep_command_export = {
    .name = "export",
    .scopes = "client export",
    .summary = "Write a backup of the whole catalog to standard output",
    .examples = "skep export > catalog.skep\n"
                "skep export --with-credentials | gzip > catalog.skep.gz\n",
    .run = run,
};
