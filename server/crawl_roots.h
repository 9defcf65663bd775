/* A crawler that was made or previewed over HTTP reads local files only under the folders that the operator named,
 * with --crawl-root or --crawl. Otherwise a token would read any file that the server can. */
#pragma once

#include "crawler/options.h"
#include "server/services.h"

/* The local folders among those settings, as locations. Fails with INVALID_INPUT if one is no location. */
GStrv skep_crawl_roots(const SkepSettings *settings, GError **error);

/* Fails with DENIED if a target lies outside the roots, and with UNSUPPORTED if no driver serves it.
 * Registered tables can move, so theirs are left to the storage below. */
bool skep_crawl_roots_check(const SkepServices *services, const SkepCrawlOptions *options, GError **error);

/* The storage to run such a crawl on. It checks each folder and file as it is opened. Free it after the crawl. */
SkepStorage *skep_crawl_roots_storage(const SkepServices *services, GError **error);
