/* Writing to a Hive Metastore. Nothing is renamed, and nothing dropped with its data, so Hive moves and deletes no
 * file. It does make the directory of whatever is created, if that is missing. */
#include "hms_databases_types.h"
#include "hms_table_writes_types.h"
#include "server/hms/constraints_codec.h"
#include "server/hms/functions.h"
#include "server/hms/grants.h"
#include "server/hms/statistics_codec.h"
#include "server/transfer/compare.h"
#include "server/transfer/thrift_side.h"

/* An add has no `stored`, and a drop no `record`. */
typedef struct {
    SkepThriftSide *side;
    const SkepShelf *shelf;
    const char *key;
    json_t *record;
    const json_t *stored;
} Write;

static GString *begin(const Write *write, const char *method, const char *first, const char *second)
{
    GString *out = skep_thrift_side_begin(write->side, method);
    skep_thrift_field_string(out, 1, first);
    skep_thrift_field_string(out, 2, second);
    return out;
}

/* For the methods that return nothing, or a bool. Their exceptions differ, but none is acted on. */
static bool run(const Write *write, GError **error)
{
    return skep_thrift_side_run(write->side, HMS_TYPE_RPC_ALTER_DATABASE_RESULT, error);
}

static bool write_database(const Write *write, GError **error)
{
    if (!write->record) {
        GString *out = begin(write, "drop_database", write->key, NULL);
        skep_thrift_field_bool(out, 2, false); /* deleteData */
        skep_thrift_field_bool(out, 3, false); /* cascade */
        return run(write, error);
    }
    g_autoptr(SkepDatabase) database = skep_record_database(write->shelf, write->key, write->record);
    GString *out =
        write->stored ? begin(write, "alter_database", write->key, NULL) : begin(write, "create_database", NULL, NULL);
    skep_thrift_put_field(out, write->stored ? 2 : 1, SKEP_THRIFT_STRUCT);
    skep_thrift_put_database(out, database);
    return run(write, error);
}

static bool write_table(const Write *write, GError **error)
{
    SkepMetastore *metastore = write->side->metastore;
    g_autoptr(SkepTable) table =
        skep_record_table(write->shelf, write->key, write->record ? write->record : write->stored);
    if (!write->record)
        return metastore->drop_table(metastore, table, error);
    if (!write->stored)
        return metastore->create_table(metastore, table, error);
    const char *pointer = skep_json_text(json_object_get(write->stored, "parameters"), SKEP_ICEBERG_POINTER);
    bool is_commit = pointer && skep_params_get(table->parameters, SKEP_ICEBERG_POINTER);
    const SkepMetastoreAlter how = {.expected_key = is_commit ? SKEP_ICEBERG_POINTER : NULL,
                                    .expected_value = is_commit ? pointer : NULL};
    return metastore->alter_table(metastore, table, &how, error);
}

static bool change_partition(const Write *write, GError **error)
{
    SkepMetastore *metastore = write->side->metastore;
    if (!write->record)
        return metastore->drop_partitions(metastore, write->shelf->table,
                                          &(SkepNames){(gpointer[]){(char *)write->key}, 1}, error);
    g_autoptr(json_t) records = json_pack("{s:O}", write->key, write->record);
    g_autoptr(SkepPartitions) partitions = skep_records_partitions(records);
    return metastore->alter_partitions(metastore, write->shelf->table, partitions, error);
}

static bool delete_statistics(const Write *write, const char *column, GError **error)
{
    const SkepName *in = &write->shelf->in;
    GString *out = begin(write, *write->key ? "delete_partition_column_statistics" : "delete_table_column_statistics",
                         in->database, in->table);
    int id = 3;
    if (*write->key)
        skep_thrift_field_string(out, id++, write->key);
    skep_thrift_field_string(out, id++, column);
    skep_thrift_field_string(out, id, "hive"); /* the engine */
    return run(write, error);
}

