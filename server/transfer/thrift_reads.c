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

/* For a call that asks for one object: whether it failed only because there is none. Takes `cause`. */
static bool is_absent(GError *cause, GError **error)
{
    bool absent = skep_error_is(cause, SKEP_ERROR_NOT_FOUND);
    g_propagate_error(absent ? NULL : error, cause);
    return absent;
}

static bool read_catalog(const Reading *reading, char *const *names, G_GNUC_UNUSED unsigned count, GError **error)
{
    GString *out = skep_thrift_side_begin_request(reading->side, "get_catalog");
    skep_thrift_field_string(out, 1, names[0]);
    skep_thrift_put_stop(out);
    GError *cause = NULL;
    SKEP_THRIFT_AUTO HmsRpcGetCatalogResult *result = call(reading, HMS_TYPE_RPC_GET_CATALOG_RESULT, &cause);
    if (!result)
        return is_absent(cause, error);
    const SkepCatalogEntry entry = skep_hms_catalog_read(result->success->catalog);
    skep_records_add_catalog(reading->records, &entry);
    return true;
}

static SkepNames *list_catalogs(const Reading *reading, GError **error)
{
    if (!reading->side->has_catalogs)
        return skep_names_new();
    begin(reading, "get_catalogs");
    SKEP_THRIFT_AUTO HmsRpcGetCatalogsResult *result = call(reading, HMS_TYPE_RPC_GET_CATALOGS_RESULT, error);
    return result ? g_ptr_array_ref(result->success->names) : NULL;
}

static bool read_database(const Reading *reading, char *const *names, G_GNUC_UNUSED unsigned count, GError **error)
{
    field_database(begin(reading, "get_database"), reading, names[0]);
    GError *cause = NULL;
    SKEP_THRIFT_AUTO HmsRpcGetDatabaseResult *result = call(reading, HMS_TYPE_RPC_GET_DATABASE_RESULT, &cause);
    if (!result)
        return is_absent(cause, error);
    g_autoptr(SkepDatabase) database = skep_thrift_take_database(result->success);
    json_t *record = skep_records_add_database(reading->records, database);
    if (result->success->type == HMS_DATABASE_TYPE_REMOTE)
        skep_json_set_text(record, SKEP_RECORD_UNSUPPORTED, "it is a remote database, behind a data connector");
    return true;
}

static SkepNames *list_databases(const Reading *reading, GError **error)
{
    field_database(begin(reading, "get_databases"), reading, "*");
    return call_for_names(reading, error);
}

/* Hive has no way to page through names. The limit is left to its default, which is none. */
static SkepNames *list_tables_or_partitions(const Reading *reading, GError **error)
{
    begin_on_shelf(reading, reading->shelf->kind == SKEP_KIND_TABLE ? "get_all_tables" : "get_partition_names");
    return call_for_names(reading, error);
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
    GError *cause = NULL;
    SKEP_THRIFT_AUTO HmsRpcGetFunctionResult *result = call(reading, HMS_TYPE_RPC_GET_FUNCTION_RESULT, &cause);
    return result ? add_function(reading, result->success, error) : is_absent(cause, error);
}

static SkepNames *list_functions(const Reading *reading, GError **error)
{
    skep_thrift_field_string(begin_on_shelf(reading, "get_functions"), 2, "*");
    return call_for_names(reading, error);
}

/* Each result type has its own C type, but all hold their list alike. */
static const GPtrArray *constraint_structs(gpointer result)
{
    G_STATIC_ASSERT(offsetof(HmsAddPrimaryKeyRequest, columns) == offsetof(HmsAddExpressionConstraintRequest, columns));
    SKEP_THRIFT_AUTO GObject *response = NULL;
    g_object_get(result, "success", &response, NULL);
    return G_STRUCT_MEMBER(GPtrArray *, response, offsetof(HmsAddPrimaryKeyRequest, columns));
}

static bool call_for_constraints(const Reading *reading, SkepConstraintKind kind, GError **error)
{
    g_autoptr(ThriftStruct) result = call(reading, skep_thrift_constraint_kinds[kind].result_type(), error);
    if (!result)
        return false;
    g_autoptr(SkepConstraints) constraints = skep_constraints_new();
    skep_hms_constraints_read(constraints, kind, constraint_structs(result), reading->shelf->in.catalog);
    for (unsigned i = 0; i < constraints->columns->len; i++) {
        const SkepConstraintColumn *column = &g_array_index(constraints->columns, SkepConstraintColumn, i);
        if (reading->shelf->referring)
            skep_records_add_referrer(reading->records, &column->table);
        else
            skep_records_add_constraint(reading->records, reading->shelf->kind, column);
    }
    return true;
}

