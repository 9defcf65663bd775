#include "server/rest/resource.h"

#include <string.h>

#include "common/json.h"
#include "server/access/secrets.h"
#include "server/catalog/conflict.h"
#include "server/rest/schema.h"

enum {
    PRECONDITION_FAILED = 412,
};

char *skep_resource_hash(json_t *shown)
{
    /* Secrets stay out of it, or they could be guessed from it. */
    g_autoptr(json_t) json = skep_secrets_mask(shown);
    g_autofree char *text = skep_json_dump(json);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    return g_strndup(hash, 24);
}

static char *entity_tag(const SkepResource *kind, gconstpointer object)
{
    g_autofree char *tag = kind->tag(object);
    return g_strdup_printf("\"%s\"", tag);
}

json_t *skep_resource_reply(SkepRestCall *call, const SkepResource *kind, gpointer object)
{
    if (!object)
        return NULL;
    g_autofree char *tag = entity_tag(kind, object);
    skep_reply_header(call->request, "ETag", tag);
    json_t *json = skep_secrets_mask(kind->to_json(object));
    kind->free(object);
    return json;
}

json_t *skep_resource_created(SkepRestCall *call, const SkepResource *kind, gpointer object, const char *name)
{
    const char *target = skep_request_target(call->request);
    int length = (int)strcspn(target, "?");
    g_autofree char *segment = g_uri_escape_string(name, NULL, false);
    g_autofree char *location =
        g_strdup_printf("%.*s%s%s%s", length, target, target[length - 1] == '/' ? "" : "/", segment, target + length);
    skep_reply_header(call->request, "Location", location);
    return skep_resource_reply(call, kind, object);
}

json_t *skep_resource_get(SkepRestCall *call, const SkepResource *kind, GError **error)
{
    return skep_resource_reply(call, kind, kind->load(call, error));
}

/* A proxy that compresses marks the tag as weak, and a shell may eat its quotes; it is the same tag. */
static bool tag_is_listed(const char *header, const char *tag)
{
    g_auto(GStrv) words = g_strsplit_set(header, ", \t\"", -1);
    return g_strv_contains((const char *const *)words, tag) || g_str_equal(header, "*");
}

static bool check_condition(SkepRestCall *call, const SkepResource *kind, gconstpointer stored, GError **error)
{
    const char *condition = skep_request_header(call->request, "If-Match");
    g_autofree char *tag = kind->tag(stored);
    return !condition || tag_is_listed(condition, tag) ||
           skep_request_fail(call->request, PRECONDITION_FAILED, error,
                             "it has changed since it was read: its ETag is now \"%s\"; read it again", tag);
}

json_t *skep_resource_change(SkepRestCall *call, const SkepResource *kind, SkepResourceChange change, GError **error)
{
    for (int attempt = 1;; attempt++) {
        gpointer stored = kind->load(call, error);
        if (!stored)
            return NULL;
        json_t *reply = check_condition(call, kind, stored, error) ? change(call, kind, stored, error) : NULL;
        kind->free(stored);
        if (reply || !skep_conflict_try_again(attempt, error))
            return reply;
    }
}

static json_t *apply_edit(SkepRestCall *call, const SkepResource *kind, gconstpointer stored, GError **error)
{
    g_autoptr(json_t) current = kind->to_json(stored);
    g_autoptr(json_t) wanted = json_deep_copy(call->body);
    if (g_str_equal(skep_request_method(call->request), "PATCH")) {
        /* The patch's nulls are merged in as they are. The check then refuses a misspelt one and removes the rest. */
        g_autoptr(json_t) patch = wanted;
        wanted = skep_secrets_mask(json_deep_copy(current));
        json_object_update_recursive(wanted, patch);
        const json_t *schemas = json_object_get(json_object_get(call->document, "components"), "schemas");
        if (!skep_schema_check(call->document, json_object_get(schemas, kind->schema), wanted, "the body", error))
            return NULL;
    }
    if (!skep_secrets_restore(wanted, current, error))
        return NULL;
    return skep_resource_reply(call, kind, kind->replace(call, stored, wanted, error));
}

json_t *skep_resource_edit(SkepRestCall *call, const SkepResource *kind, GError **error)
{
    return skep_resource_change(call, kind, apply_edit, error);
}
