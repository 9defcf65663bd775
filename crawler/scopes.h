/* Where a crawl looks: its targets and tables, or as little of them as some named folders call for. */
#pragma once

#include "crawler/scan.h"

/* Past this many named folders, one look at their whole target is cheaper. */
#define SKEP_MAX_SCOPES 2000

/* The registered tables that bear on a crawl. */
typedef struct {
    SkepTables *in_database; /* all of the crawl's database */
    SkepTables *named;       /* those of the option `tables` */
    bool has_database;
    bool is_partial; /* `in_database` may hold only the tables around some folders */
} SkepRegistered;

/* Replaces what it holds. Locations are normalised; a table with none is kept for its name.
 * With `around`, only the tables at, above and below those folders are needed. */
bool skep_registered_load(SkepRegistered *registered, const SkepCrawl *crawl, char *const *around, GError **error);
void skep_registered_clear(SkepRegistered *registered);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SkepRegistered, skep_registered_clear)

/* The deepest table at or above `location` that the crawl may add to, or NULL. */
const SkepTable *skep_registered_owner(const SkepRegistered *registered, const char *location);

/* An array of SkepScope, none of them within another. */
typedef GArray SkepScopes;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepScopes, g_array_unref)

SkepScopes *skep_scopes_new(void);

static inline const SkepScope *skep_scope_at(const SkepScopes *scopes, unsigned index)
{
    return &g_array_index(scopes, SkepScope, index);
}

/* Copies its arguments. Says whether the scopes now cover more. */
bool skep_scopes_add(SkepScopes *scopes, const char *location, const char *target, bool must_exist);

/* Lends the outermost of the crawl's own targets that holds `location`, or NULL. */
const char *skep_crawl_target_of(const SkepCrawl *crawl, const char *location);

SkepScopes *skep_scopes_of(const SkepCrawl *crawl, const SkepRegistered *registered);
