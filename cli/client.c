#include "cli/client.h"

#include <string.h>

#include "cli/print.h"
#include "common/aws/web.h"
#include "common/text.h"

#define BACKUP_TYPE "application/x-skep-backup"

enum {
    PAGE_ITEMS = 1000,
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

char *skep_cell_plain(const json_t *value)
{
    if (json_is_string(value))
        return g_strdup(json_string_value(value));
    if (json_is_integer(value))
        return g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    if (json_is_boolean(value))
        return g_strdup(json_is_true(value) ? "yes" : "no");
    if (json_is_real(value))
        return g_strdup_printf("%g", json_real_value(value));
    if (!json_is_array(value))
        return skep_json_dump(value);
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(value); i++) {
        g_autofree char *item = skep_cell_plain(json_array_get(value, i));
        g_string_append_printf(list, "%s%s", i ? ", " : "", item);
    }
    return g_string_free(list, false);
}

char *skep_cell_time(const json_t *seconds)
{
    return skep_time_text(json_integer_value(seconds));
}

char *skep_cell_milliseconds(const json_t *time)
{
    return skep_time_text(json_integer_value(time) / 1000);
}

char *skep_cell_bytes(const json_t *count)
{
    g_autofree char *size = g_format_size(json_integer_value(count));
    return g_str_to_ascii(size, "C"); /* its space is a non-breaking one */
}

static char *cell_of(const json_t *item, const SkepListColumn *column)
{
    const json_t *value = column->key ? json_object_get(item, column->key) : item;
    return value ? (column->format ? column->format : skep_cell_plain)(value) : g_strdup("");
}

static SkepGrid *start_grid(const SkepListColumn *columns)
{
    SkepGrid *grid = skep_grid_new(NULL);
    for (; columns->heading; columns++)
        skep_grid_add_heading(grid, columns->heading);
    return grid;
}

static void add_rows(SkepGrid *grid, const json_t *items, const SkepListColumn *columns)
{
    for (size_t i = 0; i < json_array_size(items); i++) {
        for (const SkepListColumn *column = columns; column->heading; column++) {
            g_autofree char *cell = cell_of(json_array_get(items, i), column);
            if (column == columns)
                skep_grid_add(grid, cell, NULL);
            else
                skep_grid_append(grid, "%s", cell);
        }
    }
}

void skep_print_items(const json_t *items, const SkepListColumn *columns)
{
    g_autoptr(SkepGrid) grid = start_grid(columns);
    add_rows(grid, items, columns);
    skep_grid_print(grid, stdout);
}

void skep_print_fields(const json_t *object, const SkepListColumn *fields)
{
    g_autoptr(SkepGrid) grid = skep_grid_new(NULL);
    for (; fields->heading; fields++) {
        g_autofree char *cell = cell_of(object, fields);
        if (*cell)
            skep_grid_add(grid, fields->heading, cell, NULL);
    }
    skep_grid_print(grid, stdout);
}

/* As they come, so that a million partitions are never in memory together. */
static void print_array_items(const json_t *items, gint64 already)
{
    for (size_t i = 0; i < json_array_size(items); i++) {
        fputs(already + i == 0 ? "[\n  " : ",\n  ", stdout);
        json_dumpf(json_array_get(items, i), stdout, 0);
    }
}

bool skep_client_list(const SkepSettings *settings, const char *path, const SkepListColumn *columns, gint64 usual_limit,
                      GError **error)
{
    bool as_json = skep_settings_switch(settings, "json");
    gint64 limit = skep_settings_text(settings, "limit") ? skep_settings_number(settings, "limit") : usual_limit;
    limit = limit ? limit : G_MAXINT64;
    g_autoptr(SkepWebClient) client = skep_web_client_new();
    g_autoptr(SkepGrid) grid = start_grid(columns);
    g_autofree char *cursor = NULL;
    gint64 count = 0;
    do {
        g_autofree char *page_path = g_strdup(path);
        g_autofree char *page_size = g_strdup_printf("%d", (int)MIN(limit - count, PAGE_ITEMS));
        skep_client_add_query(&page_path, "limit", page_size);
        skep_client_add_query(&page_path, "cursor", cursor);
        g_autoptr(json_t) page = skep_client_call_on(client, settings, "GET", page_path, NULL, error);
        if (!page)
            return false;
        const json_t *items = json_object_get(page, "items");
        if (as_json)
            print_array_items(items, count);
        else
            add_rows(grid, items, columns);
        count += json_array_size(items);
        g_free(cursor);
        cursor = g_strdup(skep_json_text(page, "next_cursor"));
    } while (cursor && count < limit && !ferror(stdout));

    if (as_json)
        puts(count ? "\n]" : "[]");
    else
        skep_grid_print(grid, stdout);
    if (cursor && !skep_settings_text(settings, "limit") && fflush(stdout) == 0 && !ferror(stdout))
        fputs("There are more; --limit 0 shows them all.\n", stderr);
    return true;
}

bool skep_client_show(const SkepSettings *settings, const char *path, void (*print)(const json_t *object),
                      GError **error)
{
    return skep_client_send(settings, "GET", path, NULL, print, error);
}

bool skep_client_send(const SkepSettings *settings, const char *method, const char *path, const json_t *body,
                      void (*print)(const json_t *object), GError **error)
{
    g_autoptr(json_t) object = skep_client_call(settings, method, path, body, error);
    if (object)
        (skep_settings_switch(settings, "json") ? skep_print_json : print)(object);
    return object != NULL;
}
