/* The driver for `file:`. A crawl spends much of its time here, so each entry costs at most one system call. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "common/location.h"
#include "common/storage/driver.h"

#define OPEN_DIRECTORY (O_RDONLY | O_DIRECTORY | O_CLOEXEC)
#define DIRECTORY_MODE 0777 /* less the umask */
#define DIRENT_BUFFER_SIZE (32 * 1024)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

static SkepErrorKind kind_of_errno(int number)
{
    switch (number) {
    case ENOENT:
        return SKEP_ERROR_NOT_FOUND;
    case EACCES:
    case EPERM:
    case EROFS:
        return SKEP_ERROR_DENIED;
    case EEXIST:
    case ENOTEMPTY:
        return SKEP_ERROR_ALREADY_EXISTS;
    case ENAMETOOLONG:
        return SKEP_ERROR_LIMIT;
    case EXDEV:
        return SKEP_ERROR_UNSUPPORTED;
    default:
        return SKEP_ERROR_IO;
    }
}

static bool fail_errno(GError **error, const char *verb, const char *path)
{
    const int number = errno;
    return skep_fail(error, kind_of_errno(number), "cannot %s %s: %s", verb, path, g_strerror(number));
}

static bool errno_means_absent(void)
{
    return errno == ENOENT || errno == ENOTDIR;
}

/* Glue and REST make no directories, so their names may be longer than any that the file system could hold. */
static bool errno_means_never_made(void)
{
    return errno == ENOENT || errno == ENAMETOOLONG;
}

static bool is_dot_entry(const char *name)
{
    return name[0] == '.' && (!name[1] || (name[1] == '.' && !name[2]));
}

static gint64 nanoseconds(struct timespec time)
{
    const gint64 billion = 1000000000;
    return CLAMP(time.tv_sec, G_MININT64 / billion, G_MAXINT64 / billion - 1) * billion + time.tv_nsec;
}

static SkepEntry entry_of(const struct stat *status)
{
    if (S_ISDIR(status->st_mode))
        return (SkepEntry){.kind = SKEP_ENTRY_DIRECTORY};
    /* The change time shows a rewrite that put the modification time back, as `cp -p` does. */
    const gint64 identity[] = {(gint64)status->st_ino, status->st_size, nanoseconds(status->st_mtim),
                               nanoseconds(status->st_ctim)};
    return (SkepEntry){
        .kind = SKEP_ENTRY_FILE,
        .size = status->st_size,
        .modified_ns = nanoseconds(status->st_mtim),
        .stamp = XXH3_64bits(identity, sizeof identity),
    };
}

/* Whether following a link leads back to a directory on the way to it. Only the path is consulted, so a caller that
 * descends one listing at a time is as safe as one that lists everything at once. */
static bool link_loops(const char *link)
{
    char target[PATH_MAX];
    if (!realpath(link, target))
        return false;
    g_autofree char *ancestor = g_strdup(link);
    for (char *slash; (slash = strrchr(ancestor, '/'));) {
        *slash = '\0';
        char real[PATH_MAX];
        if (realpath(ancestor, real) && skep_location_below(real, target))
            return true;
    }
    return false;
}

typedef struct {
    const SkepStorage *storage;
    const SkepListing *listing;
    GString *path;     /* of the directory or entry in hand */
    size_t top_length; /* of the listed directory's path with its slash */
    GString *pending;  /* a stack of directories still to list, each a relative path that ends in a NUL */
    bool stopped;
} Walk;

