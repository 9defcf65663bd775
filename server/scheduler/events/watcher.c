#include "server/scheduler/events/watcher.h"

#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/hash.h"
#include "common/location.h"
#include "common/log.h"
#include "server/scheduler/events/watches.h"

enum {
    READ_SIZE = 64 * 1024
};

struct SkepWatcher {
    SkepStorage *storage;
    GCancellable *stop;
    SkepWatches *watches;
    GHashTable *roots; /* location to Root */
    bool warned_of_limit;
};

typedef struct {
    dev_t device; /* with `inode`, what the path led to when it was last tried; zero for nothing */
    ino_t inode;
    bool watched;
} Root;

typedef struct {
    char *location;
    gint64 modified_ns;
} Folder;

/* Watches a tree one level at a time, so that if watches run out the upper levels have them. */
typedef struct {
    SkepWatcher *watcher;
    SkepWatchClaim claim;
    const char *listed; /* the folder in hand */
    GArray *next_level; /* of Folder */
    bool may_hold_files;
    GError *problem; /* the first */
} Walk;

SkepWatcher *skep_watcher_new(SkepStorage *storage, unsigned limit, GCancellable *stop, GError **error)
{
    SkepWatches *watches = skep_watches_new(limit, error);
    if (!watches)
        return NULL;
    SkepWatcher *watcher = g_new(SkepWatcher, 1);
    *watcher = (SkepWatcher){storage, stop, watches, g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, g_free),
                             .warned_of_limit = false};
    return watcher;
}

void skep_watcher_free(SkepWatcher *watcher)
{
    skep_watches_free(watcher->watches);
    g_hash_table_unref(watcher->roots);
    g_free(watcher);
}

int skep_watcher_descriptor(const SkepWatcher *watcher)
{
    return skep_watches_descriptor(watcher->watches);
}

static void folder_clear(gpointer folder)
{
    g_free(((Folder *)folder)->location);
}

static GArray *level_new(void)
{
    GArray *level = g_array_new(false, false, sizeof(Folder));
    g_array_set_clear_func(level, folder_clear);
    return level;
}

/* Takes `location`. */
static void level_add(GArray *level, char *location)
{
    Folder folder = {location, 0};
    struct stat status;
    if (stat(skep_location_local_path(location), &status) == 0)
        folder.modified_ns = CLAMP(status.st_mtim.tv_sec, 0, G_MAXUINT32) * 1000000000 + status.st_mtim.tv_nsec;
    g_array_append_val(level, folder);
}

static int newest_first(gconstpointer a, gconstpointer b)
{
    const Folder *one = a;
    const Folder *other = b;
    if (one->modified_ns != other->modified_ns)
        return one->modified_ns > other->modified_ns ? -1 : 1;
    return g_strcmp0(other->location, one->location);
}

static bool note_child(const SkepEntry *entry, gpointer data)
{
    Walk *walk = data;
    if (!skep_change_matters(entry->path))
        return true;
    if (entry->kind == SKEP_ENTRY_DIRECTORY)
        level_add(walk->next_level, skep_location_join(walk->listed, entry->path));
    else if (entry->size > 0)
        walk->may_hold_files = true;
    return true;
}

/* The watch comes before the listing, so that whatever arrives is seen by one or the other. False ends the walk. */
static bool enter(Walk *walk, const char *location)
{
    const SkepWatcher *watcher = walk->watcher;
    g_autoptr(GError) error = NULL;
    walk->listed = location;
    if (skep_storage_may_read(watcher->storage, location, &error) &&
        skep_watches_add(watcher->watches, location, walk->claim, &error) &&
        (!g_file_test(skep_location_local_path(location), G_FILE_TEST_IS_DIR) ||
         skep_storage_list(watcher->storage, location, SKEP_LIST_CHILDREN, note_child, walk, watcher->stop, &error)))
        return true;
    if (skep_error_is(error, SKEP_ERROR_NOT_FOUND))
        return true;
    walk->may_hold_files = true;
    if (skep_error_is(error, SKEP_ERROR_CANCELLED) || skep_error_is(error, SKEP_ERROR_LIMIT))
        return false;
    if (!walk->problem)
        walk->problem = g_steal_pointer(&error);
    return true;
}

