/* Which Hive Metastore this is, and what it can hold. */
#include "server/transfer/thrift_side.h"

#include "common/location.h"
#include "hms_catalogs_types.h"
#include "hms_constraints_types.h"
#include "hms_roles_types.h"
#include "hms_session_types.h"
#include "server/transfer/compare.h"

const SkepThriftConstraintKind skep_thrift_constraint_kinds[SKEP_CONSTRAINT_CHECK + 1] = {
    [SKEP_CONSTRAINT_PRIMARY_KEY] = {"get_primary_keys", "add_primary_key", hms_rpc_get_primary_keys_result_get_type,
                                     false},
    [SKEP_CONSTRAINT_FOREIGN_KEY] = {"get_foreign_keys", "add_foreign_key", hms_rpc_get_foreign_keys_result_get_type,
                                     false},
    [SKEP_CONSTRAINT_UNIQUE] = {"get_unique_constraints", "add_unique_constraint",
                                hms_rpc_get_unique_constraints_result_get_type, true},
    [SKEP_CONSTRAINT_NOT_NULL] = {"get_not_null_constraints", "add_not_null_constraint",
                                  hms_rpc_get_not_null_constraints_result_get_type, true},
    [SKEP_CONSTRAINT_DEFAULT] = {"get_default_constraints", "add_default_constraint",
                                 hms_rpc_get_check_constraints_result_get_type, true},
    [SKEP_CONSTRAINT_CHECK] = {"get_check_constraints", "add_check_constraint",
                               hms_rpc_get_check_constraints_result_get_type, true},
};

GString *skep_thrift_side_begin(SkepThriftSide *side, const char *method)
{
    return skep_thrift_channel_begin(side->channel, method);
}

GString *skep_thrift_side_begin_request(SkepThriftSide *side, const char *method)
{
    GString *out = skep_thrift_side_begin(side, method);
    skep_thrift_put_field(out, 1, SKEP_THRIFT_STRUCT);
    return out;
}

static bool answers(SkepThriftSide *side)
{
    g_autoptr(GError) cause = NULL;
    skep_thrift_side_begin(side, "getName");
    return skep_thrift_channel_run(side->channel, HMS_TYPE_RPC_GET_NAME_RESULT, &cause) ||
           !skep_error_is(cause, SKEP_ERROR_UNAVAILABLE);
}

gpointer skep_thrift_side_call(SkepThriftSide *side, GType result_type, GError **error)
{
    GError *cause = NULL;
    gpointer result = skep_thrift_channel_call(side->channel, result_type, &cause);
    if (skep_error_is(cause, SKEP_ERROR_UNAVAILABLE) && answers(side))
        cause->code = SKEP_ERROR_IO;
    if (cause)
        g_propagate_error(error, cause);
    return result;
}

bool skep_thrift_side_run(SkepThriftSide *side, GType result_type, GError **error)
{
    g_autoptr(ThriftStruct) result = skep_thrift_side_call(side, result_type, error);
    return result != NULL;
}

static void drop_column_parameters(const json_t *columns)
{
    for (size_t i = 0; i < json_array_size(columns); i++)
        json_object_del(json_array_get(columns, i), "parameters");
}

static void reduce_descriptor(json_t *descriptor, gconstpointer side)
{
    drop_column_parameters(json_object_get(descriptor, "columns"));
    if (!((const SkepThriftSide *)side)->has_catalogs)
        json_object_del(descriptor, "extra");
    skep_record_keep_extra(descriptor, "hive");
}

static void reduce_to_hive_2(SkepKind kind, json_t *record)
{
    json_object_del(record, kind == SKEP_KIND_TABLE ? "owner_type" : "managed_location");
    json_t *rows = json_object_get(record, "rows");
    const char *key;
    json_t *row;
    void *next;
    json_object_foreach_safe (rows, next, key, row) {
        json_object_del(row, "authorizer");
        json_object_del(row, "bit_vectors");
        json_object_del(row, "histogram");
        if (kind == SKEP_KIND_CONSTRAINT && skep_json_integer(row, "kind") != SKEP_CONSTRAINT_PRIMARY_KEY)
            skep_json_set_text(record, SKEP_RECORD_UNSUPPORTED, "Hive 2 has only primary and foreign keys");
        if (g_strcmp0(skep_json_text(row, "kind"), skep_statistics_kind_name(SKEP_STATISTICS_TIMESTAMP)) == 0)
            json_object_del(rows, key);
    }
    if (rows && json_object_size(rows) == 0)
        skep_json_set_text(record, SKEP_RECORD_UNSUPPORTED, "Hive 2 has no statistics of timestamps");
}

static void reduce(SkepSide *self, SkepKind kind, json_t *records)
{
    skep_records_each_descriptor(records, reduce_descriptor, self);
    const char *key;
    json_t *record;
    json_object_foreach (records, key, record) {
        drop_column_parameters(json_object_get(record, "partition_keys"));
        if (kind == SKEP_KIND_TABLE)
            skep_record_keep_extra(record, "hive");
        else
            json_object_del(record, "extra");
        if (kind == SKEP_KIND_DATABASE && !skep_json_text(record, "owner_type"))
            skep_json_set_text(record, "owner_type", "USER"); /* as Thrift shows one made through Glue */
        if (!((SkepThriftSide *)self)->has_catalogs)
            reduce_to_hive_2(kind, record);
    }
}

static void adopt_parameters(json_t *record, const json_t *stored, const char *const *names)
{
    const json_t *theirs = json_object_get(stored, "parameters");
    for (; *names; names++) {
        if (json_object_get(theirs, *names))
            skep_record_adopt(skep_json_ensure_object(record, "parameters"), theirs, *names);
    }
}

