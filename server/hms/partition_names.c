/* Methods about partitions' names and values. */
#include "common/hash.h"
#include "common/partition_name.h"
#include "hms_partition_names_types.h"
#include "server/hms/partition_reply.h"

#define RESPONSE 1

static bool get_partition_names(SkepHmsCall *call, HmsRpcGetPartitionNamesArgs *args, GError **error)
{
    SkepHmsSelection selection = {.table = skep_hms_name(call, NULL, args->db_name, args->tbl_name),
                                  .query.page = skep_hms_page(args->max_parts)};
    return skep_hms_field_partition_names(call, SKEP_HMS_RESULT, &selection, error);
}

static bool fetch_partition_names_req(SkepHmsCall *call, HmsRpcFetchPartitionNamesReqArgs *args, GError **error)
{
    const HmsPartitionsRequest *request = args->request;
    SkepHmsSelection selection = {.table = skep_hms_name(call, request->catName, request->dbName, request->tblName),
                                  .query.page = skep_hms_page(request->maxParts)};
    return skep_hms_field_partition_names(call, SKEP_HMS_RESULT, &selection, error);
}

static bool get_partition_names_ps(SkepHmsCall *call, HmsRpcGetPartitionNamesPsArgs *args, GError **error)
{
    SkepHmsSelection selection = {
        .table = skep_hms_name(call, NULL, args->db_name, args->tbl_name),
        .query = {.partial = skep_hms_strv(call, args->part_vals), .page = skep_hms_page(args->max_parts)}};
    return skep_hms_field_partition_names(call, SKEP_HMS_RESULT, &selection, error);
}

static bool get_partition_names_ps_req(SkepHmsCall *call, HmsRpcGetPartitionNamesPsReqArgs *args, GError **error)
{
    const HmsGetPartitionNamesPsRequest *request = args->request;
    SkepHmsSelection selection = {
        .table = skep_hms_name(call, request->catName, request->dbName, request->tblName),
        .query = {.partial = request->__isset_partValues ? skep_hms_strv(call, request->partValues) : NULL,
                  .page = skep_hms_page(request->maxParts)}};
    skep_hms_begin_struct(call);
    return skep_hms_field_partition_names(call, RESPONSE, &selection, error) && skep_hms_end_struct(call);
}

/* Unlike get_partitions_by_expr, this method has no way to say that its answer holds only candidates. */
static bool get_partition_names_req(SkepHmsCall *call, HmsRpcGetPartitionNamesReqArgs *args, GError **error)
{
    const HmsPartitionsByExprRequest *request = args->request;
    /* Hive sends a single byte for no expression. */
    if ((request->expr && request->expr->len > 1) || (request->order && *request->order))
        return skep_fail(error, SKEP_ERROR_UNSUPPORTED,
                         "skep does not support listing partition names by a serialised expression or in an order");
    SkepHmsSelection selection = {.table = skep_hms_name(call, request->catName, request->dbName, request->tblName),
                                  .query.page = skep_hms_page(request->maxParts)};
    return skep_hms_field_partition_names(call, SKEP_HMS_RESULT, &selection, error);
}

/* The values of some keys of each partition. A row holds the keys to sort by, and then those asked for. */
typedef struct {
    const SkepColumns *table_keys;
    GArray *positions; /* of int, among the table's keys */
    unsigned sort_keys;
    GPtrArray *rows;
    GHashTable *seen; /* NULL unless rows must be distinct */
} ValueRows;

static void value_rows_clear(ValueRows *values)
{
    g_array_unref(values->positions);
    g_ptr_array_unref(values->rows);
    g_clear_pointer(&values->seen, g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ValueRows, value_rows_clear)

static bool add_positions(ValueRows *values, const GPtrArray *keys, GError **error)
{
    for (unsigned i = 0; i < keys->len; i++) {
        const HmsFieldSchema *key = keys->pdata[i];
        const char *name = key->name ? key->name : "";
        int position = skep_columns_find(values->table_keys, name);
        if (position < 0)
            return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "the table has no partition key '%s'", name);
        g_array_append_val(values->positions, position);
    }
    return true;
}

static bool is_new_row(ValueRows *values, GStrv row)
{
    if (!values->seen)
        return true;
    GString *identity = g_string_new(NULL);
    for (char **value = row + values->sort_keys; *value; value++)
        g_string_append_printf(identity, "%zu:%s", strlen(*value), *value);
    return g_hash_table_add(values->seen, g_string_free(identity, FALSE));
}

static void add_value_rows(SkepPacked names, gpointer data)
{
    ValueRows *values = data;
    const char *text;
    for (size_t length; skep_packed_next(&names, &text, &length);) {
        g_autofree char *name = g_strndup(text, length);
        /* NULL only if the table was replaced since its keys were read. */
        g_auto(GStrv) all = skep_partition_name_values(values->table_keys, name, NULL);
        g_auto(GStrv) row = g_new0(char *, values->positions->len + 1);
        for (unsigned i = 0; all && i < values->positions->len; i++)
            row[i] = g_strdup(all[g_array_index(values->positions, int, i)]);
        if (all && is_new_row(values, row))
            g_ptr_array_add(values->rows, g_steal_pointer(&row));
    }
}

