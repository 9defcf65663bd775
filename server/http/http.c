#include "server/http/exchange.h"

#include <string.h>
#include <sys/socket.h>

#include "common/log.h"
#include "server/crowd.h"
#include "server/listener.h"

enum {
    /* The daemon must accept past the limit, for a newcomer to take the seat of a slow client. */
    LEAVING_CONNECTIONS = 64,
    IDLE_SECONDS = 120,
    HEADER_BYTES = 64 * 1024,
    /* All the bodies being read or handled at one time. */
    MOST_BUFFERED_BYTES = 256 * 1024 * 1024,
    /* A client that is still sending sees a reset in place of an early reply, so a refused body is read to its end,
     * within reason. */
    MOST_DISCARDED_BYTES = 256 * 1024 * 1024,
};

struct SkepHttp {
    const SkepServices *services;
    GArray *mounts;
    size_t body_limit;
    GSocket *listener;
    bool on_loopback;
    SkepTls *tls; /* NULL for plain HTTP */
    struct MHD_Daemon *daemon;
    SkepCrowd *crowd;

    GMutex lock;
    GCond idle;
    unsigned in_flight;
    bool stopping;
};

/* What goes with a connection. */
typedef struct {
    SkepSeat *seat;
    void *tls_equipment;
} Client;

/* NULL for a connection that found no seat, and is on its way out. */
static SkepSeat *seat_of(struct MHD_Connection *connection)
{
    const Client *client = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    return client->seat;
}

static void mount_clear(gpointer mount)
{
    g_strfreev(((SkepMount *)mount)->pattern);
}

SkepHttp *skep_http_new(const SkepServices *services)
{
    SkepHttp *http = g_new0(SkepHttp, 1);
    http->services = services;
    http->mounts = g_array_new(false, false, sizeof(SkepMount));
    g_array_set_clear_func(http->mounts, mount_clear);
    http->body_limit = skep_settings_number(services->settings, "max-body");
    g_mutex_init(&http->lock);
    g_cond_init(&http->idle);
    return http;
}

void skep_http_add(SkepHttp *http, const SkepDoor *door, const SkepRoute *routes, size_t count, gpointer data)
{
    g_assert(!http->daemon);
    for (const SkepRoute *route = routes; route < routes + count; route++) {
        SkepMount mount = {*route, g_strsplit(route->path, "/", -1), door, data, NULL};
        if (route->name)
            mount.meter = skep_metrics_meter(http->services->metrics, door->name, route->name);
        if (route->body_limit == 0)
            mount.route.body_limit = route->spools_body ? SIZE_MAX : http->body_limit;
        g_array_append_val(http->mounts, mount);
    }
}

static guint64 declared_length(const SkepRequest *request)
{
    const char *length = skep_request_header(request, MHD_HTTP_HEADER_CONTENT_LENGTH);
    return length ? g_ascii_strtoull(length, NULL, 10) : 0;
}

static bool check_size(SkepRequest *request, guint64 size, GError **error)
{
    size_t limit = request->mount->route.body_limit;
    return size <= limit || skep_request_fail(request, MHD_HTTP_CONTENT_TOO_LARGE, error,
                                              "the body is larger than the limit of %zu bytes", limit);
}

/* A web page may send a form's types, or no body, to any site without asking first. */
static bool check_type(SkepRequest *request, GError **error)
{
    const char *accepts = request->mount->route.accepts;
    const char *header = skep_request_header(request, MHD_HTTP_HEADER_CONTENT_TYPE);
    bool has_body = declared_length(request) > 0 || skep_request_header(request, MHD_HTTP_HEADER_TRANSFER_ENCODING);
    if (!has_body)
        return true;
    if (!accepts)
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "this route takes no body");
    g_autofree char *type = header ? g_strchomp(g_ascii_strdown(header, (gssize)strcspn(header, ";"))) : NULL;
    g_auto(GStrv) types = g_strsplit(accepts, " ", -1);
    if (type && g_strv_contains((const char *const *)types, type))
        return true;
    return skep_request_fail(request, MHD_HTTP_UNSUPPORTED_MEDIA_TYPE, error, "the Content-Type must be %s, not %s",
                             types[0], type ? type : "absent");
}

