#include "server/catalog/databases.h"
#include "server/catalog/partitions.h"
#include "server/transfer/store.h"

/* An add has no `stored`, and a drop no `record`. */
typedef struct {
    SkepCatalog *catalog;
    SkepActor actor;
    const SkepShelf *shelf;
    const char *key;
    const json_t *record;
    const json_t *stored;
    SkepName name;
} Write;

/* Takes `now`, which holds the object as it is. */
static bool check_stamp(const Write *write, json_t *now, GError **error)
{
    g_autoptr(json_t) records = now;
    skep_store_stamp(records);
    return json_equal(json_object_get(json_object_get(records, write->key), SKEP_RECORD_STAMP),
                      json_object_get(write->stored, SKEP_RECORD_STAMP)) ||
           skep_fail(error, SKEP_ERROR_CONFLICT, "changed in skep during the copy");
}

static bool write_catalog(const Write *write, GError **error)
{
    if (!write->record)
        return skep_catalogs_drop(write->catalog, &write->actor, write->key, error);
    g_autoptr(SkepCatalogEntry) entry = skep_record_catalog(write->key, write->record);
    return write->stored ? skep_catalogs_alter(write->catalog, &write->actor, write->key, entry, error)
                         : skep_catalogs_create(write->catalog, &write->actor, entry, error);
}

static bool write_database(const Write *write, GError **error)
{
    g_autoptr(SkepDatabase) database =
        write->record ? skep_record_database(write->shelf, write->key, write->record) : NULL;
    if (!write->stored)
        return skep_database_create(write->catalog, &write->actor, database, error);
    g_autoptr(SkepDatabase) present = skep_database_get(write->catalog, &write->name, error);
    if (!present)
        return false;
    json_t *now = json_object();
    skep_records_add_database(now, present);
    if (!check_stamp(write, now, error))
        return false;
    if (!database)
        return skep_database_drop(write->catalog, &write->actor, &write->name, &(SkepDatabaseDrop){.expected = present},
                                  error);
    const SkepDatabaseAlter how = {.expected = present};
    return skep_database_alter(write->catalog, &write->actor, &write->name, database, &how, error);
}

static SkepTable *find_unchanged_table(const Write *write, GError **error)
{
    g_autoptr(SkepTable) present = skep_table_get(write->catalog, &write->name, error);
    if (!present)
        return NULL;
    json_t *now = json_object();
    skep_records_add_table(now, present);
    return check_stamp(write, now, error) ? g_steal_pointer(&present) : NULL;
}

static bool write_table(const Write *write, GError **error)
{
    g_autoptr(SkepTable) present = write->stored ? find_unchanged_table(write, error) : NULL;
    if (write->stored && !present)
        return false;
    if (present && !write->record) {
        const SkepTableDrop how = {.expected = present};
        return skep_table_drop(write->catalog, &write->actor, &write->name, &how, error);
    }
    g_autoptr(SkepTable) table = skep_record_table(write->shelf, write->key, write->record);
    g_autoptr(SkepTable) written = present ? skep_table_alter(write->catalog, &write->actor, &write->name, table,
                                                              &(SkepTableAlter){.expected = present}, error)
                                           : skep_table_create(write->catalog, &write->actor, table, NULL, error);
    return written != NULL;
}

static bool change_partition(const Write *write, GError **error)
{
    const SkepName *in = &write->shelf->in;
    const SkepNames names = {(gpointer[]){(char *)write->key}, 1};
    json_t *now = skep_store_read(write->catalog, write->shelf, &names, NULL, error);
    g_autoptr(SkepPartitions) present = now ? skep_records_partitions(now) : NULL;
    if (!now || !check_stamp(write, now, error))
        return false;
    if (!write->record || present->len == 0) {
        g_autoptr(SkepPartitions) dropped =
            skep_partitions_drop(write->catalog, &write->actor, in, &(SkepPartitionQuery){.names = &names},
                                 &(SkepPartitionsDrop){0}, NULL, error);
        return dropped != NULL;
    }
    g_autoptr(json_t) records = json_pack("{s:O}", write->key, write->record);
    g_autoptr(SkepPartitions) partitions = skep_records_partitions(records);
    return skep_partitions_alter(write->catalog, &write->actor, in, partitions,
                                 &(SkepPartitionsAlter){.expected = present->pdata[0]}, error);
}

