/* Partitions on their way into a locked table. Private to the catalog. */
#pragma once

#include "server/catalog/sql.h"

typedef struct {
    SkepSession *session;
    SkepTable *table;
    SkepPartitions *partitions; /* the caller's */
    SkepNames *names;           /* theirs, in the same order */
    gint64 now;

    /* Neighbours nearly always share a descriptor, so the last one settled is kept. */
    SkepDescriptor *last_given;
    SkepDescriptor *last_stored;
    SkepDescriptor *last_settled;
} SkepPartitionBatch;

/* Begins the write, locks the table and names the partitions, refusing a repeated one. */
bool skep_batch_begin(SkepPartitionBatch *batch, SkepCatalog *catalog, const SkepActor *actor, const SkepName *table,
                      SkepPartitions *partitions, GError **error);

/* The two halves of that, for a caller that needs the table to make its partitions. */
bool skep_batch_lock(SkepPartitionBatch *batch, SkepCatalog *catalog, const SkepActor *actor, const SkepName *table,
                     GError **error);
bool skep_batch_fill(SkepPartitionBatch *batch, SkepPartitions *partitions, GError **error);
void skep_batch_clear(SkepPartitionBatch *batch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SkepPartitionBatch, skep_batch_clear)

/* Keeps only the partitions whose names are in `names`, or only those whose names are not. */
void skep_batch_keep(SkepPartitionBatch *batch, GHashTable *names, bool those_in);

/* Fills in one partition's defaults. `stored` is the one that it replaces, or NULL. */
bool skep_batch_complete(SkepPartitionBatch *batch, unsigned index, const SkepPartition *stored, GError **error);
