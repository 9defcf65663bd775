#include "hms_table_reads_types.h"
#include "server/access/withhold.h"
#include "server/catalog/filter.h"
#include "server/catalog/tables.h"
#include "server/hms/call.h"
#include "server/hms/projection.h"
#include "server/hms/serde_columns.h"

/* The one field of GetTableResult and its kin. */
#define RESPONSE 1

static void put_table(SkepHmsCall *call, const SkepTable *table, SkepProjection *projection)
{
    size_t start = call->out->len;
    size_t size;
    const void *bytes = g_bytes_get_data(skep_thrift_table_bytes(table), &size);
    skep_thrift_put_raw(call->out, bytes, size);
    skep_projection_apply(projection, SKEP_PROJECT_TABLE, call->out, start);
    skep_spool_settle(call->reply);
}

static bool field_table(SkepHmsCall *call, int id, SkepName name, GError **error)
{
    g_autoptr(SkepTable) table = skep_table_get(call->catalog, &name, error);
    if (!table)
        return false;
    skep_thrift_put_field(call->out, id, SKEP_THRIFT_STRUCT);
    put_table(call, table, NULL);
    return true;
}

static bool get_table(SkepHmsCall *call, HmsRpcGetTableArgs *args, GError **error)
{
    return field_table(call, SKEP_HMS_RESULT, skep_hms_name(call, NULL, args->dbname, args->tbl_name), error);
}

static bool get_table_req(SkepHmsCall *call, HmsRpcGetTableReqArgs *args, GError **error)
{
    const HmsGetTableRequest *request = args->request;
    skep_hms_begin_struct(call);
    return field_table(call, RESPONSE, skep_hms_name(call, request->catName, request->dbName, request->tblName),
                       error) &&
           skep_hms_end_struct(call);
}

static SkepTableQuery matching(SkepHmsCall *call, const char *catalog, const char *database, const char *pattern)
{
    SkepName name = skep_hms_name(call, catalog, database, NULL);
    return (SkepTableQuery){.catalog = name.catalog, .database = name.database, .regex = skep_hms_regex(call, pattern)};
}

static void field_tables(SkepHmsCall *call, int id, const SkepTables *tables, SkepProjection *projection)
{
    skep_thrift_field_list(call->out, id, SKEP_THRIFT_STRUCT, tables->len);
    for (unsigned i = 0; i < tables->len; i++)
        put_table(call, tables->pdata[i], projection);
}

static bool field_selected_tables(SkepHmsCall *call, int id, SkepTableQuery query, SkepProjection *projection,
                                  GError **error)
{
    if (!query.names && !query.regex)
        return skep_fail(error, SKEP_ERROR_INVALID_OPERATION, "the request gives neither table names nor a pattern");
    /* Unlike the lists of names, these methods tell an empty database from a missing one. */
    query.needs_database = true;
    g_autoptr(SkepTables) tables = skep_tables_list(call->catalog, &query, error);
    if (!tables)
        return false;
    field_tables(call, id, tables, projection);
    return true;
}

static bool get_table_objects_by_name(SkepHmsCall *call, HmsRpcGetTableObjectsByNameArgs *args, GError **error)
{
    SkepTableQuery query = matching(call, NULL, args->dbname, NULL);
    query.names = args->__isset_tbl_names ? args->tbl_names : NULL;
    return field_selected_tables(call, SKEP_HMS_RESULT, query, NULL, error);
}

static bool get_table_objects_by_name_req(SkepHmsCall *call, HmsRpcGetTableObjectsByNameReqArgs *args, GError **error)
{
    const HmsGetTablesRequest *request = args->request;
    SkepTableQuery query = matching(call, request->catName, request->dbName, NULL);
    if (request->tablesPattern)
        query.regex = skep_hms_keep(call, skep_pattern_to_regex(request->tablesPattern));
    if (request->__isset_tblNames && (request->tblNames->len || !query.regex))
        query.names = request->tblNames;

    g_autoptr(SkepProjection) projection = NULL;
    SkepProjectionSpec spec = skep_projection_spec(request->projectionSpec);
    skep_hms_begin_struct(call);
    return skep_projection_new(SKEP_PROJECT_TABLE, &spec, &projection, error) &&
           field_selected_tables(call, RESPONSE, query, projection, error) && skep_hms_end_struct(call);
}

static SkepNames *one_name(const char *name)
{
    SkepNames *names = skep_names_new();
    g_ptr_array_add(names, g_strdup(name));
    return names;
}

static bool get_tables_by_type(SkepHmsCall *call, HmsRpcGetTablesByTypeArgs *args, GError **error)
{
    SkepTableQuery query = matching(call, NULL, args->db_name, args->pattern);
    g_autoptr(SkepNames) types = args->tableType ? one_name(args->tableType) : NULL;
    query.types = types;
    g_autoptr(SkepNames) names = skep_table_names(call->catalog, &query, error);
    return names && skep_hms_reply_names(call, names);
}

