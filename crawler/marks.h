/* The parameters by which a crawl knows its own tables and what it last wrote there. */
#pragma once

#include "common/clock.h"
#include "common/model.h"

#define SKEP_MARK_FORMAT "skep.crawler.format"         /* on every table that a crawl made */
#define SKEP_MARK_LEVELS "skep.crawler.levels"         /* its partition folders, in the words of level.h */
#define SKEP_MARK_PARAMETERS "skep.crawler.parameters" /* the keys that are the crawler's; people own the rest */
#define SKEP_MARK_LOCATION "skep.crawler.location"     /* where it belongs, until it has been moved there */
#define SKEP_MARK_FAILS "skep.crawler.unreadable_by"
#define SKEP_MARK_SUSPENDED "skep.crawler.suspended"       /* made unreadable, because it would be misread */
#define SKEP_MARK_POINTER "skep.crawler.metadata_location" /* the Iceberg pointer as a crawl last set it */

/* Glue's own. */
#define SKEP_MARK_CRAWLER "UPDATED_BY_CRAWLER"
#define SKEP_MARK_DEPRECATED "DEPRECATED_BY_CRAWLER"

static inline bool skep_table_is_crawled(const SkepTable *table)
{
    return skep_params_get(table->parameters, SKEP_MARK_FORMAT) != NULL;
}

static inline void skep_mark_deprecated(SkepParams *parameters)
{
    skep_params_set_integer(parameters, SKEP_MARK_DEPRECATED, skep_now_ms());
}
