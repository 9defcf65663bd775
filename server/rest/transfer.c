/* /transfer: what `skep import` and `skep export` read and write when the other side is a metastore. */
#include "server/catalog/transfer_marks.h"
#include "server/rest/operations.h"
#include "server/transfer/store.h"

static bool read_shelf(const SkepRestCall *call, SkepShelf *out, GError **error)
{
    const json_t *body = call->body;
    *out = (SkepShelf){
        .in = {skep_json_text(body, "catalog"), skep_json_text(body, "database"), skep_json_text(body, "table")},
        .referring = json_is_true(json_object_get(body, "referring"))};
    while (out->kind < SKEP_KIND_GRANT && g_strcmp0(skep_kinds[out->kind].name, skep_json_text(body, "kind")) != 0)
        out->kind++;
    const SkepKindInfo *kind = &skep_kinds[out->kind];
    if ((kind->depth > 0) != (out->in.catalog != NULL) || (kind->depth > 1) != (out->in.database != NULL) ||
        (kind->depth > 2) != (out->in.table != NULL))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "%s take the first %u of catalog, database and table",
                         kind->plural, kind->depth);
    return true;
}

/* Borrows them; NULL if the body has none. */
static GPtrArray *read_keys(const SkepRestCall *call)
{
    const json_t *given = json_object_get(call->body, "keys");
    GPtrArray *keys = given ? g_ptr_array_new() : NULL;
    for (size_t i = 0; i < json_array_size(given); i++)
        g_ptr_array_add(keys, (char *)json_string_value(json_array_get(given, i)));
    return keys;
}

static json_t *describe(SkepRestCall *call, G_GNUC_UNUSED GError **error)
{
    const SkepCatalogOptions *options = skep_catalog_options(call->catalog);
    json_t *roots = options->roots ? skep_json_from_strv(options->roots) : json_array();
    json_array_insert_new(roots, 0, json_string(options->warehouse));
    return json_pack("{s:o, s:I}", "warehouse_roots", roots, "max_body",
                     (json_int_t)skep_settings_number(call->services->settings, "max-body"));
}

static json_t *read_records(SkepRestCall *call, GError **error)
{
    SkepShelf shelf;
    g_autoptr(GPtrArray) keys = read_keys(call);
    g_autoptr(json_t) records =
        read_shelf(call, &shelf, error)
            ? skep_store_read(call->catalog, &shelf, keys, skep_json_text(call->body, "after"), error)
            : NULL;
    return records ? skep_records_pack(records) : NULL;
}

static json_t *count_records(SkepRestCall *call, GError **error)
{
    SkepShelf shelf;
    gint64 count = 0;
    if (!read_shelf(call, &shelf, error) || !skep_store_count(call->catalog, &shelf, &count, error))
        return NULL;
    return json_pack("{s:I}", "count", (json_int_t)count);
}

static bool check_records(json_t *records, GError **error)
{
    const char *key;
    json_t *record;
    json_object_foreach (records, key, record) {
        if (!json_is_object(record))
            return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "the record of %s is not an object", key);
    }
    return true;
}

/* What is wrong with an object is an answer, so that the caller can tell it from a server that fails. */
static json_t *write_records(SkepRestCall *call, GError **error)
{
    SkepShelf shelf;
    json_t *records = skep_records_unpack(call->body);
    json_t *stored = json_object_get(call->body, "stored");
    if (!read_shelf(call, &shelf, error) || !check_records(records, error) || !check_records(stored, error))
        return NULL;
    g_autoptr(GError) cause = NULL;
    if (!stored)
        skep_store_add(call->catalog, call->actor, &shelf, records, &cause);
    const char *key;
    json_t *before;
    json_object_foreach (stored, key, before) {
        if (!skep_store_change(call->catalog, call->actor, &shelf, key, json_object_get(records, key), before, &cause))
            break;
    }
    if (skep_error_is(cause, SKEP_ERROR_UNAVAILABLE)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return NULL;
    }
    if (!cause)
        return json_object();
    g_autofree char *reason = g_utf8_make_valid(cause->message, -1);
    return json_pack("{s:s, s:b}", "refusal", reason, "conflict",
                     skep_error_is(cause, SKEP_ERROR_CONFLICT) || skep_error_is(cause, SKEP_ERROR_ALREADY_EXISTS));
}

static json_t *read_marks(SkepRestCall *call, GError **error)
{
    g_autoptr(GPtrArray) keys = read_keys(call);
    json_t *marks = skep_transfer_marks_get(call->catalog, skep_json_text(call->body, "scope"),
                                            skep_json_text(call->body, "kind"), keys, error);
    return marks ? json_pack("{s:o}", "marks", marks) : NULL;
}

static json_t *write_marks(SkepRestCall *call, GError **error)
{
    return skep_transfer_marks_put(call->catalog, call->actor, skep_json_text(call->body, "scope"),
                                   skep_json_text(call->body, "kind"), json_object_get(call->body, "marks"), error)
               ? json_null()
               : NULL;
}

const SkepOperation skep_transfer_operations[] = {
    {"describeTransfer", describe},
    {"readRecords", read_records},
    {"countRecords", count_records},
    {"writeRecords", write_records},
    {"readMarks", read_marks},
    {"writeMarks", write_marks},
    {0},
};
