#include "thrift/channel.h"

#include <errno.h>
#include <gio/gio.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include "hms_base_types.h"
#include "thrift/message.h"
#include "thrift/sasl.h"
#include "thrift/writer.h"

#define DEFAULT_PORT 9083
#define DEFAULT_TIMEOUT_SECONDS 600
#define CONNECT_SECONDS 20
#define MAX_REPLY ((size_t)1024 * 1024 * 1024)
#define READ_SIZE (256 * 1024)

struct SkepThriftChannel {
    GStrv uris;
    const char *uri; /* the one in use */
    unsigned timeout_seconds;
    SkepTls *tls; /* NULL for plain Thrift */
    char *user;
    char *password; /* NULL for no login */
    char *token;    /* becomes the password if the server asks for one */

    GSocketConnection *connection;
    SkepTlsStream *stream;
    bool answered; /* on any connection so far */
    SkepThriftHeader header;
    GString *request;
    GString *reply;
};

SkepThriftOptions skep_thrift_options(const SkepSettings *settings)
{
    return (SkepThriftOptions){
        .tls = skep_settings_switch(settings, "metastore-tls"),
        .files = {.certificate = skep_settings_text(settings, "tls-client-cert"),
                  .key = skep_settings_text(settings, "tls-client-key"),
                  .authorities = skep_settings_text(settings, "tls-ca")},
        .user = skep_settings_text(settings, "metastore-user"),
        .password = skep_settings_text(settings, "metastore-password"),
        .token = skep_settings_text(settings, "token"),
    };
}

static GSocket *socket_of(const SkepThriftChannel *channel)
{
    return g_socket_connection_get_socket(channel->connection);
}

/* Follows a transfer that failed. True if it should be tried again. */
static bool await(const SkepThriftChannel *channel, GIOCondition condition, GError **error)
{
    if (errno == EAGAIN || errno == EINTR)
        return g_socket_condition_wait(socket_of(channel), condition, NULL, error);
    if (errno == EKEYREJECTED)
        return skep_fail(error, SKEP_ERROR_DENIED, "it ended the TLS session; does it trust --tls-client-cert?");
    return skep_fail(error, SKEP_ERROR_UNAVAILABLE, "%s", g_strerror(errno));
}

static bool send_all(const SkepThriftChannel *channel, const char *bytes, size_t size, GError **error)
{
    while (size) {
        ssize_t sent = skep_tls_send(channel->stream, g_socket_get_fd(socket_of(channel)), bytes, size);
        if (sent < 0 && !await(channel, G_IO_OUT, error))
            return false;
        bytes += MAX(sent, 0);
        size -= MAX(sent, 0);
    }
    return true;
}

/* Appends to the reply. */
static bool receive_more(SkepThriftChannel *channel, GError **error)
{
    size_t had = channel->reply->len;
    char *room = skep_thrift_extend(channel->reply, READ_SIZE);
    ssize_t size;
    do
        size = skep_tls_receive(channel->stream, g_socket_get_fd(socket_of(channel)), room, READ_SIZE);
    while (size < 0 && await(channel, G_IO_IN, error));
    g_string_truncate(channel->reply, had + MAX(size, 0));
    if (size == 0)
        return skep_fail(error, SKEP_ERROR_UNAVAILABLE, "it closed the connection%s",
                         channel->answered ? ""
                                           : "; is this a Thrift port, with no Kerberos? For TLS give --metastore-tls, "
                                             "and for a login --metastore-password");
    return size > 0;
}

static bool start_tls(SkepThriftChannel *channel, const char *host, GError **error)
{
    channel->stream = skep_tls_stream_new(channel->tls, g_socket_get_fd(socket_of(channel)), host);
    for (GIOCondition wait = G_IO_OUT; wait;)
        if (!g_socket_condition_wait(socket_of(channel), wait, NULL, error) ||
            !skep_tls_handshake(channel->stream, &wait, error))
            return false;
    return true;
}

static bool log_in(SkepThriftChannel *channel, GError **error)
{
    g_autoptr(GString) login = g_string_new(NULL);
    skep_sasl_put_login(login, channel->user, channel->password);
    if (!send_all(channel, login->str, login->len, error))
        return false;
    const GString *answer = g_string_truncate(channel->reply, 0);
    for (size_t size = 0; !size;)
        if (!receive_more(channel, error) || !skep_sasl_read_answer(answer->str, answer->len, &size, error))
            return false;
    return true;
}

static void disconnect(SkepThriftChannel *channel)
{
    g_clear_pointer(&channel->stream, skep_tls_stream_free);
    g_clear_object(&channel->connection);
}

static SkepErrorKind kind_of_breakdown(const GError *cause)
{
    return skep_error_is(cause, SKEP_ERROR_DENIED) ? SKEP_ERROR_DENIED : SKEP_ERROR_UNAVAILABLE;
}