static void warn_of_gaps(SkepWatcher *watcher, const char *top, const GError *problem)
{
    if (problem)
        skep_log_warning("a folder is not watched, so only a full pass finds its changes", "error", problem->message);
    if (watcher->warned_of_limit || !skep_watches_fell_short(watcher->watches))
        return;
    watcher->warned_of_limit = true;
    skep_log_warning("there are more folders than watches, so changes in the deepest and oldest wait for a full pass",
                     "location", top, "watches", SKEP_LOG_NUMBER(skep_watches_count(watcher->watches)), "advice",
                     "raise the sysctl fs.inotify.max_user_watches, and --max-watches if it is set, then restart");
}

/* Says whether the tree may hold files, which no event will announce. */
static bool watch_tree(SkepWatcher *watcher, const char *top, unsigned depth, bool is_new)
{
    Walk walk = {.watcher = watcher, .claim = {depth, is_new, g_get_monotonic_time()}, .next_level = level_new()};
    for (bool more = enter(&walk, top); more && walk.next_level->len > 0;) {
        g_autoptr(GArray) level = walk.next_level;
        walk.next_level = level_new();
        walk.claim.depth++;
        g_array_sort(level, newest_first);
        for (unsigned i = 0; more && i < level->len; i++)
            more = enter(&walk, g_array_index(level, Folder, i).location);
    }
    warn_of_gaps(watcher, top, walk.problem);
    g_clear_error(&walk.problem);
    g_array_unref(walk.next_level);
    return walk.may_hold_files;
}

static void check_root(SkepWatcher *watcher, const char *location, Root *root, SkepChanges *changes)
{
    struct stat status = {0};
    const bool exists = stat(skep_location_local_path(location), &status) == 0;
    /* A folder that is deleted and made again may have its old inode. */
    if (status.st_dev == root->device && status.st_ino == root->inode &&
        (!root->watched || skep_watches_has(watcher->watches, location)))
        return;
    if (root->watched)
        skep_watches_remove(watcher->watches, location);
    if (exists) {
        watch_tree(watcher, location, 0, false);
        skep_changes_add(changes, location, SKEP_CHANGE_FOLDER);
    }
    *root = (Root){status.st_dev, status.st_ino, skep_watches_has(watcher->watches, location)};
    if (root->watched)
        skep_log_info("watching", "location", location, "watches",
                      SKEP_LOG_NUMBER(skep_watches_count(watcher->watches)));
}

static bool is_covered(GHashTable *roots, const char *location)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, roots);
    for (gpointer root; g_hash_table_iter_next(&each, &root, NULL);) {
        const char *path = skep_location_below(location, root);
        if (path && skep_change_matters(path))
            return true;
    }
    return false;
}

void skep_watcher_set_roots(SkepWatcher *watcher, GHashTable *roots, SkepChanges *changes)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, watcher->roots);
    for (gpointer location; g_hash_table_iter_next(&each, &location, NULL);) {
        if (!is_covered(roots, location))
            skep_watches_remove(watcher->watches, location);
        if (!g_hash_table_contains(roots, location))
            g_hash_table_iter_remove(&each);
    }
    g_hash_table_iter_init(&each, roots);
    for (gpointer location; g_hash_table_iter_next(&each, &location, NULL);) {
        Root *root = g_hash_table_lookup(watcher->roots, location);
        if (!root) {
            root = g_new0(Root, 1);
            g_hash_table_insert(watcher->roots, g_strdup(location), root);
        }
        check_root(watcher, location, root, changes);
    }
}

