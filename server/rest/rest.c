#include "server/rest/rest.h"

#include <string.h>

#include "common/suggest.h"
#include "resources/openapi.h"
#include "server/rest/operations.h"
#include "server/rest/schema.h"

struct SkepRest {
    SkepHttp *http;
    json_t *document;
    GPtrArray *endpoints;
    gint previews; /* under way */
    gint exports;
};

/* An operation, with what the document says of it. */
typedef struct {
    SkepRest *rest;
    const SkepOperation *operation;
    gpointer data;
    json_t *parameters; /* those of the path and the query, by name */
    const json_t *body; /* its Request Body Object, or NULL */
    unsigned status;
    char *method;
    char *path;
    char *accepts;
} Endpoint;

static void endpoint_free(gpointer data)
{
    Endpoint *endpoint = data;
    json_decref(endpoint->parameters);
    g_free(endpoint->method);
    g_free(endpoint->path);
    g_free(endpoint->accepts);
    g_free(endpoint);
}

static bool is_in(const json_t *parameter, const char *place)
{
    return g_strcmp0(skep_json_text(parameter, "in"), place) == 0;
}

static bool refuse_unknown_queries(const Endpoint *endpoint, const SkepRequest *request, GError **error)
{
    SKEP_PARAMS_FOREACH (skep_request_queries(request), query) {
        if (is_in(json_object_get(endpoint->parameters, query.key), "query"))
            continue;
        SkepSuggestion suggestion = {.typed = query.key};
        const char *name = NULL;
        const json_t *parameter = NULL;
        json_object_foreach (endpoint->parameters, name, parameter)
            if (is_in(parameter, "query"))
                skep_suggestion_offer(&suggestion, name);
        g_autofree char *hint = skep_suggestion_text(&suggestion, "");
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "unknown query parameter '%s'%s", query.key, hint);
    }
    return true;
}

static json_t *read_arguments(const Endpoint *endpoint, const SkepRequest *request, GError **error)
{
    if (!refuse_unknown_queries(endpoint, request, error))
        return NULL;
    g_autoptr(json_t) arguments = json_object();
    const char *name = NULL;
    const json_t *parameter = NULL;
    json_object_foreach (endpoint->parameters, name, parameter) {
        const json_t *schema = json_object_get(parameter, "schema");
        const char *text =
            is_in(parameter, "path") ? skep_request_path_value(request, name) : skep_request_query(request, name);
        if (!text && json_is_true(json_object_get(parameter, "required")))
            return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "the query parameter '%s' is required", name);
        json_t *value = text ? skep_schema_read(endpoint->rest->document, schema, text, name, error)
                             : json_deep_copy(json_object_get(schema, "default"));
        if (text && !value)
            return NULL;
        if (value)
            json_object_set_new(arguments, name, value);
    }
    return skep_rest_decode_cursor(arguments, error) ? g_steal_pointer(&arguments) : NULL;
}

static bool read_body(const Endpoint *endpoint, const SkepRequest *request, json_t **out_body, GError **error)
{
    if (skep_request_body(request)->len == 0)
        return !json_is_true(json_object_get(endpoint->body, "required")) ||
               skep_fail(error, SKEP_ERROR_INVALID_INPUT, "this request needs a JSON body");
    const json_t *form = json_object_get(json_object_get(endpoint->body, "content"), "application/json");
    *out_body = skep_request_parse_json(request, error);
    return *out_body &&
           skep_schema_check(endpoint->rest->document, json_object_get(form, "schema"), *out_body, "the body", error);
}

static bool dispatch(SkepRequest *request, GError **error)
{
    const Endpoint *endpoint = skep_request_data(request);
    g_autoptr(json_t) arguments = read_arguments(endpoint, request, error);
    g_autoptr(json_t) body = NULL;
    if (!arguments || !read_body(endpoint, request, &body, error))
        return false;
    SkepRestCall call = {
        .document = endpoint->rest->document,
        .request = request,
        .services = skep_request_services(request),
        .catalog = skep_request_services(request)->catalog,
        .actor = skep_request_actor(request),
        .data = endpoint->data,
        .arguments = arguments,
        .body = body,
        .name = {skep_json_text(arguments, "catalog"), skep_json_text(arguments, "database"),
                 skep_json_text(arguments, "table")},
    };
    json_t *reply = endpoint->operation->handle(&call, error);
    if (!reply)
        return false;
    if (!json_is_null(reply))
        skep_reply_json(request, endpoint->status, reply);
    else if (endpoint->status == 204)
        skep_reply_empty(request, endpoint->status);
    return true;
}

static void collect_parameters(Endpoint *endpoint, const json_t *owner)
{
    const json_t *listed = json_object_get(owner, "parameters");
    for (size_t i = 0; i < json_array_size(listed); i++) {
        json_t *parameter = skep_schema_resolve(endpoint->rest->document, json_array_get(listed, i));
        if (!is_in(parameter, "header"))
            json_object_set(endpoint->parameters, skep_json_text(parameter, "name"), parameter);
    }
}

