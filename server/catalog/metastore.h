/* The crawler's metastore, filled by the catalog itself. */
#pragma once

#include "common/metastore.h"
#include "server/catalog/catalog.h"

/* Its writes are recorded under the crawler's name. */
SkepMetastore *skep_catalog_metastore_new(SkepCatalog *catalog, const char *crawler);