static bool write_statistics(const Write *write, GError **error)
{
    const char *column;
    json_t *row;
    json_object_foreach (json_object_get(write->stored, "rows"), column, row) {
        if (!json_object_get(json_object_get(write->record, "rows"), column) &&
            !delete_statistics(write, column, error))
            return false;
    }
    if (!write->record)
        return true;
    g_autoptr(json_t) records = json_pack("{s:O}", write->key, write->record);
    g_autoptr(SkepStatistics) statistics = skep_records_statistics(records);
    GString *out = skep_thrift_side_begin_request(write->side, *write->key ? "update_partition_column_statistics"
                                                                           : "update_table_column_statistics");
    skep_thrift_put_field(out, 1, SKEP_THRIFT_STRUCT);
    skep_thrift_field_bool(out, 1, !*write->key);
    skep_thrift_field_string(out, 2, write->shelf->in.database);
    skep_thrift_field_string(out, 3, write->shelf->in.table);
    skep_thrift_field_string(out, 4, *write->key ? write->key : NULL);
    skep_thrift_put_stop(out);
    skep_thrift_put_field(out, 2, SKEP_THRIFT_LIST);
    skep_hms_statistics_put_list(out, statistics, 0, statistics->len);
    skep_thrift_field_string(out, 4, "hive");
    skep_thrift_put_stop(out);
    return run(write, error);
}

/* Hive marks whatever statistics it is given as accurate, and answers queries from those. So the table or partition
 * gets back the parameters that it had. */
static bool change_statistics(const Write *write, GError **error)
{
    const SkepName *in = &write->shelf->in;
    const SkepShelf shelf = *write->key ? (SkepShelf){SKEP_KIND_PARTITION, *in, .table = write->shelf->table}
                                        : (SkepShelf){SKEP_KIND_TABLE, .in = {in->catalog, in->database, NULL}};
    const char *key = *write->key ? write->key : in->table;
    const SkepNames keys = {(gpointer[]){(char *)key}, 1};
    SkepSide *side = &write->side->side;
    g_autoptr(json_t) before = side->get(side, &shelf, &keys, error);
    g_autoptr(json_t) after = before && write_statistics(write, error) ? side->get(side, &shelf, &keys, error) : NULL;
    if (!after)
        return false;
    json_t *marked = json_object_get(after, key);
    g_autoptr(json_t) restored = json_deep_copy(marked);
    json_t *parameters = json_object_get(restored, "parameters");
    json_object_del(parameters, SKEP_STATS_ACCURATE);
    skep_record_adopt(parameters, json_object_get(json_object_get(before, key), "parameters"), SKEP_STATS_ACCURATE);
    return !parameters || json_equal(restored, marked) || side->change(side, &shelf, key, restored, marked, error);
}

/* Hive 2 loses a function's resources in an alter. */
static bool write_function(const Write *write, GError **error)
{
    if (write->stored) {
        begin(write, "drop_function", write->shelf->in.database, write->key);
        if (!run(write, error))
            return false;
    }
    if (!write->record)
        return true;
    g_autoptr(SkepFunction) function = skep_record_function(write->shelf, write->key, write->record);
    SKEP_THRIFT_AUTO HmsFunction *encoded = skep_hms_function_new(function);
    skep_thrift_encode(skep_thrift_side_begin_request(write->side, "create_function"), encoded);
    return run(write, error);
}

static bool write_constraint(const Write *write, GError **error)
{
    if (write->stored) {
        GString *out = skep_thrift_side_begin_request(write->side, "drop_constraint");
        skep_thrift_field_string(out, 1, write->shelf->in.database);
        skep_thrift_field_string(out, 2, write->shelf->in.table);
        skep_thrift_field_string(out, 3, write->key);
        skep_thrift_put_stop(out);
        if (!run(write, error))
            return false;
    }
    g_autoptr(SkepConstraints) constraints = skep_record_constraint(write->shelf, write->key, write->record);
    if (constraints->columns->len == 0)
        return true;
    const SkepConstraintColumn *columns = &g_array_index(constraints->columns, SkepConstraintColumn, 0);
    GString *out = skep_thrift_side_begin_request(write->side, skep_thrift_constraint_kinds[columns->kind].add);
    skep_thrift_field_list(out, 1, SKEP_THRIFT_STRUCT, constraints->columns->len);
    for (unsigned i = 0; i < constraints->columns->len; i++)
        skep_hms_constraint_put(out, &columns[i]);
    skep_thrift_put_stop(out);
    return run(write, error);
}

static bool write_role(const Write *write, GError **error)
{
    if (!write->record) {
        begin(write, "drop_role", write->key, NULL);
        return run(write, error);
    }
    const SkepRole role = skep_record_role(write->key, write->record);
    GString *out = skep_thrift_side_begin_request(write->side, "create_role");
    skep_thrift_field_string(out, 1, role.name);
    skep_thrift_field_string(out, 3, role.owner);
    skep_thrift_put_stop(out);
    return run(write, error);
}

