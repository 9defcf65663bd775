/* The workers share one epoll set in which every socket is armed for one event at a time. So whichever worker wakes
 * owns that connection, and reads, runs and answers its call with no hand-off. */
#include "server/hms/server.h"

#include <errno.h>
#include <malloc.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "common/log.h"
#include "server/hms/connection.h"

#define STOP_GRACE_US (10 * G_USEC_PER_SEC)
#define LOGIN_MS 30000 /* for the TLS handshake and the login together */

/* For large messages, on all connections together. */
#define MAX_BUFFERED ((size_t)4 * SKEP_HMS_MAX_MESSAGE)

#define NO_DEADLINE G_MAXINT64

typedef struct Watch Watch;

/* A file in the epoll set. */
struct Watch {
    int file;
    void (*ready)(SkepHmsServer *server, Watch *watch); /* NULL ends the worker */
};

typedef struct {
    Watch watch;
    SkepHmsConnection *connection;
    gint64 login_deadline;
    _Atomic gint64 deadline; /* NO_DEADLINE while a worker has it */
    GMutex arming;           /* the next worker may start before the last has returned from epoll_ctl() */
    GList link;
} Client;

struct SkepHmsServer {
    SkepHmsPort port;
    unsigned max_connections;
    gint64 stall_ms;
    gint64 idle_ms;
    GSocket *socket;
    GPtrArray *workers;
    int epoll;
    Watch listener;
    Watch timer;
    Watch finish;

    GMutex lock; /* guards what follows, and is held to close a socket so that the sweep never meets a reused one */
    GCond client_left;
    GQueue clients;
    bool listener_paused;
    bool warned_of_limit;
    gint64 stop_deadline;
};

static bool arm(const SkepHmsServer *server, int operation, Watch *watch, guint32 events)
{
    return epoll_ctl(server->epoll, operation, watch->file, &(struct epoll_event){events, {.ptr = watch}}) == 0;
}

static void remove_client(SkepHmsServer *server, Client *client)
{
    g_mutex_lock(&client->arming);
    g_mutex_unlock(&client->arming);
    g_mutex_clear(&client->arming);
    /* Closing alone would leave it in the set while a child process, between fork and exec, has a copy. */
    arm(server, EPOLL_CTL_DEL, &client->watch, 0);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    g_queue_unlink(&server->clients, &client->link);
    skep_hms_connection_free(client->connection);
    g_free(client);
    g_cond_signal(&server->client_left);
}

/* Once this returns, the client is another worker's. */
static void await(SkepHmsServer *server, Client *client, int operation, SkepHmsWait wait)
{
    gint64 patience_ms = wait == SKEP_HMS_IDLE ? server->idle_ms : server->stall_ms;
    bool is_stranger = skep_hms_connection_is_stranger(client->connection);
    g_mutex_lock(&client->arming);
    client->deadline = is_stranger ? client->login_deadline : g_get_monotonic_time() + patience_ms * 1000;
    guint32 events = EPOLLONESHOT | (wait == SKEP_HMS_SENDING ? EPOLLOUT : EPOLLIN);
    bool armed = wait != SKEP_HMS_CLOSED && arm(server, operation, &client->watch, events);
    g_mutex_unlock(&client->arming);
    if (!armed)
        remove_client(server, client);
}

static void serve_client(SkepHmsServer *server, Watch *watch)
{
    Client *client = (Client *)watch;
    /* Reading what the last worker wrote orders its other writes before ours. */
    atomic_exchange(&client->deadline, NO_DEADLINE);
    await(server, client, EPOLL_CTL_MOD, skep_hms_connection_serve(client->connection));
}

/* NULL, with the socket closed, if there is no room. */
static Client *add_client(SkepHmsServer *server, int socket)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    SkepHmsConnection *connection = server->port.stopping ? NULL : skep_hms_connection_new(&server->port, socket);
    if (!connection) {
        if (!server->port.stopping && !server->warned_of_limit)
            skep_log_warning("refusing thrift connections; raise --max-connections and the limit on open files",
                             "limit", SKEP_LOG_NUMBER(server->max_connections));
        server->warned_of_limit = true;
        close(socket);
        return NULL;
    }
    Client *client = g_new(Client, 1);
    *client = (Client){.watch = {socket, serve_client},
                       .connection = connection,
                       .login_deadline = g_get_monotonic_time() + MIN(LOGIN_MS, server->stall_ms) * 1000,
                       .deadline = NO_DEADLINE,
                       .link.data = client};
    g_mutex_init(&client->arming);
    g_queue_push_tail_link(&server->clients, &client->link);
    return client;
}

