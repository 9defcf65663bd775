/* The crawler's small parts. Whole crawls are tested end to end, in tests/e2e/lakes. */
#include <glib/gstdio.h>
#include <string.h>

#include "common/ddl.h"
#include "crawler/crawl.h"
#include "crawler/evolve.h"
#include "crawler/glob.h"
#include "crawler/level.h"
#include "tests/unit/unit.h"

static void test_globs(void)
{
    static const struct {
        const char *glob;
        const char *path;
        bool matches;
    } cases[] = {
        {"*.csv", "a/b.csv", true},
        {"/*.csv", "a/b.csv", false},
        {"a/*.csv", "a/b/c.csv", false},
        {"**/c.csv", "c.csv", true},
        {"a/**.csv", "a/b/c.csv", true},
        {"tmp", "a/tmp/b", true},
        {"tmp/", "a/tmp/b", true},
        {"tmp", "a/tmp2/b", false},
        {"day=?", "day=12/a", false},
        {"caf?.csv", "caf\xe9.csv", true},
        {"day=[1-3]", "day=2/a", true},
        {"day=[!1-3]", "day=2/a", false},
        {"*.{csv,tsv}", "a.tsv", true},
        {"a\\*", "ab", false},
        {"a\\*", "a*", true},
        {"a+(b)", "a+(b)", true},
        {"caf?", "caf\xc3\xa9", true},
        {"a[!x]b", "a/b", false},
        {"a.b", "axb", false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        char *one[] = {(char *)cases[i].glob, NULL};
        g_autoptr(SkepGlobs) including = skep_globs_new(one, one + 1, NULL);
        g_autoptr(SkepGlobs) excluding = skep_globs_new(one + 1, one, NULL);
        CU_ASSERT_EQUAL(skep_globs_admit_file(including, cases[i].path), cases[i].matches);
        CU_ASSERT_EQUAL(skep_globs_admit_file(excluding, cases[i].path), !cases[i].matches);
    }
    g_autoptr(SkepGlobs) not_text = skep_globs_new((char *[]){"caf\xe9.csv", NULL}, (char *[]){NULL}, NULL);
    CU_ASSERT_PTR_NULL(not_text);
}

static char *random_text(GRand *random, const char *const *pieces, int count)
{
    GString *text = g_string_new(NULL);
    for (int left = g_rand_int_range(random, 1, 5); left > 0; left--)
        g_string_append(text, pieces[g_rand_int_range(random, 0, count)]);
    return g_string_free(text, false);
}

static void test_a_folder_is_skipped_only_if_all_in_it_is_excluded(void)
{
    static const char *const glob_pieces[] = {"a", "b", "/", "*", "**", "?", "[!a]", "{a,b}"};
    static const char *const path_pieces[] = {"a", "b", "ab", "a/b", "b/a"};
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    unsigned skipped = 0;
    for (int round = 0; round < 3000; round++) {
        g_autofree char *glob = random_text(random, glob_pieces, G_N_ELEMENTS(glob_pieces));
        g_autofree char *folder = random_text(random, path_pieces, G_N_ELEMENTS(path_pieces));
        g_autofree char *rest = random_text(random, path_pieces, G_N_ELEMENTS(path_pieces));
        g_autofree char *file = g_strconcat(folder, "/", rest, NULL);
        char *one[] = {glob, NULL};
        g_autoptr(SkepGlobs) globs = skep_globs_new(one + 1, one, NULL);
        if (!skep_globs_admit_folder(globs, folder)) {
            skipped++;
            CU_ASSERT_FALSE(skep_globs_admit_file(globs, file));
        }
    }
    CU_ASSERT(skipped > 100);
}

static void test_names_that_are_values(void)
{
    static const struct {
        const char *names;
        bool values;
    } cases[] = {
        {"1 20 -3", true},
        {"3f2a9c1e-77b4 00aa11bb-22cc", true},
        {"device-1 device-22", true},
        {"eu-west-1 us-east-2 europe-west4", true},
        {"NO SE", true},
        {"a b c d e", true},
        {"orders refunds", false},
        {"orders orders_2", false},
        {"ORDERS ORDERS_BACKUP", false},
        {"a b c d d_old", false},
        {"1 error", false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GStrv) names = g_strsplit(cases[i].names, " ", -1);
        CU_ASSERT_EQUAL(skep_level_names_are_values((const char *const *)names, g_strv_length(names)) != NULL,
                        cases[i].values);
    }
}

static void test_values_of_folders(void)
{
    static const char *const cases[][2] = {
        {"k=a%2Fb", "a/b"}, {"k=a=b", "a=b"}, {"k=%00", "%00"}, {"k=%FF", "%FF"}, {"k=", "__HIVE_DEFAULT_PARTITION__"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *value = skep_level_value(cases[i][0]);
        CU_ASSERT_STRING_EQUAL(value, cases[i][1]);
    }
    CU_ASSERT_EQUAL(skep_level_of("2024-02-29", SKEP_LEVEL_PLAIN), SKEP_LEVEL_DATE);
    CU_ASSERT_EQUAL(skep_level_of("2023-02-29", SKEP_LEVEL_PLAIN), SKEP_LEVEL_PLAIN);
    CU_ASSERT_EQUAL(skep_level_of("04", SKEP_LEVEL_PLAIN), SKEP_LEVEL_PLAIN);
    CU_ASSERT_EQUAL(skep_level_of("04", SKEP_LEVEL_DAY), SKEP_LEVEL_HOUR);
}

static SkepType *random_type(GRand *random, int depth)
{
    static const SkepTypeKind kinds[] = {SKEP_TYPE_INT, SKEP_TYPE_BIGINT, SKEP_TYPE_DOUBLE, SKEP_TYPE_STRING,
                                         SKEP_TYPE_DATE};
    const int choice = depth == 0 ? 0 : g_rand_int_range(random, depth < 3 ? 0 : 2, 5);
    if (choice == 1)
        return skep_type_new_array(random_type(random, depth + 1));
    if (choice > 1)
        return skep_type_new(kinds[g_rand_int_range(random, 0, G_N_ELEMENTS(kinds))]);
    SkepType *type = skep_type_new(SKEP_TYPE_STRUCT);
    for (int left = g_rand_int_range(random, 1, 4); left > 0; left--)
        skep_type_add_field(type, (char[]){"abcA"[g_rand_int_range(random, 0, 4)], 0}, random_type(random, depth + 1));
    return type;
}

static bool grows(const SkepEvolutions *evolutions)
{
    bool any = false;
    for (unsigned i = 0; i < evolutions->len; i++)
        any |= skep_evolution_at(evolutions, i)->kind <= SKEP_EVOLVE_WIDENED;
    return any;
}

static void test_evolving_is_merging_with_a_record_of_the_changes(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(11);
    for (int round = 0; round < 2000; round++) {
        g_autoptr(SkepType) old = random_type(random, 0);
        g_autoptr(SkepType) found = random_type(random, 0);
        g_autoptr(SkepEvolutions) changes = skep_evolutions_new();
        g_autoptr(SkepType) evolved = skep_evolve(old, found, &skep_format_json, changes);
        CU_ASSERT_EQUAL(grows(changes), skep_type_merge(old, found));
        CU_ASSERT(skep_type_equal(evolved, old));
    }
}

static SkepCrawlOptions *options_from(const char *text, GError **error)
{
    g_autoptr(json_t) json = json_loads(text, 0, NULL);
    return skep_crawl_options_from_json(json, error);
}

static void test_options_survive_json(void)
{
    g_autoptr(SkepCrawlOptions) options = options_from(
        "{\"targets\":[\"/a/./b/\"], \"database\":\"Lake\", \"on_delete\":\"deprecate\", \"table_depth\":0,"
        " \"partition_names\":[\"a, B\"], \"workers\":null}",
        NULL);
    CU_ASSERT_STRING_EQUAL(options->targets[0], "file:/a/b");
    CU_ASSERT_STRING_EQUAL(options->database, "lake");
    CU_ASSERT_STRING_EQUAL(options->partition_names[1], "b");
    CU_ASSERT(options->on_delete == SKEP_ON_DELETE_DEPRECATE && options->on_change == SKEP_ON_CHANGE_SAFE);
    CU_ASSERT(options->table_depth == 0 && options->table_level == -1);

    g_autoptr(json_t) json = skep_crawl_options_to_json(options);
    g_autoptr(SkepCrawlOptions) again = skep_crawl_options_from_json(json, NULL);
    g_autoptr(json_t) json_again = skep_crawl_options_to_json(again);
    CU_ASSERT(json_equal(json, json_again));
}

static void test_bad_options_are_named(void)
{
    static const char *const cases[][2] = {
        {"[]", "object"},
        {"{}", "nothing to crawl"},
        {"{\"target\":[]}", "did you mean targets"},
        {"{\"targets\":\"/a\"}", "targets must be a list"},
        {"{\"targets\":[\"a\"]}", "targets"},
        {"{\"targets\":[\"/a\"], \"on_change\":\"always\"}", "on_change"},
        {"{\"targets\":[\"/a\"], \"workers\":99999999999}", "workers"},
        {"{\"targets\":[\"/a\"], \"combine\":1}", "combine"},
        {"{\"targets\":[\"/a\"], \"include\":[\"[z-a]\"]}", "[z-a]"},
        {"{\"targets\":[\"/a\"], \"classifiers\":[{\"name\":\"n\"}]}", "kind"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(SkepCrawlOptions) options = options_from(cases[i][0], &error);
        CU_ASSERT(!options && skep_error_is(error, SKEP_ERROR_INVALID_INPUT) && strstr(error->message, cases[i][1]));
    }
}

/* A lake of 12 files in three tables, and a place for its memory. */
typedef struct {
    char *home;
    char *memory_path;
    SkepStorage *storage;
    SkepCrawlOptions *options;
} Lake;

static Lake lake_make(void)
{
    Lake lake = {.home = g_dir_make_tmp("skep-test-XXXXXX", NULL), .storage = skep_storage_new(NULL)};
    lake.memory_path = g_build_filename(lake.home, "_memory", NULL);
    for (int i = 0; i < 12; i++) {
        g_autofree char *folder = g_strdup_printf("%s/%c/day=%d", lake.home, 'a' + i % 3, i);
        g_autofree char *path = g_build_filename(folder, "part.json", NULL);
        g_mkdir_with_parents(folder, 0700);
        g_file_set_contents(path, "{\"id\":1}\n", -1, NULL);
    }
    g_autoptr(json_t) json = json_pack("{s:[s]}", "targets", lake.home);
    lake.options = skep_crawl_options_from_json(json, NULL);
    return lake;
}

static void lake_clear(Lake *lake)
{
    skep_storage_delete(lake->storage, lake->options->targets[0], NULL);
    skep_crawl_options_free(lake->options);
    skep_storage_free(lake->storage);
    g_free(lake->memory_path);
    g_free(lake->home);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lake, lake_clear)

static gint64 files_read_by_a_crawl(const Lake *lake)
{
    g_autoptr(SkepFileMemory) memory = skep_file_memory_open(lake->memory_path);
    g_autoptr(json_t) report =
        skep_crawl_run(&(SkepCrawl){.options = lake->options, .storage = lake->storage, .memory = memory}, NULL);
    const json_t *tables = json_object_get(report, "tables");
    CU_ASSERT(json_array_size(tables) == 3 && skep_json_integer(json_array_get(tables, 2), "rows") == 4);
    return skep_json_integer(json_object_get(report, "counts"), "files_read");
}

static void test_parts_read_elsewhere_are_not_read_again(void)
{
    g_auto(Lake) lake = lake_make();
    g_autoptr(SkepFileMemory) memory = skep_file_memory_open(lake.memory_path);
    const SkepCrawl crawl = {.options = lake.options, .storage = lake.storage, .memory = memory};
    g_auto(GStrv) parts = skep_crawl_split(&crawl, 5, NULL);
    CU_ASSERT_EQUAL(g_strv_length(parts), 6);
    for (char **part = parts; *part; part++)
        CU_ASSERT(skep_crawl_read_parts(&crawl, (char *[]){*part, NULL}, NULL));
    CU_ASSERT_EQUAL(files_read_by_a_crawl(&lake), 0);
}

static void test_a_damaged_or_outdated_memory_costs_only_time(void)
{
    g_auto(Lake) lake = lake_make();
    CU_ASSERT_EQUAL(files_read_by_a_crawl(&lake), 12);
    CU_ASSERT_EQUAL(files_read_by_a_crawl(&lake), 0);

    g_autofree char *bytes = NULL;
    gsize length;
    g_file_get_contents(lake.memory_path, &bytes, &length, NULL);
    g_file_set_contents(lake.memory_path, bytes, (gssize)length - 20, NULL);
    CU_ASSERT_EQUAL(files_read_by_a_crawl(&lake), 12);

    lake.options->read_all = true;
    CU_ASSERT_EQUAL(files_read_by_a_crawl(&lake), 12);
}

static void test_a_cancelled_crawl_stops(void)
{
    g_auto(Lake) lake = lake_make();
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_cancellable_cancel(cancellable);
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) report = skep_crawl_run(
        &(SkepCrawl){.options = lake.options, .storage = lake.storage, .cancellable = cancellable}, &error);
    CU_ASSERT(!report && skep_error_is(error, SKEP_ERROR_CANCELLED));
}

static void test_ddl_keeps_names_and_comments_as_text(void)
{
    g_autoptr(SkepTable) table = skep_table_new();
    table->name = g_strdup("t`\"");
    table->descriptor->serde_library = g_strdup("org.apache.hadoop.hive.ql.io.orc.OrcSerde");
    skep_columns_add(table->descriptor->columns, "a", "map<string,struct<b:int>>", "it's \\");

    g_autofree char *hive = skep_ddl_create(table, SKEP_DIALECT_HIVE);
    CU_ASSERT_PTR_NOT_NULL(strstr(hive, "`t``\"` (\n  `a` map<string, struct<`b`: int>> COMMENT 'it\\'s \\\\'\n)"));
    g_autofree char *trino = skep_ddl_create(table, SKEP_DIALECT_TRINO);
    CU_ASSERT_PTR_NOT_NULL(
        strstr(trino, "\"t`\"\"\" (\n  \"a\" map(varchar, row(\"b\" integer)) COMMENT 'it''s \\'\n)"));
    g_autofree char *select = skep_ddl_select(table, SKEP_DIALECT_ATHENA);
    CU_ASSERT_STRING_EQUAL(select, "SELECT * FROM \"t`\"\"\" LIMIT 10;\n");
}

CU_TestInfo unit_tests[] = {
    {"globs", test_globs},
    {"a folder is skipped only if all in it is excluded", test_a_folder_is_skipped_only_if_all_in_it_is_excluded},
    {"names that are values", test_names_that_are_values},
    {"values of folders", test_values_of_folders},
    {"evolving is merging with a record of the changes", test_evolving_is_merging_with_a_record_of_the_changes},
    {"options survive JSON", test_options_survive_json},
    {"bad options are named", test_bad_options_are_named},
    {"parts read elsewhere are not read again", test_parts_read_elsewhere_are_not_read_again},
    {"a damaged or outdated memory costs only time", test_a_damaged_or_outdated_memory_costs_only_time},
    {"a cancelled crawl stops", test_a_cancelled_crawl_stops},
    {"DDL keeps names and comments as text", test_ddl_keeps_names_and_comments_as_text},
    CU_TEST_INFO_NULL,
};
