/* A Glue Data Catalog as a source. Its objects become what skep's own Glue door would make of them. */
#include "common/aws/aws.h"
#include "common/aws/config.h"
#include "common/partition_name.h"
#include "server/glue/inputs.h"
#include "server/glue/storage.h"
#include "server/glue/table_json.h"
#include "server/transfer/compare.h"
#include "server/transfer/side.h"

/* Glue's limits. */
#define SEGMENTS 10
#define COLUMNS_A_CALL 100

#define CALLS_AT_ONCE SEGMENTS

typedef struct {
    SkepSide side;
    SkepAws *aws;
    char *endpoint;
    char *identity;
} Glue;

typedef struct {
    const Glue *glue;
    const SkepShelf *shelf;
    json_t *records;
} Reading;

typedef struct {
    const char *operation;
    json_t *input;
    const char *key; /* of the object that it is for */
    json_t *output;
    GError *error;
} Call;

/* Of Call, by value. */
typedef GArray Calls;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Calls, g_array_unref)

static void call_clear(gpointer data)
{
    Call *call = data;
    json_decref(call->input);
    json_decref(call->output);
    g_clear_error(&call->error);
}

static Calls *calls_new(void)
{
    Calls *calls = g_array_new(FALSE, FALSE, sizeof(Call));
    g_array_set_clear_func(calls, call_clear);
    return calls;
}

/* Takes `input`. */
static void calls_add(Calls *calls, const char *operation, json_t *input, const char *key)
{
    g_array_append_vals(calls, &(Call){.operation = operation, .input = input, .key = key}, 1);
}

static json_t *call_glue(const Glue *glue, const char *operation, const json_t *input, GError **error)
{
    g_autofree char *target = g_strconcat("AWSGlue.", operation, NULL);
    const SkepAwsCall call = {.service.name = "glue", .endpoint = glue->endpoint, .version = "1.1", .target = target};
    return skep_aws_call(glue->aws, &call, input, error);
}

static void make_call(gpointer data, gpointer glue)
{
    Call *call = data;
    json_decref(call->output);
    call->output = call_glue(glue, call->operation, call->input, &call->error);
}

/* Makes them side by side. It fails only if Glue is lost; other errors stay with their calls. */
static bool make_calls(const Glue *glue, Calls *calls, GError **error)
{
    GThreadPool *pool = g_thread_pool_new(make_call, (gpointer)glue, CALLS_AT_ONCE, FALSE, NULL);
    for (unsigned i = 0; i < calls->len; i++)
        g_thread_pool_push(pool, &g_array_index(calls, Call, i), NULL);
    g_thread_pool_free(pool, FALSE, TRUE);
    for (unsigned i = 0; i < calls->len; i++) {
        Call *call = &g_array_index(calls, Call, i);
        if (skep_error_is(call->error, SKEP_ERROR_UNAVAILABLE)) {
            g_propagate_error(error, g_steal_pointer(&call->error));
            return false;
        }
    }
    return true;
}

/* Makes `input` ask for the page after `output`, and says whether there is one. */
static bool turn_page(json_t *input, const json_t *output)
{
    const char *token = skep_json_text(output, "NextToken");
    skep_json_set_text(input, "NextToken", token);
    return token && *token;
}

static json_t *input_for(const SkepShelf *shelf)
{
    return json_pack("{s:s*, s:s*}", "DatabaseName", shelf->in.database, "TableName", shelf->in.table);
}

static void flag_if(json_t *record, const json_t *json, const char *member, const char *reason)
{
    if (json_object_size(json_object_get(json, member)))
        skep_json_set_text(record, SKEP_RECORD_UNSUPPORTED, reason);
}

static void add_database(const Reading *reading, const json_t *json)
{
    g_autoptr(SkepDatabase) database = skep_glue_database_from_json(NULL, json);
    database->create_time = skep_glue_time(json, "CreateTime");
    json_t *record = skep_records_add_database(reading->records, database);
    flag_if(record, json, "TargetDatabase", "it is a resource link");
    flag_if(record, json, "FederatedDatabase", "it is a federated database");
}

static void add_table(const Reading *reading, const json_t *json)
{
    g_autoptr(json_t) input = json_pack("{s:O}", "TableInput", json);
    const SkepGlueCall as_if = {
        .input = input, .name = reading->shelf->in, .actor.name = skep_json_text(json, "CreatedBy")};
    g_autoptr(SkepTable) table = skep_glue_table_from_input(&as_if, NULL);
    table->create_time = skep_glue_time(json, "CreateTime");
    json_t *record = skep_records_add_table(reading->records, table);
    flag_if(record, json, "TargetTable", "it is a resource link");
    flag_if(record, json, "FederatedTable", "it is a federated table");
    flag_if(record, json, "ViewDefinition", "it is a multi-dialect view");
    if (g_strcmp0(table->type, "GOVERNED") == 0)
        skep_json_set_text(record, SKEP_RECORD_UNSUPPORTED, "it is a governed table");
}

