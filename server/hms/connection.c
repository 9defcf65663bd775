#include "server/hms/connection.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/log.h"
#include "server/access/socket_peer.h"
#include "thrift/sasl.h"

#define FIRST_BUFFER SKEP_CROWD_FREE_BYTES
#define LARGE_CALL (256 * 1024)

/* Exists only while bytes are waiting, so that an idle connection costs next to nothing. */
typedef struct {
    SkepThriftScanner scanner;
    char *data;
    size_t start; /* of the message being scanned */
    size_t end;
    size_t capacity;
} Inbox;

typedef enum {
    SECURING, /* the TLS handshake has not ended */
    GREETING, /* a SASL login may come first */
    CALLING,
} Phase;

struct SkepHmsConnection {
    SkepHmsPort *port;
    int socket;
    SkepSeat *seat;
    Phase phase;
    SkepTlsStream *tls; /* NULL for none */
    SkepHmsLogin login;
    SkepHmsPeer peer;
    Inbox *inbox;
    SkepSpool *reply;
    bool was_denied;
    bool refused; /* the stream makes no sense any more: send the reply, then discard until the client leaves */
};

SkepHmsConnection *skep_hms_connection_new(SkepHmsPort *port, int socket)
{
    SkepSeat *seat = skep_crowd_enter(port->crowd, socket);
    if (!seat)
        return NULL;
    SkepHmsConnection *connection = g_new(SkepHmsConnection, 1);
    *connection = (SkepHmsConnection){
        .port = port, .socket = socket, .seat = seat, .phase = port->policy.tls ? SECURING : GREETING};
    skep_hms_count_connections(port->hms, 1);
    return connection;
}

static void drop_inbox(SkepHmsConnection *connection)
{
    Inbox *inbox = g_steal_pointer(&connection->inbox);
    if (!inbox)
        return;
    skep_seat_hold(connection->seat, 0);
    g_free(inbox->data);
    g_free(inbox);
}

void skep_hms_connection_free(SkepHmsConnection *connection)
{
    drop_inbox(connection);
    g_clear_pointer(&connection->reply, skep_spool_free);
    g_clear_pointer(&connection->tls, skep_tls_stream_free);
    skep_hms_login_clear(&connection->login);
    skep_hms_peer_clear(&connection->peer);
    skep_hms_count_connections(connection->port->hms, -1);
    skep_seat_leave(connection->seat);
    close(connection->socket);
    g_free(connection);
}

static void log_closing(const SkepHmsConnection *connection, const GError *error)
{
    g_autofree char *host = skep_socket_peer_address(connection->socket);
    skep_log_warning("closing a thrift connection", "client", host, "error", error->message);
}

static void refuse(SkepHmsConnection *connection, const GError *error)
{
    log_closing(connection, error);
    const Inbox *inbox = connection->inbox;
    if (inbox->scanner.body) {
        connection->reply = skep_hms_failure(&inbox->scanner.header,
                                             skep_error_is(error, SKEP_ERROR_DENIED) ? SKEP_THRIFT_UNSUPPORTED_CLIENT
                                                                                     : SKEP_THRIFT_PROTOCOL_ERROR,
                                             error->message);
    } else {
        connection->reply = skep_spool_new();
        if (skep_thrift_is_sasl(inbox->data + inbox->start, inbox->end - inbox->start))
            skep_sasl_put_step(skep_spool_out(connection->reply), SKEP_SASL_BAD, error->message,
                               strlen(error->message));
        skep_spool_finish(connection->reply, NULL);
    }
    connection->refused = true;
    skep_seat_await(connection->seat, 0);
    drop_inbox(connection);
}

static bool would_block(void)
{
    return errno == EAGAIN || errno == EINTR;
}

/* IDLE once it is all sent. */
static SkepHmsWait send_reply(SkepHmsConnection *connection)
{
    for (;;) {
        g_autoptr(GError) error = NULL;
        size_t size;
        const char *bytes = skep_spool_peek(connection->reply, &size, &error);
        if (!bytes) {
            log_closing(connection, error);
            return SKEP_HMS_CLOSED;
        }
        if (!size)
            break;
        ssize_t sent = skep_tls_send(connection->tls, connection->socket, bytes, size);
        if (sent < 0)
            return would_block() ? SKEP_HMS_SENDING : SKEP_HMS_CLOSED;
        skep_spool_consume(connection->reply, sent);
    }
    g_clear_pointer(&connection->reply, skep_spool_free);
    if (connection->refused)
        shutdown(connection->socket, SHUT_WR);
    return SKEP_HMS_IDLE;
}

