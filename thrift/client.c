/* Uses only methods that Hive 2.3, 3 and 4 all have, but for one shortcut that it takes with skep itself. Arguments are
 * written by hand, under the field ids in idl/, since they hold tables and partitions. */
#include "thrift/client.h"

#include "common/clock.h"
#include "hms_databases_types.h"
#include "hms_partition_names_types.h"
#include "hms_partition_reads_types.h"
#include "hms_partition_writes_types.h"
#include "hms_session_types.h"
#include "hms_table_reads_types.h"
#include "hms_table_writes_types.h"
#include "thrift/channel.h"
#include "thrift/model.h"

#define TABLE_BATCH 100
#define JAVA_PARTITION_BATCH 1000
#define SKEP_PARTITION_BATCH 10000
#define BATCH_BYTES (32 * 1024 * 1024)

typedef struct {
    SkepMetastore parent;
    SkepThriftChannel *channel;
    bool is_skep;
} Client;

SkepThriftChannel *skep_thrift_metastore_channel(SkepMetastore *metastore)
{
    return ((Client *)metastore)->channel;
}

bool skep_thrift_metastore_is_skep(const SkepMetastore *metastore)
{
    return ((const Client *)metastore)->is_skep;
}

static GString *begin(SkepMetastore *self, const char *method)
{
    return skep_thrift_channel_begin(((Client *)self)->channel, method);
}

static gpointer call(SkepMetastore *self, GType result_type, GError **error)
{
    return skep_thrift_channel_call(((Client *)self)->channel, result_type, error);
}

static bool run(SkepMetastore *self, GType result_type, GError **error)
{
    return skep_thrift_channel_run(((Client *)self)->channel, result_type, error);
}

/* Starts a call whose first two arguments, or whose request's first two fields, are a database and a table. */
static GString *begin_on_table(SkepMetastore *self, const char *method, const char *database, const char *table)
{
    GString *out = begin(self, method);
    if (g_str_has_suffix(method, "_req"))
        skep_thrift_put_field(out, 1, SKEP_THRIFT_STRUCT);
    skep_thrift_field_string(out, 1, database);
    skep_thrift_field_string(out, 2, table);
    return out;
}

static unsigned partition_batch(const SkepMetastore *self)
{
    return ((const Client *)self)->is_skep ? SKEP_PARTITION_BATCH : JAVA_PARTITION_BATCH;
}

static void field_slice(GString *out, int id, const SkepNames *names, unsigned first, unsigned most)
{
    skep_thrift_field_strings(out, id, (char *const *)names->pdata + first, MIN(most, names->len - first));
}

/* The crawler has counted the files already, and the metastore must not list them again. */
static void field_context(GString *out, int id, const SkepMetastoreAlter *how)
{
    g_autoptr(SkepParams) properties = skep_params_new();
    skep_params_set(properties, "DO_NOT_UPDATE_STATS", "true");
    if (how) {
        skep_params_set(properties, "CASCADE", how->cascade ? "true" : NULL);
        skep_params_set(properties, "expected_parameter_key", how->expected_key);
        skep_params_set(properties, "expected_parameter_value", how->expected_value);
    }
    skep_thrift_put_field(out, id, SKEP_THRIFT_STRUCT);
    skep_thrift_field_params(out, 1, properties);
    skep_thrift_put_stop(out);
}

void skep_thrift_field_capabilities(GString *out, int id)
{
    enum {
        INSERT_ONLY_TABLES = 2
    };
    skep_thrift_put_field(out, id, SKEP_THRIFT_STRUCT);
    skep_thrift_field_list(out, 1, SKEP_THRIFT_I32, 1);
    skep_thrift_put_i32(out, INSERT_ONLY_TABLES);
    skep_thrift_put_stop(out);
}

/* True if there was no failure or one of this kind, which is then cleared. */
static bool tolerate(GError **cause, SkepErrorKind kind, GError **error)
{
    bool tolerable = !*cause || skep_error_is(*cause, kind);
    if (!tolerable)
        g_propagate_error(error, g_steal_pointer(cause));
    g_clear_error(cause);
    return tolerable;
}

static bool find_database(SkepMetastore *self, const char *database, GError **error)
{
    skep_thrift_field_string(begin(self, "get_database"), 1, database);
    return run(self, HMS_TYPE_RPC_GET_DATABASE_RESULT, error);
}

