#include "common/hash.h"
#include "common/location.h"
#include "common/partition_name.h"
#include "crawler/definition.h"
#include "crawler/marks.h"
#include "crawler/plan.h"
#include "crawler/statistics.h"

/* Bounds how long a stop has to wait. Small batches also reuse their memory, here and in the server. */
#define BATCH_PARTITIONS 2000

typedef struct {
    const SkepCrawl *crawl;
    SkepMetastore *metastore;
    SkepReport *report;
    SkepCrawlProgress *progress;
} Applying;

static bool may_go_on(const Applying *applying, GError **error)
{
    const SkepCrawl *crawl = applying->crawl;
    if (crawl->progress)
        crawl->progress(applying->progress, crawl->progress_data);
    return !g_cancellable_is_cancelled(crawl->cancellable) ||
           skep_fail(error, SKEP_ERROR_CANCELLED, "the crawl was stopped; the next will finish its changes");
}

static void follow(SkepPartition *partition, const SkepPartitionPlan *plan)
{
    if (plan->location) {
        g_free(partition->location);
        partition->location = g_strdup(plan->location);
    }
    if (plan->descriptor) {
        skep_descriptor_unref(partition->descriptor);
        partition->descriptor = skep_descriptor_ref(plan->descriptor);
    }
    if (plan->totals.files > 0)
        skep_statistics_write(partition->parameters, &plan->totals);
    if (plan->deprecate)
        skep_mark_deprecated(partition->parameters);
    else
        skep_params_set(partition->parameters, SKEP_MARK_DEPRECATED, NULL);
}

typedef bool (*BatchFunc)(const Applying *applying, const SkepTable *table, const SkepPartitionPlan *plans,
                          unsigned count, GError **error);

static bool add_batch(const Applying *applying, const SkepTable *table, const SkepPartitionPlan *plans, unsigned count,
                      GError **error)
{
    g_autoptr(SkepPartitions) partitions = skep_partitions_new();
    for (unsigned i = 0; i < count; i++) {
        SkepPartition *partition = skep_partition_new();
        g_ptr_array_add(partitions, partition);
        if (!(partition->values = skep_partition_name_values(table->partition_keys, plans[i].name, error)))
            return false;
        follow(partition, &plans[i]);
    }
    return applying->metastore->add_partitions(applying->metastore, table, partitions, error);
}

typedef struct {
    const SkepTable *table;
    GHashTable *plans; /* name to SkepPartitionPlan */
    SkepPartitions *altered;
} Altering;

static void alter_partition(const SkepPartition *stored, gpointer data)
{
    const Altering *altering = data;
    g_autofree char *name = skep_partition_name(altering->table->partition_keys, stored->values, NULL);
    const SkepPartitionPlan *plan = name ? g_hash_table_lookup(altering->plans, name) : NULL;
    if (!plan)
        return;
    SkepPartition *partition = skep_partition_copy(stored);
    follow(partition, plan);
    g_ptr_array_add(altering->altered, partition);
}

/* Reads them afresh, so that what people set on them stays. */
static bool alter_batch(const Applying *applying, const SkepTable *table, const SkepPartitionPlan *plans,
                        unsigned count, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_sized_new(count);
    g_autoptr(GHashTable) by_name = g_hash_table_new(skep_hash_text, g_str_equal);
    for (unsigned i = 0; i < count; i++) {
        g_ptr_array_add(names, plans[i].name);
        g_hash_table_insert(by_name, plans[i].name, (gpointer)&plans[i]);
    }
    g_autoptr(SkepPartitions) altered = skep_partitions_new();
    SkepMetastore *metastore = applying->metastore;
    return metastore->each_partition(metastore, table, names, alter_partition, &(Altering){table, by_name, altered},
                                     error) &&
           (altered->len == 0 || metastore->alter_partitions(metastore, table, altered, error));
}

static bool in_batches(const Applying *applying, BatchFunc write, const SkepTable *table, const GArray *plans,
                       GError **error)
{
    for (unsigned start = 0; start < plans->len; start += BATCH_PARTITIONS) {
        unsigned count = MIN(BATCH_PARTITIONS, plans->len - start);
        if (!may_go_on(applying, error) ||
            !write(applying, table, &g_array_index(plans, SkepPartitionPlan, start), count, error))
            return false;
        applying->progress->partitions_written += count;
    }
    return true;
}