/* A filter could spell a secret out letter by letter. */
static bool check_filtered_keys(const SkepFilterNode *node, GError **error)
{
    if (!node->children)
        return !g_str_has_prefix(node->key, SKEP_FILTER_PARAMETER) ||
               skep_withhold_check_filter(node->key + strlen(SKEP_FILTER_PARAMETER), error);
    for (unsigned i = 0; i < node->children->len; i++)
        if (!check_filtered_keys(node->children->pdata[i], error))
            return false;
    return true;
}

static bool get_table_names_by_filter(SkepHmsCall *call, HmsRpcGetTableNamesByFilterArgs *args, GError **error)
{
    if (!args->filter)
        return skep_fail(error, SKEP_ERROR_INVALID_OPERATION, "the request has no filter");
    if (!*skep_hms_name(call, NULL, args->dbname, NULL).database)
        return skep_fail(error, SKEP_ERROR_NOT_FOUND, "the request names no database");
    g_autoptr(SkepFilter) filter = skep_filter_parse(args->filter, SKEP_FILTER_HIVE, error);
    if (!filter)
        return false;
    if (call->peer->withheld && !skep_filter_is_empty(filter) && !check_filtered_keys(filter->root, error))
        return false;
    SkepTableQuery query = matching(call, NULL, args->dbname, NULL);
    query.filter = filter;
    query.page = skep_hms_page(args->max_tables);
    g_autoptr(SkepNames) names = skep_table_names(call->catalog, &query, error);
    return names && skep_hms_reply_names(call, names);
}

static bool get_tables_ext(SkepHmsCall *call, HmsRpcGetTablesExtArgs *args, GError **error)
{
    const HmsGetTablesExtRequest *request = args->request;
    SkepTableQuery query = matching(call, request->catalog, request->database, request->tableNamePattern);
    query.page = skep_hms_page(request->limit > 0 ? request->limit : -1);
    g_autoptr(SkepNames) names = skep_table_names(call->catalog, &query, error);
    if (!names)
        return false;
    skep_thrift_field_list(call->out, SKEP_HMS_RESULT, SKEP_THRIFT_STRUCT, names->len);
    for (unsigned i = 0; i < names->len; i++) {
        skep_thrift_field_string(call->out, 1, names->pdata[i]);
        skep_thrift_put_stop(call->out);
    }
    return true;
}

typedef struct {
    SkepHmsCall *call;
    const char *catalog;
    SkepHmsList list;
} Summaries;

static void put_table_meta(const SkepTableSummary *summary, gpointer data)
{
    Summaries *summaries = data;
    GString *out = summaries->call->out;
    skep_thrift_field_string(out, 1, summary->database);
    skep_thrift_field_string(out, 2, summary->name);
    skep_thrift_field_string(out, 3, summary->type ? summary->type : SKEP_EXTERNAL_TABLE);
    skep_thrift_field_string(out, 4, summary->comment);
    skep_thrift_field_string(out, 5, summaries->catalog);
    skep_thrift_put_stop(out);
    summaries->list.count++;
    skep_spool_settle(summaries->call->reply);
}