static bool create_database(SkepMetastore *self, const char *name, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (find_database(self, name, &cause))
        return true;
    if (!tolerate(&cause, SKEP_ERROR_NOT_FOUND, error))
        return false;

    g_autoptr(SkepDatabase) database = skep_database_new();
    database->name = g_strdup(name);
    GString *out = begin(self, "create_database");
    skep_thrift_put_field(out, 1, SKEP_THRIFT_STRUCT);
    skep_thrift_put_database(out, database);
    run(self, HMS_TYPE_RPC_CREATE_DATABASE_RESULT, &cause);
    return tolerate(&cause, SKEP_ERROR_ALREADY_EXISTS, error);
}

static SkepTables *get_tables(SkepMetastore *self, const char *database, GError **error)
{
    skep_thrift_field_string(begin(self, "get_all_tables"), 1, database);
    SKEP_THRIFT_AUTO HmsRpcGetTablesByTypeResult *names = call(self, HMS_TYPE_RPC_GET_TABLES_BY_TYPE_RESULT, error);
    if (!names || (!names->success->len && !find_database(self, database, error)))
        return NULL;

    g_autoptr(SkepTables) tables = skep_tables_new();
    for (unsigned first = 0; first < names->success->len; first += TABLE_BATCH) {
        GString *out = begin_on_table(self, "get_table_objects_by_name_req", database, NULL);
        field_slice(out, 2, names->success, first, TABLE_BATCH);
        skep_thrift_field_capabilities(out, 3);
        skep_thrift_put_stop(out);
        SKEP_THRIFT_AUTO HmsRpcGetTableObjectsByNameReqResult *result =
            call(self, HMS_TYPE_RPC_GET_TABLE_OBJECTS_BY_NAME_REQ_RESULT, error);
        if (!result)
            return NULL;
        for (unsigned i = 0; i < result->success->tables->len; i++)
            g_ptr_array_add(tables, skep_thrift_take_table(result->success->tables->pdata[i]));
    }
    return g_steal_pointer(&tables);
}

static SkepTable *get_table(SkepMetastore *self, const char *database, const char *table, GError **error)
{
    GString *out = begin_on_table(self, "get_table_req", database, table);
    skep_thrift_field_capabilities(out, 3);
    skep_thrift_put_stop(out);
    SKEP_THRIFT_AUTO HmsRpcGetTableReqResult *result = call(self, HMS_TYPE_RPC_GET_TABLE_REQ_RESULT, error);
    return result ? skep_thrift_take_table(result->success->table) : NULL;
}

/* Hive 2 knows only the first spelling. If neither is taken, an alter that needed it fails with its own message. */
static void allow_type_changes(SkepMetastore *self)
{
    static const char *const keys[] = {"hive.metastore.disallow.incompatible.col.type.changes",
                                       "metastore.disallow.incompatible.col.type.changes"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        GString *out = begin(self, "setMetaConf");
        skep_thrift_field_string(out, 1, keys[i]);
        skep_thrift_field_string(out, 2, "false");
        g_autoptr(GError) cause = NULL;
        if (run(self, HMS_TYPE_RPC_SET_META_CONF_RESULT, &cause) || !skep_error_is(cause, SKEP_ERROR_INVALID_INPUT))
            return;
    }
}

/* Older Java metastores ignore the condition, so for them it is at least tested just beforehand. */
static bool check_expected(SkepMetastore *self, const SkepTable *table, const SkepMetastoreAlter *how, GError **error)
{
    if (((Client *)self)->is_skep || !how || !how->expected_key)
        return true;
    g_autoptr(SkepTable) stored = get_table(self, table->database, table->name, error);
    return stored && (g_strcmp0(skep_params_get(stored->parameters, how->expected_key), how->expected_value) == 0 ||
                      skep_fail(error, SKEP_ERROR_CONFLICT, "the parameter %s of %s.%s has changed", how->expected_key,
                                table->database, table->name));
}