/* The document's path as a route's. Only the last parameter can take slashes. */
static char *route_path(const Endpoint *endpoint, const char *path)
{
    const char *brace = strrchr(path, '{');
    const json_t *last = brace ? json_object_getn(endpoint->parameters, brace + 1, strcspn(brace + 1, "}")) : NULL;
    if (json_object_get(last, "x-takes-slashes"))
        return g_strdup_printf("%.*s+}", (int)strlen(path) - 1, path);
    return g_strdup(path);
}

static char *join_keys(json_t *object)
{
    GString *keys = g_string_new(NULL);
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        g_string_append_printf(keys, "%s%s", keys->len ? " " : "", json_object_iter_key(at));
    return g_string_free(keys, keys->len == 0);
}

static SkepAccess access_of(const char *method, const json_t *description)
{
    if (json_object_get(description, "security") && json_array_size(json_object_get(description, "security")) == 0)
        return SKEP_ACCESS_OPEN;
    const char *stated = skep_json_text(description, "x-access");
    return (stated ? g_str_equal(stated, "read") : g_str_equal(method, "get")) ? SKEP_ACCESS_READ : SKEP_ACCESS_ADMIN;
}

static void mount(Endpoint *endpoint, const char *path, const json_t *item, const char *method)
{
    static const SkepDoor door = {.name = "rest"};
    const json_t *description = json_object_get(item, method);
    collect_parameters(endpoint, item);
    collect_parameters(endpoint, description);
    endpoint->body = skep_schema_resolve(endpoint->rest->document, json_object_get(description, "requestBody"));
    endpoint->status =
        g_ascii_strtoull(json_object_iter_key(json_object_iter(json_object_get(description, "responses"))), NULL, 10);
    endpoint->method = g_ascii_strup(method, -1);
    endpoint->path = route_path(endpoint, path);
    endpoint->accepts = join_keys(json_object_get(endpoint->body, "content"));
    SkepRoute route = {
        .method = endpoint->method,
        .path = endpoint->path,
        .name = endpoint->operation->id,
        .access = access_of(method, description),
        .handle = dispatch,
        .accepts = endpoint->accepts,
        .spools_body = json_is_true(json_object_get(description, "x-spools-body")),
    };
    skep_http_add(endpoint->rest->http, &door, &route, 1, endpoint);
}

static void find_and_mount(Endpoint *endpoint)
{
    const char *path = NULL;
    json_t *item = NULL;
    json_object_foreach (json_object_get(endpoint->rest->document, "paths"), path, item) {
        const char *method = NULL;
        const json_t *description = NULL;
        json_object_foreach (item, method, description) {
            if (g_strcmp0(skep_json_text(description, "operationId"), endpoint->operation->id) == 0) {
                mount(endpoint, path, item, method);
                return;
            }
        }
    }
    g_error("openapi.json has no operation %s", endpoint->operation->id);
}

void skep_rest_add(SkepRest *rest, const SkepOperation *operations, gpointer data)
{
    for (const SkepOperation *operation = operations; operation->id; operation++) {
        Endpoint *endpoint = g_new(Endpoint, 1);
        *endpoint = (Endpoint){.rest = rest, .operation = operation, .data = data, .parameters = json_object()};
        g_ptr_array_add(rest->endpoints, endpoint);
        find_and_mount(endpoint);
    }
}

static json_t *load_part(const char *name)
{
    g_autofree char *path = g_strconcat("/", name, NULL);
    g_autoptr(GBytes) bytes = g_resource_lookup_data(skep_openapi_get_resource(), path, 0, NULL);
    json_error_t cause;
    json_t *part = json_loads(g_bytes_get_data(bytes, NULL), JSON_REJECT_DUPLICATES, &cause);
    if (!part)
        g_error("%s:%d: %s", name, cause.line, cause.text);
    return part;
}

static json_t *load_document(void)
{
    json_t *document = load_part("openapi.json");
    g_auto(GStrv) names = g_resource_enumerate_children(skep_openapi_get_resource(), "/", 0, NULL);
    for (char **name = names; *name; name++) {
        if (g_str_has_prefix(*name, "openapi-")) {
            g_autoptr(json_t) part = load_part(*name);
            json_object_update_recursive(document, part);
        }
    }
    return document;
}

SkepRest *skep_rest_new(SkepHttp *http, SkepIntake *intake)
{
    static const SkepOperation *const tables[] = {
        skep_overview_operations, skep_database_operations,  skep_table_operations,
        skep_version_operations,  skep_partition_operations, skep_statistics_operations,
        skep_search_operations,   skep_activity_operations,  skep_transfer_operations,
    };
    SkepRest *rest = g_new(SkepRest, 1);
    *rest = (SkepRest){
        .http = http, .document = load_document(), .endpoints = g_ptr_array_new_with_free_func(endpoint_free)};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        skep_rest_add(rest, tables[i], NULL);
    skep_rest_add_crawlers(rest);
    skep_rest_add(rest, skep_preview_operations, &rest->previews);
    skep_rest_add(rest, skep_backup_operations, &rest->exports);
    skep_rest_add(rest, skep_s3_event_operations, intake);
    return rest;
}

void skep_rest_free(SkepRest *rest)
{
    g_ptr_array_unref(rest->endpoints);
    json_decref(rest->document);
    g_free(rest);
}
