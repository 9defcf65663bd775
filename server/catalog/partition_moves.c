/* Renaming a partition, and moving partitions to another table. */
#include "common/partition_name.h"
#include "server/catalog/dependents.h"
#include "server/catalog/files.h"
#include "server/catalog/partition_batch.h"
#include "server/catalog/partition_store.h"
#include "server/catalog/quick_statistics.h"
#include "server/catalog/rules.h"
#include "server/catalog/table_store.h"

/* Fails with `refusal` if the table has any of these partitions. */
static bool check_names_are_free(SkepSession *session, const SkepTable *table, const SkepNames *names,
                                 SkepErrorKind refusal, GError **error)
{
    const SkepPartitionQuery query = {.names = names, .page = {.limited = true, .limit = 1}};
    g_autoptr(SkepPartitions) taken = skep_partitions_find(session, table, &query, error);
    if (!taken || taken->len == 0)
        return taken != NULL;
    g_autoptr(SkepNames) name = skep_partitions_names(table, taken);
    return skep_fail(error, refusal, "Partition already exists: %s.%s/%s", table->database, table->name,
                     (const char *)name->pdata[0]);
}

/* Points the partition at `to`, which it takes, and plans its directory's move there. */
static bool relocate(SkepSession *session, SkepMoves *moves, const SkepFileOwner *owner, SkepPartition *partition,
                     char *to, GError **error)
{
    g_autofree char *from = partition->location;
    partition->location = to;
    g_autofree char *source = skep_place_of(from);
    g_autofree char *target = skep_place_of(to);
    return !source || !target || g_str_equal(source, target) || skep_moves_add(session, moves, owner, from, to, error);
}

bool skep_partition_rename(SkepCatalog *catalog, const SkepActor *actor, const SkepName *table, char *const *old_values,
                           SkepPartition *partition, GError **error)
{
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, partition);
    g_auto(SkepPartitionBatch) batch = {0};
    if (!skep_batch_begin(&batch, catalog, actor, table, one, error))
        return false;
    g_autoptr(SkepPartition) stored = skep_partition_find(batch.session, batch.table, old_values, error);
    if (!stored ||
        !check_names_are_free(batch.session, batch.table, batch.names, SKEP_ERROR_INVALID_OPERATION, error) ||
        !skep_batch_complete(&batch, 0, stored, error))
        return false;

    /* Whatever location comes with the call, the files are where the stored partition says. */
    if (actor->hive_rules) {
        g_free(partition->location);
        partition->location = g_strdup(stored->location);
    }
    g_auto(SkepMoves) moves = {0};
    if (actor->hive_rules && skep_table_is_managed(batch.table)) {
        if (!skep_quick_statistics_current(partition->parameters, stored->parameters))
            skep_quick_statistics_count(skep_catalog_options(catalog)->storage, stored->location, partition->parameters,
                                        false);
        g_autoptr(SkepNames) old_name = skep_names_new();
        g_ptr_array_add(old_name, skep_partition_name(batch.table->partition_keys, old_values, NULL));
        if (!relocate(batch.session, &moves, &(SkepFileOwner){batch.table, old_name, NULL}, partition,
                      skep_partition_default_location(batch.table, batch.names->pdata[0]), error))
            return false;
    }
    skep_partition_replace(batch.session, batch.table, stored, partition);
    return skep_moves_commit(batch.session, &moves, error);
}

static bool check_exchange(const SkepTable *source, const SkepTable *target, GError **error)
{
    if (!skep_columns_agree(source->descriptor->columns, target->descriptor->columns) ||
        !skep_columns_agree(source->partition_keys, target->partition_keys))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT,
                         "The tables have different schemas. Their partitions cannot be exchanged.");
    if (!skep_table_is_managed(source) || !skep_table_is_managed(target))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT,
                         "exchanging partitions moves their files, so both tables must be managed");
    return true;
}

