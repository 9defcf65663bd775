#include <fcntl.h>
#include <ftw.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>
#include <utime.h>

#include "common/log.h"
#include "server/scheduler/events/notification.h"
#include "server/scheduler/events/watcher.h"
#include "tests/unit/unit.h"

/* The current directory holds `lake`, which is watched. */
typedef struct {
    char *home;
    char *lake;
    SkepStorage *storage;
    SkepWatcher *watcher;
    GHashTable *roots;
    SkepChanges *changes;
} Rig;

static Rig rig_new(unsigned limit)
{
    skep_log_configure(SKEP_LOG_ERROR, SKEP_LOG_TEXT);
    Rig rig = {.home = g_dir_make_tmp("skep-test-XXXXXX", NULL), .storage = skep_storage_new(NULL)};
    g_assert_true(chdir(rig.home) == 0 && g_mkdir("lake", 0700) == 0);
    rig.lake = g_strconcat("file:", rig.home, "/lake", NULL);
    rig.watcher = skep_watcher_new(rig.storage, limit, NULL, NULL);
    rig.roots = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(rig.roots, rig.lake);
    rig.changes = skep_changes_new();
    return rig;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED, int kind G_GNUC_UNUSED,
                        struct FTW *place G_GNUC_UNUSED)
{
    return g_remove(path);
}

