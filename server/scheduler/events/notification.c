#include "server/scheduler/events/notification.h"

#include <string.h>

#include "common/location.h"

/* Events that leave an object's contents as they were. Any other, known or not, is worth a look. */
static bool is_idle(const char *name)
{
    static const char *const signs[] = {"ObjectAccessed", "Tagging",   "Tags",        "ObjectAcl", "ACL Updated",
                                        "Retention",      "LegalHold", "Replication", "Bucket",    "Scanner"};
    for (size_t i = 0; name && i < G_N_ELEMENTS(signs); i++)
        if (strstr(name, signs[i]))
            return true;
    return false;
}

/* Keys are encoded as in a form: a space is a plus. NULL if the encoding is broken. */
static char *decode_key(const char *key)
{
    g_autofree char *spaced = g_strdelimit(g_strdup(key), "+", ' ');
    return g_uri_unescape_string(spaced, NULL);
}

/* A key that ends in a slash only marks a folder. One that no location can spell is of no concern to a crawl. */
static void add_object(SkepChanges *changes, const char *bucket, const char *key)
{
    g_autofree char *given = g_strconcat("s3://", bucket, "/", key, NULL);
    g_autofree char *location = g_str_has_suffix(given, "/") ? NULL : skep_location_normalise(given, NULL);
    if (location)
        skep_changes_add(changes, location, SKEP_CHANGE_FILE);
}

typedef struct {
    const char *bucket;
    const char *key;
} Object;

static bool read_object(const json_t *owner, const char *name, Object *out, GError **error)
{
    out->bucket = skep_json_text(json_object_get(owner, "bucket"), "name");
    out->key = skep_json_text(json_object_get(owner, "object"), "key");
    return (out->bucket && out->key) || skep_fail(error, SKEP_ERROR_INVALID_INPUT, "%s.%s must be a string", name,
                                                  out->bucket ? "object.key" : "bucket.name");
}

static bool read_records(const json_t *records, SkepChanges *changes, GError **error)
{
    if (!json_is_array(records))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "Records must be an array");
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        if (is_idle(skep_json_text(record, "eventName")))
            continue;
        g_autofree char *name = g_strdup_printf("Records[%zu].s3", i);
        Object object;
        if (!read_object(json_object_get(record, "s3"), name, &object, error))
            return false;
        g_autofree char *key = decode_key(object.key);
        if (!key)
            return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "%s.object.key must be URL-encoded", name);
        add_object(changes, object.bucket, key);
    }
    return true;
}

/* Nothing in such an event says whether its key is encoded, so both readings are looked at where both make sense. */
static bool read_event_bridge(const json_t *message, SkepChanges *changes, GError **error)
{
    if (is_idle(skep_json_text(message, "detail-type")))
        return true;
    Object object;
    if (!read_object(json_object_get(message, "detail"), "detail", &object, error))
        return false;
    g_autofree char *decoded = decode_key(object.key);
    if (decoded)
        add_object(changes, object.bucket, decoded);
    if (!decoded || strchr(object.key, '=') || !strchr(decoded, '='))
        add_object(changes, object.bucket, object.key);
    return true;
}

static bool read_unwrapped(const json_t *message, SkepChanges *changes, GError **error)
{
    if (json_object_get(message, "Records"))
        return read_records(json_object_get(message, "Records"), changes, error);
    if (json_object_get(message, "detail-type"))
        return read_event_bridge(message, changes, error);
    return g_strcmp0(skep_json_text(message, "Event"), "s3:TestEvent") == 0 ||
           skep_fail(error, SKEP_ERROR_INVALID_INPUT,
                     "this is no S3 event notification: it has neither Records nor detail-type");
}

static json_t *parse(const char *text, const char *name, GError **error)
{
    if (!skep_json_check_size(text, strlen(text), error))
        return NULL;
    json_error_t cause;
    json_t *json = json_loads(text, 0, &cause);
    return json ? json : skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "%s is not JSON: %s", name, cause.text);
}

bool skep_notification_read(const json_t *message, SkepChanges *changes, GError **error)
{
    const char *wrapped = skep_json_text(message, "Message");
    if (!wrapped || g_strcmp0(skep_json_text(message, "Type"), "Notification") != 0)
        return read_unwrapped(message, changes, error);
    g_autoptr(json_t) inner = parse(wrapped, "the SNS Message", error);
    return inner && read_unwrapped(inner, changes, error);
}

bool skep_notification_parse(const char *text, SkepChanges *changes, GError **error)
{
    g_autoptr(json_t) message = parse(text, "the message", error);
    return message && skep_notification_read(message, changes, error);
}