/* The spec as leading values. It must name the first keys, each with a value, or it would select too much. */
static GStrv leading_values(const SkepColumns *keys, const SkepParams *spec, GError **error)
{
    unsigned count = skep_params_size(spec);
    g_autofree const char **values = g_new0(const char *, count + 1);
    SKEP_PARAMS_FOREACH (spec, entry) {
        int position = skep_columns_find(keys, entry.key);
        if (position < 0 || position >= (int)count || values[position] || !*entry.value)
            return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT,
                                  "the partition spec must give values for the leading keys; '%s' does not fit",
                                  entry.key);
        values[position] = entry.value;
    }
    if (count == 0)
        return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "the partition spec is empty");
    return g_strdupv((GStrv)values);
}

/* Locks both in the order of their ids, so that opposite exchanges cannot deadlock. */
static void lock_in_order(SkepSession *session, const SkepName *a, const SkepName *b)
{
    skep_sql_queue(session,
                   "SELECT FROM tables WHERE id = ANY (ARRAY("
                   " SELECT id FROM tables WHERE catalog = $1 AND database = $2 AND name = $3 UNION ALL"
                   " SELECT id FROM tables WHERE catalog = $4 AND database = $5 AND name = $6))"
                   " ORDER BY id FOR NO KEY UPDATE",
                   SKEP_ARGS(SKEP_NAME_ARGS(a), SKEP_NAME_ARGS(b)));
}

static SkepPartitions *find_exchanged(SkepSession *session, const SkepTable *source, const SkepParams *spec,
                                      GError **error)
{
    g_auto(GStrv) partial = leading_values(source->partition_keys, spec, error);
    g_autoptr(SkepPartitions) found =
        partial ? skep_partitions_find(session, source, &(SkepPartitionQuery){.partial = partial}, error) : NULL;
    if (found && found->len == 0)
        return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT,
                              "No partition is found with the values given for table %s", source->name);
    return g_steal_pointer(&found);
}

SkepPartitions *skep_partitions_exchange(SkepCatalog *catalog, const SkepActor *actor, const SkepName *source,
                                         const SkepName *target, const SkepParams *spec, SkepTable **out_table,
                                         GError **error)
{
    g_autoptr(SkepSession) session = skep_write_begin(catalog, actor, error);
    if (!session)
        return NULL;
    lock_in_order(session, source, target);
    g_autoptr(SkepTable) from = skep_table_lock(session, source, error);
    g_autoptr(SkepTable) to = from ? skep_table_lock(session, target, error) : NULL;
    g_autoptr(SkepPartitions) partitions =
        to && check_exchange(from, to, error) ? find_exchanged(session, from, spec, error) : NULL;
    if (!partitions)
        return NULL;
    g_autoptr(SkepNames) names = skep_partitions_names(from, partitions);
    if (!check_names_are_free(session, to, names, SKEP_ERROR_INVALID_INPUT, error))
        return NULL;

    g_auto(SkepMoves) moves = {0};
    for (unsigned i = 0; i < partitions->len; i++) {
        g_autoptr(GPtrArray) name = g_ptr_array_new();
        g_ptr_array_add(name, names->pdata[i]);
        if (!relocate(session, &moves, &(SkepFileOwner){from, name, to}, partitions->pdata[i],
                      skep_partition_default_location(to, names->pdata[i]), error)) {
            if (error && skep_error_is(*error, SKEP_ERROR_INVALID_OPERATION))
                (*error)->code = SKEP_ERROR_INVALID_INPUT;
            return NULL;
        }
    }

    skep_partitions_insert(session, to, partitions);
    for (unsigned i = 0; i < names->len; i++)
        skep_statistics_move(session, from, names->pdata[i], to, names->pdata[i]);
    skep_partitions_delete(session, from, partitions);
    if (!skep_moves_commit(session, &moves, error))
        return NULL;
    if (out_table)
        *out_table = g_steal_pointer(&to);
    return g_steal_pointer(&partitions);
}