static int compare_rows(gconstpointer a, gconstpointer b)
{
    int order = 0;
    for (char **left = *(const GStrv *)a, **right = *(const GStrv *)b; !order && *left; left++, right++)
        order = strcmp(*left, *right);
    return order;
}

static bool get_partition_values(SkepHmsCall *call, HmsRpcGetPartitionValuesArgs *args, GError **error)
{
    const HmsPartitionValuesRequest *request = args->request;
    SkepHmsSelection selection = {.table = skep_hms_name(call, request->catName, request->dbName, request->tblName),
                                  .filter = request->filter};
    g_autoptr(SkepTable) table = skep_table_get(call->catalog, &selection.table, error);
    if (!table)
        return false;
    if (!request->partitionKeys->len)
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "the request names no partition keys");
    if (MAX(request->partitionKeys->len, request->partitionOrder->len) > table->partition_keys->len)
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "the request names more partition keys than the table has");

    g_auto(ValueRows) values = {
        .table_keys = table->partition_keys,
        .positions = g_array_new(FALSE, FALSE, sizeof(int)),
        .sort_keys = request->partitionOrder->len,
        .rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev),
        .seen = request->applyDistinct ? g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, NULL) : NULL,
    };
    if (!add_positions(&values, request->partitionOrder, error) ||
        !add_positions(&values, request->partitionKeys, error) ||
        !skep_hms_each_partition_name(call, &selection, add_value_rows, &values, error))
        return false;
    g_ptr_array_sort(values.rows, compare_rows);

    unsigned total = values.rows->len;
    unsigned count = request->maxParts < 0 ? total : (unsigned)MIN(request->maxParts, total);
    skep_hms_begin_struct(call);
    skep_thrift_field_list(call->out, RESPONSE, SKEP_THRIFT_STRUCT, count);
    for (unsigned i = 0; i < count; i++) {
        GStrv row = values.rows->pdata[request->ascending ? i : total - 1 - i];
        skep_thrift_field_strv(call->out, 1, row + values.sort_keys);
        skep_thrift_put_stop(call->out);
    }
    return skep_hms_end_struct(call);
}

/* Key, value, key, value; none for the empty name. */
static GStrv split_name(const char *name, GError **error)
{
    return name && *name ? skep_partition_name_split(name, error) : g_new0(char *, 1);
}

static bool partition_name_to_vals(SkepHmsCall *call, HmsRpcPartitionNameToValsArgs *args, GError **error)
{
    g_auto(GStrv) parts = split_name(args->part_name, error);
    if (!parts)
        return false;
    skep_thrift_field_list(call->out, SKEP_HMS_RESULT, SKEP_THRIFT_STRING, g_strv_length(parts) / 2);
    for (char **pair = parts; *pair; pair += 2)
        skep_thrift_put_string(call->out, pair[1]);
    return true;
}

static bool partition_name_to_spec(SkepHmsCall *call, HmsRpcPartitionNameToSpecArgs *args, GError **error)
{
    g_auto(GStrv) parts = split_name(args->part_name, error);
    if (!parts)
        return false;
    skep_thrift_put_field(call->out, SKEP_HMS_RESULT, SKEP_THRIFT_MAP);
    skep_thrift_put_map(call->out, SKEP_THRIFT_STRING, SKEP_THRIFT_STRING, g_strv_length(parts) / 2);
    for (char **part = parts; *part; part++)
        skep_thrift_put_string(call->out, *part);
    return true;
}

static bool partition_name_has_valid_characters(SkepHmsCall *call, G_GNUC_UNUSED gpointer args,
                                                G_GNUC_UNUSED GError **error)
{
    return skep_hms_reply_bool(call, true);
}

const SkepHmsArea skep_hms_partition_names = {
    "Partition names and values",
    (const SkepHmsMethod[]){
        SKEP_HMS_METHOD(get_partition_names),
        SKEP_HMS_METHOD(fetch_partition_names_req),
        SKEP_HMS_METHOD(get_partition_names_ps),
        SKEP_HMS_METHOD(get_partition_names_ps_req),
        SKEP_HMS_METHOD(get_partition_names_req, .note = "Refuses a serialised expression or an order."),
        SKEP_HMS_METHOD(get_partition_values, .note = "Sorts values as text."),
        SKEP_HMS_METHOD(partition_name_to_vals),
        SKEP_HMS_METHOD(partition_name_to_spec),
        SKEP_HMS_METHOD(partition_name_has_valid_characters, .note = "Any text is valid, as in Hive by default."),
        {0},
    },
};
