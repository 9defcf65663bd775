#include "cli/client.h"

#include <string.h>

#include "common/aws/web.h"
#include "common/text.h"

#define BACKUP_TYPE "application/x-skep-backup"

enum {
    REPLY_LIMIT = 512 * 1024 * 1024,
    TIMEOUT_SECONDS = 300,
    TRANSFER_TIMEOUT_SECONDS = 24 * 60 * 60,
};

static void append_escaped(GString *path, const char *value)
{
    g_string_append_uri_escaped(path, value, NULL, false);
}

char *skep_client_path(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *filled = skep_fill_slots(format, append_escaped, values);
    va_end(values);
    return filled;
}

char *skep_client_table_path(const char *name, const char *below, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(name, ".", 2);
    if (!parts[0] || !parts[1] || !*parts[0] || !*parts[1])
        return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "name the table as DATABASE.TABLE, not '%s'", name);
    g_autofree char *path = skep_client_path("/databases/%s/tables/%s", parts[0], parts[1]);
    return g_strconcat(path, below, NULL);
}

void skep_client_add_query(char **path, const char *name, const char *value)
{
    if (!value)
        return;
    g_autofree char *before = *path;
    g_autofree char *pair = skep_client_path("%s=%s", name, value);
    *path = g_strconcat(before, strchr(before, '?') ? "&" : "?", pair, NULL);
}

static SkepErrorKind kind_of_status(int status)
{
    switch (status) {
    case 400:
        return SKEP_ERROR_INVALID_INPUT;
    case 401:
    case 403:
        return SKEP_ERROR_DENIED;
    case 404:
        return SKEP_ERROR_NOT_FOUND;
    case 413:
        return SKEP_ERROR_LIMIT;
    case 409:
    case 412:
        return SKEP_ERROR_CONFLICT;
    default:
        return SKEP_ERROR_UNAVAILABLE;
    }
}

static json_t *read_reply(const SkepWebReply *reply, const char *server, GError **error)
{
    if (reply->status == 204)
        return json_null();
    g_autoptr(json_t) json = json_loadb(reply->body->str, reply->body->len, 0, NULL);
    if (json && skep_web_reply_succeeded(reply))
        return g_steal_pointer(&json);
    const char *detail = skep_json_text(json, "detail");
    if (!detail)
        return skep_fail_null(error, SKEP_ERROR_UNAVAILABLE,
                              "%s answered with status %d, but not as skep does; --server must name skep's HTTP port",
                              server, reply->status);
    if (reply->status == 401)
        return skep_fail_null(error, SKEP_ERROR_DENIED, "%.*s; set SKEP_TOKEN to one from 'skep tokens create'",
                              (int)strcspn(detail, ";"), detail);
    return skep_fail_null(error, kind_of_status(reply->status), "%s", detail);
}

/* `request` comes with its method, body and timeout. */
static json_t *exchange(SkepWebClient *client, const SkepSettings *settings, const char *path, SkepWebRequest request,
                        GError **error)
{
    const char *given = skep_settings_text(settings, "server");
    g_autofree char *server = strstr(given, "://") ? g_strdup(given) : g_strconcat("http://", given, NULL);
    g_autoptr(GUri) parts = skep_web_parse_url(server, error);
    if (!parts) {
        g_prefix_error(error, "--server: ");
        return NULL;
    }
    const char *token = skep_settings_text(settings, "token");
    g_autofree char *authorization = token ? g_strchomp(g_strconcat("Bearer ", token, NULL)) : NULL;
    g_autofree char *url = g_strconcat(server, g_str_has_suffix(server, "/") ? "" : "/", "api/v1", path, NULL);
    const char *type = request.upload ? BACKUP_TYPE : request.body ? "application/json" : NULL;
    request.url = url;
    request.headers = (const char *[]){"Authorization", authorization, "Content-Type", type, NULL};
    request.reply_limit = REPLY_LIMIT;
    request.attempts = 1;
    request.authorities = skep_settings_text(settings, "tls-ca");
    request.direct = g_str_equal(g_uri_get_scheme(parts), "http"); /* a proxy would read the token */
    g_autoptr(GError) cause = NULL;
    g_autoptr(SkepWebReply) reply = skep_web_send(client, &request, &cause);
    if (!reply)
        return skep_fail_null(
            error, cause->code, "%s%s", cause->message,
            cause->code == SKEP_ERROR_IO
                ? ""
                : "; start 'skep serve', or name its HTTP port with --server (for TLS, with https:// and --tls-ca)");
    if (request.download && g_strcmp0(skep_web_reply_header(reply, "content-type"), BACKUP_TYPE) == 0)
        return json_null();
    g_autofree char *authority = skep_web_authority(parts);
    return read_reply(reply, authority, error);
}

json_t *skep_client_call_on(SkepWebClient *client, const SkepSettings *settings, const char *method, const char *path,
                            const json_t *body, GError **error)
{
    g_autofree char *text = body ? skep_json_dump(body) : NULL;
    SkepWebRequest request = {.method = method, .body = text, .timeout_s = TIMEOUT_SECONDS};
    return exchange(client, settings, path, request, error);
}

json_t *skep_client_transfer(const SkepSettings *settings, const char *method, const char *path, FILE *upload,
                             FILE *download, GError **error)
{
    g_autoptr(SkepWebClient) client = skep_web_client_new();
    SkepWebRequest request = {
        .method = method, .upload = upload, .download = download, .timeout_s = TRANSFER_TIMEOUT_SECONDS};
    return exchange(client, settings, path, request, error);
}

json_t *skep_client_call(const SkepSettings *settings, const char *method, const char *path, const json_t *body,
                         GError **error)
{
    g_autoptr(SkepWebClient) client = skep_web_client_new();
    return skep_client_call_on(client, settings, method, path, body, error);
}

bool skep_client_delete(const SkepSettings *settings, const char *path, GError **error)
{
    g_autoptr(json_t) reply = skep_client_call(settings, "DELETE", path, NULL, error);
    return reply != NULL;
}