/* Closing a socket with input unread would reset it, and the client would never learn why. */
static SkepHmsWait discard_input(const SkepHmsConnection *connection)
{
    char discarded[FIRST_BUFFER];
    ssize_t size = recv(connection->socket, discarded, sizeof discarded, 0);
    return size > 0 || (size < 0 && would_block()) ? SKEP_HMS_RECEIVING : SKEP_HMS_CLOSED;
}

static bool admit(SkepHmsConnection *connection, GError **error)
{
    return skep_hms_login_admit(&connection->login, &connection->port->policy, connection->socket, &connection->peer,
                                error);
}

static void reset_scanner(SkepThriftScanner *scanner)
{
    *scanner = (SkepThriftScanner){.limit = SKEP_HMS_MAX_MESSAGE};
}

static bool make_room(SkepHmsConnection *connection, GError **error)
{
    Inbox *inbox = connection->inbox;
    if (!inbox) {
        inbox = connection->inbox = g_new(Inbox, 1);
        *inbox = (Inbox){.data = g_malloc(FIRST_BUFFER), .capacity = FIRST_BUFFER};
        reset_scanner(&inbox->scanner);
    } else if (inbox->start) {
        inbox->end -= inbox->start;
        memmove(inbox->data, inbox->data + inbox->start, inbox->end);
        inbox->start = 0;
    } else if (inbox->end == inbox->capacity) {
        size_t growth = inbox->capacity;
        if (growth == FIRST_BUFFER && !admit(connection, error))
            return false;
        if (!skep_seat_hold(connection->seat, inbox->capacity + growth))
            return skep_fail(error, SKEP_ERROR_LIMIT, "too many large Thrift messages are arriving at once; try again");
        inbox->capacity += growth;
        inbox->data = g_realloc(inbox->data, inbox->capacity);
    }
    return true;
}

static void consume(SkepHmsConnection *connection, size_t size)
{
    Inbox *inbox = connection->inbox;
    connection->phase = CALLING;
    inbox->start += size;
    if (inbox->start == inbox->end)
        drop_inbox(connection);
    else
        reset_scanner(&inbox->scanner);
}

static void answer_login(SkepHmsConnection *connection, const char *bytes, size_t available)
{
    size_t size;
    g_autoptr(GError) error = NULL;
    if (!skep_sasl_read_login(bytes, available, &size, &connection->login.token, &error) ||
        (size && !admit(connection, &error))) {
        g_clear_pointer(&connection->login.token, g_free);
        refuse(connection, error);
    } else if (size) {
        connection->reply = skep_spool_new();
        skep_sasl_put_step(skep_spool_out(connection->reply), SKEP_SASL_COMPLETE, "", 0);
        skep_spool_finish(connection->reply, NULL);
        consume(connection, size);
    }
}

/* The connection stays open, since Hive's clients show their user nothing of a failure of their first call. */
static SkepSpool *deny(SkepHmsConnection *connection, const SkepThriftHeader *request, const GError *error)
{
    if (!connection->was_denied) {
        g_autofree char *host = skep_socket_peer_address(connection->socket);
        skep_log_info("denied a thrift call", "client", host, "error", error->message);
    }
    connection->was_denied = true;
    bool may_pass = skep_error_is(error, SKEP_ERROR_UNAVAILABLE);
    if (!may_pass) /* or strangers could keep every seat */
        skep_seat_await(connection->seat, 0);
    if (request->kind == SKEP_THRIFT_ONEWAY) {
        SkepSpool *nothing = skep_spool_new();
        skep_spool_finish(nothing, NULL);
        return nothing;
    }
    return skep_hms_failure(request, may_pass ? SKEP_THRIFT_INTERNAL_ERROR : SKEP_THRIFT_UNSUPPORTED_CLIENT,
                            error->message);
}

