#include "server/catalog/databases.h"
#include "server/catalog/partitions.h"
#include "server/transfer/compare.h"
#include "server/transfer/store.h"

typedef struct {
    SkepCatalog *catalog;
    const SkepShelf *shelf;
    const SkepNames *keys;
    SkepPage page;
    json_t *records;
} Reading;

void skep_store_stamp(json_t *records)
{
    g_auto(SkepHasher) hasher = {0};
    const char *key;
    json_t *record;
    json_object_foreach (records, key, record) {
        g_autofree char *stamp = skep_record_fingerprint(&hasher, record);
        skep_json_set_text(record, SKEP_RECORD_STAMP, stamp);
    }
}

static bool read_catalogs(Reading *reading, GError **error)
{
    g_autoptr(SkepNames) names = skep_catalogs_names(reading->catalog, error);
    for (unsigned i = 0; names && i < names->len; i++) {
        g_autoptr(SkepCatalogEntry) entry = skep_catalogs_get(reading->catalog, names->pdata[i], error);
        if (!entry)
            return false;
        skep_records_add_catalog(reading->records, entry);
    }
    return names != NULL;
}

static bool read_databases(Reading *reading, GError **error)
{
    g_autoptr(SkepDatabases) databases =
        skep_databases_list(reading->catalog, &(SkepDatabaseQuery){.catalog = reading->shelf->in.catalog}, error);
    for (unsigned i = 0; databases && i < databases->len; i++) {
        const SkepDatabase *database = databases->pdata[i];
        json_t *record = skep_records_add_database(reading->records, database);
        if (database->version == 0 && g_str_equal(database->name, "default"))
            json_object_set_new(record, SKEP_RECORD_BUILT_IN, json_true());
    }
    skep_store_stamp(reading->records);
    return databases != NULL;
}

static SkepTableQuery tables_of(const SkepShelf *shelf)
{
    return (SkepTableQuery){.catalog = shelf->in.catalog, .database = shelf->in.database};
}

static bool read_tables(Reading *reading, GError **error)
{
    SkepTableQuery query = tables_of(reading->shelf);
    query.names = reading->keys;
    query.page = reading->page;
    g_autoptr(SkepTables) tables = skep_tables_list(reading->catalog, &query, error);
    for (unsigned i = 0; tables && i < tables->len; i++)
        skep_records_add_table(reading->records, tables->pdata[i]);
    skep_store_stamp(reading->records);
    return tables != NULL;
}

static bool read_partitions(Reading *reading, GError **error)
{
    g_autoptr(SkepPartitions) partitions = skep_partitions_new();
    g_autoptr(SkepTable) table = NULL;
    const SkepPartitionQuery query = {.names = reading->keys, .page = reading->page};
    if (!skep_partitions_each(reading->catalog, &reading->shelf->in, &query, skep_partition_collect, partitions, &table,
                              error))
        return false;
    skep_records_add_partitions(reading->records, table, partitions);
    skep_store_stamp(reading->records);
    return true;
}

static bool read_statistics(Reading *reading, GError **error)
{
    const SkepNames *keys = reading->keys;
    const SkepStatisticsQuery query = {.partitions = keys && keys->len && *(char *)keys->pdata[0] ? keys : NULL};
    g_autoptr(SkepStatistics) statistics = skep_statistics_get(reading->catalog, &reading->shelf->in, &query, error);
    if (statistics)
        skep_records_add_statistics(reading->records, statistics);
    return statistics != NULL;
}

static bool read_functions(Reading *reading, GError **error)
{
    const SkepFunctionQuery query = {.catalog = reading->shelf->in.catalog, .database = reading->shelf->in.database};
    g_autoptr(SkepFunctions) functions = skep_functions_list(reading->catalog, &query, error);
    for (unsigned i = 0; functions && i < functions->len; i++)
        skep_records_add_function(reading->records, functions->pdata[i]);
    return functions != NULL;
}

static void collect_constraint(const SkepConstraintColumn *column, gpointer data)
{
    const Reading *reading = data;
    skep_records_add_constraint(reading->records, reading->shelf->kind, column);
}

static void collect_referrer(const SkepConstraintColumn *column, gpointer records)
{
    skep_records_add_referrer(records, &column->table);
}

static bool read_constraints(Reading *reading, GError **error)
{
    if (reading->shelf->referring)
        return skep_constraints_each(reading->catalog, NULL, &reading->shelf->in, collect_referrer, reading->records,
                                     error);
    return skep_constraints_each(reading->catalog, &reading->shelf->in, NULL, collect_constraint, reading, error);
}

static void collect_role(const SkepMembership *membership, gpointer records)
{
    skep_records_add_role(records, &(SkepRole){membership->role, membership->role_owner, membership->role_create_time});
}

static void collect_membership(const SkepMembership *membership, gpointer records)
{
    skep_records_add_membership(records, membership);
}

static bool read_roles(Reading *reading, GError **error)
{
    bool of_members = reading->shelf->kind == SKEP_KIND_MEMBERSHIP;
    g_autoptr(SkepNames) names = skep_role_names(reading->catalog, error);
    for (unsigned i = 0; names && i < names->len; i++) {
        if (!of_members)
            skep_records_add_role(reading->records, &(SkepRole){.name = names->pdata[i]});
        if (!skep_role_members(reading->catalog, names->pdata[i], of_members ? collect_membership : collect_role,
                               reading->records, error))
            return false;
    }
    return names != NULL;
}

static void collect_grant(const SkepGrant *grant, gpointer records)
{
    skep_records_add_grant(records, grant);
}

static bool read_grants(Reading *reading, GError **error)
{
    return skep_grants_each(reading->catalog, &(SkepGrantQuery){0}, collect_grant, reading->records, error);
}

json_t *skep_store_read(SkepCatalog *catalog, const SkepShelf *shelf, const SkepNames *keys, const char *after,
                        GError **error)
{
    static bool (*const readers[SKEP_KIND_COUNT])(Reading *, GError **) = {
        [SKEP_KIND_CATALOG] = read_catalogs,
        [SKEP_KIND_DATABASE] = read_databases,
        [SKEP_KIND_TABLE] = read_tables,
        [SKEP_KIND_PARTITION] = read_partitions,
        [SKEP_KIND_STATISTICS] = read_statistics,
        [SKEP_KIND_FUNCTION] = read_functions,
        [SKEP_KIND_CONSTRAINT] = read_constraints,
        [SKEP_KIND_FOREIGN_KEY] = read_constraints,
        [SKEP_KIND_ROLE] = read_roles,
        [SKEP_KIND_MEMBERSHIP] = read_roles,
        [SKEP_KIND_GRANT] = read_grants,
    };
    g_autoptr(json_t) records = json_object();
    Reading reading = {catalog, shelf, keys, {after, !keys, keys ? 0 : skep_kinds[shelf->kind].batch}, records};
    return readers[shelf->kind](&reading, error) ? g_steal_pointer(&records) : NULL;
}

bool skep_store_count(SkepCatalog *catalog, const SkepShelf *shelf, gint64 *out_count, GError **error)
{
    if (shelf->kind == SKEP_KIND_PARTITION)
        return skep_partitions_count(catalog, &shelf->in, &(SkepPartitionQuery){0}, out_count, error);
    if (shelf->kind != SKEP_KIND_TABLE)
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "only tables and partitions are counted");
    const SkepTableQuery query = tables_of(shelf);
    g_autoptr(SkepNames) names = skep_table_names(catalog, &query, error);
    *out_count = names ? names->len : 0;
    return names != NULL;
}
