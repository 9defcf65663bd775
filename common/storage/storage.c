#include "common/storage/storage.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/location.h"
#include "common/storage/s3_bucket.h"

SkepStorage *skep_storage_new(const SkepSettings *settings)
{
    SkepStorage *storage = g_new0(SkepStorage, 1);
    storage->s3 = skep_s3_new(settings);
    return storage;
}

void skep_storage_free(SkepStorage *storage)
{
    if (!storage)
        return;
    if (!storage->roots)
        skep_s3_free(storage->s3);
    g_strfreev(storage->roots);
    g_free(storage);
}

/* The drivers. Each says which locations are its own. */
static const SkepDriver *const drivers[] = {&skep_local_driver, &skep_s3_driver};
const char skep_storage_schemes[] = "file:, s3: and s3a:";

static const SkepDriver *driver_for(const char *location, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(drivers); i++) {
        if (drivers[i]->serves(location))
            return drivers[i];
    }
    return skep_fail_null(error, SKEP_ERROR_UNSUPPORTED, "cannot reach %s: only %s are supported", location,
                          skep_storage_schemes);
}

bool skep_storage_supports(const char *location)
{
    return driver_for(location, NULL) != NULL;
}

bool skep_storage_may_go_on(GCancellable *cancellable, const char *location, GError **error)
{
    if (g_cancellable_is_cancelled(cancellable))
        return skep_fail(error, SKEP_ERROR_CANCELLED, "cancelled while reading %s", location);
    return true;
}

bool skep_storage_fail_changed(const char *location, GError **error)
{
    return skep_fail(error, SKEP_ERROR_CONFLICT, "%s changed while it was being read", location);
}

bool skep_storage_list(SkepStorage *storage, const char *directory, SkepListDepth depth, SkepEntryFunc visit,
                       gpointer data, GCancellable *cancellable, GError **error)
{
    const SkepDriver *driver = driver_for(directory, error);
    const SkepListing listing = {.depth = depth, .visit = visit, .data = data, .cancellable = cancellable};
    return driver && skep_storage_may_read(storage, directory, error) &&
           driver->list(storage, directory, &listing, error);
}

bool skep_storage_stat(SkepStorage *storage, const char *location, SkepEntry *out_entry, GCancellable *cancellable,
                       GError **error)
{
    *out_entry = (SkepEntry){.kind = SKEP_ENTRY_ABSENT};
    const SkepDriver *driver = driver_for(location, error);
    return driver && skep_storage_may_read(storage, location, error) &&
           driver->stat(storage, location, out_entry, cancellable, error);
}

SkepFile *skep_file_open(SkepStorage *storage, const char *location, gint64 size, GCancellable *cancellable,
                         GError **error)
{
    const SkepDriver *driver = driver_for(location, error);
    if (!driver)
        return NULL;
    const size_t location_size = strlen(location) + 1;
    g_autoptr(SkepFile) file = g_malloc(sizeof(SkepFile) + location_size);
    *file =
        (SkepFile){.driver = driver, .storage = storage, .cancellable = cancellable, .size = size, .descriptor = -1};
    memcpy(file->location, location, location_size);
    return !driver->open || driver->open(file, error) ? g_steal_pointer(&file) : NULL;
}

void skep_file_close(SkepFile *file)
{
    if (!file)
        return;
    if (file->descriptor >= 0)
        close(file->descriptor);
    g_free(file->etag);
    g_free(file);
}

gint64 skep_file_size(const SkepFile *file)
{
    return file->size;
}

bool skep_file_is_remote(const SkepFile *file)
{
    return file->driver->remote;
}

bool skep_file_read(SkepFile *file, gint64 offset, size_t length, void *buffer, GError **error)
{
    if (offset < 0 || offset > file->size || length > (guint64)(file->size - offset))
        return skep_fail(error, SKEP_ERROR_DAMAGED, "%s has no %zu bytes at offset %" G_GINT64_FORMAT, file->location,
                         length, offset);
    return skep_storage_may_go_on(file->cancellable, file->location, error) &&
           (length == 0 || file->driver->read(file, offset, length, buffer, error));
}

bool skep_storage_make_directory(SkepStorage *storage, const char *directory, bool *out_created, GError **error)
{
    const SkepDriver *driver = driver_for(directory, error);
    bool created = false;
    const bool ok = driver && driver->make_directory(storage, directory, &created, error);
    if (out_created)
        *out_created = created;
    return ok;
}

static bool is_top(const char *location)
{
    g_autofree char *parent = skep_location_parent(location);
    return !parent;
}

bool skep_storage_remove_if_empty(SkepStorage *storage, const char *directory, bool *out_removed, GError **error)
{
    const SkepDriver *driver = driver_for(directory, error);
    bool removed = false;
    const bool ok = driver && (is_top(directory) || driver->remove_if_empty(storage, directory, &removed, error));
    if (out_removed)
        *out_removed = removed;
    return ok;
}

bool skep_storage_delete(SkepStorage *storage, const char *location, GError **error)
{
    const SkepDriver *driver = driver_for(location, error);
    if (!driver)
        return false;
    if (is_top(location))
        return skep_fail(error, SKEP_ERROR_INVALID_OPERATION, "cannot delete %s: it is a whole file system or bucket",
                         location);
    return driver->delete_tree(storage, location, error);
}

bool skep_storage_move(SkepStorage *storage, const char *from, const char *to, GError **error)
{
    const SkepDriver *driver = driver_for(from, error);
    if (!driver)
        return false;
    if (driver != driver_for(to, NULL))
        return skep_fail(error, SKEP_ERROR_UNSUPPORTED, "cannot move %s to %s: they are on different file systems",
                         from, to);
    const char *below = skep_location_below(to, from);
    if (below && !*below)
        return true;
    if (below || skep_location_below(from, to) || is_top(from) || is_top(to))
        return skep_fail(error, SKEP_ERROR_INVALID_OPERATION, "cannot move %s to %s: %s", from, to,
                         is_top(from) || is_top(to) ? "one is a whole file system or bucket"
                                                    : "one is inside the other");
    return driver->move(storage, from, to, error);
}

bool skep_storage_move_copies(const char *from)
{
    const SkepDriver *driver = driver_for(from, NULL);
    return driver && driver->move_copies;
}

char *skep_storage_resolve(const char *location)
{
    if (!skep_location_local_path(location))
        return skep_location_place(location);
    for (g_autofree char *existing = g_strdup(location); existing;) {
        char real[PATH_MAX];
        if (realpath(skep_location_local_path(existing), real)) {
            g_autofree char *resolved = g_strconcat("file:", real, NULL);
            return skep_location_join(resolved, skep_location_below(location, existing));
        }
        g_autofree char *child = existing;
        existing = skep_location_parent(child);
    }
    return g_strdup(location);
}

SkepBucketAccess *skep_storage_bucket_access(SkepStorage *storage, const char *location, GError **error)
{
    SkepBucket *bucket = skep_bucket_of(storage->s3, location, error);
    return bucket ? skep_bucket_access(bucket) : NULL;
}