static void remove_tree(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void rig_clear(Rig *rig)
{
    skep_watcher_free(rig->watcher);
    skep_storage_free(rig->storage);
    g_hash_table_unref(rig->roots);
    g_hash_table_unref(rig->changes);
    remove_tree(rig->home);
    g_free(rig->home);
    g_free(rig->lake);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rig, rig_clear)

/* Replaces the changes by those since the last call, and counts them. The kernel queues an event within the call that
 * causes it, so there is nothing to wait for. */
static unsigned catch_up(Rig *rig)
{
    g_hash_table_remove_all(rig->changes);
    for (GPollFD ready = {skep_watcher_descriptor(rig->watcher), G_IO_IN, 0}; g_poll(&ready, 1, 0) > 0;)
        skep_watcher_read(rig->watcher, rig->changes);
    skep_watcher_set_roots(rig->watcher, rig->roots, rig->changes);
    return g_hash_table_size(rig->changes);
}

static bool names(const Rig *rig, const char *path)
{
    g_autofree char *location = g_strconcat("file:", rig->home, "/", path, NULL);
    return g_hash_table_contains(rig->changes, location);
}

static bool only(Rig *rig, const char *path)
{
    return catch_up(rig) == 1 && names(rig, path);
}

static int begin_file(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_assert_true(g_mkdir_with_parents(folder, 0700) == 0);
    const int file = g_open(path, O_WRONLY | O_CREAT, 0600);
    g_assert_true(write(file, "x", 1) == 1);
    return file;
}

static void put(const char *path)
{
    close(begin_file(path));
}

static void a_file_counts_once_it_is_complete(void)
{
    g_auto(Rig) rig = rig_new(0);
    CU_ASSERT(only(&rig, "lake"));
    g_mkdir("lake/a", 0700);
    CU_ASSERT_EQUAL(catch_up(&rig), 0);
    const int file = begin_file("lake/a/1");
    CU_ASSERT_EQUAL(catch_up(&rig), 0);
    close(file);
    CU_ASSERT(only(&rig, "lake/a/1"));

    put("lake/a/.2");
    put("lake/_SUCCESS");
    put("lake/_temporary/0/3");
    CU_ASSERT_EQUAL(catch_up(&rig), 0);
    g_rename("lake/a/.2", "lake/a/2");
    CU_ASSERT(only(&rig, "lake/a/2"));
    CU_ASSERT(link("lake/_temporary/0/3", "lake/a/3") == 0 && only(&rig, "lake/a/3"));
    CU_ASSERT(g_unlink("lake/a/1") == 0 && only(&rig, "lake/a/1"));
    put("lake/a/_delta_log/0.json");
    CU_ASSERT(only(&rig, "lake/a/_delta_log"));
}

static void watches_follow_moves_and_links(void)
{
    g_auto(Rig) rig = rig_new(0);
    catch_up(&rig);
    put("outside/deep/1");
    CU_ASSERT(g_rename("outside", "lake/a") == 0 && only(&rig, "lake/a"));
    g_rename("lake/a", "lake/b");
    CU_ASSERT(catch_up(&rig) == 2 && names(&rig, "lake/a") && names(&rig, "lake/b"));
    CU_ASSERT(symlink("b", "lake/c") == 0 && only(&rig, "lake/c"));
    put("lake/b/deep/2");
    CU_ASSERT(catch_up(&rig) == 2 && names(&rig, "lake/b/deep/2") && names(&rig, "lake/c/deep/2"));
    CU_ASSERT(g_unlink("lake/c") == 0 && only(&rig, "lake/c"));
    CU_ASSERT(symlink("..", "lake/b/deep/loop") == 0);
    catch_up(&rig);
    put("lake/b/deep/3");
    CU_ASSERT(only(&rig, "lake/b/deep/3"));
    CU_ASSERT(g_rename("lake/b", "outside") == 0 && only(&rig, "lake/b"));
    put("outside/deep/4");
    CU_ASSERT_EQUAL(catch_up(&rig), 0);
}

static void a_root_may_come_late_or_be_replaced(void)
{
    g_auto(Rig) rig = rig_new(0);
    g_rmdir("lake");
    CU_ASSERT_EQUAL(catch_up(&rig), 0);
    for (int round = 0; round < 3; round++) {
        put("lake/a/1");
        CU_ASSERT(catch_up(&rig) && names(&rig, "lake"));
        put("lake/a/2");
        CU_ASSERT(only(&rig, "lake/a/2"));
        if (round == 0)
            g_rename("lake", "old");
        remove_tree("lake");
    }
    put("lake");
    catch_up(&rig);
    put("lake");
    CU_ASSERT(only(&rig, "lake"));
    g_hash_table_remove_all(rig.roots);
    catch_up(&rig);
    put("lake");
    CU_ASSERT_EQUAL(catch_up(&rig), 0);
}

static void scarce_watches_go_to_upper_and_newer_folders(void)
{
    g_auto(Rig) rig = rig_new(5);
    static const char *const oldest_first[] = {"lake/b/2", "lake/a/1", "lake/b/1", "lake/a/2"};
    for (int i = 0; i < 4; i++) {
        g_mkdir_with_parents(oldest_first[i], 0700);
        g_utime(oldest_first[i], &(struct utimbuf){.modtime = 1000 + i});
    }
    catch_up(&rig);
    put("lake/b/2/x");
    put("lake/a/1/x");
    CU_ASSERT_EQUAL(catch_up(&rig), 0);
    put("lake/b/1/x");
    put("lake/a/2/x");
    CU_ASSERT_EQUAL(catch_up(&rig), 2);

    g_mkdir("lake/b/3", 0700);
    catch_up(&rig);
    put("lake/b/1/y");
    put("lake/a/2/y");
    put("lake/b/3/y");
    CU_ASSERT(catch_up(&rig) == 2 && names(&rig, "lake/a/2/y") && names(&rig, "lake/b/3/y"));
}

static void a_later_root_takes_watches_from_deeper_folders(void)
{
    g_auto(Rig) rig = rig_new(6);
    put("lake/t/1/x");
    put("lake/t/2/x");
    put("lake/t/3/x");
    catch_up(&rig);
    put("other/t/x");
    put("other/u/x");
    g_autofree char *other = g_strconcat("file:", rig.home, "/other", NULL);
    g_hash_table_add(rig.roots, other);
    CU_ASSERT(only(&rig, "other"));
    put("lake/t/y");
    put("other/t/y");
    put("other/u/y");
    CU_ASSERT_EQUAL(catch_up(&rig), 3);
}

static void an_overflow_reports_the_root_and_renews_the_watches(void)
{
    g_auto(Rig) rig = rig_new(0);
    catch_up(&rig);
    g_autofree char *capacity = NULL;
    g_assert_true(g_file_get_contents("/proc/sys/fs/inotify/max_queued_events", &capacity, NULL, NULL));
    /* Two names, since the kernel merges an event with an equal one before it. */
    for (gint64 left = g_ascii_strtoll(capacity, NULL, 10); left > 0; left--)
        close(g_open(left % 2 ? "lake/.a" : "lake/.b", O_WRONLY | O_CREAT, 0600));
    put("lake/unseen/1");
    CU_ASSERT(only(&rig, "lake"));
    put("lake/unseen/2");
    CU_ASSERT(only(&rig, "lake/unseen/2"));
}

static char *random_folder(GRand *random)
{
    GString *path = g_string_new("lake");
    for (int left = g_rand_int_range(random, 1, 4); left > 0; left--)
        g_string_append_printf(path, "/%d", g_rand_int_range(random, 0, 2));
    return g_string_free(path, false);
}

static void after_any_upheaval_a_file_is_reported_by_its_true_name(void)
{
    g_auto(Rig) rig = rig_new(0);
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (int round = 0; round < 300; round++) {
        for (int left = g_rand_int_range(random, 1, 6); left > 0; left--) {
            g_autofree char *one = random_folder(random);
            g_autofree char *other = random_folder(random);
            if (g_rand_int_range(random, 0, 4) == 0)
                remove_tree(one);
            else if (g_rename(one, other) != 0)
                g_mkdir_with_parents(one, 0700);
        }
        g_autofree char *folder = random_folder(random);
        g_mkdir_with_parents(folder, 0700);
        catch_up(&rig);
        g_autofree char *file = g_strconcat(folder, "/file", NULL);
        put(file);
        CU_ASSERT(only(&rig, file));
    }
}

#define RECORD(event, key)                                                                                             \
    "{'Records': [{'eventName': '" event "', 's3': {'bucket': {'name': 'b'}, 'object': {'key': '" key "'}}}]}"
#define BRIDGED(key)                                                                                                   \
    "{'detail-type': 'Object Created', 'detail': {'bucket': {'name': 'b'}, 'object': {'key': '" key "'}}}"

static void notifications_name_their_objects(void)
{
    static const char *const cases[][3] = {
        {RECORD("ObjectCreated:Put", "t/k%3Da+b%2B%C3%A9/f"), "s3://b/t/k=a b+é/f"},
        {RECORD("s3:ObjectRemoved:Delete", "t%2Fk%3D1%253A%2Ff"), "s3://b/t/k=1%3A/f"},
        {RECORD("s3:ObjectCreated:Put", "t/folder/")},
        {RECORD("s3:ObjectAccessed:Get", "t/f")},
        {RECORD("s3:ObjectCreated:PutTagging", "t/f")},
        {"{'Event': 's3:TestEvent'}"},
        {BRIDGED("t/k%3D1/f"), "s3://b/t/k=1/f"},
        {BRIDGED("t/k=100%/f"), "s3://b/t/k=100%/f"},
        {BRIDGED("t/k=a+b/f"), "s3://b/t/k=a+b/f", "s3://b/t/k=a b/f"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdelimit(g_strdup(cases[i][0]), "'", '"');
        g_autoptr(SkepChanges) changes = skep_changes_new();
        CU_ASSERT(skep_notification_parse(text, changes, NULL));
        for (size_t j = 1; j < 3 && cases[i][j]; j++)
            CU_ASSERT(g_hash_table_remove(changes, cases[i][j]));
        CU_ASSERT_EQUAL(g_hash_table_size(changes), 0);
    }
}

CU_TestInfo unit_tests[] = {
    {"a file counts once it is complete", a_file_counts_once_it_is_complete},
    {"watches follow moves and links", watches_follow_moves_and_links},
    {"a root may come late or be replaced", a_root_may_come_late_or_be_replaced},
    {"scarce watches go to upper and newer folders", scarce_watches_go_to_upper_and_newer_folders},
    {"a later root takes watches from deeper folders", a_later_root_takes_watches_from_deeper_folders},
    {"an overflow reports the root and renews the watches", an_overflow_reports_the_root_and_renews_the_watches},
    {"after any upheaval a file is reported by its true name", after_any_upheaval_a_file_is_reported_by_its_true_name},
    {"notifications name their objects", notifications_name_their_objects},
    CU_TEST_INFO_NULL,
};