/* Leaves the kind absent for what is no data: a vanished file, a broken or looping link, a pipe, a device. */
static bool examine(const Walk *walk, int directory, const struct dirent64 *item, SkepEntry *out_entry,
                    bool *out_vanished, GError **error)
{
    *out_entry = (SkepEntry){.kind = item->d_type == DT_DIR ? SKEP_ENTRY_DIRECTORY : SKEP_ENTRY_ABSENT};
    if (item->d_type == DT_DIR)
        return true;
    struct stat status;
    if (fstatat(directory, item->d_name, &status, 0) != 0) {
        if (!errno_means_absent() && errno != ELOOP)
            return fail_errno(error, "examine", walk->path->str);
        *out_vanished = fstatat(directory, item->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISLNK(status.st_mode);
        return true;
    }
    if (S_ISREG(status.st_mode) || (S_ISDIR(status.st_mode) && !link_loops(walk->path->str)))
        *out_entry = entry_of(&status);
    return true;
}

static bool visit_item(Walk *walk, int directory, const struct dirent64 *item, GError **error)
{
    SkepEntry entry;
    bool vanished = false;
    if (!examine(walk, directory, item, &entry, &vanished, error))
        return false;
    entry.path = walk->path->str + walk->top_length;
    if (entry.kind == SKEP_ENTRY_DIRECTORY && walk->listing->depth == SKEP_LIST_FILES)
        g_string_append_len(walk->pending, entry.path, (gssize)strlen(entry.path) + 1);
    else if (entry.kind != SKEP_ENTRY_ABSENT || (vanished && walk->listing->depth == SKEP_LIST_CHILDREN_AND_VANISHED))
        walk->stopped = !walk->listing->visit(&entry, walk->listing->data);
    return true;
}

/* getdents64() saves the two system calls and the allocation that opendir() adds. */
static bool visit_items(Walk *walk, int directory, GError **error)
{
    _Alignas(struct dirent64) char buffer[DIRENT_BUFFER_SIZE];
    const size_t length = walk->path->len;
    if (!skep_storage_may_read_open(walk->storage, directory, walk->path->str, error))
        return false;
    while (!walk->stopped) {
        if (!skep_storage_may_go_on(walk->listing->cancellable, walk->path->str, error))
            return false;
        const ssize_t filled = getdents64(directory, buffer, sizeof buffer);
        if (filled <= 0)
            return filled == 0 || errno == ENOENT || fail_errno(error, "list", walk->path->str);
        for (ssize_t offset = 0; offset < filled && !walk->stopped;) {
            const struct dirent64 *item = (const struct dirent64 *)(buffer + offset);
            offset += item->d_reclen;
            if (is_dot_entry(item->d_name))
                continue;
            g_string_append(walk->path, item->d_name);
            if (!visit_item(walk, directory, item, error))
                return false;
            g_string_truncate(walk->path, length);
        }
    }
    return true;
}

/* Lists the pending directories, opening each from the top so that depth costs no descriptors. */
static bool visit_pending(Walk *walk, int top, GError **error)
{
    while (walk->pending->len > 0 && !walk->stopped) {
        const char *previous_end = memrchr(walk->pending->str, '\0', walk->pending->len - 1);
        const char *relative = previous_end ? previous_end + 1 : walk->pending->str;
        g_string_append(g_string_truncate(walk->path, walk->top_length), relative);
        g_string_append_c(walk->path, '/');
        g_string_truncate(walk->pending, relative - walk->pending->str);

        const int directory = openat(top, walk->path->str + walk->top_length, OPEN_DIRECTORY);
        if (directory < 0 && errno_means_absent())
            continue;
        if (directory < 0)
            return fail_errno(error, "list", walk->path->str);
        const bool ok = visit_items(walk, directory, error);
        close(directory);
        if (!ok)
            return false;
    }
    return true;
}

static bool local_list(SkepStorage *storage, const char *directory, const SkepListing *listing, GError **error)
{
    g_autoptr(GString) path = g_string_new(skep_location_local_path(directory));
    const int top = open(path->str, OPEN_DIRECTORY);
    if (top < 0)
        return fail_errno(error, "list", path->str);
    if (!g_str_has_suffix(path->str, "/"))
        g_string_append_c(path, '/');
    g_autoptr(GString) pending = g_string_new(NULL);
    Walk walk = {.storage = storage, .listing = listing, .path = path, .top_length = path->len, .pending = pending};
    const bool ok = visit_items(&walk, top, error) && visit_pending(&walk, top, error);
    close(top);
    return ok;
}

static bool local_stat(SkepStorage *storage G_GNUC_UNUSED, const char *location, SkepEntry *out_entry,
                       GCancellable *cancellable G_GNUC_UNUSED, GError **error)
{
    const char *path = skep_location_local_path(location);
    struct stat status;
    if (stat(path, &status) != 0)
        return errno_means_absent() || fail_errno(error, "examine", path);
    *out_entry = entry_of(&status);
    return true;
}

static bool local_open(SkepFile *file, GError **error)
{
    const char *path = skep_location_local_path(file->location);
    /* Without O_NONBLOCK, opening a pipe would wait for its writer. */
    file->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (file->descriptor < 0 || fstat(file->descriptor, &status) != 0)
        return fail_errno(error, "open", path);
    if (!skep_storage_may_read_open(file->storage, file->descriptor, path, error))
        return false;
    if (!S_ISREG(status.st_mode))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "cannot open %s: it is not a regular file", path);
    return status.st_size == file->size || skep_storage_fail_changed(file->location, error);
}