/* Hive's rules refuse a file as a new table's location, but let a table move to one. Until then it is unreadable. */
static bool create_beside_file(SkepMetastore *metastore, const SkepTable *table, GError **error)
{
    g_autoptr(SkepTable) beside = skep_table_copy(table);
    g_free(beside->location);
    beside->location = skep_location_parent(table->location);
    skep_params_set(beside->parameters, SKEP_MARK_LOCATION, table->location);
    skep_definition_suspend(beside, "its crawl was interrupted; crawl again");
    return metastore->create_table(metastore, beside, error) &&
           metastore->alter_table(metastore, table, &(SkepMetastoreAlter){0}, error);
}

static bool create_table(SkepMetastore *metastore, const SkepTablePlan *plan, GError **error)
{
    const SkepTable *table = plan->table;
    g_autoptr(GError) problem = NULL;
    if (metastore->create_table(metastore, table, &problem))
        return true;
    if (skep_error_is(problem, SKEP_ERROR_ALREADY_EXISTS)) {
        /* Another crawl of the same files may have come first. */
        g_autoptr(SkepTable) rival = metastore->get_table(metastore, table->database, table->name, NULL);
        if (rival && g_strcmp0(rival->location, table->location) == 0 &&
            skep_columns_agree(rival->partition_keys, table->partition_keys))
            return true;
    } else if (plan->is_file && !skep_error_is(problem, SKEP_ERROR_UNAVAILABLE)) {
        return create_beside_file(metastore, table, error);
    }
    g_propagate_error(error, g_steal_pointer(&problem));
    return false;
}

static bool alter_table(const Applying *applying, const SkepTablePlan *plan, GError **error)
{
    const char *pointer = skep_params_get(plan->registered->parameters, SKEP_ICEBERG_POINTER);
    const SkepMetastoreAlter how = {plan->cascade, pointer ? SKEP_ICEBERG_POINTER : NULL, pointer};
    g_autoptr(GError) problem = NULL;
    if (applying->metastore->alter_table(applying->metastore, plan->table, &how, &problem))
        return true;
    if (pointer && skep_error_is(problem, SKEP_ERROR_CONFLICT)) {
        skep_report_warn_at(applying->report, plan->table->location,
                            "an engine committed to the table %s during the crawl, so it was not changed after all",
                            plan->table->name);
        return true;
    }
    g_propagate_error(error, g_steal_pointer(&problem));
    return false;
}

/* Partitions that no longer fit go before the table changes, and new ones come after. */
static bool apply_table(const Applying *applying, const SkepTablePlan *plan, GError **error)
{
    SkepMetastore *metastore = applying->metastore;
    if (plan->drop ? !metastore->drop_table(metastore, plan->registered, error)
                   : plan->remove->len > 0 && !metastore->drop_partitions(metastore, plan->table, plan->remove, error))
        return false;
    const bool is_new = !plan->registered || plan->drop;
    if (plan->write && !(is_new ? create_table(metastore, plan, error) : alter_table(applying, plan, error)))
        return false;
    return in_batches(applying, alter_batch, plan->table, plan->alter, error) &&
           in_batches(applying, add_batch, plan->table, plan->add, error);
}

bool skep_plan_apply(const SkepCrawl *crawl, const SkepPlan *plan, SkepReport *report, SkepCrawlProgress *progress,
                     GError **error)
{
    const Applying applying = {crawl, crawl->metastore, report, progress};
    progress->phase = "writing";
    for (unsigned i = 0; i < plan->len; i++) {
        const SkepTablePlan *step = g_ptr_array_index(plan, i);
        if ((step->write || step->drop) && !may_go_on(&applying, error))
            return false;
        if (!apply_table(&applying, step, error)) {
            g_prefix_error(error, "table %s: ", (step->table ? step->table : step->registered)->name);
            return false;
        }
    }
    return true;
}
