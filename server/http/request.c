#include "server/http/exchange.h"

#include <string.h>

#include "common/log.h"
#include "common/text.h"

SkepRequest *skep_request_new(const SkepServices *services, struct MHD_Connection *connection, const char *target)
{
    SkepRequest *request = g_new(SkepRequest, 1);
    *request = (SkepRequest){
        .services = services,
        .connection = connection,
        .target = g_strdup(target),
        .path_values = skep_params_new(),
        .queries = skep_params_new(),
        .actor.read_only = true,
        .body = g_string_new(NULL),
        .reply_headers = skep_params_new(),
    };
    return request;
}

void skep_request_free(SkepRequest *request)
{
    g_free(request->target);
    g_hash_table_unref(request->path_values);
    g_hash_table_unref(request->queries);
    g_free(request->address);
    g_free(request->token_name);
    skep_access_key_clear(&request->claimed_key);
    g_string_free(request->body, true);
    g_clear_pointer(&request->file, fclose);
    g_clear_error(&request->failure);
    g_clear_pointer(&request->response, MHD_destroy_response);
    g_hash_table_unref(request->reply_headers);
    g_free(request);
}

const SkepServices *skep_request_services(const SkepRequest *request)
{
    return request->services;
}

gpointer skep_request_data(const SkepRequest *request)
{
    return request->mount->data;
}

const char *skep_request_method(const SkepRequest *request)
{
    return request->method;
}

const char *skep_request_target(const SkepRequest *request)
{
    return request->target;
}

const char *skep_request_path_value(const SkepRequest *request, const char *name)
{
    return skep_params_get(request->path_values, name);
}

const char *skep_request_query(const SkepRequest *request, const char *name)
{
    return skep_params_get(request->queries, name);
}

const SkepParams *skep_request_queries(const SkepRequest *request)
{
    return request->queries;
}

const char *skep_request_header(const SkepRequest *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

const GString *skep_request_body(const SkepRequest *request)
{
    return request->body;
}

FILE *skep_request_file(const SkepRequest *request, GError **error)
{
    return skep_scratch_file_rewind(request->file, error) ? request->file : NULL;
}

json_t *skep_request_parse_json(const SkepRequest *request, GError **error)
{
    size_t skipped = skep_bom_length(request->body->str); /* a file may be sent as it is */
    if (!skep_json_check_size(request->body->str, request->body->len, error))
        return NULL;
    json_error_t cause;
    json_t *json = json_loadb(request->body->str + skipped, request->body->len - skipped,
                              JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &cause);
    if (json)
        return json;
    if (json_error_code(&cause) == json_error_null_character)
        g_strlcpy(cause.text, "text may not hold \\u0000", sizeof cause.text);
    /* jansson goes on to quote the text, which may be a secret. */
    char *quotation = strstr(cause.text, " near ");
    if (quotation)
        *quotation = '\0';
    return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "the body is not valid JSON: %s at line %d, column %d",
                          cause.text, cause.line, cause.column);
}

const SkepActor *skep_request_actor(const SkepRequest *request)
{
    return &request->actor;
}

bool skep_request_needs_credentials(const SkepRequest *request)
{
    return request->needs_credentials;
}

bool skep_request_has_token(const SkepRequest *request)
{
    return request->token_name != NULL;
}

const SkepAccessKey *skep_request_claimed_key(const SkepRequest *request)
{
    return request->claimed_key.name ? &request->claimed_key : NULL;
}

void skep_request_count_forgery(const SkepRequest *request)
{
    if (request->address)
        skep_gate_count_forgery(request->services->gate,
                                &(SkepCaller){request->address, {.access_key = request->claimed_key.access_key}});
}

static void set_response(SkepRequest *request, unsigned status, const char *type, struct MHD_Response *response)
{
    g_clear_pointer(&request->response, MHD_destroy_response);
    request->status = status;
    request->response = response;
    skep_reply_header(request, MHD_HTTP_HEADER_CONTENT_TYPE, type);
}

static void release_bytes(void *bytes)
{
    g_bytes_unref(bytes);
}

void skep_reply_bytes(SkepRequest *request, unsigned status, const char *type, GBytes *body)
{
    gsize size = 0;
    const void *data = g_bytes_get_data(body, &size);
    set_response(request, status, type,
                 MHD_create_response_from_buffer_with_free_callback_cls(size, (void *)data, release_bytes, body));
}

void skep_reply_string(SkepRequest *request, unsigned status, const char *type, GString *body)
{
    skep_reply_bytes(request, status, type, g_string_free_to_bytes(body));
}

static int append_json(const char *text, size_t length, void *body)
{
    g_string_append_len(body, text, (gssize)length);
    return 0;
}