static bool alter_table(SkepMetastore *self, const SkepTable *table, const SkepMetastoreAlter *how, GError **error)
{
    if (!check_expected(self, table, how, error))
        return false;
    allow_type_changes(self);
    GString *out = begin_on_table(self, "alter_table_with_environment_context", table->database, table->name);
    skep_thrift_put_field(out, 3, SKEP_THRIFT_STRUCT);
    skep_thrift_put_table(out, table);
    field_context(out, 4, how);
    GError *cause = NULL;
    if (run(self, HMS_TYPE_RPC_ALTER_TABLE_WITH_ENVIRONMENT_CONTEXT_RESULT, &cause))
        return true;
    if (strstr(cause->message, "The table has been modified"))
        cause->code = SKEP_ERROR_CONFLICT;
    g_propagate_error(error, cause);
    return false;
}

static bool drop_table(SkepMetastore *self, const SkepTable *table, GError **error)
{
    skep_thrift_field_bool(begin_on_table(self, "drop_table", table->database, table->name), 3, false);
    return run(self, HMS_TYPE_RPC_DROP_TABLE_RESULT, error);
}

static bool create_table(SkepMetastore *self, const SkepTable *table, GError **error)
{
    GString *out = begin(self, "create_table_with_environment_context");
    skep_thrift_put_field(out, 1, SKEP_THRIFT_STRUCT);
    skep_thrift_put_table(out, table);
    field_context(out, 2, NULL);
    return run(self, HMS_TYPE_RPC_CREATE_TABLE_WITH_ENVIRONMENT_CONTEXT_RESULT, error);
}

static void take_listed(const GPtrArray *listed, SkepPartitions *partitions)
{
    for (unsigned i = 0; i < listed->len; i++)
        g_ptr_array_add(partitions, skep_thrift_take_partition(listed->pdata[i]));
}

static bool fetch_as_list(SkepMetastore *self, const SkepTable *table, const SkepNames *names, unsigned first,
                          SkepPartitions *partitions, GError **error)
{
    GString *out = begin_on_table(self, "get_partitions_by_names", table->database, table->name);
    field_slice(out, 3, names, first, partition_batch(self));
    SKEP_THRIFT_AUTO HmsRpcGetPartitionsByNamesResult *result =
        call(self, HMS_TYPE_RPC_GET_PARTITIONS_BY_NAMES_RESULT, error);
    if (result)
        take_listed(result->success, partitions);
    return result != NULL;
}

/* A small fraction of the bytes, since the descriptor is not repeated. */
static bool fetch_as_specs(SkepMetastore *self, const SkepTable *table, const SkepNames *names, unsigned first,
                           SkepPartitions *partitions, GError **error)
{
    GString *out = begin(self, "get_partitions_with_specs");
    skep_thrift_put_field(out, 1, SKEP_THRIFT_STRUCT);
    skep_thrift_field_string(out, 2, table->database);
    skep_thrift_field_string(out, 3, table->name);
    skep_thrift_put_field(out, 8, SKEP_THRIFT_STRUCT);
    skep_thrift_field_i32(out, 7, HMS_PARTITION_FILTER_MODE_BY_NAMES);
    field_slice(out, 8, names, first, partition_batch(self));
    skep_thrift_put_stop(out);
    skep_thrift_put_stop(out);
    SKEP_THRIFT_AUTO HmsRpcGetPartitionsWithSpecsResult *result =
        call(self, HMS_TYPE_RPC_GET_PARTITIONS_WITH_SPECS_RESULT, error);
    for (unsigned i = 0; result && i < result->success->partitionSpec->len; i++) {
        const HmsPartitionSpec *spec = result->success->partitionSpec->pdata[i];
        skep_thrift_take_shared_partitions(spec->sharedSDPartitionSpec, partitions);
        take_listed(spec->partitionList->partitions, partitions);
    }
    return result != NULL;
}

static bool each_partition(SkepMetastore *self, const SkepTable *table, const SkepNames *names, SkepPartitionFunc visit,
                           gpointer data, GError **error)
{
    SKEP_THRIFT_AUTO HmsRpcGetPartitionNamesResult *all = NULL;
    if (!names) {
        /* The limit is left to its default, which is none. */
        begin_on_table(self, "get_partition_names", table->database, table->name);
        all = call(self, HMS_TYPE_RPC_GET_PARTITION_NAMES_RESULT, error);
        if (!all)
            return false;
        names = all->success;
    }
    for (unsigned first = 0; first < names->len; first += partition_batch(self)) {
        g_autoptr(SkepPartitions) partitions = skep_partitions_new();
        if (!(((Client *)self)->is_skep ? fetch_as_specs : fetch_as_list)(self, table, names, first, partitions, error))
            return false;
        for (unsigned i = 0; i < partitions->len; i++)
            visit(partitions->pdata[i], data);
    }
    return true;
}