static void add_function(const Reading *reading, const json_t *json)
{
    g_autoptr(SkepFunction) function = skep_glue_function_from_json(&reading->shelf->in, json);
    function->create_time = skep_glue_time(json, "CreateTime");
    skep_records_add_function(reading->records, function);
}

static void add_partitions(const Reading *reading, const json_t *output)
{
    const SkepTable *table = reading->shelf->table;
    const SkepGlueSurroundings surroundings = {.parameters = table->parameters, .table = table->descriptor};
    g_autoptr(SkepPartitions) partitions = skep_partitions_new();
    size_t i;
    json_t *json;
    json_array_foreach (json_object_get(output, "Partitions"), i, json) {
        SkepDescriptor *descriptor =
            skep_glue_descriptor_from_json(json_object_get(json, "StorageDescriptor"), &surroundings);
        SkepPartition *partition = skep_glue_partition_from_json(json_object_get(json, "Values"), json, descriptor);
        partition->create_time = skep_glue_time(json, "CreationTime");
        g_ptr_array_add(partitions, partition);
    }
    skep_records_add_partitions(reading->records, table, partitions);
}

static const struct {
    const char *operation;
    const char *list;
    void (*add)(const Reading *reading, const json_t *json);
    const char *get; /* the operation that reads one, with the members of its input and output */
    const char *name;
    const char *object;
} listings[SKEP_KIND_COUNT] = {
    [SKEP_KIND_DATABASE] = {"GetDatabases", "DatabaseList", add_database, "GetDatabase", "Name", "Database"},
    [SKEP_KIND_TABLE] = {"GetTables", "TableList", add_table, "GetTable", "Name", "Table"},
    [SKEP_KIND_FUNCTION] = {"GetUserDefinedFunctions", "UserDefinedFunctions", add_function, "GetUserDefinedFunction",
                            "FunctionName", "UserDefinedFunction"},
};

/* With `visit`, each page is visited and then forgotten. */
static bool read_pages(const Reading *reading, SkepRecordsFunc visit, gpointer data, GError **error)
{
    const SkepKind kind = reading->shelf->kind;
    g_autoptr(json_t) input = input_for(reading->shelf);
    skep_json_set_text(input, "Pattern", kind == SKEP_KIND_FUNCTION ? ".*" : NULL);
    for (bool more = true; more;) {
        g_autoptr(json_t) output = call_glue(reading->glue, listings[kind].operation, input, error);
        if (!output)
            return false;
        size_t i;
        json_t *json;
        json_array_foreach (json_object_get(output, listings[kind].list), i, json)
            listings[kind].add(reading, json);
        if (visit && !visit(reading->records, data, error))
            return false;
        if (visit)
            json_object_clear(reading->records);
        more = turn_page(input, output);
    }
    return true;
}

/* Whether the call has an output. One for an object that is not there has none. */
static bool check_call(const Reading *reading, const Call *call)
{
    if (call->error && !skep_error_is(call->error, SKEP_ERROR_NOT_FOUND))
        skep_records_flag(reading->records, call->key, SKEP_RECORD_UNREADABLE, call->error->message);
    return !call->error;
}

/* Databases, tables or functions. */
static bool read_named(const Reading *reading, const SkepNames *keys, GError **error)
{
    const SkepKind kind = reading->shelf->kind;
    const char *member = listings[kind].object;
    g_autoptr(Calls) calls = calls_new();
    for (unsigned i = 0; i < keys->len; i++)
        calls_add(
            calls, listings[kind].get,
            json_pack("{s:s*, s:s}", "DatabaseName", reading->shelf->in.database, listings[kind].name, keys->pdata[i]),
            keys->pdata[i]);
    if (!make_calls(reading->glue, calls, error))
        return false;
    for (unsigned i = 0; i < calls->len; i++) {
        const Call *call = &g_array_index(calls, Call, i);
        if (check_call(reading, call) && json_object_get(call->output, member))
            listings[kind].add(reading, json_object_get(call->output, member));
    }
    return true;
}

/* NULL for the key of a table's own statistics. A partition whose value was empty has the name of the null partition,
 * and Glue does not take empty values. */
static json_t *values_of(const SkepShelf *shelf, const char *name)
{
    g_auto(GStrv) values = *name ? skep_partition_name_values(shelf->table->partition_keys, name, NULL) : NULL;
    return values ? skep_json_from_strv(values) : NULL;
}

