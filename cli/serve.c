/* skep serve */
#include <errno.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "cli/command.h"
#include "common/log.h"
#include "server/server.h"

/* sd_notify(3), so that `systemctl start` returns only when the ports answer. One datagram is not worth making every
 * Linux need libsystemd. */
static void tell_systemd_ready(void)
{
    const char *name = g_getenv("NOTIFY_SOCKET");
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (!name || g_strlcpy(address.sun_path, name, sizeof address.sun_path) >= sizeof address.sun_path)
        return;
    if (name[0] == '@')
        address.sun_path[0] = '\0';
    static const char ready[] = "READY=1";
    int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    socklen_t length = offsetof(struct sockaddr_un, sun_path) + strlen(name);
    if (sender < 0 || sendto(sender, ready, strlen(ready), 0, (struct sockaddr *)&address, length) < 0)
        skep_log_warning("cannot tell systemd that the server is ready", "error", g_strerror(errno));
    if (sender >= 0)
        close(sender);
}

static bool run(const SkepSettings *settings, const char *const *operands G_GNUC_UNUSED, GError **error)
{
    g_autoptr(SkepServer) server = skep_server_start(settings, error);
    if (!server)
        return false;
    g_autofree char *banner = skep_server_banner(server);
    fputs(banner, stdout);
    fflush(stdout);
    tell_systemd_ready();
    skep_server_run(server);
    return true;
}

const SkepCommand skep_command_serve = {
    .name = "serve",
    .scopes = "serve",
    .summary = "Run the catalog: the Hive Metastore, Glue and REST APIs and the console",
    .examples = "skep serve\n"
                "skep serve --crawl s3://lake/sales\n"
                "skep serve --data-dir /srv/skep --warehouse s3://lake/warehouse\n"
                "SKEP_POSTGRES=postgresql://skep@db/skep skep serve --thrift 0.0.0.0:9083\n",
    .run = run,
};
