#pragma once

#include "hms_catalogs_types.h"
#include "server/catalog/catalogs.h"

HmsCatalog *skep_hms_catalog_new(const SkepCatalogEntry *entry);

/* Borrows from `catalog`. */
SkepCatalogEntry skep_hms_catalog_read(const HmsCatalog *catalog);