static bool read_partitions(const Reading *reading, const SkepNames *keys, GError **error)
{
    g_autoptr(json_t) wanted = json_array();
    for (unsigned i = 0; i < keys->len; i++)
        json_array_append_new(wanted, json_pack("{s:o}", "Values", values_of(reading->shelf, keys->pdata[i])));
    while (json_array_size(wanted)) {
        g_autoptr(json_t) input = input_for(reading->shelf);
        json_object_set(input, "PartitionsToGet", wanted);
        g_autoptr(json_t) output = call_glue(reading->glue, "BatchGetPartition", input, error);
        if (!output)
            return false;
        add_partitions(reading, output);
        json_t *left = json_object_get(output, "UnprocessedKeys");
        if (json_array_size(left) >= json_array_size(wanted))
            return skep_fail(error, SKEP_ERROR_IO, "BatchGetPartition processed none of its keys");
        json_decref(wanted);
        wanted = json_incref(left);
    }
    return true;
}

static void add_statistics_calls(Calls *calls, const SkepShelf *shelf, const char *key)
{
    const SkepColumns *columns = shelf->table->descriptor->columns;
    for (unsigned first = 0; first < columns->len; first += COLUMNS_A_CALL) {
        json_t *names = json_array();
        for (unsigned i = first; i < MIN(columns->len, first + COLUMNS_A_CALL); i++)
            json_array_append_new(names, json_string(skep_column_at(columns, i)->name));
        json_t *input = input_for(shelf);
        json_object_set_new(input, "ColumnNames", names);
        json_object_set_new(input, "PartitionValues", values_of(shelf, key));
        calls_add(calls, *key ? "GetColumnStatisticsForPartition" : "GetColumnStatisticsForTable", input, key);
    }
}

static void add_statistics(const Reading *reading, const Call *call)
{
    g_autoptr(SkepStatistics) statistics = skep_statistics_new();
    size_t i;
    json_t *json;
    json_array_foreach (json_object_get(call->output, "ColumnStatisticsList"), i, json) {
        g_autoptr(GError) cause = NULL;
        if (!skep_glue_statistics_from_json(statistics, *call->key ? call->key : NULL, json, &cause))
            skep_records_flag(reading->records, call->key, SKEP_RECORD_UNREADABLE, cause->message);
    }
    json_array_foreach (json_object_get(call->output, "Errors"), i, json) {
        const char *code = skep_json_text(json_object_get(json, "Error"), "ErrorCode");
        if (code && !g_str_equal(code, "EntityNotFoundException"))
            skep_records_flag(reading->records, call->key, SKEP_RECORD_UNREADABLE, code);
    }
    skep_records_add_statistics(reading->records, statistics);
}

static bool read_statistics(const Reading *reading, const SkepNames *keys, GError **error)
{
    g_autoptr(Calls) calls = calls_new();
    for (unsigned i = 0; i < keys->len; i++)
        add_statistics_calls(calls, reading->shelf, keys->pdata[i]);
    if (!make_calls(reading->glue, calls, error))
        return false;
    for (unsigned i = 0; i < calls->len; i++) {
        if (check_call(reading, &g_array_index(calls, Call, i)))
            add_statistics(reading, &g_array_index(calls, Call, i));
    }
    return true;
}

static json_t *get(SkepSide *self, const SkepShelf *shelf, const SkepNames *keys, GError **error)
{
    static bool (*const readers[SKEP_KIND_COUNT])(const Reading *, const SkepNames *, GError **) = {
        [SKEP_KIND_DATABASE] = read_named,       [SKEP_KIND_TABLE] = read_named,
        [SKEP_KIND_PARTITION] = read_partitions, [SKEP_KIND_STATISTICS] = read_statistics,
        [SKEP_KIND_FUNCTION] = read_named,
    };
    g_autoptr(json_t) records = json_object();
    const Reading reading = {(Glue *)self, shelf, records};
    bool read = readers[shelf->kind] && keys ? readers[shelf->kind](&reading, keys, error)
                                             : read_pages(&reading, NULL, NULL, error);
    return read ? g_steal_pointer(&records) : NULL;
}

static bool visit_partitions(const Reading *reading, const json_t *output, SkepRecordsFunc visit, gpointer data,
                             GError **error)
{
    json_object_clear(reading->records);
    add_partitions(reading, output);
    return visit(reading->records, data, error);
}

static json_t *partitions_input(const SkepShelf *shelf)
{
    json_t *input = input_for(shelf);
    json_object_set_new(input, "MaxResults", json_integer(skep_kinds[SKEP_KIND_PARTITION].batch));
    return input;
}

