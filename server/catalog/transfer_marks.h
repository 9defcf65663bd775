/* What each object was like when skep and another metastore last agreed on it; see server/transfer/README.md. */
#pragma once

#include "server/catalog/catalog.h"

/* An object of key to fingerprint: for those of `keys` that have one, or with NULL for all. */
json_t *skep_transfer_marks_get(SkepCatalog *catalog, const char *scope, const char *kind, const SkepNames *keys,
                                GError **error);

/* `marks` is an object of key to fingerprint, in which null removes one. NULL removes the scope's, of every kind. */
bool skep_transfer_marks_put(SkepCatalog *catalog, const SkepActor *actor, const char *scope, const char *kind,
                             const json_t *marks, GError **error);
