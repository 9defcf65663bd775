/* The values of one Parquet column, a page at a time. It is enough for Delta's checkpoints: strings and 64-bit
 * integers on a path where nothing repeats, plain or through a dictionary. */
#pragma once

#include "crawler/formats/parquet_footer.h"

typedef struct SkepParquetColumn SkepParquetColumn;

/* Borrows `source`, and is done with `footer` on return. Fails with NOT_FOUND if there is no such column. */
SkepParquetColumn *skep_parquet_column_open(SkepSource *source, const SkepParquetFooter *footer, const char *path,
                                            GError **error);
void skep_parquet_column_free(SkepParquetColumn *column);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepParquetColumn, skep_parquet_column_free)

/* Lends the next row's bytes until the next call; their `at` is NULL for a null. Reading past the end is DAMAGED. */
bool skep_parquet_column_next(SkepParquetColumn *column, SkepBytes *out_value, GError **error);

/* Passes over the rest of a run of nulls, if the column stands in one, and returns how many rows that was. */
gint64 skep_parquet_column_skip_nulls(SkepParquetColumn *column);
