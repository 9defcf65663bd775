#include "server/glue/glue.h"

#include <string.h>

#include "common/hash.h"
#include "common/log.h"
#include "server/access/withhold.h"
#include "server/glue/shapes.h"
#include "server/glue/signature.h"

#define TARGET_PREFIX "AWSGlue."
#define MEDIA_TYPE "application/x-amz-json-1.1"

typedef struct {
    const SkepGlueOperation *operation;
    SkepMeter *meter;
} Entry;

struct SkepGlue {
    const SkepServices *services;
    json_t *shapes;
    GHashTable *entries; /* by operation name */
};

static void reply(SkepRequest *request, unsigned status, GString *body)
{
    g_autofree char *id = g_uuid_string_random();
    skep_reply_header(request, "x-amzn-RequestId", id);
    skep_reply_string(request, status, MEDIA_TYPE, body);
}

static void reply_json(SkepRequest *request, unsigned status, const json_t *body)
{
    g_autofree char *text = json_dumps(body, JSON_COMPACT);
    reply(request, status, g_string_new(text));
}

/* The reply is `text`, or with none `output`. */
static void reply_withholding(SkepRequest *request, const GString *text, json_t *output)
{
    g_autoptr(json_t) body = text ? json_loadb(text->str, text->len, 0, NULL) : json_incref(output);
    skep_withhold_in_glue(body);
    reply_json(request, body ? 200 : 500, body);
}

static void reply_failure(SkepRequest *request, const char *type, const GError *error)
{
    g_autofree char *message = g_utf8_make_valid(error->message, -1);
    const bool own_fault = g_str_equal(type, "InternalServiceException");
    if (own_fault)
        skep_log_error("a Glue call failed", "error", message);
    g_autoptr(json_t) body = json_pack("{s:s, s:s}", "__type", type, "Message", message);
    reply_json(request, own_fault ? 500 : 400, body);
}

/* For what the HTTP layer refuses before the handler runs. */
static void reply_error(SkepRequest *request, unsigned status, const GError *error)
{
    reply_failure(request, status == 429 ? "ThrottlingException" : skep_glue_error_type(error), error);
}

static bool fail_as(SkepGlueCall *call, const char *type)
{
    call->error_type = type;
    return false;
}

static bool run(const SkepGlue *glue, const Entry *entry, SkepRequest *request, SkepGlueCall *call, GError **error)
{
    if (!entry) {
        const char *target = skep_request_header(request, "X-Amz-Target");
        skep_fail(error, SKEP_ERROR_UNSUPPORTED, "skep does not support the operation %.100s",
                  target ? target : "(X-Amz-Target is missing)");
        return fail_as(call, "UnknownOperationException");
    }
    if (entry->operation->access == SKEP_GLUE_WRITE && call->actor.read_only)
        return skep_fail(error, SKEP_ERROR_DENIED, "these credentials are read-only; %s takes admin rights",
                         entry->operation->name);

    g_autoptr(json_t) input = skep_request_body(request)->len ? skep_request_parse_json(request, error) : json_object();
    if (!input)
        return fail_as(call, "SerializationException");
    if (!skep_glue_shape_check(glue->shapes, entry->operation->name, input, error))
        return fail_as(call, skep_error_is(*error, SKEP_ERROR_INVALID_INPUT) ? "ValidationException" : NULL);

    call->input = input;
    call->shapes = glue->shapes;
    call->name = (SkepName){skep_glue_catalog_name(skep_json_text(input, "CatalogId")),
                            skep_json_text(input, "DatabaseName"), skep_json_text(input, "TableName")};
    return entry->operation->handle(call, error);
}

static const Entry *find_entry(const SkepGlue *glue, const SkepRequest *request)
{
    const char *target = skep_request_header(request, "X-Amz-Target");
    return target && g_str_has_prefix(target, TARGET_PREFIX)
               ? g_hash_table_lookup(glue->entries, target + strlen(TARGET_PREFIX))
               : NULL;
}

static bool handle(SkepRequest *request, G_GNUC_UNUSED GError **unused)
{
    const gint64 started = g_get_monotonic_time();
    const SkepGlue *glue = skep_request_data(request);
    const Entry *entry = find_entry(glue, request);
    g_autoptr(json_t) output = json_object();
    SkepGlueCall call = {
        .services = glue->services,
        .catalog = glue->services->catalog,
        .actor = *skep_request_actor(request),
        .output = output,
    };

    g_autoptr(GError) error = NULL;
    bool succeeded = skep_glue_authenticate(request, &call, &error) && run(glue, entry, request, &call, &error);
    g_autoptr(GString) text = call.text;
    if (!succeeded)
        reply_failure(request, call.error_type ? call.error_type : skep_glue_error_type(error), error);
    else if (skep_gate_withholds_from(glue->services->gate, &call.actor))
        reply_withholding(request, text, output);
    else if (text)
        reply(request, 200, g_steal_pointer(&text));
    else
        reply_json(request, 200, output);
    if (entry)
        skep_meter_record(entry->meter, started, !succeeded);
    return true;
}

static void add_operations(SkepGlue *glue, const SkepGlueOperation *operations)
{
    for (const SkepGlueOperation *operation = operations; operation->name; operation++) {
        g_assert(json_object_get(glue->shapes, operation->name));
        Entry *entry = g_new(Entry, 1);
        *entry = (Entry){operation, skep_metrics_meter(glue->services->metrics, "glue", operation->name)};
        g_hash_table_insert(glue->entries, (char *)operation->name, entry);
    }
}

SkepGlue *skep_glue_new(SkepHttp *http, const SkepServices *services)
{
    static const SkepDoor door = {.name = "glue", .reply_error = reply_error};
    static const SkepRoute route = {
        .method = "POST", .path = "/", .access = SKEP_ACCESS_OWN, .handle = handle, .accepts = MEDIA_TYPE};

    SkepGlue *glue = g_new(SkepGlue, 1);
    *glue =
        (SkepGlue){services, skep_glue_shapes_load(), g_hash_table_new_full(skep_hash_text, g_str_equal, NULL, g_free)};
    for (const SkepGlueOperation *const *area = skep_glue_areas; *area; area++)
        add_operations(glue, *area);
    skep_http_add(http, &door, &route, 1, glue);
    return glue;
}

void skep_glue_free(SkepGlue *glue)
{
    json_decref(glue->shapes);
    g_hash_table_unref(glue->entries);
    g_free(glue);
}
