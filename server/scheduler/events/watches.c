#include "server/scheduler/events/watches.h"

#include <errno.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "common/location.h"

#define KERNEL_LIMIT_FILE "/proc/sys/fs/inotify/max_user_watches"
#define EVENTS (IN_CLOSE_WRITE | IN_CREATE | IN_DELETE | IN_MOVE | IN_EXCL_UNLINK)

struct SkepWatches {
    int instance;
    unsigned limit;
    bool fell_short;
    GTree *by_location;        /* sorted, so that the watches below a folder lie together */
    GHashTable *by_descriptor; /* the first of each chain of twins */
    GQueue ranking;            /* the lowest first */
    SkepWatch *latest;         /* the last that was added, if it is still here */
};

/* The user's other programs need watches too. Where the limit cannot be read, the kernel says when it is reached. */
static unsigned share_of_kernel_limit(void)
{
    g_autofree char *text = NULL;
    return g_file_get_contents(KERNEL_LIMIT_FILE, &text, NULL, NULL) ? g_ascii_strtoull(text, NULL, 10) / 4 * 3
                                                                     : G_MAXUINT;
}

static int compare_locations(gconstpointer a, gconstpointer b, gpointer data G_GNUC_UNUSED)
{
    return g_strcmp0(a, b);
}

SkepWatches *skep_watches_new(unsigned limit, GError **error)
{
    const int instance = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (instance < 0)
        return skep_fail_null(error, SKEP_ERROR_IO, "cannot start inotify: %s; see fs.inotify.max_user_instances",
                              g_strerror(errno));
    SkepWatches *watches = g_new0(SkepWatches, 1);
    watches->instance = instance;
    watches->limit = limit ? limit : share_of_kernel_limit();
    watches->by_location = g_tree_new_full(compare_locations, NULL, g_free, g_free);
    watches->by_descriptor = g_hash_table_new(NULL, NULL);
    return watches;
}

void skep_watches_free(SkepWatches *watches)
{
    close(watches->instance);
    g_tree_unref(watches->by_location);
    g_hash_table_unref(watches->by_descriptor);
    g_free(watches);
}

int skep_watches_descriptor(const SkepWatches *watches)
{
    return watches->instance;
}

unsigned skep_watches_count(const SkepWatches *watches)
{
    return watches->ranking.length;
}

bool skep_watches_fell_short(const SkepWatches *watches)
{
    return watches->fell_short;
}

bool skep_watches_has(const SkepWatches *watches, const char *location)
{
    return g_tree_lookup(watches->by_location, location) != NULL;
}

static SkepWatch *first_below(const SkepWatches *watches, const char *location)
{
    g_autofree char *prefix = skep_location_prefix(location);
    GTreeNode *node = g_tree_upper_bound(watches->by_location, prefix);
    return node && g_str_has_prefix(g_tree_node_key(node), prefix) ? g_tree_node_value(node) : NULL;
}

static void drop(SkepWatches *watches, SkepWatch *watch)
{
    gpointer key = GINT_TO_POINTER(watch->descriptor);
    SkepWatch *first = g_hash_table_lookup(watches->by_descriptor, key);
    SkepWatch **link = &first;
    while (*link != watch)
        link = &(*link)->twin;
    *link = watch->twin;
    if (first) {
        g_hash_table_insert(watches->by_descriptor, key, first);
    } else {
        g_hash_table_remove(watches->by_descriptor, key);
        inotify_rm_watch(watches->instance, watch->descriptor);
    }
    g_queue_unlink(&watches->ranking, &watch->rank);
    if (watches->latest == watch)
        watches->latest = NULL;
    g_tree_remove(watches->by_location, watch->location);
}

void skep_watches_remove(SkepWatches *watches, const char *location)
{
    for (SkepWatch *below; (below = first_below(watches, location));)
        drop(watches, below);
    SkepWatch *watch = g_tree_lookup(watches->by_location, location);
    if (watch)
        drop(watches, watch);
}

static void promote(SkepWatches *watches, SkepWatch *watch)
{
    g_queue_unlink(&watches->ranking, &watch->rank);
    g_queue_push_tail_link(&watches->ranking, &watch->rank);
}

/* A root never gives way, nor does a folder with watches below it, since new folders appear in those. */
static bool make_room(SkepWatches *watches, const char *location, SkepWatchClaim claim)
{
    watches->fell_short = true;
    for (unsigned left = watches->ranking.length; left > 0; left--) {
        SkepWatch *lowest = watches->ranking.head->data;
        if (lowest->claimed_at == claim.time)
            return false;
        if (lowest->depth > (claim.is_new ? 0 : claim.depth) && !first_below(watches, lowest->location) &&
            !skep_location_below(location, lowest->location)) {
            drop(watches, lowest);
            return true;
        }
        promote(watches, lowest);
    }
    return false;
}

/* Leaves the cause in errno. Other programs may have used up the kernel's watches before our own limit is reached. */
static int ask_kernel(SkepWatches *watches, const char *location, SkepWatchClaim claim)
{
    for (bool full = watches->ranking.length >= watches->limit;; full = true) {
        if (full && !make_room(watches, location, claim)) {
            errno = ENOSPC;
            return -1;
        }
        const int descriptor = inotify_add_watch(watches->instance, skep_location_local_path(location), EVENTS);
        if (descriptor >= 0 || errno != ENOSPC)
            return descriptor;
    }
}

static bool fail_to_watch(const char *location, int number, GError **error)
{
    if (number == ENOSPC)
        return skep_fail(error, SKEP_ERROR_LIMIT, "no watch is left for %s; see fs.inotify.max_user_watches", location);
    return skep_fail(error, number == ENOENT || number == ENOTDIR ? SKEP_ERROR_NOT_FOUND : SKEP_ERROR_IO,
                     "cannot watch %s: %s", location, g_strerror(number));
}

bool skep_watches_add(SkepWatches *watches, const char *location, SkepWatchClaim claim, GError **error)
{
    SkepWatch *watch = g_tree_lookup(watches->by_location, location);
    if (watch) {
        watch->depth = MIN(watch->depth, claim.depth);
        return true;
    }
    const int descriptor = ask_kernel(watches, location, claim);
    if (descriptor < 0)
        return fail_to_watch(location, errno, error);

    watch = g_new(SkepWatch, 1);
    *watch = (SkepWatch){
        .location = g_strdup(location),
        .depth = claim.depth,
        .twin = g_hash_table_lookup(watches->by_descriptor, GINT_TO_POINTER(descriptor)),
        .descriptor = descriptor,
        .claimed_at = claim.time,
        .rank.data = watch,
    };
    g_tree_insert(watches->by_location, watch->location, watch);
    g_hash_table_insert(watches->by_descriptor, GINT_TO_POINTER(descriptor), watch);
    /* A walk comes to the deepest and oldest folders last, so each ranks below the one before. */
    const bool same_walk = watches->latest && watches->latest->claimed_at == claim.time;
    g_queue_insert_before_link(&watches->ranking, same_walk ? &watches->latest->rank : NULL, &watch->rank);
    watches->latest = watch;
    return true;
}

const SkepWatch *skep_watches_touch(SkepWatches *watches, int descriptor)
{
    SkepWatch *watch = g_hash_table_lookup(watches->by_descriptor, GINT_TO_POINTER(descriptor));
    if (watch)
        promote(watches, watch);
    return watch;
}
