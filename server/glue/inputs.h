/* Glue's structures as the model. Each takes a request's input or the same object as Glue gives it back, and leaves
 * the creation time out. Tables are in table_json.h. */
#pragma once

#include "server/catalog/functions.h"
#include "server/catalog/statistics.h"

SkepDatabase *skep_glue_database_from_json(const char *catalog, const json_t *input);

/* `name` gives the function's own name only if `input` has none. */
SkepFunction *skep_glue_function_from_json(const SkepName *name, const json_t *input);

/* Takes `descriptor`. */
SkepPartition *skep_glue_partition_from_json(const json_t *values, const json_t *input, SkepDescriptor *descriptor);

/* Appends one ColumnStatistics. `partition` may be NULL. */
bool skep_glue_statistics_from_json(SkepStatistics *statistics, const char *partition, const json_t *json,
                                    GError **error);
