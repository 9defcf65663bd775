/* The copy of a table's schema that Spark keeps in its parameters, and trusts over the table's own columns. */
#pragma once

#include "common/model.h"

/* A struct in Spark's JSON, with the partition keys last; NULL if the table has none. */
json_t *skep_spark_schema_get(const SkepTable *table);
void skep_spark_schema_set(SkepTable *table, const json_t *schema);

/* Lists the table's partition keys for Spark, spelled as in `schema`. */
void skep_spark_schema_set_keys(SkepTable *table, const json_t *schema);

/* Makes in Spark's copy the changes that lead from the columns, keys and location of `before` to those of `after`.
 * What the edit leaves alone keeps all that only Spark knows, such as the case of names. An edit that brings a changed
 * copy of its own is taken at its word. */
void skep_spark_schema_follow(const SkepTable *before, SkepTable *after);

/* Renames a field and notes its first name, which is still the one in the files. */
void skep_spark_field_rename(json_t *field, const char *name);

/* Lends that name; NULL if the field was never renamed. */
const char *skep_spark_field_first_name(const json_t *field);