/* Hive takes a table for external only by EXTERNAL=TRUE, in capitals, and would otherwise own its files. Hive 4 makes
 * a managed table external, with parameters that still have a drop delete it. */
static void adapt_table_type(json_t *record, const json_t *stored)
{
    const char *type = skep_json_text(record, "type");
    const char *external = skep_json_text(json_object_get(record, "parameters"), "EXTERNAL");
    bool is_managed = g_strcmp0(type, SKEP_MANAGED_TABLE) == 0;
    bool is_translated = is_managed && json_object_get(json_object_get(stored, "parameters"), "TRANSLATED_TO_EXTERNAL");
    if (is_translated)
        adopt_parameters(record, stored, (const char *[]){"TRANSLATED_TO_EXTERNAL", "external.table.purge", NULL});
    if (!type || g_str_equal(type, SKEP_EXTERNAL_TABLE) || is_translated ||
        (is_managed && external && g_ascii_strcasecmp(external, "true") == 0)) {
        skep_json_set_text(record, "type", SKEP_EXTERNAL_TABLE);
        skep_json_set_text(skep_json_ensure_object(record, "parameters"), "EXTERNAL", "TRUE");
    }
}

static void adapt(G_GNUC_UNUSED SkepSide *self, SkepKind kind, const char *key, json_t *record, const json_t *stored)
{
    if (kind == SKEP_KIND_CATALOG && !stored)
        skep_json_set_text(record, SKEP_RECORD_UNSUPPORTED, SKEP_THRIFT_ONE_CATALOG);
    if (kind == SKEP_KIND_DATABASE && stored && g_str_equal(key, "default")) { /* it stays the metastore's own */
        json_object_clear(record);
        json_object_update(record, (json_t *)stored);
        return;
    }
    if (kind == SKEP_KIND_TABLE)
        adapt_table_type(record, stored);
    const char *location = skep_json_text(record, "location");
    g_autofree char *normal = location ? skep_location_normalise(location, NULL) : NULL;
    if (normal)
        skep_json_set_text(record, "location", normal);

    /* What Hive fills in. */
    skep_record_adopt(record, stored, "location");
    skep_record_adopt(record, stored, "owner_type");
    adopt_parameters(record, stored,
                     (const char *[]){"transient_lastDdlTime", "numFiles", "totalSize", "numFilesErasureCoded", NULL});
}

/* Hive 2 has no id of its own, but notes when it first started, as the time of the admin role's grant. */
static char *identify(SkepThriftSide *side, GError **error)
{
    GString *out = skep_thrift_side_begin(side, "list_privileges");
    skep_thrift_field_string(out, 1, SKEP_ADMIN_ROLE);
    skep_thrift_field_i32(out, 2, HMS_PRINCIPAL_TYPE_ROLE);
    skep_thrift_put_field(out, 3, SKEP_THRIFT_STRUCT);
    skep_thrift_field_i32(out, 1, HMS_OBJECT_TYPE_GLOBAL);
    skep_thrift_put_stop(out);
    SKEP_THRIFT_AUTO HmsRpcListPrivilegesResult *result =
        skep_thrift_side_call(side, HMS_TYPE_RPC_LIST_PRIVILEGES_RESULT, error);
    if (!result)
        return NULL;
    if (result->success->len == 0)
        return skep_fail_null(error, SKEP_ERROR_NOT_FOUND, "list_privileges shows no grant of the role admin");
    gint64 first = G_MAXINT32;
    for (unsigned i = 0; i < result->success->len; i++)
        first = MIN(first, ((HmsHiveObjectPrivilege *)result->success->pdata[i])->grantInfo->createTime);
    return g_strdup_printf("%s %" G_GINT64_FORMAT, side->uri, first);
}

static void side_free(SkepSide *self)
{
    SkepThriftSide *side = (SkepThriftSide *)self;
    skep_metastore_free(side->metastore);
    g_free(side->uri);
    g_free(side->identity);
    g_clear_error(&side->why_unknown);
    g_free(side);
}

SkepSide *skep_thrift_side_open(SkepMetastore *metastore, const char *uri, GError **error)
{
    SkepThriftSide *side = g_new(SkepThriftSide, 1);
    *side = (SkepThriftSide){
        .side = {.get = skep_thrift_side_get,
                 .each = skep_thrift_side_each,
                 .reduce = reduce,
                 .count = skep_thrift_side_count,
                 .adapt = adapt,
                 .add = skep_thrift_side_add,
                 .change = skep_thrift_side_change,
                 .free = side_free},
        .metastore = metastore,
        .channel = skep_thrift_metastore_channel(metastore),
        .uri = g_strdup(uri),
    };
    g_autoptr(SkepSide) self = &side->side;
    GError *cause = NULL;
    skep_thrift_side_begin(side, "get_catalogs");
    side->has_catalogs = skep_thrift_side_run(side, HMS_TYPE_RPC_GET_CATALOGS_RESULT, &cause);
    if (cause && !skep_error_is(cause, SKEP_ERROR_UNSUPPORTED)) {
        g_propagate_error(error, cause);
        return NULL;
    }
    g_clear_error(&cause);
    side->identity = identify(side, &side->why_unknown);
    self->why_unknown = side->why_unknown ? side->why_unknown->message : NULL;
    self->may_mask = skep_thrift_metastore_is_skep(metastore);
    self->name = side->uri;
    self->identity = side->identity;
    self->kinds = SKEP_KIND_BIT(SKEP_KIND_COUNT) - 1;
    return g_steal_pointer(&self);
}
