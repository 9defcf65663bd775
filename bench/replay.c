/* The benchmarks' client, for Thrift and HTTP. It sends requests that are already encoded and keeps the replies
 * undecoded, so that the time between the two is the server's.
 *
 *     skep-replay PORT CONNECTIONS REQUESTS REPLIES
 *
 * Both files are series of Records, each followed by its message. The first request only warms up each connection, and
 * its reply is left out. With 0 connections, each request opens its own, inside its time. */
#include <arpa/inet.h>
#include <err.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "bench/clock.h"
#include "common/thrift_cursor.h"

#define BUFFERS_SIZE (64 << 20) /* of all connections together */
#define LARGE_REPLY (64 << 10)
#define QUIET_MS 3

typedef struct {
    gint64 index; /* of the request, the first being 0 */
    gint64 sent;  /* nanoseconds */
    gint64 received;
    gint64 size;
} Record;

typedef struct {
    int fd;
    Record record; /* of the reply so far */
    guint8 *buffer;
    gint64 capacity;
} Connection;

typedef struct {
    int port;
    bool reconnect;
    const char *next_request;
    const char *end;
    FILE *replies;
} Replay;

static int connect_to(int port)
{
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (fd < 0 || setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) < 0 ||
        connect(fd, (struct sockaddr *)&address, sizeof address) < 0)
        err(1, "cannot connect to port %d", port);
    return fd;
}

/* Returns the request after this one. */
static const char *send_request(const Replay *replay, Connection *connection, const char *request)
{
    Record header;
    memcpy(&header, request, sizeof header);
    connection->record = (Record){.index = header.index, .sent = now()};
    if (connection->fd < 0)
        connection->fd = connect_to(replay->port);
    if (write(connection->fd, request + sizeof header, header.size) != header.size)
        err(1, "cannot send");
    return request + sizeof header + header.size;
}

/* A reply with neither a length nor chunks has no body. */
static bool is_whole_http(const char *reply, gint64 size)
{
    static const char length_header[] = "Content-Length:";
    static const char last_chunk[] = "\r\n0\r\n\r\n";
    const char *blank = g_strstr_len(reply, size, "\r\n\r\n");
    if (!blank)
        return false;
    if (g_strstr_len(reply, blank - reply, "chunked"))
        return memcmp(reply + size - strlen(last_chunk), last_chunk, strlen(last_chunk)) == 0;
    const char *length = g_strstr_len(reply, blank - reply, length_header);
    return !length || reply + size - (blank + 4) >= g_ascii_strtoll(length + strlen(length_header), NULL, 10);
}

/* An unframed message shows its end only to a walk through it. A large one is not walked while more may be arriving,
 * which would hold up the server. */
static bool is_whole(const Connection *connection)
{
    gint64 size = connection->record.size;
    if (connection->buffer[0] == 'H')
        return is_whole_http((const char *)connection->buffer, size);
    if (connection->buffer[size - 1] != SKEP_THRIFT_STOP)
        return false;
    if (size > LARGE_REPLY && poll(&(struct pollfd){.fd = connection->fd, .events = POLLIN}, 1, QUIET_MS) > 0)
        return false;
    SkepThriftCursor in = skep_thrift_cursor(SKEP_THRIFT_BINARY, connection->buffer, size);
    const SkepThriftType message[] = {SKEP_THRIFT_I32, SKEP_THRIFT_STRING, SKEP_THRIFT_I32, SKEP_THRIFT_STRUCT};
    for (size_t i = 0; i < G_N_ELEMENTS(message); i++)
        skep_thrift_skip(&in, message[i]);
    if (in.fault != SKEP_THRIFT_OK && in.fault != SKEP_THRIFT_TRUNCATED)
        errx(1, "the reply is malformed");
    return in.fault == SKEP_THRIFT_OK;
}

/* Reads what has arrived; true once that is the whole reply. */
static bool receive(Connection *connection)
{
    Record *record = &connection->record;
    ssize_t count = read(connection->fd, connection->buffer + record->size, connection->capacity - record->size);
    record->received = now();
    if (count <= 0)
        errx(1, "the connection closed, or the reply is too large");
    record->size += count;
    return is_whole(connection);
}

static void keep_reply(const Replay *replay, const Connection *connection)
{
    if (fwrite(&connection->record, sizeof(Record), 1, replay->replies) != 1 ||
        fwrite(connection->buffer, connection->record.size, 1, replay->replies) != 1)
        err(1, "cannot keep a reply");
}

/* Returns the descriptor to watch for the reply, or -1 when no request is left. */
static int send_next(Replay *replay, Connection *connection)
{
    if (replay->next_request == replay->end)
        return -1;
    if (replay->reconnect) {
        close(connection->fd);
        connection->fd = -1;
    }
    replay->next_request = send_request(replay, connection, replay->next_request);
    return connection->fd;
}

static void run(Replay *replay, Connection *connections, int count)
{
    g_autofree struct pollfd *watched = g_new(struct pollfd, count);
    int busy = 0;
    for (int i = 0; i < count; i++) {
        watched[i] = (struct pollfd){.fd = send_next(replay, &connections[i]), .events = POLLIN};
        busy += watched[i].fd >= 0;
    }
    while (busy > 0) {
        if (poll(watched, count, -1) < 0)
            err(1, "poll");
        for (int i = 0; i < count; i++) {
            if (!watched[i].revents || !receive(&connections[i]))
                continue;
            keep_reply(replay, &connections[i]);
            watched[i].fd = send_next(replay, &connections[i]);
            busy -= watched[i].fd < 0;
        }
    }
}

int main(int argc, char **argv)
{
    g_autofree char *requests = NULL;
    size_t size = 0;
    if (argc != 5 || !g_file_get_contents(argv[3], &requests, &size, NULL))
        errx(2, "usage: skep-replay PORT CONNECTIONS REQUESTS REPLIES");
    int asked = (int)g_ascii_strtoll(argv[2], NULL, 10);
    int count = MAX(asked, 1);
    Replay replay = {.port = (int)g_ascii_strtoll(argv[1], NULL, 10),
                     .reconnect = asked == 0,
                     .end = requests + size,
                     .replies = fopen(argv[4], "w")};
    if (!replay.replies)
        err(1, "%s", argv[4]);

    /* Touched now, so that no page fault is timed. */
    g_autofree guint8 *buffers = memset(g_malloc(BUFFERS_SIZE), 1, BUFFERS_SIZE);
    g_autofree Connection *connections = g_new(Connection, count);
    for (int i = 0; i < count; i++) {
        gint64 share = BUFFERS_SIZE / count;
        connections[i] = (Connection){.fd = -1, .buffer = buffers + i * share, .capacity = share};
        replay.next_request = send_request(&replay, &connections[i], requests);
        while (!receive(&connections[i]))
            continue;
    }
    run(&replay, connections, count);
    return fclose(replay.replies) != 0;
}