/* Makes a reply if a whole message has come, or if what has come can never be one. */
static void answer_next(SkepHmsConnection *connection)
{
    Inbox *inbox = connection->inbox;
    const char *message = inbox->data + inbox->start;
    size_t available = inbox->end - inbox->start;
    g_autoptr(GError) error = NULL;
    if (connection->phase == GREETING && skep_thrift_is_sasl(message, available)) {
        answer_login(connection, message, available);
    } else if (!skep_thrift_scan(&inbox->scanner, message, available, &error)) {
        refuse(connection, error);
    } else if (!inbox->scanner.size) {
        skep_seat_await(connection->seat, available);
    } else {
        skep_seat_rest(connection->seat);
        connection->reply = admit(connection, &error)
                                ? skep_hms_answer(connection->port->hms, &connection->peer, &inbox->scanner, message)
                                : deny(connection, &inbox->scanner.header, error);
        if (inbox->scanner.size + skep_spool_size(connection->reply) > LARGE_CALL)
            connection->port->had_large_call = true;
        consume(connection, inbox->scanner.size);
    }
}

/* Reads until there is a reply to send, which is SENDING, or nothing more to read. */
static SkepHmsWait receive(SkepHmsConnection *connection)
{
    while (!connection->reply) {
        g_autoptr(GError) error = NULL;
        if (!make_room(connection, &error)) {
            refuse(connection, error);
            break;
        }
        Inbox *inbox = connection->inbox;
        ssize_t size = skep_tls_receive(connection->tls, connection->socket, inbox->data + inbox->end,
                                        inbox->capacity - inbox->end);
        if (size == 0 || (size < 0 && !would_block()))
            return SKEP_HMS_CLOSED;
        if (size < 0 && inbox->end)
            return SKEP_HMS_RECEIVING;
        if (size < 0) {
            drop_inbox(connection);
            return SKEP_HMS_IDLE;
        }
        inbox->end += size;
        answer_next(connection);
    }
    return SKEP_HMS_SENDING;
}

/* A client that does not speak TLS goes on without, so that it can be told why its calls fail. */
static SkepHmsWait secure(SkepHmsConnection *connection)
{
    enum {
        TLS_HANDSHAKE = 0x16
    };
    if (!connection->tls) {
        char first = 0;
        ssize_t size = recv(connection->socket, &first, 1, MSG_PEEK);
        if (size <= 0)
            return size < 0 && would_block() ? SKEP_HMS_RECEIVING : SKEP_HMS_CLOSED;
        if (first != TLS_HANDSHAKE) {
            connection->login.lacks_tls = true;
            connection->phase = GREETING;
            return SKEP_HMS_RECEIVING;
        }
        connection->tls = skep_tls_stream_new(connection->port->policy.tls, connection->socket, NULL);
    }
    GIOCondition wait;
    g_autoptr(GError) error = NULL;
    if (!skep_tls_handshake(connection->tls, &wait, &error)) {
        log_closing(connection, error);
        connection->refused = true;
        shutdown(connection->socket, SHUT_WR);
        return SKEP_HMS_RECEIVING;
    }
    if (wait)
        return wait == G_IO_OUT ? SKEP_HMS_SENDING : SKEP_HMS_RECEIVING;
    connection->login.certificate = skep_tls_peer_name(connection->tls);
    connection->phase = GREETING;
    return SKEP_HMS_IDLE;
}

bool skep_hms_connection_is_stranger(const SkepHmsConnection *connection)
{
    const SkepHmsLogin *login = &connection->login;
    return connection->phase == SECURING || login->lacks_tls ||
           (connection->port->policy.trust == SKEP_TRUST_NOBODY && !login->token && !login->certificate);
}

static SkepHmsWait serve_calls(SkepHmsConnection *connection)
{
    if (!connection->reply) {
        SkepHmsWait wait = connection->refused ? discard_input(connection) : receive(connection);
        if (wait != SKEP_HMS_SENDING)
            return wait;
    }
    /* A client may send further calls before it reads a reply. */
    while (connection->reply) {
        SkepHmsWait wait = send_reply(connection);
        if (wait != SKEP_HMS_IDLE)
            return wait;
        if (connection->port->stopping)
            return SKEP_HMS_CLOSED;
        if (connection->inbox)
            answer_next(connection);
    }
    return connection->inbox || connection->refused ? SKEP_HMS_RECEIVING : SKEP_HMS_IDLE;
}

SkepHmsWait skep_hms_connection_serve(SkepHmsConnection *connection)
{
    if (connection->phase == SECURING && !connection->refused)
        return secure(connection);
    SkepHmsWait wait;
    do
        wait = serve_calls(connection);
    while ((wait == SKEP_HMS_IDLE || wait == SKEP_HMS_RECEIVING) && !connection->refused &&
           skep_tls_has_pending(connection->tls));
    return wait;
}
