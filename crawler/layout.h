/* Decides which folders are tables and which are their partitions. docs/crawling-rules.md has the rules. */
#pragma once

#include "crawler/options.h"
#include "crawler/report.h"

/* A table that the folders suggest. It is a registered one if its folder says so. */
typedef struct {
    SkepFolder *folder;
    char *levels;      /* the words of level.h; "" without partitions */
    GPtrArray *leaves; /* the SkepFolder of each partition in path order, or else just `folder` */
    char *reason;
    char *name; /* given by skep_name_tables() */
} SkepCandidate;

/* Owns its SkepCandidate elements. */
typedef GPtrArray SkepCandidates;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepCandidates, g_ptr_array_unref)

SkepCandidates *skep_candidates_new(void);

typedef struct {
    const SkepCrawlOptions *options;
    SkepReport *report;
    unsigned forced_depth; /* as skep_folder_depth() counts; 0 for none */
    SkepCandidates *candidates;
} SkepLayout;

/* Ties a registered table to its folder, so that it keeps its location and keys. Says whether the tree has it. */
bool skep_layout_pin(SkepFolder *root, const SkepTable *table);

/* Adds the tables at and below `folder`, and warns of the files there that cannot be used. */
void skep_layout_find(const SkepLayout *layout, SkepFolder *folder);

/* Whether `path`, below a registered table's location, is one of its partitions or on the way to some. This goes by
 * names alone, and is false where they do not settle it. */
bool skep_layout_path_is_partition(const SkepTable *table, const char *path);

/* Gives each candidate the name of its registered table, or one that is not in `taken`, a set of borrowed names
 * to which the new ones are added. */
void skep_name_tables(SkepCandidates *candidates, GHashTable *taken, const char *prefix);
