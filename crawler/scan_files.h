/* The inside of a scan: scan.c lists, and scan_files.c reads what was listed. */
#pragma once

#include <stdatomic.h>

#include "crawler/glob.h"
#include "crawler/pool.h"
#include "crawler/scan.h"
#include "crawler/target_rules.h"

typedef struct {
    const SkepCrawl *crawl;
    SkepReadContext context;
    SkepShapeSet *shapes;
    SkepPool *pool;
    GAsyncQueue *stream_turns;    /* a token for each large file that may be read from end to end at one time */
    const SkepGlobs *globs;       /* NULL if there are none */
    const SkepTargetRules *rules; /* likewise */
    guint64 seed;                 /* a hash of whatever changes what readers find */
    _Atomic(GError *) failure;
    _Atomic(GError *) refusal; /* the first file that could not be read for lack of rights */
    atomic_llong folders, files, files_read, files_known, bytes;
} SkepScan;

/* Takes the error. The first one fails the scan. */
void skep_scan_fail(SkepScan *scan, GError *error);
bool skep_scan_has_stopped(SkepScan *scan);

/* The shape for a file or table folder that a reader failed on. NULL if it has vanished or the scan has now failed. */
const SkepShape *skep_scan_explain_failure(SkepScan *scan, const GError *error);

/* The files of one folder, on their way into the tree. */
typedef struct SkepFileList SkepFileList;

SkepFileList *skep_file_list_new(SkepScan *scan, SkepFolder *folder);
void skep_file_list_free(SkepFileList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepFileList, skep_file_list_free)

/* `name` is "" if the folder is itself the file. */
void skep_file_list_add(SkepFileList *list, const char *name, const SkepEntry *entry);

/* Takes the list. Reads those of its files that are not remembered, sharing them among the workers if they are many,
 * and then fills in the folder. */
void skep_file_list_read(SkepFileList *list, const SkepScope *scope, SkepSource *source);