static bool is_plain_name(const char *pattern)
{
    return pattern && *pattern && pattern[strspn(pattern, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")] == '\0';
}

static bool get_table_meta(SkepHmsCall *call, HmsRpcGetTableMetaArgs *args, GError **error)
{
    SkepName databases = skep_hms_pattern(call, NULL, args->db_patterns);
    SkepTableQuery query = {.catalog = databases.catalog,
                            .regex = skep_hms_regex(call, args->tbl_patterns),
                            .types = args->tbl_types->len ? args->tbl_types : NULL};
    /* Trino lists each database's tables this way, and a name can use an index. */
    if (is_plain_name(databases.database))
        query.database = databases.database;
    else
        query.database_regex = skep_hms_regex(call, databases.database);

    g_autofree char *catalog = g_utf8_strdown(query.catalog ? query.catalog : SKEP_DEFAULT_CATALOG, -1);
    Summaries summaries = {call, catalog, skep_hms_begin_list(call, SKEP_HMS_RESULT, SKEP_THRIFT_STRUCT)};
    return skep_tables_summarise(call->catalog, &query, put_table_meta, &summaries, error) &&
           skep_hms_end_list(call, &summaries.list);
}

static SkepTables *views_for_rewriting(SkepHmsCall *call, SkepTableQuery query, GError **error)
{
    g_autoptr(SkepNames) types = one_name(SKEP_THRIFT_MATERIALIZED_VIEW);
    query.types = types;
    g_autoptr(SkepTables) views = skep_tables_list(call->catalog, &query, error);
    SkepTables *enabled = views ? skep_tables_new() : NULL;
    for (unsigned i = 0; views && i < views->len; i++)
        if (skep_thrift_rewrite_enabled(views->pdata[i]))
            g_ptr_array_add(enabled, skep_table_ref(views->pdata[i]));
    return enabled;
}

static bool get_materialized_views_for_rewriting(SkepHmsCall *call, HmsRpcGetMaterializedViewsForRewritingArgs *args,
                                                 GError **error)
{
    g_autoptr(SkepTables) views = views_for_rewriting(call, matching(call, NULL, args->db_name, NULL), error);
    if (!views)
        return false;
    skep_thrift_field_list(call->out, SKEP_HMS_RESULT, SKEP_THRIFT_STRING, views->len);
    for (unsigned i = 0; i < views->len; i++)
        skep_thrift_put_string(call->out, ((const SkepTable *)views->pdata[i])->name);
    return true;
}

static bool get_all_materialized_view_objects_for_rewriting(SkepHmsCall *call, G_GNUC_UNUSED gpointer args,
                                                            GError **error)
{
    g_autoptr(SkepTables) views = views_for_rewriting(call, (SkepTableQuery){0}, error);
    if (views)
        field_tables(call, SKEP_HMS_RESULT, views, NULL);
    return views != NULL;
}

static bool field_columns(SkepHmsCall *call, int id, SkepName name, bool with_keys, GError **error)
{
    g_autoptr(SkepTable) table = skep_table_get(call->catalog, &name, error);
    if (!table)
        return false;
    /* A missing schema file must not pass for a missing table. */
    skep_hms_raise_as(call, SKEP_ERROR_NOT_FOUND, HMS_TYPE_META_EXCEPTION);
    g_autoptr(SkepColumns) columns = skep_serde_columns(skep_catalog_options(call->catalog)->storage, table, error);
    if (!columns)
        return false;
    for (unsigned i = 0; with_keys && i < table->partition_keys->len; i++) {
        const SkepColumn *key = skep_column_at(table->partition_keys, i);
        skep_columns_add(columns, key->name, key->type, key->comment);
    }
    skep_thrift_field_columns(call->out, id, columns);
    return true;
}

static bool get_fields(SkepHmsCall *call, HmsRpcGetFieldsArgs *args, GError **error)
{
    return field_columns(call, SKEP_HMS_RESULT, skep_hms_name(call, NULL, args->db_name, args->table_name), false,
                         error);
}

static bool get_schema(SkepHmsCall *call, HmsRpcGetFieldsArgs *args, GError **error)
{
    return field_columns(call, SKEP_HMS_RESULT, skep_hms_name(call, NULL, args->db_name, args->table_name), true,
                         error);
}

static bool reply_columns(SkepHmsCall *call, const HmsGetFieldsRequest *request, bool with_keys, GError **error)
{
    SkepName name = skep_hms_name(call, request->catName, request->dbName, request->tblName);
    skep_hms_begin_struct(call);
    return field_columns(call, RESPONSE, name, with_keys, error) && skep_hms_end_struct(call);
}

static bool get_fields_req(SkepHmsCall *call, HmsRpcGetFieldsReqArgs *args, GError **error)
{
    return reply_columns(call, args->request, false, error);
}

static bool get_schema_req(SkepHmsCall *call, HmsRpcGetFieldsReqArgs *args, GError **error)
{
    return reply_columns(call, args->request, true, error);
}

const SkepHmsArea skep_hms_table_reads = {
    "Reading tables",
    (const SkepHmsMethod[]){
        SKEP_HMS_METHOD(get_table),
        SKEP_HMS_METHOD(get_table_req, .note = "Column statistics are not included; ask for them apart."),
        SKEP_HMS_METHOD(get_table_objects_by_name),
        SKEP_HMS_METHOD(get_table_objects_by_name_req, .note = "Takes a pattern and a projection."),
        SKEP_HMS_ALIAS(get_all_tables, get_tables_by_type),
        SKEP_HMS_ALIAS(get_tables, get_tables_by_type),
        SKEP_HMS_METHOD(get_tables_by_type),
        SKEP_HMS_METHOD(get_tables_ext, .note = "Names only: skep demands no capabilities."),
        SKEP_HMS_METHOD(get_table_meta),
        SKEP_HMS_METHOD(get_table_names_by_filter),
        SKEP_HMS_METHOD(get_materialized_views_for_rewriting),
        SKEP_HMS_METHOD(get_all_materialized_view_objects_for_rewriting, .note = "In the default catalog."),
        SKEP_HMS_METHOD(get_fields, .note = "Follows an Avro table's schema, literal or at a URL."),
        SKEP_HMS_ALIAS(get_fields_with_environment_context, get_fields),
        SKEP_HMS_METHOD(get_fields_req),
        SKEP_HMS_METHOD_AS("get_schema", get_fields, get_schema),
        SKEP_HMS_METHOD_AS("get_schema_with_environment_context", get_fields, get_schema),
        SKEP_HMS_METHOD_AS("get_schema_req", get_fields_req, get_schema_req),
        {0},
    },
};
