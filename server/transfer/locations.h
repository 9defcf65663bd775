/* The locations in records: rewriting them, and finding the warehouse roots that they need. */
#pragma once

#include "server/transfer/records.h"

/* Normalised locations: from, to, from, to. */
typedef SkepNames SkepRewrites;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepRewrites, g_ptr_array_unref)

/* From rules written FROM=TO, which end with NULL. Fails with INVALID_INPUT. */
SkepRewrites *skep_rewrites_parse(const char *const *rules, GError **error);
SkepRewrites *skep_rewrites_reversed(const SkepRewrites *rewrites);

/* Rewrites each location at or below a FROM by the longest that fits, in the parameters that hold one too. */
void skep_rewrites_apply(const SkepRewrites *rewrites, json_t *records);

/* Whether a location lies at or below a TO. */
bool skep_rewrites_lead_to(const SkepRewrites *rewrites, const char *location);

/* Sees to it that a managed directory lies below one of `present` or `needed`. What it adds is the first of the
 * `preferred` that lies above the directory, which may be NULL, or else the directory's parent. False if skep cannot
 * reach such a location at all. */
bool skep_roots_cover(SkepNames *needed, char *const *present, const char *directory, const char *const *preferred,
                      size_t count);
