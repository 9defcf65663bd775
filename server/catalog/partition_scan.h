/* Selecting partitions in PostgreSQL, a bounded number at a time. Private to the catalog. */
#pragma once

#include "server/catalog/partition_store.h"

typedef struct {
    SkepSession *session;
    const SkepTable *table;
    const SkepPartitionQuery *query;
    SkepPartitionRowFunc visit_row; /* or */
    SkepPackedFunc visit_names;
    gpointer data;

    /* If set, is asked before each batch is visited, and may fail the scan. */
    bool (*may_visit)(gpointer judge, gint64 partitions, GError **error);
    gpointer judge;
} SkepPartitionScan;

/* May take several statements, so it needs a snapshot or the table's lock. */
bool skep_partition_scan(const SkepPartitionScan *scan, GError **error);

/* Whether one statement is likely to do for the scan. If so, the next three may stand in for it. */
bool skep_partition_scan_is_short(const SkepPartitionScan *scan);

/* Queues that statement, unless the query does not suit the table. */
bool skep_partition_scan_queue_short(const SkepPartitionScan *scan, SkepRows **out_rows);

/* Whether its rows are all that the query selects. */
bool skep_partition_scan_is_answered(const SkepPartitionScan *scan, const SkepRows *rows);

bool skep_partition_scan_deliver(const SkepPartitionScan *scan, const SkepRows *rows, GError **error);

/* Visits nothing, and ignores the page's limit. */
bool skep_partition_scan_count(const SkepPartitionScan *scan, gint64 *out_count, GError **error);

/* Queues one statement for the names, unsorted and in one array, that the query's filter or partial spec matches. */
bool skep_partition_scan_queue_matches(const SkepPartitionScan *scan, gint64 most, SkepRows **out_rows, GError **error);

/* A name with its keys in lower case, as they are stored. */
char *skep_partition_name_fold(const char *name);

/* Whether a query has a filter or a partial spec. */
bool skep_partition_query_filters(const SkepPartitionQuery *query);

/* Takes what a query for `id` has found, or sets NOT_FOUND. */
SkepPartition *skep_partition_take_one(const SkepTable *table, const SkepPartitionId *id, SkepPartitions *found,
                                       GError **error);
