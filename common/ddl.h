/* SQL for a table, in the dialect of an engine. Names and values are quoted, whatever they hold. */
#pragma once

#include "common/error.h"
#include "common/model.h"

typedef enum {
    SKEP_DIALECT_HIVE,
    SKEP_DIALECT_SPARK,
    SKEP_DIALECT_TRINO,
    SKEP_DIALECT_ATHENA,
} SkepDialect;

/* From "hive", "spark", "trino" or "athena". Fails with INVALID_INPUT. */
bool skep_dialect_parse(const char *name, SkepDialect *out, GError **error);

/* The statements that register the table, each ending in ";\n". Partitions are not among them. Parameters appear as
 * they are, so mask secrets first. Where the engine has no way to say it, the result is a comment that says so. */
char *skep_ddl_create(const SkepTable *table, SkepDialect dialect);

/* A query for the table's first rows. */
char *skep_ddl_select(const SkepTable *table, SkepDialect dialect);
