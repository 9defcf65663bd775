/* What a scan found: a tree of folders, each with its files summed up by shape. Single files are not kept, so memory
 * grows with the number of folders. */
#pragma once

#include "common/model.h"
#include "crawler/formats/shape.h"

typedef struct {
    gint64 files;
    gint64 bytes;
    gint64 rows; /* negative if some file's are unknown */
    bool estimated;
} SkepTotals;

void skep_totals_add(SkepTotals *totals, const SkepTotals *more);

/* Files of one folder that have one shape. */
typedef struct {
    const SkepShape *shape;
    char *name; /* of the first; NULL where the node is itself the file or the table */
    SkepTotals totals;
} SkepFiles;

typedef enum {
    SKEP_FOLDER_UNLISTED, /* only on the way to something that was listed */
    SKEP_FOLDER_LISTED,
    SKEP_FOLDER_SKIPPED, /* excluded or unreadable: nothing is known of what it holds */
    SKEP_FOLDER_TABLE,   /* of a folder format, such as Delta */
    SKEP_FOLDER_FILE,    /* a single file that stands for itself */
} SkepFolderKind;

typedef struct SkepFolder SkepFolder;

struct SkepFolder {
    SkepFolder *parent;
    GPtrArray *children; /* of SkepFolder, by name; NULL for none */
    SkepFiles *files;    /* by name */
    unsigned file_count;
    SkepFolderKind kind;
    bool has_empty_file; /* which may be about to be written, so the folder is not gone */
    bool in_flux;        /* something in it vanished during the scan, and what replaced that may not have been seen */
    bool has_unread;     /* here or below, something that may be data could not be read this time */
    bool has_files;      /* here or below, usable or not */
    bool has_data;       /* here or below, and usable */
    char *problem;       /* why it was skipped, unless the user asked for that */
    const SkepTable *registered;
    char name[]; /* at the top, the location of the file system or bucket */
};

/* The tree's root is nameless, and its children are file systems and buckets. */
SkepFolder *skep_folder_new_root(void);
void skep_folder_free(SkepFolder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepFolder, skep_folder_free)

/* Forgets all that was found at and below it, so that it can be scanned again. */
void skep_folder_reset(SkepFolder *folder);

static inline unsigned skep_folder_child_count(const SkepFolder *folder)
{
    return folder->children ? folder->children->len : 0;
}

static inline SkepFolder *skep_folder_child_at(const SkepFolder *folder, unsigned index)
{
    return g_ptr_array_index(folder->children, index);
}

SkepFolder *skep_folder_find_child(const SkepFolder *folder, const char *name);
SkepFolder *skep_folder_ensure_child(SkepFolder *folder, const char *name);

/* For many children in no order: append them all, then sort. */
SkepFolder *skep_folder_append_child(SkepFolder *folder, const char *name);
void skep_folder_sort_children(SkepFolder *folder);

/* The folder at a normalised location, made along with those above it. */
SkepFolder *skep_folder_ensure(SkepFolder *root, const char *location);

/* The folder at a location if there is one, else the nearest above it. `out_rest` lends the path that is left. */
SkepFolder *skep_folder_nearest(SkepFolder *root, const char *location, const char **out_rest);

/* Whether a scan looked where `location` is and saw no file at or below it. */
bool skep_folder_shows_empty(SkepFolder *root, const char *location);

/* 1 for a file system or bucket. */
unsigned skep_folder_depth(const SkepFolder *folder);

/* Appends the path from `ancestor` down to `folder`, with a slash before each name that needs one. */
void skep_folder_append_path(GString *path, const SkepFolder *ancestor, const SkepFolder *folder);

/* `name` is that of a file in the folder, or NULL. */
char *skep_folder_location(const SkepFolder *folder, const char *name);

/* Whether the folder itself holds a usable file. */
bool skep_folder_holds_data(const SkepFolder *folder);

/* Sets `has_unread`, `has_files` and `has_data` at and below `folder`. */
void skep_folder_sum_up(SkepFolder *folder);

/* Whether engines, and so the crawler, pass over a file or folder of this name. */
bool skep_name_is_hidden(const char *name, size_t length);

/* Where the first hidden name of a relative path starts, or NULL. */
const char *skep_path_find_hidden(const char *path);
