/* All that the crawler asks of a metastore. A Thrift client fills it in the CLI and the catalog fills it in the
 * server. One thread uses it at a time. Nothing here makes, moves or deletes a data file. */
#pragma once

#include "common/error.h"
#include "common/model.h"

typedef struct SkepMetastore SkepMetastore;

/* The partition is lent for the call. */
typedef void (*SkepPartitionFunc)(const SkepPartition *partition, gpointer data);

typedef struct {
    /* Also give the table's new columns to all its partitions, in the same step. */
    bool cascade;
    /* If set, write only while the stored table has this parameter with this value; otherwise fail with CONFLICT. */
    const char *expected_key;
    const char *expected_value;
} SkepMetastoreAlter;

struct SkepMetastore {
    /* Does nothing if it exists. */
    bool (*create_database)(SkepMetastore *self, const char *database, GError **error);

    /* Every table of a database; NOT_FOUND if there is no such database. */
    SkepTables *(*get_tables)(SkepMetastore *self, const char *database, GError **error);
    /* The same, but it may leave out those that lie neither at, above nor below one of `folders`. May be NULL. */
    SkepTables *(*get_tables_around)(SkepMetastore *self, const char *database, char *const *folders, GError **error);
    SkepTable *(*get_table)(SkepMetastore *self, const char *database, const char *table, GError **error);

    bool (*create_table)(SkepMetastore *self, const SkepTable *table, GError **error);

    /* Column types may change in any way: the crawler has its own, stricter rules. */
    bool (*alter_table)(SkepMetastore *self, const SkepTable *table, const SkepMetastoreAlter *how, GError **error);
    bool (*drop_table)(SkepMetastore *self, const SkepTable *table, GError **error);

    /* Visits the partitions named, or all of them if `names` is NULL. Equal descriptors usually share a pointer. */
    bool (*each_partition)(SkepMetastore *self, const SkepTable *table, const SkepNames *names, SkepPartitionFunc visit,
                           gpointer data, GError **error);

    /* These take any number and may commit in several batches. Adding one that exists, or dropping one that does
     * not, is no error: another crawl may have come first. */
    bool (*add_partitions)(SkepMetastore *self, const SkepTable *table, const SkepPartitions *partitions,
                           GError **error);
    bool (*alter_partitions)(SkepMetastore *self, const SkepTable *table, const SkepPartitions *partitions,
                             GError **error);
    bool (*drop_partitions)(SkepMetastore *self, const SkepTable *table, const SkepNames *names, GError **error);

    void (*free)(SkepMetastore *self);
};

static inline void skep_metastore_free(SkepMetastore *metastore)
{
    metastore->free(metastore);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepMetastore, skep_metastore_free)
