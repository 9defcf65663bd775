/* Partitions. A missing table is NOT_FOUND in every call, and a wrong number of values is INVALID_INPUT. */
#pragma once

#include "server/catalog/packed.h"
#include "server/catalog/tables.h"

/* Owns GStrv elements: the values of several partitions. */
typedef GPtrArray SkepValueLists;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepValueLists, g_ptr_array_unref)

/* One partition, by its values or else by its name, whose keys may come in any order. */
typedef struct {
    char *const *values;
    const char *name;
} SkepPartitionId;

/* At most one of the first five is set; none selects every partition. Results are sorted by name. */
typedef struct {
    const SkepPartitionId *one;
    const SkepNames *names; /* unknown, malformed and repeated ones are ignored */
    const SkepValueLists *values;
    char *const *partial; /* values in key order, compared as text; "" or a missing tail matches anything */
    const SkepFilter *filter;
    SkepPage page;
    unsigned segment; /* if `segments` is above 1, only this one of that many disjoint slices */
    unsigned segments;
} SkepPartitionQuery;

/* A stored partition, lent for one call. */
typedef struct {
    const SkepTable *table;
    const char *name;
    SkepPacked values;
    const char *location; /* NULL for a view's */
    const SkepDescriptor *descriptor;
    SkepPacked parameters; /* key, value, key, value */
    gint64 create_time;
    gint64 last_access_time;
    const char *extra; /* JSON text, or NULL */
} SkepPartitionRow;

SkepPartition *skep_partition_from_row(const SkepPartitionRow *row);

/* A SkepPartitionRowFunc that adds each row to SkepPartitions. */
void skep_partition_collect(const SkepPartitionRow *row, gpointer partitions);

/* Visitors may run while a database session is held, so they must neither wait for a client nor call the catalog. */
typedef void (*SkepPartitionRowFunc)(const SkepPartitionRow *row, gpointer data);
typedef void (*SkepPackedFunc)(SkepPacked names, gpointer data);

/* All from one snapshot, in bounded memory. In these calls `out_table` may be NULL, and is set only on success. */
bool skep_partitions_each(SkepCatalog *catalog, const SkepName *table, const SkepPartitionQuery *query,
                          SkepPartitionRowFunc visit, gpointer data, SkepTable **out_table, GError **error);

/* Visits the names, many at a time. */
bool skep_partition_names_each(SkepCatalog *catalog, const SkepName *table, const SkepPartitionQuery *query,
                               SkepPackedFunc visit, gpointer data, SkepTable **out_table, GError **error);

bool skep_partitions_count(SkepCatalog *catalog, const SkepName *table, const SkepPartitionQuery *query,
                           gint64 *out_count, GError **error);

SkepPartition *skep_partition_get(SkepCatalog *catalog, const SkepName *table, const SkepPartitionId *id,
                                  SkepTable **out_table, GError **error);

/* Each write below is all or nothing. Those that take `partitions` complete them in place, and leave in the array
 * only the ones written, in their order. A batch that repeats a partition is INVALID_INPUT. */

typedef struct {
    bool if_not_exists;
    bool skip_quick_statistics;
} SkepPartitionsAdd;

bool skep_partitions_add(SkepCatalog *catalog, const SkepActor *actor, const SkepName *table,
                         SkepPartitions *partitions, const SkepPartitionsAdd *how, SkepTable **out_table,
                         GError **error);

/* Adds one partition that takes everything from its table, and returns it. A view is UNSUPPORTED. */
SkepPartition *skep_partition_append(SkepCatalog *catalog, const SkepActor *actor, const SkepName *table,
                                     const SkepPartitionId *id, bool skip_quick_statistics, SkepTable **out_table,
                                     GError **error);

typedef struct {
    bool if_exists; /* without it, a missing partition is NOT_FOUND */
    bool skip_quick_statistics;
    bool statistics_from_task;
    /* For a batch of one: fail with CONFLICT unless the stored location, parameters and descriptor are these. */
    const SkepPartition *expected;
} SkepPartitionsAlter;

/* A partition that comes without a location keeps its own. */
bool skep_partitions_alter(SkepCatalog *catalog, const SkepActor *actor, const SkepName *table,
                           SkepPartitions *partitions, const SkepPartitionsAlter *how, GError **error);

/* Replaces the partition that has `old_values`. A name or directory that is taken is INVALID_OPERATION. */
bool skep_partition_rename(SkepCatalog *catalog, const SkepActor *actor, const SkepName *table, char *const *old_values,
                           SkepPartition *partition, GError **error);

typedef struct {
    bool if_exists; /* without it, naming a missing partition (by name or values) is NOT_FOUND */
    bool delete_data;
    const SkepPartition *expected; /* for a query of one; as in SkepPartitionsAlter */
} SkepPartitionsDrop;

/* Returns the partitions dropped. */
SkepPartitions *skep_partitions_drop(SkepCatalog *catalog, const SkepActor *actor, const SkepName *table,
                                     const SkepPartitionQuery *query, const SkepPartitionsDrop *how,
                                     SkepTable **out_table, GError **error);

/* Moves the partitions that match `spec` (key to value) and their directories to another table with the same columns
 * and keys. Returns them as they now are; `out_table` is the target. A refusal is INVALID_INPUT. */
SkepPartitions *skep_partitions_exchange(SkepCatalog *catalog, const SkepActor *actor, const SkepName *source,
                                         const SkepName *target, const SkepParams *spec, SkepTable **out_table,
                                         GError **error);
