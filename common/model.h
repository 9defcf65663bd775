/* Databases, tables and partitions, as the catalog, its front doors and the crawler all see them.
 *
 * Each object owns its strings and containers. `_new` gives empty containers, and they are never NULL unless a
 * comment says so. An absent string is NULL. Times are seconds since 1970.
 *
 * `extra` is NULL or a JSON object of sections ("hive", "glue"), each holding fields that only one protocol knows.
 * A write replaces the sections it brings, an empty one removing it, and the catalog keeps the others. So such fields
 * survive a read-modify-write through another door. */
#pragma once

#include "common/json.h"
#include "common/memo.h"
#include "common/params.h"

#define SKEP_DEFAULT_CATALOG "hive"
#define SKEP_MANAGED_TABLE "MANAGED_TABLE"
#define SKEP_EXTERNAL_TABLE "EXTERNAL_TABLE"
#define SKEP_VIRTUAL_VIEW "VIRTUAL_VIEW"

/* Parameters that engines give a meaning. */
#define SKEP_ICEBERG_POINTER "metadata_location"
#define SKEP_ICEBERG_PREVIOUS "previous_metadata_location"
#define SKEP_SPARK_PROVIDER "spark.sql.sources.provider"
#define SKEP_STATS_ACCURATE "COLUMN_STATS_ACCURATE"

/* Borrowed names, in any case. A NULL catalog is the default one; `table` is unused where a database is meant. */
typedef struct {
    const char *catalog;
    const char *database;
    const char *table;
} SkepName;

typedef struct {
    char *name;
    char *type;
    char *comment;
    SkepParams *parameters; /* Glue only. NULL in a write keeps those of the stored column of this name. */
} SkepColumn;

/* An array of SkepColumn, by value. */
typedef GArray SkepColumns;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepColumns, g_array_unref)

SkepColumns *skep_columns_new(void);
SkepColumns *skep_columns_copy(const SkepColumns *columns);
SkepColumn *skep_columns_add(SkepColumns *columns, const char *name, const char *type, const char *comment);

/* Whether names and types agree, in order. Comments and parameters do not count. */
bool skep_columns_agree(const SkepColumns *a, const SkepColumns *b);

/* The position of the column with this name in any case, or -1. */
int skep_columns_find(const SkepColumns *columns, const char *name);

static inline SkepColumn *skep_column_at(const SkepColumns *columns, unsigned index)
{
    return &g_array_index(columns, SkepColumn, index);
}

/* How files are read: a storage descriptor less its location. Counted by reference, since a table's partitions
 * share one. Once shared it must not change: copy it first. */
typedef struct {
    SkepColumns *columns;
    char *input_format;
    char *output_format;
    char *serde_name;
    char *serde_library;
    SkepParams *serde_parameters;
    SkepParams *parameters;
    bool compressed;
    bool stored_as_subdirectories;
    int bucket_count;
    GStrv bucket_columns; /* NULL for none */
    json_t *sort_columns; /* NULL for none, or [{"name": "a", "order": 1}] */
    json_t *skew;         /* NULL for none, or {"columns": ["a"], "values": [["1"]],
                             "locations": [{"values": ["1"], "location": "..."}]} */
    json_t *extra;
    SkepMemo memo;
} SkepDescriptor;

SkepDescriptor *skep_descriptor_new(void);
SkepDescriptor *skep_descriptor_copy(const SkepDescriptor *descriptor);
SkepDescriptor *skep_descriptor_ref(const SkepDescriptor *descriptor);
void skep_descriptor_unref(SkepDescriptor *descriptor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepDescriptor, skep_descriptor_unref)

typedef struct {
    char *catalog;
    char *name;
    char *description;
    char *location;
    char *managed_location;
    char *owner;
    char *owner_type; /* USER, ROLE or GROUP */
    gint64 create_time;
    SkepParams *parameters;
    json_t *extra;
    gint64 version; /* set by the catalog; grows with each write */
} SkepDatabase;

SkepDatabase *skep_database_new(void);
void skep_database_free(SkepDatabase *database);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepDatabase, skep_database_free)

/* One version of a table. Counted by reference; those the catalog hands out are shared and must not change. */
typedef struct {
    char *catalog;
    char *database;
    char *name;
    char *type; /* SKEP_MANAGED_TABLE and its kin */
    char *owner;
    char *owner_type;
    char *location;
    SkepDescriptor *descriptor;
    SkepColumns *partition_keys;
    SkepParams *parameters; /* the table's comment is the parameter "comment" */
    char *view_original_text;
    char *view_expanded_text;
    gint64 create_time;
    gint64 last_access_time;
    int retention;
    json_t *extra;

    /* Set by the catalog. */
    gint64 id;      /* survives a rename and is never reused */
    gint64 version; /* 0 at creation, plus one for each write */
    gint64 update_time;
    char *author; /* who wrote this version */
    char *via;    /* and through what: "thrift", "glue", "rest", "crawler" */
    SkepMemo memo;
} SkepTable;

SkepTable *skep_table_new(void);

/* A copy that may be changed, descriptor included. */
SkepTable *skep_table_copy(const SkepTable *table);
SkepTable *skep_table_ref(const SkepTable *table);
void skep_table_unref(SkepTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepTable, skep_table_unref)

bool skep_table_is_view(const SkepTable *table);
bool skep_table_is_iceberg(const SkepTable *table);

/* Whether the catalog owns the files. Either sign of an external table, its type or EXTERNAL=TRUE, means no. */
bool skep_table_is_managed(const SkepTable *table);

static inline SkepName skep_table_name(const SkepTable *table)
{
    return (SkepName){table->catalog, table->database, table->name};
}

typedef struct {
    GStrv values;
    char *location;
    SkepDescriptor *descriptor; /* NULL in a write stands for the table's */
    SkepParams *parameters;
    gint64 create_time;
    gint64 last_access_time;
    json_t *extra;
} SkepPartition;

/* Its `values` and `descriptor` are NULL. */
SkepPartition *skep_partition_new(void);
SkepPartition *skep_partition_copy(const SkepPartition *partition);
void skep_partition_free(SkepPartition *partition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepPartition, skep_partition_free)

/* Arrays of pointers. The first two own their elements; SkepNames owns strings. */
typedef GPtrArray SkepPartitions;
typedef GPtrArray SkepTables;
typedef GPtrArray SkepNames;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepPartitions, g_ptr_array_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepTables, g_ptr_array_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepNames, g_ptr_array_unref)

SkepPartitions *skep_partitions_new(void);
SkepTables *skep_tables_new(void);
SkepNames *skep_names_new(void);
