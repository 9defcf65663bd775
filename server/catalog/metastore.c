#include "server/catalog/metastore.h"

#include "server/catalog/databases.h"
#include "server/catalog/partitions.h"

/* Each batch holds the table's lock, and engines' writes wait behind it. */
#define BATCH_SIZE 2000

typedef struct {
    SkepMetastore methods;
    SkepCatalog *catalog;
    char *crawler;
    SkepActor actor;
} Local;

static Local *local(SkepMetastore *self)
{
    return (Local *)self;
}

static bool create_database(SkepMetastore *self, const char *name, GError **error)
{
    g_autoptr(SkepDatabase) existing = skep_database_get(local(self)->catalog, &(SkepName){.database = name}, NULL);
    if (existing)
        return true;

    /* With its directory, so that engines can make their own tables beside the crawled ones. */
    SkepActor actor = local(self)->actor;
    actor.hive_rules = true;
    g_autoptr(SkepDatabase) database = skep_database_new();
    database->name = g_strdup(name);
    g_autoptr(GError) failure = NULL;
    if (skep_database_create(local(self)->catalog, &actor, database, &failure) ||
        skep_error_is(failure, SKEP_ERROR_ALREADY_EXISTS))
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

static SkepTables *get_tables_around(SkepMetastore *self, const char *name, char *const *folders, GError **error)
{
    g_autoptr(SkepDatabase) database = skep_database_get(local(self)->catalog, &(SkepName){.database = name}, error);
    const SkepTableQuery query = {.database = name, .around = folders};
    return database ? skep_tables_list(local(self)->catalog, &query, error) : NULL;
}

static SkepTables *get_tables(SkepMetastore *self, const char *name, GError **error)
{
    return get_tables_around(self, name, NULL, error);
}

static SkepTable *get_table(SkepMetastore *self, const char *database, const char *table, GError **error)
{
    return skep_table_get(local(self)->catalog, &(SkepName){.database = database, .table = table}, error);
}

static bool create_table(SkepMetastore *self, const SkepTable *table, GError **error)
{
    g_autoptr(SkepTable) created = skep_table_create(local(self)->catalog, &local(self)->actor, table, NULL, error);
    return created != NULL;
}

static bool alter_table(SkepMetastore *self, const SkepTable *table, const SkepMetastoreAlter *how, GError **error)
{
    const SkepName name = skep_table_name(table);
    const SkepTableAlter alter = {
        .cascade = how->cascade, .expected_key = how->expected_key, .expected_value = how->expected_value};
    g_autoptr(SkepTable) altered =
        skep_table_alter(local(self)->catalog, &local(self)->actor, &name, table, &alter, error);
    return altered != NULL;
}

static bool drop_table(SkepMetastore *self, const SkepTable *table, GError **error)
{
    const SkepName name = skep_table_name(table);
    return skep_table_drop(local(self)->catalog, &local(self)->actor, &name, &(SkepTableDrop){0}, error);
}

typedef struct {
    SkepPartitionFunc visit;
    gpointer data;
} Visitor;

static void visit_row(const SkepPartitionRow *row, gpointer data)
{
    const Visitor *visitor = data;
    g_autoptr(SkepPartition) partition = skep_partition_from_row(row);
    visitor->visit(partition, visitor->data);
}

static bool each_partition(SkepMetastore *self, const SkepTable *table, const SkepNames *names, SkepPartitionFunc visit,
                           gpointer data, GError **error)
{
    const SkepName name = skep_table_name(table);
    return skep_partitions_each(local(self)->catalog, &name, &(SkepPartitionQuery){.names = names}, visit_row,
                                &(Visitor){visit, data}, NULL, error);
}

/* Copies, since the catalog completes partitions in place. */
static SkepPartitions *batch_from(const SkepPartitions *partitions, unsigned start)
{
    SkepPartitions *batch = skep_partitions_new();
    for (unsigned i = start; i < MIN(start + BATCH_SIZE, partitions->len); i++)
        g_ptr_array_add(batch, skep_partition_copy(partitions->pdata[i]));
    return batch;
}

static bool add_partitions(SkepMetastore *self, const SkepTable *table, const SkepPartitions *partitions,
                           GError **error)
{
    const SkepName name = skep_table_name(table);
    for (unsigned start = 0; start < partitions->len; start += BATCH_SIZE) {
        g_autoptr(SkepPartitions) batch = batch_from(partitions, start);
        if (!skep_partitions_add(local(self)->catalog, &local(self)->actor, &name, batch,
                                 &(SkepPartitionsAdd){.if_not_exists = true}, NULL, error))
            return false;
    }
    return true;
}

static bool alter_partitions(SkepMetastore *self, const SkepTable *table, const SkepPartitions *partitions,
                             GError **error)
{
    const SkepName name = skep_table_name(table);
    for (unsigned start = 0; start < partitions->len; start += BATCH_SIZE) {
        g_autoptr(SkepPartitions) batch = batch_from(partitions, start);
        if (!skep_partitions_alter(local(self)->catalog, &local(self)->actor, &name, batch,
                                   &(SkepPartitionsAlter){.if_exists = true}, error))
            return false;
    }
    return true;
}

static bool drop_partitions(SkepMetastore *self, const SkepTable *table, const SkepNames *names, GError **error)
{
    const SkepName name = skep_table_name(table);
    for (unsigned start = 0; start < names->len; start += BATCH_SIZE) {
        const SkepNames batch = {names->pdata + start, MIN(BATCH_SIZE, names->len - start)};
        g_autoptr(SkepPartitions) dropped = skep_partitions_drop(local(self)->catalog, &local(self)->actor, &name,
                                                                 &(SkepPartitionQuery){.names = &batch},
                                                                 &(SkepPartitionsDrop){.if_exists = true}, NULL, error);
        if (!dropped)
            return false;
    }
    return true;
}

static void free_local(SkepMetastore *self)
{
    g_free(local(self)->crawler);
    g_free(self);
}

SkepMetastore *skep_catalog_metastore_new(SkepCatalog *catalog, const char *crawler)
{
    Local *self = g_new(Local, 1);
    self->methods = (SkepMetastore){
        .create_database = create_database,
        .get_tables = get_tables,
        .get_tables_around = get_tables_around,
        .get_table = get_table,
        .create_table = create_table,
        .alter_table = alter_table,
        .drop_table = drop_table,
        .each_partition = each_partition,
        .add_partitions = add_partitions,
        .alter_partitions = alter_partitions,
        .drop_partitions = drop_partitions,
        .free = free_local,
    };
    self->catalog = catalog;
    self->crawler = g_strdup(crawler);
    self->actor = (SkepActor){.name = self->crawler, .via = "crawler"};
    return &self->methods;
}
