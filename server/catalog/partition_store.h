/* Reading and writing partition rows inside a session. Private to the catalog. Writers hold the table's lock. */
#pragma once

#include "server/catalog/partitions.h"
#include "server/catalog/sql.h"

/* What skep_partition_rows_visit() reads, from `partitions p` or from `unnest(an array of partition_entry) p`. */
#define SKEP_PARTITION_COLUMNS                                                                                         \
    "p.name, p.key_values, p.location, p.descriptor, p.parameters, p.create_time, p.last_access_time, p.extra"

/* FROM items that give, as `p`, the partitions with these names. Written as `name = ANY`, the planner may read all of
 * the table's partitions instead whenever it believes them few. */
#define SKEP_PARTITIONS_NAMED(table_id, names)                                                                         \
    "unnest(" names ") wanted (name),"                                                                                 \
    " LATERAL (SELECT ctid, * FROM partitions WHERE table_id = " table_id " AND name = wanted.name OFFSET 0) p"

bool skep_partition_rows_visit(SkepSession *session, const SkepTable *table, const SkepRows *rows,
                               SkepPartitionRowFunc visit, gpointer data, GError **error);

/* The partitions that a query selects. */
SkepPartitions *skep_partitions_find(SkepSession *session, const SkepTable *table, const SkepPartitionQuery *query,
                                     GError **error);

/* The one with these values, or NOT_FOUND. */
SkepPartition *skep_partition_find(SkepSession *session, const SkepTable *table, char *const *values, GError **error);

/* Sets NOT_FOUND and is false. */
bool skep_partition_missing(const SkepTable *table, const char *name, GError **error);

/* Whether a query lists the partitions that it wants, and their distinct names if so. */
bool skep_partition_query_lists(const SkepPartitionQuery *query);
SkepNames *skep_partition_query_names(const SkepTable *table, const SkepPartitionQuery *query, GError **error);

/* The names of complete partitions, in their order. */
SkepNames *skep_partitions_names(const SkepTable *table, const SkepPartitions *partitions);

/* Queues their descriptors in the order of their hashes, so that two batches cannot deadlock. The functions below do
 * so themselves; a write that calls them several times calls this first, for all. */
void skep_partitions_store_descriptors(SkepSession *session, const SkepTable *table, const SkepPartitions *partitions);

/* Each of these queues its change and its events. Partitions must be complete: right in number of values, and with a
 * descriptor. */

void skep_partitions_insert(SkepSession *session, const SkepTable *table, const SkepPartitions *partitions);

/* `before` and `after` pair up by position, and keep their values. With `before` NULL no event is recorded. */
void skep_partitions_update(SkepSession *session, const SkepTable *table, const SkepPartitions *before,
                            const SkepPartitions *after);

void skep_partitions_delete(SkepSession *session, const SkepTable *table, const SkepPartitions *partitions);

/* Replaces one partition with another of a different name. */
void skep_partition_replace(SkepSession *session, const SkepTable *table, const SkepPartition *before,
                            const SkepPartition *after);
