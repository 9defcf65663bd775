#include "common/aws/web.h"

#include <curl/curl.h>
#include <errno.h>
#include <string.h>

#include "common/hash.h"

#define DEFAULT_REPLY_LIMIT (32 * 1024 * 1024)
#define DEFAULT_ATTEMPTS 10
#define UNREACHABLE_ATTEMPTS 4
#define DEFAULT_TIMEOUT_S 30
#define CONNECT_TIMEOUT_S 5
#define FIRST_BACKOFF_MS 50
#define LONGEST_BACKOFF_MS 10000

typedef struct curl_slist HeaderList;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HeaderList, curl_slist_free_all)

struct SkepWebClient {
    GAsyncQueue *idle; /* of CURL handles, each keeping its connections open; the one used last is first */
};

SkepWebClient *skep_web_client_new(void)
{
    SkepWebClient *client = g_new(SkepWebClient, 1);
    client->idle = g_async_queue_new_full(curl_easy_cleanup);
    return client;
}

void skep_web_client_free(SkepWebClient *client)
{
    if (!client)
        return;
    g_async_queue_unref(client->idle);
    g_free(client);
}

static SkepWebReply *reply_new(void)
{
    SkepWebReply *reply = g_new0(SkepWebReply, 1);
    reply->body = g_string_new(NULL);
    reply->headers = g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, g_free);
    return reply;
}

void skep_web_reply_free(SkepWebReply *reply)
{
    if (!reply)
        return;
    g_string_free(reply->body, true);
    g_hash_table_unref(reply->headers);
    g_free(reply);
}

const char *skep_web_reply_header(const SkepWebReply *reply, const char *name)
{
    return g_hash_table_lookup(reply->headers, name);
}

bool skep_web_reply_succeeded(const SkepWebReply *reply)
{
    return reply->status / 100 == 2;
}

char *skep_web_encode_query(const char *const *fields)
{
    GString *query = g_string_new(NULL);
    for (; fields && fields[0]; fields += 2) {
        if (!fields[1])
            continue;
        g_string_append_printf(query, "%s%s=", query->len ? "&" : "", fields[0]);
        g_string_append_uri_escaped(query, fields[1], NULL, false);
    }
    return g_string_free(query, false);
}

GUri *skep_web_parse_url(const char *url, GError **error)
{
    g_autoptr(GUri) parsed = g_uri_parse(url, G_URI_FLAGS_ENCODED | G_URI_FLAGS_SCHEME_NORMALIZE, NULL);
    const char *scheme = parsed ? g_uri_get_scheme(parsed) : "";
    const char *host = parsed ? g_uri_get_host(parsed) : NULL;
    if (!host || !*host || !(g_str_equal(scheme, "http") || g_str_equal(scheme, "https")))
        return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "not a URL of the form http://HOST or https://HOST");
    return g_steal_pointer(&parsed);
}

char *skep_web_authority(GUri *url)
{
    g_autofree char *joined =
        g_uri_join(G_URI_FLAGS_ENCODED, NULL, NULL, g_uri_get_host(url), g_uri_get_port(url), "", NULL, NULL);
    return g_strdup(joined + strlen("//"));
}

/* One attempt at a request. */
typedef struct {
    const SkepWebRequest *request;
    SkepWebReply *reply;
    CURL *handle;
    int download_errno;
    char detail[CURL_ERROR_SIZE];
} Transfer;

static size_t reply_limit(const SkepWebRequest *request)
{
    return request->reply_limit ? request->reply_limit : DEFAULT_REPLY_LIMIT;
}