/* The new are written before the columns that they lack are deleted, so a refusal loses nothing. */
static bool change_statistics(const Write *write, GError **error)
{
    g_autoptr(json_t) records = write->record ? json_pack("{s:O}", write->key, write->record) : NULL;
    if (records && !skep_store_add(write->catalog, &write->actor, write->shelf, records, error))
        return false;
    g_autoptr(SkepNames) columns = skep_records_keys(json_object_get(write->stored, "rows"));
    for (unsigned i = columns->len; i-- > 0;) {
        if (json_object_get(json_object_get(write->record, "rows"), columns->pdata[i]))
            g_ptr_array_remove_index_fast(columns, i);
    }
    const SkepNames partitions = {(gpointer[]){(char *)write->key}, 1};
    const SkepStatisticsQuery query = {.partitions = *write->key ? &partitions : NULL, .columns = columns};
    return columns->len == 0 || skep_statistics_delete(write->catalog, &write->actor, &write->shelf->in, &query, error);
}

static bool write_function(const Write *write, GError **error)
{
    if (!write->record)
        return skep_function_drop(write->catalog, &write->actor, &write->name, error);
    g_autoptr(SkepFunction) function = skep_record_function(write->shelf, write->key, write->record);
    return write->stored ? skep_function_alter(write->catalog, &write->actor, &write->name, function, error)
                         : skep_function_create(write->catalog, &write->actor, function, error);
}

static bool write_constraint(const Write *write, GError **error)
{
    g_autoptr(SkepConstraints) constraints = skep_record_constraint(write->shelf, write->key, write->record);
    return (!write->stored ||
            skep_constraint_drop(write->catalog, &write->actor, &write->shelf->in, write->key, error)) &&
           skep_constraints_add(write->catalog, &write->actor, constraints, error);
}

static bool write_role(const Write *write, GError **error)
{
    const SkepRole role = skep_record_role(write->key, write->record);
    return write->record ? skep_role_create(write->catalog, &write->actor, &role, error)
                         : skep_role_drop(write->catalog, &write->actor, write->key, error);
}

static bool write_membership(const Write *write, GError **error)
{
    SkepMembership before = skep_record_membership(write->stored);
    before.grant_option = false; /* or only that would be revoked */
    const SkepMembership after = skep_record_membership(write->record);
    return (!write->stored || skep_role_revoke(write->catalog, &write->actor, &before, error)) &&
           (!write->record || skep_role_grant(write->catalog, &write->actor, &after, error));
}

static bool write_grant(const Write *write, GError **error)
{
    g_autoptr(SkepGrants) before = skep_record_grants(write->stored);
    g_autoptr(SkepGrants) after = skep_record_grants(write->record);
    return (!write->stored || skep_grants_revoke(write->catalog, &write->actor, before, false, error)) &&
           (!write->record || skep_grants_add(write->catalog, &write->actor, after, error));
}

static SkepActor importer(const SkepActor *actor)
{
    return (SkepActor){.name = actor->name, .via = "import", .read_only = actor->read_only, .keeps_times = true};
}

bool skep_store_change(SkepCatalog *catalog, const SkepActor *actor, const SkepShelf *shelf, const char *key,
                       json_t *record, const json_t *stored, GError **error)
{
    static bool (*const writers[SKEP_KIND_COUNT])(const Write *, GError **) = {
        [SKEP_KIND_CATALOG] = write_catalog,
        [SKEP_KIND_DATABASE] = write_database,
        [SKEP_KIND_TABLE] = write_table,
        [SKEP_KIND_PARTITION] = change_partition,
        [SKEP_KIND_STATISTICS] = change_statistics,
        [SKEP_KIND_FUNCTION] = write_function,
        [SKEP_KIND_CONSTRAINT] = write_constraint,
        [SKEP_KIND_FOREIGN_KEY] = write_constraint,
        [SKEP_KIND_ROLE] = write_role,
        [SKEP_KIND_MEMBERSHIP] = write_membership,
        [SKEP_KIND_GRANT] = write_grant,
    };
    const Write write = {catalog, importer(actor), shelf, key, record, stored, skep_shelf_name(shelf, key)};
    return writers[shelf->kind](&write, error);
}

bool skep_store_add(SkepCatalog *catalog, const SkepActor *actor, const SkepShelf *shelf, const json_t *records,
                    GError **error)
{
    const SkepActor as = importer(actor);
    if (shelf->kind == SKEP_KIND_PARTITION) {
        g_autoptr(SkepPartitions) partitions = skep_records_partitions(records);
        return skep_partitions_add(catalog, &as, &shelf->in, partitions, &(SkepPartitionsAdd){0}, NULL, error);
    }
    if (shelf->kind == SKEP_KIND_STATISTICS) {
        g_autoptr(SkepStatistics) statistics = skep_records_statistics(records);
        return skep_statistics_put(catalog, &as, &shelf->in, statistics, NULL, error);
    }
    const char *key;
    json_t *record;
    json_object_foreach ((json_t *)records, key, record) {
        if (!skep_store_change(catalog, actor, shelf, key, record, NULL, error))
            return false;
    }
    return true;
}