static void accept_client(SkepHmsServer *server, Watch *listener)
{
    int socket = accept4(listener->file, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    int cause = socket < 0 ? errno : 0;
    if (cause == EMFILE || cause == ENFILE || cause == ENOBUFS || cause == ENOMEM) {
        /* The port would be ready again at once, so it rests until the next sweep. */
        skep_log_warning("cannot accept a thrift connection", "error", g_strerror(cause));
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
        server->listener_paused = true;
        return;
    }
    if (!server->port.stopping)
        arm(server, EPOLL_CTL_MOD, listener, EPOLLIN | EPOLLONESHOT);
    Client *client = socket < 0 ? NULL : add_client(server, socket);
    if (client)
        await(server, client, EPOLL_CTL_ADD, SKEP_HMS_IDLE);
}

/* Shutting a socket down wakes a worker, which then closes it. */
static void sweep(SkepHmsServer *server, Watch *timer)
{
    eventfd_t ticks;
    eventfd_read(timer->file, &ticks);
    /* Or each worker's heap would stay as large as the largest call it has served. */
    if (atomic_exchange(&server->port.had_large_call, false))
        malloc_trim(0);
    gint64 now = g_get_monotonic_time();
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    for (const GList *link = server->clients.head; link; link = link->next) {
        const Client *client = link->data;
        gint64 deadline = client->deadline;
        if (deadline != NO_DEADLINE && now > MIN(deadline, server->stop_deadline))
            shutdown(client->watch.file, SHUT_RDWR);
    }
    if (server->listener_paused)
        arm(server, EPOLL_CTL_MOD, &server->listener, EPOLLIN | EPOLLONESHOT);
    server->listener_paused = server->warned_of_limit = false;
    arm(server, EPOLL_CTL_MOD, timer, EPOLLIN | EPOLLONESHOT);
}

static gpointer work(gpointer data)
{
    SkepHmsServer *server = data;
    for (;;) {
        struct epoll_event event;
        if (epoll_wait(server->epoll, &event, 1, -1) != 1)
            continue;
        Watch *watch = event.data.ptr;
        if (!watch->ready)
            return NULL;
        watch->ready(server, watch);
    }
}

static bool open_port(SkepHmsServer *server, GError **error)
{
    const int on = 1;
    const struct itimerspec every_second = {.it_interval.tv_sec = 1, .it_value.tv_sec = 1};
    int listener = server->listener.file;
    /* Accepted sockets inherit the options. */
    if (setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0 &&
        setsockopt(listener, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on) == 0 &&
        timerfd_settime(server->timer.file, 0, &every_second, NULL) == 0 &&
        arm(server, EPOLL_CTL_ADD, &server->timer, EPOLLIN | EPOLLONESHOT) &&
        arm(server, EPOLL_CTL_ADD, &server->finish, EPOLLIN) &&
        arm(server, EPOLL_CTL_ADD, &server->listener, EPOLLIN | EPOLLONESHOT))
        return true;
    return skep_fail(error, SKEP_ERROR_IO, "cannot serve the Thrift port: %s", g_strerror(errno));
}

SkepHmsServer *skep_hms_server_start(SkepHms *hms, GSocket *socket, const SkepHmsPolicy *policy,
                                     const SkepSettings *settings, GError **error)
{
    g_autoptr(SkepHmsServer) server = g_new(SkepHmsServer, 1);
    *server = (SkepHmsServer){
        .port = {.hms = hms, .policy = *policy},
        .max_connections = skep_connection_limits(settings).thrift,
        .stall_ms = skep_settings_number(settings, "thrift-stall-timeout"),
        .idle_ms = skep_settings_number(settings, "thrift-idle-timeout"),
        .socket = g_object_ref(socket),
        .workers = g_ptr_array_new(),
        .epoll = epoll_create1(EPOLL_CLOEXEC),
        .listener = {g_socket_get_fd(socket), accept_client},
        .timer = {timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC), sweep},
        .finish = {eventfd(0, EFD_CLOEXEC), NULL},
        .stop_deadline = NO_DEADLINE,
    };
    server->port.crowd = skep_crowd_new(server->max_connections, MAX_BUFFERED);
    g_mutex_init(&server->lock);
    g_cond_init(&server->client_left);
    if (!open_port(server, error))
        return NULL;
    for (gint64 i = skep_settings_number(settings, "thrift-workers"); i > 0; i--) {
        GThread *worker = g_thread_try_new("thrift", work, server, error);
        if (!worker)
            return NULL;
        g_ptr_array_add(server->workers, worker);
    }
    return g_steal_pointer(&server);
}

/* A call that has arrived whole can still be read from a socket shut for reading, and so is answered. */
static void drain(SkepHmsServer *server)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    server->port.stopping = true;
    server->stop_deadline = g_get_monotonic_time() + STOP_GRACE_US;
    shutdown(server->listener.file, SHUT_RD);
    for (const GList *link = server->clients.head; link; link = link->next)
        shutdown(((const Client *)link->data)->watch.file, SHUT_RD);
    while (server->clients.length)
        g_cond_wait(&server->client_left, &server->lock);
}

void skep_hms_server_stop(SkepHmsServer *server)
{
    drain(server);
    eventfd_write(server->finish.file, 1);
    for (unsigned i = 0; i < server->workers->len; i++)
        g_thread_join(server->workers->pdata[i]);

    g_ptr_array_unref(server->workers);
    g_object_unref(server->socket);
    close(server->epoll);
    close(server->timer.file);
    close(server->finish.file);
    skep_crowd_free(server->port.crowd);
    g_cond_clear(&server->client_left);
    g_mutex_clear(&server->lock);
    g_free(server);
}