static size_t take_body(char *bytes, size_t unit G_GNUC_UNUSED, size_t length, void *data)
{
    Transfer *transfer = data;
    long status = 0;
    if (transfer->request->download)
        curl_easy_getinfo(transfer->handle, CURLINFO_RESPONSE_CODE, &status);
    if (status / 100 == 2) {
        size_t written = fwrite(bytes, 1, length, transfer->request->download);
        transfer->download_errno = written < length ? errno : 0;
        return written;
    }
    if (length > reply_limit(transfer->request) - transfer->reply->body->len)
        return CURL_WRITEFUNC_ERROR;
    g_string_append_len(transfer->reply->body, bytes, (gssize)length);
    return length;
}

static int stop_if_cancelled(void *cancellable, curl_off_t download_total G_GNUC_UNUSED,
                             curl_off_t downloaded G_GNUC_UNUSED, curl_off_t upload_total G_GNUC_UNUSED,
                             curl_off_t uploaded G_GNUC_UNUSED)
{
    return g_cancellable_is_cancelled(cancellable);
}

static void configure(CURL *handle, Transfer *transfer, HeaderList *headers)
{
    const SkepWebRequest *request = transfer->request;
    const long timeout_s = request->timeout_s ? request->timeout_s : DEFAULT_TIMEOUT_S;
    transfer->handle = handle;
    curl_easy_setopt(handle, CURLOPT_URL, request->url);
    curl_easy_setopt(handle, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(handle, CURLOPT_NOBODY, (long)(g_strcmp0(request->method, "HEAD") == 0));
    if (request->body)
        curl_easy_setopt(handle, CURLOPT_POSTFIELDS, request->body);
    if (request->upload) {
        curl_easy_setopt(handle, CURLOPT_UPLOAD, 1L);
        curl_easy_setopt(handle, CURLOPT_READDATA, request->upload);
    }
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "skep");
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, MIN(timeout_s, CONNECT_TIMEOUT_S));
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, timeout_s);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, stop_if_cancelled);
    curl_easy_setopt(handle, CURLOPT_XFERINFODATA, request->cancellable);
    curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, transfer->detail);
    if (request->direct)
        curl_easy_setopt(handle, CURLOPT_NOPROXY, "*");
    const char *certificates = request->authorities ? request->authorities : g_getenv("AWS_CA_BUNDLE");
    if (certificates && *certificates)
        curl_easy_setopt(handle, CURLOPT_CAINFO, certificates);
    else if (curl_version_info(CURLVERSION_NOW)->capath) /* read on demand, while each handle parses all of a bundle */
        curl_easy_setopt(handle, CURLOPT_CAINFO, NULL);
}

static void take_status_and_headers(CURL *handle, SkepWebReply *reply)
{
    long status = 0;
    curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
    reply->status = (int)status;
    for (struct curl_header *header = NULL; (header = curl_easy_nextheader(handle, CURLH_HEADER, -1, header));)
        g_hash_table_insert(reply->headers, g_ascii_strdown(header->name, -1), g_strdup(header->value));
}

static CURLcode perform(SkepWebClient *client, Transfer *transfer, HeaderList *headers)
{
    /* The first handle starts libcurl, which since 7.84 any thread may do. */
    CURL *handle = g_async_queue_try_pop(client->idle);
    if (!handle && !(handle = curl_easy_init()))
        return CURLE_FAILED_INIT;
    configure(handle, transfer, headers);
    const CURLcode code = curl_easy_perform(handle);
    take_status_and_headers(handle, transfer->reply);
    curl_easy_reset(handle);
    g_async_queue_push_front(client->idle, handle);
    return code;
}

static bool is_transient_status(int status)
{
    return status == 408 || status == 429 || status == 500 || (status >= 502 && status <= 504);
}