/* The partitions of a write that are still to be sent. */
typedef struct {
    const SkepTable *table;
    const SkepPartitions *partitions;
    unsigned next;
    unsigned end;
} Pending;

static const SkepPartition *peek(const Pending *pending)
{
    return pending->partitions->pdata[pending->next];
}

static const SkepDescriptor *next_descriptor(const Pending *pending)
{
    return peek(pending)->descriptor ? peek(pending)->descriptor : pending->table->descriptor;
}

static bool has_room(const GString *out, const Pending *pending)
{
    return pending->next < pending->end && out->len < BATCH_BYTES;
}

static size_t begin_structs(GString *out, int id)
{
    skep_thrift_field_list(out, id, SKEP_THRIFT_STRUCT, 0);
    return out->len - sizeof(guint32);
}

static void end_structs(GString *out, size_t count_at, guint32 count)
{
    memcpy(out->str + count_at, &(guint32){GUINT32_TO_BE(count)}, sizeof count);
}

static void field_partitions(GString *out, int id, Pending *pending)
{
    size_t count_at = begin_structs(out, id);
    unsigned first = pending->next;
    for (; has_room(out, pending); pending->next++)
        skep_thrift_put_partition(out, pending->table, peek(pending));
    end_structs(out, count_at, pending->next - first);
}

/* Takes the next run of partitions that share a descriptor. Its location is empty, so their paths are whole. */
static void put_spec(GString *out, Pending *pending)
{
    const SkepThriftPartitionIds *ids = &skep_thrift_bare_partition_ids;
    const SkepDescriptor *shared = next_descriptor(pending);
    skep_thrift_field_string(out, SKEP_THRIFT_SPEC_DATABASE, pending->table->database);
    skep_thrift_field_string(out, SKEP_THRIFT_SPEC_TABLE, pending->table->name);
    skep_thrift_field_string(out, SKEP_THRIFT_SPEC_ROOT, "");
    skep_thrift_put_field(out, SKEP_THRIFT_SPEC_SHARED, SKEP_THRIFT_STRUCT);
    skep_thrift_put_field(out, SKEP_THRIFT_SPEC_DESCRIPTOR, SKEP_THRIFT_STRUCT);
    skep_thrift_put_descriptor(out, shared, "");

    size_t count_at = begin_structs(out, SKEP_THRIFT_SPEC_PARTITIONS);
    unsigned first = pending->next;
    /* A Java metastore leaves the creation time of these as it is given. */
    gint64 now = skep_now();
    do {
        SkepPartition partition = *peek(pending);
        partition.create_time = now;
        skep_thrift_field_partition_own(out, ids, &partition);
        skep_thrift_field_string(out, ids->relative_path, partition.location ? partition.location : "");
        skep_thrift_put_stop(out);
        pending->next++;
    } while (has_room(out, pending) && next_descriptor(pending) == shared);
    end_structs(out, count_at, pending->next - first);
    skep_thrift_put_stop(out);
    skep_thrift_put_stop(out);
}

static bool add_unless_present(SkepMetastore *self, Pending pending, GError **error)
{
    while (pending.next < pending.end) {
        GString *out = begin_on_table(self, "add_partitions_req", pending.table->database, pending.table->name);
        field_partitions(out, 3, &pending);
        skep_thrift_field_bool(out, 4, true);  /* ifNotExists */
        skep_thrift_field_bool(out, 5, false); /* needResult */
        skep_thrift_put_stop(out);
        if (!run(self, HMS_TYPE_RPC_ADD_PARTITIONS_REQ_RESULT, error))
            return false;
    }
    return true;
}

/* Specs are far smaller, but have no way to pass over a partition that exists. */
static bool add_batch(SkepMetastore *self, Pending *pending, GError **error)
{
    Pending sent = *pending;
    GString *out = begin(self, "add_partitions_pspec");
    size_t count_at = begin_structs(out, 1);
    guint32 specs = 0;
    for (; has_room(out, pending); specs++)
        put_spec(out, pending);
    end_structs(out, count_at, specs);
    sent.end = pending->next;

    g_autoptr(GError) cause = NULL;
    return run(self, HMS_TYPE_RPC_ADD_PARTITIONS_PSPEC_RESULT, &cause) ||
           (tolerate(&cause, SKEP_ERROR_ALREADY_EXISTS, error) && add_unless_present(self, sent, error));
}