static bool send_membership(const Write *write, const char *method, const json_t *record, GError **error)
{
    if (!record)
        return true;
    const SkepMembership membership = skep_record_membership(record);
    GString *out = begin(write, method, membership.role, membership.member.name);
    skep_thrift_field_i32(out, 3, skep_thrift_principal_type(membership.member.type));
    skep_thrift_field_string(out, 4, membership.grantor.name);
    skep_thrift_field_i32(out, 5, MAX(skep_thrift_principal_type(membership.grantor.type), HMS_PRINCIPAL_TYPE_USER));
    skep_thrift_field_bool(out, 6, record == write->record && membership.grant_option);
    return run(write, error);
}

static bool write_membership(const Write *write, GError **error)
{
    return send_membership(write, "revoke_role", write->stored, error) &&
           send_membership(write, "grant_role", write->record, error);
}

static bool send_grants(const Write *write, const char *method, const json_t *record, GError **error)
{
    if (!record)
        return true;
    g_autoptr(SkepGrants) grants = skep_record_grants(record);
    SKEP_THRIFT_AUTO HmsPrivilegeBag *bag = g_object_new(HMS_TYPE_PRIVILEGE_BAG, NULL);
    for (unsigned i = 0; i < grants->items->len; i++) {
        SkepGrant grant = g_array_index(grants->items, SkepGrant, i);
        grant.grantor.type = grant.grantor.type ? grant.grantor.type : "USER"; /* Hive needs one */
        skep_hms_grant_append(&grant, bag->privileges);
    }
    skep_thrift_encode(skep_thrift_side_begin_request(write->side, method), bag);
    return run(write, error);
}

static bool write_grant(const Write *write, GError **error)
{
    return send_grants(write, "revoke_privileges", write->stored, error) &&
           send_grants(write, "grant_privileges", write->record, error);
}

/* The crawler's client, which does the writing of tables and partitions, knows no other. */
static bool check_catalog(const SkepShelf *shelf, GError **error)
{
    return (shelf->kind != SKEP_KIND_CATALOG &&
            (!shelf->in.catalog || g_str_equal(shelf->in.catalog, SKEP_DEFAULT_CATALOG))) ||
           skep_fail(error, SKEP_ERROR_UNSUPPORTED, SKEP_THRIFT_ONE_CATALOG);
}

bool skep_thrift_side_change(SkepSide *self, const SkepShelf *shelf, const char *key, json_t *record,
                             const json_t *stored, GError **error)
{
    static bool (*const writers[SKEP_KIND_COUNT])(const Write *, GError **) = {
        [SKEP_KIND_DATABASE] = write_database,      [SKEP_KIND_TABLE] = write_table,
        [SKEP_KIND_PARTITION] = change_partition,   [SKEP_KIND_STATISTICS] = change_statistics,
        [SKEP_KIND_FUNCTION] = write_function,      [SKEP_KIND_CONSTRAINT] = write_constraint,
        [SKEP_KIND_FOREIGN_KEY] = write_constraint, [SKEP_KIND_ROLE] = write_role,
        [SKEP_KIND_MEMBERSHIP] = write_membership,  [SKEP_KIND_GRANT] = write_grant,
    };
    return check_catalog(shelf, error) &&
           writers[shelf->kind](&(Write){(SkepThriftSide *)self, shelf, key, record, stored}, error);
}

/* Hive counts the files of what it creates unless it is given both figures, and then changes these parameters. It can
 * be told not to only in an alter. */
static bool was_recounted(const json_t *record)
{
    const json_t *parameters = json_object_get(record, "parameters");
    bool has_files = json_object_get(parameters, "numFiles") != NULL;
    bool has_size = json_object_get(parameters, "totalSize") != NULL;
    return has_files != has_size || (!has_files && json_object_get(parameters, SKEP_STATS_ACCURATE));
}

bool skep_thrift_side_add(SkepSide *self, const SkepShelf *shelf, json_t *records, GError **error)
{
    SkepMetastore *metastore = ((SkepThriftSide *)self)->metastore;
    g_autoptr(SkepPartitions) partitions = shelf->kind == SKEP_KIND_PARTITION ? skep_records_partitions(records) : NULL;
    if (partitions &&
        !(check_catalog(shelf, error) && metastore->add_partitions(metastore, shelf->table, partitions, error)))
        return false;
    const char *key;
    json_t *record;
    json_object_foreach (records, key, record) {
        if (!partitions && !skep_thrift_side_change(self, shelf, key, record, NULL, error))
            return false;
        if (was_recounted(record) && !skep_thrift_side_change(self, shelf, key, record, record, error))
            return false;
    }
    return true;
}
