/* skep's own catalog as records: the server's end of the side in cli/server_side.c. */
#pragma once

#include "server/transfer/records.h"

/* Of tables or partitions: those of `keys`, or with NULL the batch that follows `after`. Of statistics: those of
 * `keys`. Of any other kind: the whole shelf. Databases, tables and partitions come with their stamps. */
json_t *skep_store_read(SkepCatalog *catalog, const SkepShelf *shelf, const SkepNames *keys, const char *after,
                        GError **error);

/* Of tables or partitions. */
bool skep_store_count(SkepCatalog *catalog, const SkepShelf *shelf, gint64 *out_count, GError **error);

/* As SkepSide's `add` and `change`. They store what they are given, times included, and touch no file. */
bool skep_store_add(SkepCatalog *catalog, const SkepActor *actor, const SkepShelf *shelf, const json_t *records,
                    GError **error);
bool skep_store_change(SkepCatalog *catalog, const SkepActor *actor, const SkepShelf *shelf, const char *key,
                       json_t *record, const json_t *stored, GError **error);

/* Gives each record its stamp. */
void skep_store_stamp(json_t *records);
