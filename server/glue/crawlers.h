/* Glue's crawlers and classifiers, which are skep's saved ones. */
#pragma once

#include "server/glue/call.h"

typedef bool (*SkepGlueCrawlerEdit)(SkepGlueCall *call, json_t *crawler, GError **error);

/* Reads the crawler, lets `edit` change it and saves it, starting over if somebody else was quicker. */
bool skep_glue_crawler_edit(SkepGlueCall *call, const char *name, SkepGlueCrawlerEdit edit, GError **error);

/* One page of the crawlers that `wanted` admits, or of all if it is NULL. Sets the reply's NextToken. */
json_t *skep_glue_crawlers_page(SkepGlueCall *call, bool (*wanted)(const SkepGlueCall *call, const json_t *crawler),
                                GError **error);

/* Adds State, CrawlElapsedTime and LastCrawl. */
void skep_glue_crawler_show_runs(const json_t *crawler, json_t *shown);

/* Adds Name, Version, CreationTime and LastUpdated, of a crawler or a classifier. */
void skep_glue_show_saved(const json_t *saved, json_t *shown);

/* Sets a timestamp from the milliseconds at `key` of `from`, if it has any. */
void skep_glue_copy_time(json_t *to, const char *member, const json_t *from, const char *key);