static GSocketConnectable *parse_address(const char *uri, GError **error)
{
    GSocketConnectable *address =
        g_str_has_prefix(uri, "thrift://") ? g_network_address_parse_uri(uri, DEFAULT_PORT, NULL) : NULL;
    if (address && *g_network_address_get_hostname(G_NETWORK_ADDRESS(address)))
        return address;
    g_clear_object(&address);
    return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "'%s' is not a metastore address like thrift://HOST:PORT",
                          uri);
}

static bool connect_to(SkepThriftChannel *channel, const char *uri, GError **error)
{
    g_autoptr(GSocketConnectable) address = parse_address(uri, error);
    if (!address)
        return false;
    g_autoptr(GSocketClient) client = g_socket_client_new();
    g_socket_client_set_enable_proxy(client, FALSE);
    g_socket_client_set_timeout(client, MIN(channel->timeout_seconds, CONNECT_SECONDS));
    g_autoptr(GError) cause = NULL;
    channel->connection = g_socket_client_connect(client, address, NULL, &cause);
    const char *host = g_network_address_get_hostname(G_NETWORK_ADDRESS(address));
    if (!channel->connection || !g_socket_set_option(socket_of(channel), IPPROTO_TCP, TCP_NODELAY, 1, &cause) ||
        (channel->tls && !start_tls(channel, host, &cause)) || (channel->password && !log_in(channel, &cause))) {
        disconnect(channel);
        return skep_fail(error, kind_of_breakdown(cause), "cannot reach the metastore at %s: %s", uri, cause->message);
    }
    g_socket_set_timeout(socket_of(channel), channel->timeout_seconds);
    g_socket_set_keepalive(socket_of(channel), TRUE);
    channel->uri = uri;
    return true;
}

/* Between calls, the only thing that a server sends is the end of the stream. */
static bool is_connected(const SkepThriftChannel *channel)
{
    char byte;
    return channel->connection &&
           skep_tls_receive(channel->stream, g_socket_get_fd(socket_of(channel)), &byte, 1) < 0 && errno == EAGAIN;
}

static bool ensure_connected(SkepThriftChannel *channel, GError **error)
{
    if (is_connected(channel))
        return true;
    disconnect(channel);
    for (char **uri = channel->uris; *uri; uri++)
        if (connect_to(channel, g_strstrip(*uri), uri[1] ? NULL : error))
            return true;
    return false;
}

SkepThriftChannel *skep_thrift_channel_open(const char *uris, const SkepThriftOptions *options, GError **error)
{
    if (!*uris)
        return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "the metastore address is empty");
    const SkepThriftOptions given = options ? *options : (SkepThriftOptions){0};
    g_autoptr(SkepThriftChannel) channel = g_new(SkepThriftChannel, 1);
    *channel = (SkepThriftChannel){
        .uris = g_strsplit(uris, ",", -1),
        .timeout_seconds = given.timeout_seconds ? given.timeout_seconds : DEFAULT_TIMEOUT_SECONDS,
        .user = g_strdup(given.user ? given.user : g_get_user_name()),
        .password = g_strdup(given.password),
        .token = given.token ? g_strchomp(g_strdup(given.token)) : NULL,
        .header.kind = SKEP_THRIFT_CALL,
        .request = g_string_new(NULL),
        .reply = g_string_new(NULL),
    };
    bool wants_tls = given.tls || given.files.certificate || given.files.key;
    if (wants_tls && !(channel->tls = skep_tls_new_client(&given.files, error)))
        return NULL;
    return ensure_connected(channel, error) ? g_steal_pointer(&channel) : NULL;
}

void skep_thrift_channel_free(SkepThriftChannel *channel)
{
    disconnect(channel);
    g_clear_pointer(&channel->tls, skep_tls_free);
    g_strfreev(channel->uris);
    g_free(channel->user);
    g_free(channel->password);
    g_free(channel->token);
    g_string_free(channel->request, TRUE);
    g_string_free(channel->reply, TRUE);
    g_free(channel);
}

GString *skep_thrift_channel_begin(SkepThriftChannel *channel, const char *method)
{
    g_strlcpy(channel->header.name, method, sizeof channel->header.name);
    channel->header.sequence++;
    skep_thrift_put_header(g_string_truncate(channel->request, 0), &channel->header);
    return channel->request;
}

static bool exchange(SkepThriftChannel *channel, SkepThriftScanner *scanner, GError **error)
{
    const guint32 frame = GUINT32_TO_BE(channel->request->len);
    if ((channel->password && !send_all(channel, (const char *)&frame, sizeof frame, error)) ||
        !send_all(channel, channel->request->str, channel->request->len, error))
        return false;

    const GString *reply = g_string_truncate(channel->reply, 0);
    while (!scanner->size)
        if (!receive_more(channel, error) || !skep_thrift_scan(scanner, reply->str, reply->len, error))
            return false;
    channel->answered = true;
    const SkepThriftHeader *header = &scanner->header;
    bool is_answer = header->kind == SKEP_THRIFT_REPLY || header->kind == SKEP_THRIFT_EXCEPTION;
    return (is_answer && header->protocol == SKEP_THRIFT_BINARY && header->sequence == channel->header.sequence) ||
           skep_fail(error, SKEP_ERROR_DAMAGED, "its reply is not for this call");
}