/* How many attempts in all an outcome deserves. */
static int attempts_for(const Transfer *transfer, CURLcode code)
{
    const SkepWebRequest *request = transfer->request;
    const int attempts = request->attempts ? request->attempts : DEFAULT_ATTEMPTS;
    switch (code) {
    case CURLE_OK:
        if (is_transient_status(transfer->reply->status))
            return attempts;
        return request->is_transient && request->is_transient(transfer->reply) ? attempts : 1;
    case CURLE_GOT_NOTHING:
    case CURLE_PARTIAL_FILE:
    case CURLE_RECV_ERROR:
    case CURLE_SEND_ERROR:
    case CURLE_HTTP2:
    case CURLE_HTTP2_STREAM:
        return attempts;
    case CURLE_COULDNT_CONNECT:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_OPERATION_TIMEDOUT:
    case CURLE_SSL_CONNECT_ERROR:
        return MIN(attempts, UNREACHABLE_ATTEMPTS);
    default:
        return 1;
    }
}

/* The pause doubles, and is partly random so that threads throttled together do not return together. */
static void back_off(int attempt, GCancellable *cancellable)
{
    const int longest_ms = MIN(FIRST_BACKOFF_MS << MIN(attempt - 1, 16), LONGEST_BACKOFF_MS);
    GPollFD cancelled;
    const bool watching = g_cancellable_make_pollfd(cancellable, &cancelled);
    g_poll(&cancelled, watching, g_random_int_range(longest_ms / 2, longest_ms));
    if (watching)
        g_cancellable_release_fd(cancellable);
}

static SkepWebReply *fail_transfer(const Transfer *transfer, CURLcode code, GUri *url, GError **error)
{
    g_autofree char *host = skep_web_authority(url);
    if (transfer->download_errno)
        return skep_fail_null(error, SKEP_ERROR_IO, "cannot write the output: %s",
                              g_strerror(transfer->download_errno));
    if (code == CURLE_WRITE_ERROR)
        return skep_fail_null(error, SKEP_ERROR_LIMIT, "the reply from %s is longer than %zu bytes", host,
                              reply_limit(transfer->request));
    if (g_cancellable_is_cancelled(transfer->request->cancellable))
        return skep_fail_null(error, SKEP_ERROR_CANCELLED, "the request to %s was cancelled", host);
    const char *detail = *transfer->detail ? transfer->detail : curl_easy_strerror(code);
    return skep_fail_null(error, SKEP_ERROR_UNAVAILABLE, "%s %s://%s: %s",
                          code == CURLE_OPERATION_TIMEDOUT ? "timed out waiting for" : "cannot reach",
                          g_uri_get_scheme(url), host, detail);
}

static bool list_headers(const SkepWebRequest *request, HeaderList **list, GError **error)
{
    /* An empty value stops libcurl from adding its own. An upload should wait to hear that it is wanted. */
    *list = curl_slist_append(request->upload ? NULL : curl_slist_append(NULL, "Expect:"), "Content-Type:");
    for (const char *const *headers = request->headers; headers && headers[0]; headers += 2) {
        if (!headers[1])
            continue;
        g_autofree char *line = g_strconcat(headers[0], *headers[1] ? ": " : ";", headers[1], NULL);
        if (strpbrk(line, "\r\n"))
            return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "the header %s holds a line break", headers[0]);
        *list = curl_slist_append(*list, line);
    }
    return true;
}

SkepWebReply *skep_web_send(SkepWebClient *client, const SkepWebRequest *request, GError **error)
{
    g_autoptr(GUri) url = skep_web_parse_url(request->url, error);
    g_autoptr(HeaderList) headers = NULL;
    if (!url || !list_headers(request, &headers, error))
        return NULL;
    for (int attempt = 1;; attempt++) {
        g_autoptr(SkepWebReply) reply = reply_new();
        Transfer transfer = {.request = request, .reply = reply};
        const CURLcode code = g_cancellable_is_cancelled(request->cancellable) ? CURLE_ABORTED_BY_CALLBACK
                                                                               : perform(client, &transfer, headers);
        if (attempt >= attempts_for(&transfer, code))
            return code == CURLE_OK ? g_steal_pointer(&reply) : fail_transfer(&transfer, code, url, error);
        back_off(attempt, request->cancellable);
    }
}