static bool local_read(SkepFile *file, gint64 offset, size_t length, void *buffer, GError **error)
{
    for (size_t done = 0; done < length;) {
        const ssize_t got =
            TEMP_FAILURE_RETRY(pread(file->descriptor, (char *)buffer + done, length - done, offset + (gint64)done));
        if (got < 0)
            return fail_errno(error, "read", skep_location_local_path(file->location));
        if (got == 0)
            return skep_storage_fail_changed(file->location, error);
        done += got;
    }
    return true;
}

static bool is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool make_parents(const char *path)
{
    g_autofree char *parent = g_path_get_dirname(path);
    return g_mkdir_with_parents(parent, DIRECTORY_MODE) == 0;
}

static bool local_make_directory(SkepStorage *storage G_GNUC_UNUSED, const char *directory, bool *out_created,
                                 GError **error)
{
    const char *path = skep_location_local_path(directory);
    if (is_directory(path))
        return true;
    *out_created =
        mkdir(path, DIRECTORY_MODE) == 0 || (errno == ENOENT && make_parents(path) && mkdir(path, DIRECTORY_MODE) == 0);
    return *out_created || (errno == EEXIST && is_directory(path)) || fail_errno(error, "make the directory", path);
}

static bool local_remove_if_empty(SkepStorage *storage G_GNUC_UNUSED, const char *directory, bool *out_removed,
                                  GError **error)
{
    const char *path = skep_location_local_path(directory);
    *out_removed = rmdir(path) == 0 || errno_means_never_made();
    return *out_removed || errno == ENOTEMPTY || errno == EEXIST || errno == ENOTDIR || errno == EBUSY ||
           fail_errno(error, "remove", path);
}

/* Each step goes through its parent's descriptor, so a link swapped in meanwhile cannot lead the delete elsewhere.
 * `path` is for messages. */
static bool delete_at(int parent, const char *name, const char *path, GError **error)
{
    if (unlinkat(parent, name, 0) == 0 || errno_means_absent() || errno_means_never_made())
        return true;
    if (errno != EISDIR)
        return fail_errno(error, "delete", path);
    const int descriptor = openat(parent, name, OPEN_DIRECTORY | O_NOFOLLOW);
    if (descriptor < 0)
        return errno == ENOENT || fail_errno(error, "delete", path);
    g_autoptr(DIR) directory = fdopendir(descriptor);
    if (!directory) {
        close(descriptor);
        return fail_errno(error, "delete", path);
    }
    for (const struct dirent *item; (item = readdir(directory));) {
        g_autofree char *child = skep_location_join(path, item->d_name);
        if (!is_dot_entry(item->d_name) && !delete_at(descriptor, item->d_name, child, error))
            return false;
    }
    return unlinkat(parent, name, AT_REMOVEDIR) == 0 || errno == ENOENT || fail_errno(error, "delete", path);
}

static bool local_delete(SkepStorage *storage G_GNUC_UNUSED, const char *location, GError **error)
{
    const char *path = skep_location_local_path(location);
    return delete_at(AT_FDCWD, path, path, error);
}

/* The caller commits a new location next, so the rename must outlast a power cut. It has happened either way, and
 * some file systems cannot sync a directory, so a failure here is not the move's. */
static void sync_parent(const char *path)
{
    g_autofree char *parent = g_path_get_dirname(path);
    const int descriptor = open(parent, OPEN_DIRECTORY);
    if (descriptor >= 0) {
        fsync(descriptor);
        close(descriptor);
    }
}

static bool local_move(SkepStorage *storage G_GNUC_UNUSED, const char *from, const char *to, GError **error)
{
    const char *source = skep_location_local_path(from);
    const char *target = skep_location_local_path(to);
    g_autofree char *both = g_strconcat(source, " to ", target, NULL);
    struct stat status;
    if (lstat(source, &status) != 0)
        return errno_means_absent() || errno_means_never_made() || fail_errno(error, "move", both);
    /* rename() would put a file or link in place of another file. */
    if (!S_ISDIR(status.st_mode) && lstat(target, &status) == 0)
        return skep_fail(error, SKEP_ERROR_ALREADY_EXISTS, "cannot move %s: the target exists", both);
    if (!make_parents(target) || rename(source, target) != 0)
        return fail_errno(error, "move", both);
    sync_parent(target);
    return true;
}

static bool serves(const char *location)
{
    return skep_location_local_path(location) != NULL;
}

const SkepDriver skep_local_driver = {
    .serves = serves,
    .list = local_list,
    .stat = local_stat,
    .open = local_open,
    .read = local_read,
    .make_directory = local_make_directory,
    .remove_if_empty = local_remove_if_empty,
    .delete_tree = local_delete,
    .move = local_move,
};
