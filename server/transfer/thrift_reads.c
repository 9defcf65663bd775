/* Reading a Hive Metastore's objects. */
#include "hms_databases_types.h"
#include "hms_partition_names_types.h"
#include "hms_partition_reads_types.h"
#include "hms_table_reads_types.h"
#include "server/hms/catalogs.h"
#include "server/hms/constraints_codec.h"
#include "server/hms/functions.h"
#include "server/hms/grants.h"
#include "server/hms/statistics_codec.h"
#include "server/transfer/thrift_side.h"

typedef struct {
    SkepThriftSide *side;
    const SkepShelf *shelf;
    json_t *records;
    const SkepNames *keys; /* may be NULL */
} Reading;

/* Reads the objects with these names. */
typedef bool (*ReadFunc)(const Reading *reading, char *const *names, unsigned count, GError **error);

static GString *begin(const Reading *reading, const char *method)
{
    return skep_thrift_side_begin(reading->side, method);
}

static gpointer call(const Reading *reading, GType result_type, GError **error)
{
    return skep_thrift_side_call(reading->side, result_type, error);
}

/* Methods without a request name a catalog in the database's name, as `@catalog#database`. */
static void field_database(GString *out, const Reading *reading, const char *database)
{
    g_autofree char *qualified =
        reading->side->has_catalogs ? g_strconcat("@", reading->shelf->in.catalog, "#", database, NULL) : NULL;
    skep_thrift_field_string(out, 1, qualified ? qualified : database);
}

static GString *begin_on_shelf(const Reading *reading, const char *method)
{
    GString *out = begin(reading, method);
    field_database(out, reading, reading->shelf->in.database);
    skep_thrift_field_string(out, 2, reading->shelf->in.table);
    return out;
}

/* Starts a request with the shelf's names under these ids. */
static GString *begin_request(const Reading *reading, const char *method, int catalog, int database, int table)
{
    GString *out = skep_thrift_side_begin_request(reading->side, method);
    skep_thrift_field_string(out, catalog, reading->side->has_catalogs ? reading->shelf->in.catalog : NULL);
    skep_thrift_field_string(out, database, reading->shelf->in.database);
    skep_thrift_field_string(out, table, reading->shelf->in.table);
    return out;
}

/* Every method that returns a list of names has this result. */
static SkepNames *call_for_names(const Reading *reading, GError **error)
{
    SKEP_THRIFT_AUTO HmsRpcGetPartitionNamesResult *result =
        call(reading, HMS_TYPE_RPC_GET_PARTITION_NAMES_RESULT, error);
    return result ? g_ptr_array_ref(result->success) : NULL;
}