static bool read_constraints_of(const Reading *reading, SkepConstraintKind kind, GError **error)
{
    const char *method = skep_thrift_constraint_kinds[kind].get;
    skep_thrift_put_stop(kind == SKEP_CONSTRAINT_PRIMARY_KEY   ? begin_request(reading, method, 3, 1, 2)
                         : kind == SKEP_CONSTRAINT_FOREIGN_KEY ? begin_request(reading, method, 5, 3, 4)
                                                               : begin_request(reading, method, 1, 2, 3));
    return call_for_constraints(reading, kind, error);
}

/* Those in `database`, or with NULL in any. */
static bool read_referrers_in(const Reading *reading, const char *database, GError **error)
{
    GString *out = begin_request(reading, skep_thrift_constraint_kinds[SKEP_CONSTRAINT_FOREIGN_KEY].get, 5, 1, 2);
    skep_thrift_field_string(out, 3, database);
    skep_thrift_put_stop(out);
    return call_for_constraints(reading, SKEP_CONSTRAINT_FOREIGN_KEY, error);
}

/* Hive 2 fails unless it is told in which database to look. */
static bool read_referrers(const Reading *reading, GError **error)
{
    if (reading->side->has_catalogs)
        return read_referrers_in(reading, NULL, error);
    g_autoptr(SkepNames) databases = list_databases(reading, error);
    for (unsigned i = 0; databases && i < databases->len; i++) {
        if (!read_referrers_in(reading, databases->pdata[i], error))
            return false;
    }
    return databases != NULL;
}

static bool read_constraints(const Reading *reading, GError **error)
{
    if (reading->shelf->referring)
        return read_referrers(reading, error);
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

/* Hive shows no members for a role that it lacks, so one without any is known only from the list. */
static bool read_role(const Reading *reading, const char *name, bool is_listed, GError **error)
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
        if (is_listed || members->len)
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
        if (!read_role(reading, names->pdata[i], true, error))
            return false;
    }
    return names != NULL;
}

static bool read_named_role(const Reading *reading, char *const *names, G_GNUC_UNUSED unsigned count, GError **error)
{
    GError *cause = NULL;
    return read_role(reading, names[0], false, &cause) || is_absent(cause, error);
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

/* A kind is read by a list of names and then `some` of those at a time, or else by `all`. */
static const struct {
    SkepNames *(*list)(const Reading *reading, GError **error);
    ReadFunc some;
    bool (*all)(const Reading *reading, GError **error);
} readers[SKEP_KIND_COUNT] = {
    [SKEP_KIND_CATALOG] = {list_catalogs, read_catalog},
    [SKEP_KIND_DATABASE] = {list_databases, read_database},
    [SKEP_KIND_TABLE] = {list_tables_or_partitions, read_tables},
    [SKEP_KIND_PARTITION] = {list_tables_or_partitions, read_partitions},
    [SKEP_KIND_STATISTICS].some = read_statistics,
    [SKEP_KIND_FUNCTION] = {list_functions, read_function},
    [SKEP_KIND_CONSTRAINT].all = read_constraints,
    [SKEP_KIND_FOREIGN_KEY].all = read_constraints,
    [SKEP_KIND_ROLE] = {.some = read_named_role, .all = read_roles},
    [SKEP_KIND_MEMBERSHIP].all = read_roles,
    [SKEP_KIND_GRANT].all = read_grants,
};

SkepNames *skep_thrift_side_list(SkepSide *self, const SkepShelf *shelf, GError **error)
{
    return readers[shelf->kind].list(&(Reading){(SkepThriftSide *)self, shelf, NULL}, error);
}

static json_t *read_named(SkepSide *self, const SkepShelf *shelf, const SkepNames *names, GError **error)
{
    g_autoptr(json_t) records = json_object();
    const Reading reading = {(SkepThriftSide *)self, shelf, records};
    const unsigned step = skep_kinds[shelf->kind].batch ? names->len : 1;
    for (unsigned first = 0; first < names->len; first += step) {
        if (!read_or_isolate(&reading, readers[shelf->kind].some, (char *const *)names->pdata + first, step, error))
            return NULL;
    }
    return g_steal_pointer(&records);
}

static bool gather(json_t *records, gpointer all, G_GNUC_UNUSED GError **error)
{
    json_object_update(all, records);
    return true;
}

json_t *skep_thrift_side_get(SkepSide *self, const SkepShelf *shelf, const SkepNames *keys, GError **error)
{
    if (keys && readers[shelf->kind].some)
        return read_named(self, shelf, keys, error);
    g_autoptr(json_t) records = json_object();
    bool read = readers[shelf->kind].all
                    ? readers[shelf->kind].all(&(Reading){(SkepThriftSide *)self, shelf, records}, error)
                    : skep_thrift_side_each(self, shelf, gather, records, error);
    return read ? g_steal_pointer(&records) : NULL;
}
