/* A crawl: list and read files, decide the tables, plan the changes, and write them. crawler/README.md has the design.
 */
#pragma once

#include "common/metastore.h"
#include "common/storage/storage.h"
#include "crawler/formats/shape.h"
#include "crawler/memory.h"
#include "crawler/options.h"

typedef struct {
    const char *phase; /* "reading", "planning" or "writing" */
    gint64 folders;
    gint64 files;      /* listed so far */
    gint64 files_read; /* the rest were remembered or are waiting */
    gint64 bytes;      /* of the files listed */
    gint64 partitions_written;
} SkepCrawlProgress;

/* Called on the thread that started the crawl, about five times a second. */
typedef void (*SkepProgressFunc)(const SkepCrawlProgress *progress, gpointer data);

/* The files of one shape in one of a table's folders, and what the plan makes of them. Lent for one call. */
typedef struct {
    const char *location; /* of the first */
    gint64 count;
    const SkepShape *shape;
    const char *misfit;  /* why they do not fit the table; NULL if they do */
    bool needs_change;   /* they would, after a change to it that the options forbid */
    bool columns_judged; /* false in somebody else's table, where only their format is */
} SkepJudgedFiles;

/* Everything is borrowed. Only `options` and `storage` are required. */
typedef struct {
    const SkepCrawlOptions *options;
    SkepStorage *storage;
    SkepMetastore *metastore; /* NULL stands for an empty catalog, and implies `dry_run` */
    SkepFileMemory *memory;
    const char *name; /* of the saved crawler, for the table parameter UPDATED_BY_CRAWLER */
    bool dry_run;
    bool explain;

    /* Look only at these folders, in which files came, changed or went. Those outside the targets are ignored. A
     * partition that fits its registered table costs one listing and a few calls. For anything else (a new table, a
     * new column) the crawl widens by itself to that table or that target. */
    char *const *folders;

    /* For a crawl of everything that runs beside crawls of folders. It is called, with `progress_data`, when reading
     * ends, and returns once those are held off. It gives what they looked at meanwhile, which is then listed again so
     * that an older listing undoes none of their changes. */
    GStrv (*take_turn)(gpointer data, GError **error);
    SkepNames *out_seen; /* if set, receives the folders that were looked at, even if the crawl fails */

    SkepTables *out_tables; /* if set, receives the definition of each table found, held back or not */
    void (*judged)(const SkepJudgedFiles *files, gpointer data); /* if set, is called with `progress_data` */
    SkepProgressFunc progress;
    gpointer progress_data;
    GCancellable *cancellable;
} SkepCrawl;

/* Returns the report that docs/crawling.md describes:
 *
 *   {"database", "dry_run", "seconds",
 *    "counts": {"folders", "files", "files_read", "bytes", "warnings", "tables_created", "tables_updated",
 *               "tables_deleted", "tables_deprecated", "tables_held_back", "partitions_added", "partitions_updated",
 *               "partitions_deleted", "partitions_deprecated", "partitions_held_back"},
 *    "tables": [{"database", "name", "location", "format", "columns": [{"name", "type"}], "partition_keys": [...],
 *                "action": "created" | "updated" | "unchanged" | "held_back" | "skipped" | "missing" | "deprecated" |
 *                          "deleted",
 *                "files", "bytes", "rows" (absent if unknown), "rows_exact", "readable_by": ["spark", "trino"],
 *                "partitions": {"found", "added", "updated", "deleted", "deprecated", "held_back"}}],
 *    "changes": [{"table", "kind", "message", "applied"}],
 *    "warnings": [{"path", "message"}],
 *    "explanations": [{"path", "decision": "table" | "partitions" | "column" | "nothing", "reason"}]}
 *
 * The kinds of change are table_created, table_missing, column_added, column_changed, column_removed,
 * definition_changed, partitions_added, partitions_missing and partitions_withdrawn. The last three lists are each cut
 * at 10,000 entries, and explanations are made only if asked for.
 *
 * Nothing is written until all is read and planned, and whatever a crawl leaves half written the next completes. */
json_t *skep_crawl_run(const SkepCrawl *crawl, GError **error);

/* To share a large crawl among servers: split it, let any server read each part into a memory that they share, and
 * then run it as usual, which lists the files again but finds them remembered. The parts only save time, so one that
 * is lost or read twice does no harm. */

/* Folders that do not overlap and together hold most of the files: `wanted` or more if it can, and far more if one
 * folder has that many children, so a caller may want to group them. May be empty. */
GStrv skep_crawl_split(const SkepCrawl *crawl, unsigned wanted, GError **error);

/* Reads all below these folders into `crawl->memory`. Uses no metastore. */
bool skep_crawl_read_parts(const SkepCrawl *crawl, char *const *parts, GError **error);