static bool enter(SkepHttp *http)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&http->lock);
    http->in_flight++;
    return !http->stopping;
}

static void leave(SkepHttp *http)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&http->lock);
    if (--http->in_flight == 0)
        g_cond_signal(&http->idle);
}

static bool accept_headers(SkepHttp *http, SkepRequest *request, GError **error)
{
    request->started = g_get_monotonic_time();
    bool running = enter(http);
    if (!skep_request_route(request, http->mounts, error))
        return false;
    if (!running) {
        skep_reply_header(request, MHD_HTTP_HEADER_CONNECTION, "close");
        return skep_fail(error, SKEP_ERROR_UNAVAILABLE, "the server is stopping");
    }
    return skep_request_admit(request, http->on_loopback, error) && check_type(request, error) &&
           check_size(request, declared_length(request), error) &&
           (!request->mount->route.spools_body || (request->file = skep_scratch_file_open(error)));
}

static bool accept_data(SkepRequest *request, const char *data, size_t size, GError **error)
{
    if (!check_size(request, request->received, error))
        return false;
    if (request->file)
        return fwrite(data, size, 1, request->file) == 1 || skep_scratch_file_fail(error);
    if (!skep_seat_hold(seat_of(request->connection), request->body->len + size))
        return skep_fail(error, SKEP_ERROR_UNAVAILABLE, "too many large requests at once; try again");
    g_string_append_len(request->body, data, (gssize)size);
    return true;
}

/* libmicrohttpd calls this once with the headers, once for each piece of the body, and once more at the end. */
static enum MHD_Result advance(void *data, struct MHD_Connection *connection, const char *url G_GNUC_UNUSED,
                               const char *method, const char *version G_GNUC_UNUSED, const char *piece,
                               size_t *piece_size, void **state)
{
    SkepHttp *http = data;
    SkepRequest *request = *state;
    SkepSeat *seat = seat_of(connection);
    if (!seat)
        return MHD_NO;
    if (!request->method) {
        request->method = method;
        skep_seat_rest(seat); /* checking credentials may take a while, which is not the client's doing */
        bool accepted = accept_headers(http, request, &request->failure);
        skep_seat_await(seat, 0);
        if (accepted)
            return MHD_YES;
        bool client_waits = skep_request_header(request, MHD_HTTP_HEADER_EXPECT) != NULL;
        return client_waits || declared_length(request) > MOST_DISCARDED_BYTES ? skep_request_answer(request) : MHD_YES;
    }
    if (*piece_size > 0) {
        request->received += *piece_size;
        skep_seat_await(seat, request->received);
        if (!request->failure)
            accept_data(request, piece, *piece_size, &request->failure);
        *piece_size = 0;
        return request->failure && request->received > MOST_DISCARDED_BYTES ? MHD_NO : MHD_YES;
    }
    skep_seat_rest(seat);
    if (!request->failure)
        request->mount->route.handle(request, &request->failure);
    return skep_request_answer(request);
}

/* The one callback that sees the target before it is decoded. */
static void *begin(void *data, const char *target, struct MHD_Connection *connection)
{
    const SkepHttp *http = data;
    return skep_request_new(http->services, connection, target ? target : "");
}

static void finish(void *data, struct MHD_Connection *connection, void **state,
                   enum MHD_RequestTerminationCode how G_GNUC_UNUSED)
{
    SkepHttp *http = data;
    SkepRequest *request = g_steal_pointer(state);
    if (!request)
        return;
    SkepSeat *seat = seat_of(connection);
    if (seat) { /* a kept-alive connection may give way: clients expect that */
        skep_seat_hold(seat, 0);
        skep_seat_await(seat, 0);
    }
    if (request->method)
        leave(http);
    skep_request_free(request);
}