/* A page of every segment at a time. */
static bool each_segment(const Reading *reading, SkepRecordsFunc visit, gpointer data, GError **error)
{
    g_autoptr(Calls) calls = calls_new();
    for (int segment = 0; segment < SEGMENTS; segment++) {
        json_t *input = partitions_input(reading->shelf);
        json_object_set_new(input, "Segment",
                            json_pack("{s:i, s:i}", "SegmentNumber", segment, "TotalSegments", SEGMENTS));
        calls_add(calls, "GetPartitions", input, NULL);
    }
    while (calls->len) {
        if (!make_calls(reading->glue, calls, error))
            return false;
        for (unsigned i = calls->len; i-- > 0;) {
            Call *call = &g_array_index(calls, Call, i);
            if (call->error) {
                g_propagate_error(error, g_steal_pointer(&call->error));
                return false;
            }
            if (!visit_partitions(reading, call->output, visit, data, error))
                return false;
            if (!turn_page(call->input, call->output))
                g_array_remove_index(calls, i);
        }
    }
    return true;
}

static bool each(SkepSide *self, const SkepShelf *shelf, SkepRecordsFunc visit, gpointer data, GError **error)
{
    g_autoptr(json_t) records = json_object();
    const Reading reading = {(Glue *)self, shelf, records};
    if (shelf->kind != SKEP_KIND_PARTITION)
        return read_pages(&reading, visit, data, error);

    /* Most tables fit one page, which segments would make ten. */
    g_autoptr(json_t) input = partitions_input(shelf);
    g_autoptr(json_t) output = call_glue(reading.glue, "GetPartitions", input, error);
    if (!output)
        return false;
    return turn_page(input, output) ? each_segment(&reading, visit, data, error)
                                    : visit_partitions(&reading, output, visit, data, error);
}

static void fold_names(const json_t *columns)
{
    for (size_t i = 0; i < json_array_size(columns); i++) {
        const char *name = skep_json_text(json_array_get(columns, i), "name");
        g_autofree char *folded = name ? g_utf8_strdown(name, -1) : NULL;
        skep_json_set_text(json_array_get(columns, i), "name", folded);
    }
}

static void reduce_descriptor(json_t *descriptor, G_GNUC_UNUSED gconstpointer data)
{
    fold_names(json_object_get(descriptor, "columns"));
    skep_record_keep_extra(descriptor, "glue");
}

static void reduce(G_GNUC_UNUSED SkepSide *self, SkepKind kind, json_t *records)
{
    skep_records_each_descriptor(records, reduce_descriptor, NULL);
    const char *key;
    json_t *record;
    json_object_foreach (records, key, record) {
        fold_names(json_object_get(record, "partition_keys"));
        if (kind <= SKEP_KIND_PARTITION)
            skep_record_keep_extra(record, "glue");
        if (kind == SKEP_KIND_TABLE)
            json_object_del(record, "owner_type");
    }
}

static void glue_free(SkepSide *self)
{
    Glue *glue = (Glue *)self;
    skep_aws_free(glue->aws);
    g_free(glue->endpoint);
    g_free(glue->identity);
    g_free(glue);
}

/* Another account or region is another catalog, though the command that names it is the same. */
static char *identify(Glue *glue, GError **error)
{
    g_autoptr(SkepAwsConfig) config = skep_aws_config_load(NULL, error);
    g_autoptr(json_t) input = json_object();
    g_autoptr(json_t) output = config ? call_glue(glue, "GetDatabases", input, error) : NULL;
    if (!output)
        return NULL;
    const char *endpoint = glue->endpoint ? glue->endpoint : skep_aws_config_endpoint(config, "glue");
    const char *account = skep_json_text(json_array_get(json_object_get(output, "DatabaseList"), 0), "CatalogId");
    glue->side.may_mask = g_strcmp0(account, SKEP_GLUE_ACCOUNT) == 0;
    return g_strjoin(" ", "glue", skep_aws_config_region(config), endpoint ? endpoint : "", account, NULL);
}

SkepSide *skep_glue_side_open(const char *endpoint, GError **error)
{
    Glue *glue = g_new(Glue, 1);
    *glue = (Glue){
        .side = {.name = "Glue",
                 .kinds = SKEP_KIND_BIT(SKEP_KIND_DATABASE) | SKEP_KIND_BIT(SKEP_KIND_TABLE) |
                          SKEP_KIND_BIT(SKEP_KIND_PARTITION) | SKEP_KIND_BIT(SKEP_KIND_STATISTICS) |
                          SKEP_KIND_BIT(SKEP_KIND_FUNCTION),
                 .get = get,
                 .each = each,
                 .reduce = reduce,
                 .free = glue_free},
        .aws = skep_aws_new(NULL),
        .endpoint = g_strdup(endpoint),
    };
    g_autoptr(SkepSide) self = &glue->side;
    self->identity = glue->identity = identify(glue, error);
    return self->identity ? g_steal_pointer(&self) : NULL;
}
