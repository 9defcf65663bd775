/* What a storage driver supplies. The contracts are those of storage.h. */
#pragma once

#include "common/storage/storage.h"

typedef struct SkepS3 SkepS3;

struct SkepStorage {
    SkepS3 *s3;
    GStrv roots; /* resolved; NULL unless this is a confined view, which borrows `s3` */
};

typedef struct {
    SkepListDepth depth;
    SkepEntryFunc visit;
    gpointer data;
    GCancellable *cancellable;
} SkepListing;

typedef struct {
    bool remote;
    bool move_copies;
    bool (*serves)(const char *location);
    bool (*list)(SkepStorage *storage, const char *directory, const SkepListing *listing, GError **error);
    bool (*stat)(SkepStorage *storage, const char *location, SkepEntry *out_entry, GCancellable *cancellable,
                 GError **error);
    bool (*open)(SkepFile *file, GError **error);
    bool (*read)(SkepFile *file, gint64 offset, size_t length, void *buffer, GError **error);
    bool (*make_directory)(SkepStorage *storage, const char *directory, bool *out_created, GError **error);
    bool (*remove_if_empty)(SkepStorage *storage, const char *directory, bool *out_removed, GError **error);
    bool (*delete_tree)(SkepStorage *storage, const char *location, GError **error);
    bool (*move)(SkepStorage *storage, const char *from, const char *to, GError **error);
} SkepDriver;

struct SkepFile {
    const SkepDriver *driver;
    SkepStorage *storage;
    GCancellable *cancellable;
    gint64 size;
    int descriptor; /* of a local file */
    char *etag;     /* of an S3 object, as the first read saw it */
    char location[];
};

extern const SkepDriver skep_local_driver;
extern const SkepDriver skep_s3_driver;

/* False, with CANCELLED, once `cancellable` has been triggered. */
bool skep_storage_may_go_on(GCancellable *cancellable, const char *location, GError **error);

/* skep_storage_may_read() for what is already open, so that a link swapped in after the check changes nothing. */
bool skep_storage_may_read_open(const SkepStorage *storage, int descriptor, const char *path, GError **error);

bool skep_storage_fail_changed(const char *location, GError **error);