static bool alter_batch(SkepMetastore *self, Pending *pending, GError **error)
{
    const SkepTable *table = pending->table;
    GString *out = begin_on_table(self, "alter_partitions_with_environment_context", table->database, table->name);
    field_partitions(out, 3, pending);
    field_context(out, 4, NULL);
    return run(self, HMS_TYPE_RPC_ALTER_PARTITIONS_WITH_ENVIRONMENT_CONTEXT_RESULT, error);
}

static bool write_in_batches(SkepMetastore *self, const SkepTable *table, const SkepPartitions *partitions,
                             bool (*write)(SkepMetastore *, Pending *, GError **), GError **error)
{
    for (Pending pending = {.table = table, .partitions = partitions}; pending.next < partitions->len;) {
        pending.end = MIN(partitions->len, pending.next + partition_batch(self));
        if (!write(self, &pending, error))
            return false;
    }
    return true;
}

static bool add_partitions(SkepMetastore *self, const SkepTable *table, const SkepPartitions *partitions,
                           GError **error)
{
    return write_in_batches(self, table, partitions, add_batch, error);
}

static bool alter_partitions(SkepMetastore *self, const SkepTable *table, const SkepPartitions *partitions,
                             GError **error)
{
    return write_in_batches(self, table, partitions, alter_batch, error);
}

static bool drop_partitions(SkepMetastore *self, const SkepTable *table, const SkepNames *names, GError **error)
{
    for (unsigned first = 0; first < names->len; first += partition_batch(self)) {
        GString *out = begin_on_table(self, "drop_partitions_req", table->database, table->name);
        skep_thrift_put_field(out, 3, SKEP_THRIFT_STRUCT);
        field_slice(out, 1, names, first, partition_batch(self));
        skep_thrift_put_stop(out);
        skep_thrift_field_bool(out, 4, false); /* deleteData */
        skep_thrift_field_bool(out, 5, true);  /* ifExists */
        skep_thrift_field_bool(out, 8, false); /* needResult */
        skep_thrift_put_stop(out);
        if (!run(self, HMS_TYPE_RPC_DROP_PARTITIONS_REQ_RESULT, error))
            return false;
    }
    return true;
}

static void client_free(SkepMetastore *self)
{
    skep_thrift_channel_free(((Client *)self)->channel);
    g_free(self);
}

/* A proxy may refuse either call, which does no harm; only silence and refused credentials are failures. */
static bool greet(Client *client, GError **error)
{
    g_autoptr(GError) cause = NULL;
    GString *out = begin(&client->parent, "set_ugi");
    skep_thrift_field_string(out, 1, g_get_user_name());
    skep_thrift_field_strv(out, 2, NULL);
    if (!run(&client->parent, HMS_TYPE_RPC_SET_UGI_RESULT, &cause) &&
        (skep_error_is(cause, SKEP_ERROR_UNAVAILABLE) || skep_error_is(cause, SKEP_ERROR_DENIED))) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    begin(&client->parent, "getName");
    SKEP_THRIFT_AUTO HmsRpcGetNameResult *name = call(&client->parent, HMS_TYPE_RPC_GET_NAME_RESULT, NULL);
    client->is_skep = name && g_strcmp0(name->success, "skep") == 0;
    return true;
}

SkepMetastore *skep_thrift_metastore_connect(const char *uris, const SkepThriftOptions *options, GError **error)
{
    SkepThriftChannel *channel = skep_thrift_channel_open(uris, options, error);
    if (!channel)
        return NULL;
    Client *client = g_new(Client, 1);
    *client = (Client){.parent = {.create_database = create_database,
                                  .get_tables = get_tables,
                                  .get_table = get_table,
                                  .create_table = create_table,
                                  .alter_table = alter_table,
                                  .drop_table = drop_table,
                                  .each_partition = each_partition,
                                  .add_partitions = add_partitions,
                                  .alter_partitions = alter_partitions,
                                  .drop_partitions = drop_partitions,
                                  .free = client_free},
                       .channel = channel};
    g_autoptr(SkepMetastore) metastore = &client->parent;
    return greet(client, error) ? g_steal_pointer(&metastore) : NULL;
}