/* The lost events may have made, moved or deleted folders, so no watch can be trusted. */
static void start_again(SkepWatcher *watcher, SkepChanges *changes)
{
    skep_log_warning("file events came faster than they were read, so a full pass follows", "advice",
                     "if this recurs, raise the sysctl fs.inotify.max_queued_events");
    skep_watches_remove(watcher->watches, "file:/");
    /* Each watch that is removed queues an event, which would overflow the queue again. */
    for (char unwanted[READ_SIZE]; read(skep_watcher_descriptor(watcher), unwanted, sizeof unwanted) > 0;)
        continue;
    GHashTableIter each;
    g_hash_table_iter_init(&each, watcher->roots);
    for (gpointer location, root; g_hash_table_iter_next(&each, &location, &root);) {
        *(Root *)root = (Root){0};
        check_root(watcher, location, root, changes);
    }
}

/* A link is complete as soon as it is made, and is never closed. */
static bool is_link(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && (S_ISLNK(status.st_mode) || status.st_nlink > 1);
}

/* Storage lists no link that leads back up the tree, and nor is one watched. */
static bool is_loop(const char *parent, const char *path)
{
    char real_parent[PATH_MAX];
    char real[PATH_MAX];
    return realpath(skep_location_local_path(parent), real_parent) && realpath(path, real) &&
           skep_location_below(real_parent, real);
}

static void on_entry(SkepWatcher *watcher, const char *parent, unsigned depth, const struct inotify_event *event,
                     SkepChanges *changes)
{
    g_autofree char *location = skep_location_join(parent, event->name);
    const char *path = skep_location_local_path(location);
    const bool came = event->mask & (IN_CREATE | IN_MOVED_TO);
    const bool was_folder = skep_watches_has(watcher->watches, location);
    if (was_folder)
        skep_watches_remove(watcher->watches, location);

    if (came && g_file_test(path, G_FILE_TEST_IS_DIR)) {
        if ((!is_loop(parent, path) && watch_tree(watcher, location, depth + 1, true)) || was_folder)
            skep_changes_add(changes, location, SKEP_CHANGE_FOLDER);
    } else if (was_folder || event->mask & IN_ISDIR) {
        skep_changes_add(changes, location, SKEP_CHANGE_FOLDER);
    } else if (!(event->mask & IN_CREATE) || is_link(path)) {
        skep_changes_add(changes, location, SKEP_CHANGE_FILE);
    }
}

static void on_event(SkepWatcher *watcher, const struct inotify_event *event, SkepChanges *changes)
{
    /* Copied, since acting on an event may remove any watch. */
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    unsigned depth = 0;
    for (const SkepWatch *watch = skep_watches_touch(watcher->watches, event->wd); watch; watch = watch->twin) {
        g_ptr_array_add(names, g_strdup(watch->location));
        depth = watch->depth;
    }
    for (unsigned i = 0; i < names->len; i++) {
        const char *watched = g_ptr_array_index(names, i);
        if (event->mask & IN_IGNORED)
            skep_watches_remove(watcher->watches, watched);
        else if (event->len == 0) /* a root that is a file */
            skep_changes_add(changes, watched, SKEP_CHANGE_FILE);
        else if (skep_change_matters(event->name))
            on_entry(watcher, watched, depth, event, changes);
    }
}

void skep_watcher_read(SkepWatcher *watcher, SkepChanges *changes)
{
    _Alignas(struct inotify_event) char buffer[READ_SIZE];
    const ssize_t filled = read(skep_watcher_descriptor(watcher), buffer, sizeof buffer);
    for (ssize_t offset = 0; offset < filled;) {
        const struct inotify_event *event = (const struct inotify_event *)(buffer + offset);
        offset += (ssize_t)(sizeof *event + event->len);
        if (event->mask & IN_Q_OVERFLOW)
            start_again(watcher, changes);
        else
            on_event(watcher, event, changes);
    }
}