/* Every exception has its message in field 1. */
static char *read_message(SkepThriftCursor *in)
{
    for (SkepThriftField field = {0}; skep_thrift_next_field(in, &field); skep_thrift_skip(in, field.type)) {
        if (field.id == 1) {
            SkepThriftString text = skep_thrift_read_string(in, field.type);
            return g_utf8_make_valid(text.data, (gssize)text.length);
        }
    }
    return g_strdup("no reason was given");
}

static SkepErrorKind kind_of_failure(SkepThriftCursor in)
{
    for (SkepThriftField field = {0}; skep_thrift_next_field(&in, &field); skep_thrift_skip(&in, field.type))
        if (field.id == 2 && field.type == SKEP_THRIFT_I32)
            return skep_thrift_read_integer(&in, field.type) == SKEP_THRIFT_UNSUPPORTED_CLIENT ? SKEP_ERROR_DENIED
                                                                                               : SKEP_ERROR_UNSUPPORTED;
    return SKEP_ERROR_UNSUPPORTED;
}

static SkepErrorKind kind_of_exception(GType result_type, int field_id)
{
    /* The IDL names each exception after its field id. */
    g_autofree char *name = g_strdup_printf("o%d", field_id);
    g_autoptr(GTypeClass) class = g_type_class_ref(result_type);
    const GParamSpec *field = g_object_class_find_property((GObjectClass *)class, name);
    GType type = field ? field->value_type : G_TYPE_NONE;
    if (type == HMS_TYPE_NO_SUCH_OBJECT_EXCEPTION || type == HMS_TYPE_UNKNOWN_D_B_EXCEPTION)
        return SKEP_ERROR_NOT_FOUND;
    if (type == HMS_TYPE_ALREADY_EXISTS_EXCEPTION)
        return SKEP_ERROR_ALREADY_EXISTS;
    if (type == HMS_TYPE_INVALID_OBJECT_EXCEPTION)
        return SKEP_ERROR_INVALID_OBJECT;
    return type == HMS_TYPE_INVALID_OPERATION_EXCEPTION ? SKEP_ERROR_INVALID_OPERATION : SKEP_ERROR_INVALID_INPUT;
}

static bool check_result(const SkepThriftChannel *channel, SkepThriftMessageKind kind, SkepThriftCursor in,
                         GType result_type, GError **error)
{
    SkepThriftField field = {0};
    bool failed = kind == SKEP_THRIFT_EXCEPTION;
    bool has_field = !failed && skep_thrift_next_field(&in, &field);
    if (!failed && !has_field) {
        g_autoptr(GTypeClass) class = g_type_class_ref(result_type);
        return !g_object_class_find_property((GObjectClass *)class, "success") ||
               skep_fail(error, SKEP_ERROR_DAMAGED, "%s at %s gave no result", channel->header.name, channel->uri);
    }
    if (!failed && field.id == 0)
        return true;
    SkepErrorKind error_kind = failed ? kind_of_failure(in) : kind_of_exception(result_type, field.id);
    g_autofree char *message = read_message(&in);
    return skep_fail(error, error_kind, "the metastore refused %s: %s", channel->header.name, message);
}

static gpointer attempt(SkepThriftChannel *channel, GType result_type, GError **error)
{
    if (!ensure_connected(channel, error))
        return NULL;
    SkepThriftScanner scanner = {.limit = MAX_REPLY};
    g_autoptr(GError) cause = NULL;
    if (!exchange(channel, &scanner, &cause)) {
        disconnect(channel);
        return skep_fail_null(error, kind_of_breakdown(cause), "the metastore at %s did not answer %s: %s",
                              channel->uri, channel->header.name, cause->message);
    }
    const char *body = channel->reply->str + scanner.body;
    size_t size = scanner.size - scanner.body;
    if (!check_result(channel, scanner.header.kind, skep_thrift_cursor(SKEP_THRIFT_BINARY, body, size), result_type,
                      error))
        return NULL;
    return skep_thrift_decode(result_type, body, size, error);
}

gpointer skep_thrift_channel_call(SkepThriftChannel *channel, GType result_type, GError **error)
{
    skep_thrift_put_stop(channel->request);
    g_autoptr(GError) cause = NULL;
    gpointer result = attempt(channel, result_type, &cause);
    if (channel->token && !channel->password && cause && skep_error_is(cause, SKEP_ERROR_DENIED) &&
        strstr(cause->message, SKEP_THRIFT_NEEDS_CREDENTIALS)) {
        channel->password = g_steal_pointer(&channel->token);
        disconnect(channel);
        return attempt(channel, result_type, error);
    }
    if (!result)
        g_propagate_error(error, g_steal_pointer(&cause));
    return result;
}

bool skep_thrift_channel_run(SkepThriftChannel *channel, GType result_type, GError **error)
{
    g_autoptr(ThriftStruct) result = skep_thrift_channel_call(channel, result_type, error);
    return result != NULL;
}
