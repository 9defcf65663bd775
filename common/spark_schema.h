/* The copy of a table's schema that Spark keeps in its parameters, and trusts over the table's own columns. */
#pragma once

#include "common/model.h"

/* A struct in Spark's JSON, with the partition keys last; NULL if the table has none. */
json_t *skep_spark_schema_get(const SkepTable *table);
void skep_spark_schema_set(SkepTable *table, const json_t *schema);

/* Lists the table's partition keys for Spark, spelled as in `schema`. */
void skep_spark_schema_set_keys(SkepTable *table, const json_t *schema);