G_GNUC_PRINTF(2, 0) static void log_complaint(void *data G_GNUC_UNUSED, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    skep_log_debug("HTTP connection failed", "error", g_strchomp(text));
}

/* Each connection takes the certificate as it is now, in place of one that the daemon would keep for good. */
static Client *client_new(const SkepHttp *http, struct MHD_Connection *connection)
{
    int socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    Client *client = g_new0(Client, 1);
    client->seat = skep_crowd_enter(http->crowd, socket);
    if (!client->seat)
        shutdown(socket, SHUT_RDWR);
    if (http->tls)
        client->tls_equipment = skep_tls_equip(
            http->tls, MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION)->tls_session);
    return client;
}

static void client_free(Client *client)
{
    g_clear_pointer(&client->seat, skep_seat_leave);
    g_clear_pointer(&client->tls_equipment, skep_tls_release);
    g_free(client);
}

/* The daemon closes a socket only after it has said so here. */
static void follow_connection(void *data, struct MHD_Connection *connection, void **client,
                              enum MHD_ConnectionNotificationCode event)
{
    if (event == MHD_CONNECTION_NOTIFY_CLOSED)
        client_free(g_steal_pointer(client));
    else
        *client = client_new(data, connection);
}

/* The daemon does not start without some source of certificates. */
static int no_certificate(void)
{
    return -1;
}

bool skep_http_start(SkepHttp *http, GSocket *listener, SkepTls *tls, GError **error)
{
    http->tls = tls;
    http->listener = g_object_ref(listener);
    http->on_loopback = skep_listener_is_loopback(listener);
    unsigned most_connections = skep_connection_limits(http->services->settings).http;
    http->crowd = skep_crowd_new(most_connections, MOST_BUFFERED_BYTES);
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_EXTERNAL_LOGGER, (intptr_t)log_complaint, NULL},
        {MHD_OPTION_LISTEN_SOCKET, g_socket_get_fd(listener), NULL},
        {MHD_OPTION_URI_LOG_CALLBACK, (intptr_t)begin, http},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)finish, http},
        {MHD_OPTION_CONNECTION_LIMIT, most_connections + LEAVING_CONNECTIONS, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, HEADER_BYTES, NULL},
        {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)follow_connection, http},
        {tls ? MHD_OPTION_HTTPS_CERT_CALLBACK : MHD_OPTION_END, 0, (void *)no_certificate},
        {MHD_OPTION_END, 0, NULL},
    };
    http->daemon = MHD_start_daemon(MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC |
                                        MHD_USE_ERROR_LOG | (tls ? MHD_USE_TLS : 0),
                                    0, NULL, NULL, advance, http, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    return http->daemon || skep_fail(error, SKEP_ERROR_IO, "cannot start the HTTP server; --log-level debug says why");
}

void skep_http_stop(SkepHttp *http, gint64 deadline)
{
    if (!http->daemon)
        return;
    /* The descriptor must stay open until the daemon has stopped; shutdown() closes just the port. */
    shutdown(MHD_quiesce_daemon(http->daemon), SHUT_RDWR);
    g_mutex_lock(&http->lock);
    http->stopping = true;
    while (http->in_flight > 0 && g_cond_wait_until(&http->idle, &http->lock, deadline))
        ;
    g_mutex_unlock(&http->lock);
    g_clear_pointer(&http->daemon, MHD_stop_daemon);
}

void skep_http_free(SkepHttp *http)
{
    skep_http_stop(http, 0);
    g_clear_object(&http->listener);
    g_clear_pointer(&http->crowd, skep_crowd_free);
    g_array_unref(http->mounts);
    g_mutex_clear(&http->lock);
    g_cond_clear(&http->idle);
    g_free(http);
}
