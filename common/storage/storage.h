/* Files, wherever they are. A location's scheme picks the driver. Locations are normalised (common/location.h).
 * One SkepStorage serves any number of threads. */
#pragma once

#include <gio/gio.h>

#include "common/error.h"

typedef struct SkepStorage SkepStorage;
typedef struct SkepSettings SkepSettings;

/* `settings` gives the endpoint, region and credentials of single buckets, and may be NULL. */
SkepStorage *skep_storage_new(const SkepSettings *settings);
void skep_storage_free(SkepStorage *storage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepStorage, skep_storage_free)

/* A view of `storage`, which must outlive it, that lists, examines and opens local files only at or under `roots`,
 * wherever links lead. Anything else is DENIED. `roots` ends with NULL, and is copied. Free it as any other. */
SkepStorage *skep_storage_confine(const SkepStorage *storage, const char *const *roots);

/* Whether `storage` may read this location, which need not exist. Fails with DENIED. */
bool skep_storage_may_read(const SkepStorage *storage, const char *location, GError **error);

/* Whether a driver serves this scheme. For any other, the calls below fail with UNSUPPORTED. */
bool skep_storage_supports(const char *location);

/* Those schemes in words, for a refusal. */
extern const char skep_storage_schemes[];

typedef enum {
    SKEP_ENTRY_ABSENT,
    SKEP_ENTRY_FILE,
    SKEP_ENTRY_DIRECTORY,
} SkepEntryKind;

typedef struct {
    const char *path; /* relative to the listed directory, with no trailing slash */
    SkepEntryKind kind;
    gint64 size;
    gint64 modified_ns;
    guint64 stamp; /* changes whenever the content may have */
    bool archived; /* must be restored before it can be read */
} SkepEntry;

/* The entry is lent for the call. Returning false ends the listing early, which is no error. */
typedef bool (*SkepEntryFunc)(const SkepEntry *entry, gpointer data);

typedef enum {
    SKEP_LIST_CHILDREN,              /* the files and directories directly inside */
    SKEP_LIST_CHILDREN_AND_VANISHED, /* and, as ABSENT, those that went while they were being listed */
    SKEP_LIST_FILES,                 /* every file at any depth */
} SkepListDepth;

/* In no particular order. A missing local directory or bucket is NOT_FOUND; an empty S3 prefix lists nothing. */
bool skep_storage_list(SkepStorage *storage, const char *directory, SkepListDepth depth, SkepEntryFunc visit,
                       gpointer data, GCancellable *cancellable, GError **error);

/* Nothing being there is no error: the kind is then SKEP_ENTRY_ABSENT. `path` is left NULL. */
bool skep_storage_stat(SkepStorage *storage, const char *location, SkepEntry *out_entry, GCancellable *cancellable,
                       GError **error);

/* A file open for ranged reads, by one thread at a time. Opening an S3 object costs no request. */
typedef struct SkepFile SkepFile;

/* `size` is the one that the listing gave. */
SkepFile *skep_file_open(SkepStorage *storage, const char *location, gint64 size, GCancellable *cancellable,
                         GError **error);
void skep_file_close(SkepFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepFile, skep_file_close)

gint64 skep_file_size(const SkepFile *file);

/* Whether each read is a network request, so that one large read beats two small ones. */
bool skep_file_is_remote(const SkepFile *file);

/* Reads exactly `length` bytes. A file that has vanished is NOT_FOUND; one that has changed is CONFLICT. */
bool skep_file_read(SkepFile *file, gint64 offset, size_t length, void *buffer, GError **error);

/* Makes a directory and its parents, writing nothing where it exists. `out_created` may be NULL. */
bool skep_storage_make_directory(SkepStorage *storage, const char *directory, bool *out_created, GError **error);

/* Removes a directory only if it is empty; `out_removed` (which may be NULL) says whether it is gone. */
bool skep_storage_remove_if_empty(SkepStorage *storage, const char *directory, bool *out_removed, GError **error);

/* Deletes a file, or a directory and all in it. Links inside are removed, never followed. Absence is no error. */
bool skep_storage_delete(SkepStorage *storage, const char *location, GError **error);

/* Moves a directory within one file system or S3 endpoint, making the target's parents. A missing source is no error.
 * Unless it only copies, this is atomic, and the target must be absent or empty. */
bool skep_storage_move(SkepStorage *storage, const char *from, const char *to, GError **error);

/* Whether a move from here only copies, as on S3. The caller then deletes the source once the move is certain. */
bool skep_storage_move_copies(const char *from);

/* The place that a location really names: skep_location_place(), with symbolic links resolved as far as it exists. */
char *skep_storage_resolve(const char *location);

/* How a bucket is reached, for telling an engine to do the same. */
typedef struct {
    char *endpoint; /* a URL with no trailing slash; NULL for AWS itself */
    char *region;   /* as configured, or as the bucket has since said */
    bool path_style;
    bool anonymous; /* by its settings */
} SkepBucketAccess;

void skep_bucket_access_free(SkepBucketAccess *access);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepBucketAccess, skep_bucket_access_free)

/* For the bucket of an S3 location. It costs no request. */
SkepBucketAccess *skep_storage_bucket_access(SkepStorage *storage, const char *location, GError **error);