void skep_reply_json(SkepRequest *request, unsigned status, json_t *body)
{
    GString *text = g_string_sized_new(1024);
    json_dump_callback(body, append_json, text, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(body);
    skep_reply_string(request, status, "application/json", g_string_append_c(text, '\n'));
}

static ssize_t read_stream(void *data, uint64_t position G_GNUC_UNUSED, char *buffer, size_t capacity)
{
    const SkepReplyStream *stream = data;
    size_t size = stream->read(stream->data, buffer, capacity);
    return size > 0 ? (ssize_t)size : MHD_CONTENT_READER_END_WITH_ERROR;
}

static void release_stream(void *data)
{
    SkepReplyStream *stream = data;
    stream->free(stream->data);
    g_free(stream);
}

void skep_reply_stream(SkepRequest *request, unsigned status, const char *type, const SkepReplyStream *stream)
{
    size_t block = CLAMP(stream->size, 1, 256 * 1024);
    set_response(request, status, type,
                 MHD_create_response_from_callback(stream->size, block, read_stream, g_memdup2(stream, sizeof *stream),
                                                   release_stream));
}

void skep_reply_empty(SkepRequest *request, unsigned status)
{
    set_response(request, status, NULL, MHD_create_response_from_buffer(0, NULL, MHD_RESPMEM_PERSISTENT));
}

void skep_reply_header(SkepRequest *request, const char *name, const char *value)
{
    skep_params_set(request->reply_headers, name, value);
}

void skep_reply_fail_as(SkepRequest *request, unsigned status)
{
    request->failure_status = status;
}

static unsigned status_of(const GError *error)
{
    static const unsigned statuses[] = {
        [SKEP_ERROR_INVALID_INPUT] = MHD_HTTP_BAD_REQUEST,
        [SKEP_ERROR_INVALID_OBJECT] = MHD_HTTP_BAD_REQUEST,
        [SKEP_ERROR_INVALID_OPERATION] = MHD_HTTP_CONFLICT,
        [SKEP_ERROR_NOT_FOUND] = MHD_HTTP_NOT_FOUND,
        [SKEP_ERROR_ALREADY_EXISTS] = MHD_HTTP_CONFLICT,
        [SKEP_ERROR_CONFLICT] = MHD_HTTP_CONFLICT,
        [SKEP_ERROR_DENIED] = MHD_HTTP_FORBIDDEN,
        [SKEP_ERROR_CREDENTIALS] = MHD_HTTP_FORBIDDEN,
        [SKEP_ERROR_UNSUPPORTED] = MHD_HTTP_BAD_REQUEST,
        [SKEP_ERROR_LIMIT] = MHD_HTTP_BAD_REQUEST,
        [SKEP_ERROR_DAMAGED] = MHD_HTTP_BAD_REQUEST,
        [SKEP_ERROR_ARCHIVED] = MHD_HTTP_CONFLICT,
        [SKEP_ERROR_UNAVAILABLE] = MHD_HTTP_SERVICE_UNAVAILABLE,
        [SKEP_ERROR_IO] = MHD_HTTP_INTERNAL_SERVER_ERROR,
        [SKEP_ERROR_CANCELLED] = MHD_HTTP_SERVICE_UNAVAILABLE,
        [SKEP_ERROR_INTERNAL] = MHD_HTTP_INTERNAL_SERVER_ERROR,
    };
    bool known = error->domain == SKEP_ERROR && (size_t)error->code < G_N_ELEMENTS(statuses) && statuses[error->code];
    return known ? statuses[error->code] : MHD_HTTP_INTERNAL_SERVER_ERROR;
}

/* RFC 9457. */
static void reply_problem(SkepRequest *request, unsigned status, const GError *error)
{
    g_autofree char *detail = g_utf8_make_valid(error->message, -1);
    skep_reply_json(request, status,
                    json_pack("{s:s, s:s, s:i, s:s}", "type", "about:blank", "title", MHD_get_reason_phrase_for(status),
                              "status", (int)status, "detail", detail));
    skep_reply_header(request, MHD_HTTP_HEADER_CONTENT_TYPE, "application/problem+json");
}

static void reply_failure(SkepRequest *request)
{
    const SkepMount *mount = request->mount;
    unsigned status = request->failure_status ? request->failure_status : status_of(request->failure);
    if (status == MHD_HTTP_INTERNAL_SERVER_ERROR)
        skep_log_error("request failed", "route", mount ? mount->route.path : NULL, "error", request->failure->message);
    (mount && mount->door->reply_error ? mount->door->reply_error : reply_problem)(request, status, request->failure);
}

enum MHD_Result skep_request_answer(SkepRequest *request)
{
    if (request->failure)
        reply_failure(request);
    if (!request->response)
        return MHD_NO;
    static const char *const defaults[][2] = {
        {"Cache-Control", "no-store"},
        {"Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'"},
        {"X-Content-Type-Options", "nosniff"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(defaults); i++)
        if (!skep_params_get(request->reply_headers, defaults[i][0]))
            MHD_add_response_header(request->response, defaults[i][0], defaults[i][1]);
    SKEP_PARAMS_FOREACH (request->reply_headers, header)
        MHD_add_response_header(request->response, header.key, header.value);
    if (request->mount && request->mount->meter)
        skep_meter_record(request->mount->meter, request->started, request->status >= MHD_HTTP_BAD_REQUEST);
    return MHD_queue_response(request->connection, request->status, request->response);
}