/* Halves a batch that cannot be read, until the objects at fault stand alone. */
static bool read_or_isolate(const Reading *reading, ReadFunc read, char *const *names, unsigned count, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (count == 0 || read(reading, names, count, &cause))
        return true;
    if (skep_error_is(cause, SKEP_ERROR_UNAVAILABLE)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    if (count == 1) {
        skep_records_flag(reading->records, names[0], SKEP_RECORD_UNREADABLE, cause->message);
        return true;
    }
    return read_or_isolate(reading, read, names, count / 2, error) &&
           read_or_isolate(reading, read, names + count / 2, count - count / 2, error);
}

/* Takes `listed`, which is NULL after a failure. */
static bool read_singly(const Reading *reading, ReadFunc read, SkepNames *listed, GError **error)
{
    g_autoptr(SkepNames) names = listed;
    for (unsigned i = 0; names && i < names->len; i++) {
        if (!read_or_isolate(reading, read, (char *const *)names->pdata + i, 1, error))
            return false;
    }
    return names != NULL;
}

static bool read_catalog(const Reading *reading, char *const *names, G_GNUC_UNUSED unsigned count, GError **error)
{
    GString *out = skep_thrift_side_begin_request(reading->side, "get_catalog");
    skep_thrift_field_string(out, 1, names[0]);
    skep_thrift_put_stop(out);
    SKEP_THRIFT_AUTO HmsRpcGetCatalogResult *result = call(reading, HMS_TYPE_RPC_GET_CATALOG_RESULT, error);
    if (!result)
        return false;
    const SkepCatalogEntry entry = skep_hms_catalog_read(result->success->catalog);
    skep_records_add_catalog(reading->records, &entry);
    return true;
}

static bool read_catalogs(const Reading *reading, GError **error)
{
    if (!reading->side->has_catalogs)
        return true;
    begin(reading, "get_catalogs");
    SKEP_THRIFT_AUTO HmsRpcGetCatalogsResult *result = call(reading, HMS_TYPE_RPC_GET_CATALOGS_RESULT, error);
    return result && read_singly(reading, read_catalog, g_ptr_array_ref(result->success->names), error);
}

static bool read_database(const Reading *reading, char *const *names, G_GNUC_UNUSED unsigned count, GError **error)
{
    field_database(begin(reading, "get_database"), reading, names[0]);
    g_autoptr(GError) cause = NULL;
    SKEP_THRIFT_AUTO HmsRpcGetDatabaseResult *result = call(reading, HMS_TYPE_RPC_GET_DATABASE_RESULT, &cause);
    if (skep_error_is(cause, SKEP_ERROR_NOT_FOUND))
        return true;
    if (!result) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    g_autoptr(SkepDatabase) database = skep_thrift_take_database(result->success);
    json_t *record = skep_records_add_database(reading->records, database);
    if (result->success->type == HMS_DATABASE_TYPE_REMOTE)
        skep_json_set_text(record, SKEP_RECORD_UNSUPPORTED, "it is a remote database, behind a data connector");
    return true;
}

static bool read_databases(const Reading *reading, GError **error)
{
    if (reading->keys)
        return read_singly(reading, read_database, g_ptr_array_ref((SkepNames *)reading->keys), error);
    field_database(begin(reading, "get_databases"), reading, "*");
    return read_singly(reading, read_database, call_for_names(reading, error), error);
}

static bool read_tables(const Reading *reading, char *const *names, unsigned count, GError **error)
{
    GString *out = begin_request(reading, "get_table_objects_by_name_req", 4, 1, 0);
    skep_thrift_field_strings(out, 2, names, count);
    skep_thrift_field_capabilities(out, 3);
    skep_thrift_put_stop(out);
    SKEP_THRIFT_AUTO HmsRpcGetTableObjectsByNameReqResult *result =
        call(reading, HMS_TYPE_RPC_GET_TABLE_OBJECTS_BY_NAME_REQ_RESULT, error);
    for (unsigned i = 0; result && i < result->success->tables->len; i++) {
        g_autoptr(SkepTable) table = skep_thrift_take_table(result->success->tables->pdata[i]);
        json_t *record = skep_records_add_table(reading->records, table);
        if (g_strcmp0(table->type, "INDEX_TABLE") == 0)
            skep_json_set_text(record, SKEP_RECORD_UNSUPPORTED, "it holds a Hive index");
    }
    return result != NULL;
}

static bool read_partitions(const Reading *reading, char *const *names, unsigned count, GError **error)
{
    skep_thrift_field_strings(begin_on_shelf(reading, "get_partitions_by_names"), 3, names, count);
    SKEP_THRIFT_AUTO HmsRpcGetPartitionsByNamesResult *result =
        call(reading, HMS_TYPE_RPC_GET_PARTITIONS_BY_NAMES_RESULT, error);
    g_autoptr(SkepPartitions) partitions = skep_partitions_new();
    for (unsigned i = 0; result && i < result->success->len; i++)
        g_ptr_array_add(partitions, skep_thrift_take_partition(result->success->pdata[i]));
    skep_records_add_partitions(reading->records, reading->shelf->table, partitions);
    return result != NULL;
}

static void field_column_names(GString *out, int id, const SkepColumns *columns)
{
    skep_thrift_field_list(out, id, SKEP_THRIFT_STRING, columns->len);
    for (unsigned i = 0; i < columns->len; i++)
        skep_thrift_put_string(out, skep_column_at(columns, i)->name);
}

static bool add_statistics(const Reading *reading, const char *partition, const GPtrArray *objects, GError **error)
{
    g_autoptr(SkepStatistics) statistics = skep_statistics_new();
    for (unsigned i = 0; i < objects->len; i++) {
        if (!skep_hms_statistics_read(statistics, partition, objects->pdata[i], error))
            return false;
    }
    skep_records_add_statistics(reading->records, statistics);
    return true;
}

static bool read_table_statistics(const Reading *reading, GError **error)
{
    GString *out = begin_request(reading, "get_table_statistics_req", 4, 1, 2);
    field_column_names(out, 3, reading->shelf->table->descriptor->columns);
    skep_thrift_field_string(out, 6, "hive"); /* the engine, which Hive 4.0 requires */
    skep_thrift_put_stop(out);
    SKEP_THRIFT_AUTO HmsRpcGetTableStatisticsReqResult *result =
        call(reading, HMS_TYPE_RPC_GET_TABLE_STATISTICS_REQ_RESULT, error);
    return result && add_statistics(reading, NULL, result->success->tableStats, error);
}

static bool read_statistics(const Reading *reading, char *const *names, unsigned count, GError **error)
{
    if (!*names[0])
        return read_table_statistics(reading, error);
    GString *out = begin_request(reading, "get_partitions_statistics_req", 5, 1, 2);
    field_column_names(out, 3, reading->shelf->table->descriptor->columns);
    skep_thrift_field_strings(out, 4, names, count);
    skep_thrift_field_string(out, 7, "hive");
    skep_thrift_put_stop(out);
    SKEP_THRIFT_AUTO HmsRpcGetPartitionsStatisticsReqResult *result =
        call(reading, HMS_TYPE_RPC_GET_PARTITIONS_STATISTICS_REQ_RESULT, error);
    for (unsigned i = 0; result && i < count; i++) {
        const GPtrArray *objects = g_hash_table_lookup(result->success->partStats, names[i]);
        if (objects && !add_statistics(reading, names[i], objects, error))
            return false;
    }
    return result != NULL;
}

static bool add_function(const Reading *reading, const HmsFunction *given, GError **error)
{
    g_autoptr(SkepFunction) function = skep_hms_function_read(given, error);
    if (function)
        skep_records_add_function(reading->records, function);
    return function != NULL;
}

/* Hive 2 lists a function made as `MiX`, but finds it by no name. */
static bool find_among_all_functions(const Reading *reading, const char *name, GError **error)
{
    begin(reading, "get_all_functions");
    SKEP_THRIFT_AUTO HmsRpcGetAllFunctionsResult *all = call(reading, HMS_TYPE_RPC_GET_ALL_FUNCTIONS_RESULT, error);
    for (unsigned i = 0; all && i < all->success->functions->len; i++) {
        const HmsFunction *function = all->success->functions->pdata[i];
        if (g_strcmp0(function->dbName, reading->shelf->in.database) == 0 &&
            g_strcmp0(function->functionName, name) == 0)
            return add_function(reading, function, error);
    }
    return all != NULL;
}

static bool read_function(const Reading *reading, char *const *names, G_GNUC_UNUSED unsigned count, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(names[0], -1);
    if (!reading->side->has_catalogs && !g_str_equal(lower, names[0]))
        return find_among_all_functions(reading, names[0], error);
    skep_thrift_field_string(begin_on_shelf(reading, "get_function"), 2, names[0]);
    SKEP_THRIFT_AUTO HmsRpcGetFunctionResult *result = call(reading, HMS_TYPE_RPC_GET_FUNCTION_RESULT, error);
    return result && add_function(reading, result->success, error);
}

static bool read_functions(const Reading *reading, GError **error)
{
    skep_thrift_field_string(begin_on_shelf(reading, "get_functions"), 2, "*");
    return read_singly(reading, read_function, call_for_names(reading, error), error);
}

/* Each result type has its own C type, but all hold their list alike. */
static const GPtrArray *constraint_structs(gpointer result)
{
    G_STATIC_ASSERT(offsetof(HmsAddPrimaryKeyRequest, columns) == offsetof(HmsAddExpressionConstraintRequest, columns));
    SKEP_THRIFT_AUTO GObject *response = NULL;
    g_object_get(result, "success", &response, NULL);
    return G_STRUCT_MEMBER(GPtrArray *, response, offsetof(HmsAddPrimaryKeyRequest, columns));
}

static bool read_constraints_of(const Reading *reading, SkepConstraintKind kind, GError **error)
{
    const char *method = skep_thrift_constraint_kinds[kind].get;
    skep_thrift_put_stop(kind == SKEP_CONSTRAINT_PRIMARY_KEY   ? begin_request(reading, method, 3, 1, 2)
                         : kind == SKEP_CONSTRAINT_FOREIGN_KEY ? begin_request(reading, method, 5, 3, 4)
                                                               : begin_request(reading, method, 1, 2, 3));
    g_autoptr(ThriftStruct) result = call(reading, skep_thrift_constraint_kinds[kind].result_type(), error);
    if (!result)
        return false;
    g_autoptr(SkepConstraints) constraints = skep_constraints_new();
    skep_hms_constraints_read(constraints, kind, constraint_structs(result), NULL);
    for (unsigned i = 0; i < constraints->columns->len; i++)
        skep_records_add_constraint(reading->records, reading->shelf->kind,
                                    &g_array_index(constraints->columns, SkepConstraintColumn, i));
    return true;
}

static bool read_constraints(const Reading *reading, GError **error)
{
    for (SkepConstraintKind kind = 0; kind <= SKEP_CONSTRAINT_CHECK; kind++) {
        bool is_wanted = (kind == SKEP_CONSTRAINT_FOREIGN_KEY) == (reading->shelf->kind == SKEP_KIND_FOREIGN_KEY);
        bool exists = reading->side->has_catalogs || !skep_thrift_constraint_kinds[kind].needs_catalogs;
        if (is_wanted && exists && !read_constraints_of(reading, kind, error))
            return false;
    }
    return true;
}

/* Hive gives a role's owner and time only among the roles of one of its members. */
static bool describe_role(const Reading *reading, const HmsRolePrincipalGrant *member, GError **error)
{
    GString *out = begin(reading, "list_roles");
    skep_thrift_field_string(out, 1, member->principalName);
    skep_thrift_field_i32(out, 2, member->principalType);
    SKEP_THRIFT_AUTO HmsRpcListRolesResult *result = call(reading, HMS_TYPE_RPC_LIST_ROLES_RESULT, error);
    for (unsigned i = 0; result && i < result->success->len; i++) {
        const HmsRole *role = result->success->pdata[i];
        if (role->roleName && g_strcmp0(role->roleName, member->roleName) == 0)
            skep_records_add_role(reading->records, &(SkepRole){role->roleName, role->ownerName, role->createTime});
    }
    return result != NULL;
}

static bool read_role(const Reading *reading, const char *name, GError **error)
{
    GString *out = skep_thrift_side_begin_request(reading->side, "get_principals_in_role");
    skep_thrift_field_string(out, 1, name);
    skep_thrift_put_stop(out);
    SKEP_THRIFT_AUTO HmsRpcGetPrincipalsInRoleResult *result =
        call(reading, HMS_TYPE_RPC_GET_PRINCIPALS_IN_ROLE_RESULT, error);
    if (!result)
        return false;
    const GPtrArray *members = result->success->principalGrants;
    if (reading->shelf->kind == SKEP_KIND_ROLE) {
        skep_records_add_role(reading->records, &(SkepRole){.name = name});
        return members->len == 0 || describe_role(reading, members->pdata[0], error);
    }
    for (unsigned i = 0; i < members->len; i++) {
        const HmsRolePrincipalGrant *member = members->pdata[i];
        skep_records_add_membership(
            reading->records,
            &(SkepMembership){.role = name,
                              .member = skep_hms_principal(member->principalName, member->principalType),
                              .grantor = skep_hms_principal(member->grantorName, member->grantorPrincipalType),
                              .grant_option = member->grantOption,
                              .grant_time = member->grantTime});
    }
    return true;
}

static bool read_roles(const Reading *reading, GError **error)
{
    begin(reading, "get_role_names");
    g_autoptr(SkepNames) names = call_for_names(reading, error);
    for (unsigned i = 0; names && i < names->len; i++) {
        if (!read_role(reading, names->pdata[i], error))
            return false;
    }
    return names != NULL;
}

/* A stand-in, so that the grants on one table's partitions are named once. */
static void flag_partition_grant(const Reading *reading, SkepGrant grant)
{
    grant.object.level = SKEP_GRANT_TABLE;
    g_autofree char *privilege = g_strconcat(grant.privilege ? grant.privilege : "", " of partitions", NULL);
    grant.privilege = privilege;
    skep_json_set_text(skep_records_add_grant(reading->records, &grant), SKEP_RECORD_UNSUPPORTED,
                       "skep keeps no grants on partitions or data connectors");
}

/* With no principal and an empty object, Hive lists every grant there is. */
static bool read_grants(const Reading *reading, GError **error)
{
    GString *out = begin(reading, "list_privileges");
    skep_thrift_put_field(out, 3, SKEP_THRIFT_STRUCT);
    skep_thrift_put_stop(out);
    SKEP_THRIFT_AUTO HmsRpcListPrivilegesResult *result = call(reading, HMS_TYPE_RPC_LIST_PRIVILEGES_RESULT, error);
    for (unsigned i = 0; result && i < result->success->len; i++) {
        SkepGrant grant;
        if (skep_hms_grant_read(result->success->pdata[i], &grant))
            skep_records_add_grant(reading->records, &grant);
        else
            flag_partition_grant(reading, grant);
    }
    return result != NULL;
}

static const struct {
    ReadFunc some;
    bool (*all)(const Reading *reading, GError **error);
} readers[SKEP_KIND_COUNT] = {
    [SKEP_KIND_CATALOG].all = read_catalogs,
    [SKEP_KIND_DATABASE].all = read_databases,
    [SKEP_KIND_TABLE].some = read_tables,
    [SKEP_KIND_PARTITION].some = read_partitions,
    [SKEP_KIND_STATISTICS].some = read_statistics,
    [SKEP_KIND_FUNCTION].all = read_functions,
    [SKEP_KIND_CONSTRAINT].all = read_constraints,
    [SKEP_KIND_FOREIGN_KEY].all = read_constraints,
    [SKEP_KIND_ROLE].all = read_roles,
    [SKEP_KIND_MEMBERSHIP].all = read_roles,
    [SKEP_KIND_GRANT].all = read_grants,
};

json_t *skep_thrift_side_get(SkepSide *self, const SkepShelf *shelf, const SkepNames *keys, GError **error)
{
    g_autoptr(json_t) records = json_object();
    const Reading reading = {(SkepThriftSide *)self, shelf, records, keys};
    bool read = readers[shelf->kind].all ? readers[shelf->kind].all(&reading, error)
                                         : read_or_isolate(&reading, readers[shelf->kind].some,
                                                           (char *const *)keys->pdata, keys->len, error);
    return read ? g_steal_pointer(&records) : NULL;
}

/* Hive has no way to page through names. The limit is left to its default, which is none. */
static SkepNames *list_names(SkepSide *self, const SkepShelf *shelf, GError **error)
{
    const Reading reading = {(SkepThriftSide *)self, shelf, NULL, NULL};
    begin_on_shelf(&reading, shelf->kind == SKEP_KIND_TABLE ? "get_all_tables" : "get_partition_names");
    return call_for_names(&reading, error);
}

bool skep_thrift_side_each(SkepSide *self, const SkepShelf *shelf, SkepRecordsFunc visit, gpointer data, GError **error)
{
    g_autoptr(SkepNames) names = list_names(self, shelf, error);
    const unsigned batch = skep_kinds[shelf->kind].batch;
    for (unsigned first = 0; names && first < names->len; first += batch) {
        const SkepNames some = {names->pdata + first, MIN(batch, names->len - first)};
        g_autoptr(json_t) records = skep_thrift_side_get(self, shelf, &some, error);
        if (!records || !visit(records, data, error))
            return false;
    }
    return names != NULL;
}

bool skep_thrift_side_count(SkepSide *self, const SkepShelf *shelf, gint64 *out_count, GError **error)
{
    g_autoptr(SkepNames) names = list_names(self, shelf, error);
    *out_count = names ? names->len : 0;
    return names != NULL;
}
