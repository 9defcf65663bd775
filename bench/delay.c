/* A relay to a loopback port that holds back whatever a client sends. It shares the processors with what is being
 * timed, so it does as little as it can.
 *
 *     skep-delay PORT MILLISECONDS
 *
 * It prints its own port, and runs until it is killed. */
#include <arpa/inet.h>
#include <err.h>
#include <glib.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

typedef struct {
    int client;
    int server;
    gulong delay_us;
} Link;

static struct sockaddr_in loopback(guint16 port)
{
    return (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

static gpointer relay(gpointer data)
{
    g_autofree Link *link = data;
    struct pollfd ends[] = {{.fd = link->client, .events = POLLIN}, {.fd = link->server, .events = POLLIN}};
    for (unsigned i = 0; i < G_N_ELEMENTS(ends); i++)
        setsockopt(ends[i].fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    char bytes[64 * 1024];
    while (poll(ends, G_N_ELEMENTS(ends), -1) > 0) {
        const int from = ends[0].revents ? link->client : link->server;
        const ssize_t count = recv(from, bytes, sizeof bytes, 0);
        if (from == link->client)
            g_usleep(link->delay_us);
        if (count <= 0 || send(from == link->client ? link->server : link->client, bytes, count, MSG_NOSIGNAL) != count)
            break;
    }
    close(link->client);
    close(link->server);
    return NULL;
}

int main(int argc, char **argv)
{
    guint64 port, delay_ms;
    if (argc != 3 || !g_ascii_string_to_unsigned(argv[1], 10, 1, G_MAXUINT16, &port, NULL) ||
        !g_ascii_string_to_unsigned(argv[2], 10, 0, G_MAXUINT16, &delay_ms, NULL))
        errx(2, "usage: skep-delay PORT MILLISECONDS");
    struct sockaddr_in own = loopback(0);
    const int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (listener < 0 || bind(listener, (struct sockaddr *)&own, sizeof own) != 0 || listen(listener, SOMAXCONN) != 0 ||
        getsockname(listener, (struct sockaddr *)&own, &(socklen_t){sizeof own}) != 0)
        err(1, "cannot listen");
    printf("%d\n", ntohs(own.sin_port));
    fflush(stdout);

    const struct sockaddr_in target = loopback(port);
    for (;;) {
        const Link link = {accept(listener, NULL, NULL), socket(AF_INET, SOCK_STREAM, 0), delay_ms * 1000};
        if (link.client < 0 || link.server < 0 ||
            connect(link.server, (const struct sockaddr *)&target, sizeof target) != 0)
            err(1, "cannot relay");
        g_thread_unref(g_thread_new("relay", relay, g_memdup2(&link, sizeof link)));
    }
}
