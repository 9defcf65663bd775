/* What a server knows of one table's partitions at one stamp. Private to the catalog.
 *
 * At first that is only how much reading them has cost. Once this would have paid for reading them all, they are read
 * and kept. So a table that changes often, or is seldom read, costs at most about twice what it would with no lists. */
#pragma once

#include "server/catalog/partition_scan.h"

#define SKEP_PARTITION_LISTS_BYTES ((size_t)96 * 1024 * 1024)

typedef struct SkepPartitionList SkepPartitionList;

/* One that holds no partitions yet. */
SkepPartitionList *skep_partition_list_new(const SkepTable *table, const char *stamp);
void skep_partition_list_unref(SkepPartitionList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepPartitionList, skep_partition_list_unref)

const SkepTable *skep_partition_list_table(const SkepPartitionList *list);
size_t skep_partition_list_cost(const SkepPartitionList *list);

/* Whether it was made for this very object, and this stamp. */
bool skep_partition_list_is_of(const SkepPartitionList *list, const SkepTable *table, const char *stamp);

/* Notes that PostgreSQL gave a scan this many partitions. */
void skep_partition_list_note(SkepPartitionList *list, const SkepPartitionScan *scan, gint64 partitions);

/* Whether it is time to try skep_partition_list_fill() for this scan. True for one caller at a time. */
bool skep_partition_list_claim(SkepPartitionList *list, const SkepPartitionScan *scan);

/* Reads the partitions, in the snapshot that showed the list's stamp. Sets `out_full` unless they are too many. */
bool skep_partition_list_fill(const SkepPartitionList *list, SkepSession *session, SkepPartitionList **out_full,
                              GError **error);

/* Whether the next two can stand in for skep_partition_scan(). */
bool skep_partition_list_answers(const SkepPartitionList *list, const SkepPartitionScan *scan);

/* Filters are PostgreSQL's work: if the scan has one, this queues the statement that names what it matches. */
bool skep_partition_list_ask(const SkepPartitionList *list, const SkepPartitionScan *scan, SkepRows **out_matches,
                             GError **error);
bool skep_partition_list_visit(const SkepPartitionList *list, const SkepPartitionScan *scan, const SkepRows *matches,
                               GError **error);
