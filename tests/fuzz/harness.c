#include "tests/fuzz/harness.h"

#include <ftw.h>
#include <glib/gstdio.h>
#include <stdlib.h>

/* The formats of files share a harness, and differ in their seeds. */
const FuzzHarness fuzz_harnesses[] = {
    {"thrift_binary", fuzz_thrift},
    {"thrift_compact", fuzz_thrift},
    {"thrift_reply", fuzz_thrift_reply},
    {"sasl", fuzz_sasl},
    {"backup", fuzz_backup},
    {"hive_filter", fuzz_hive_filter},
    {"glue_filter", fuzz_glue_filter},
    {"type", fuzz_type},
    {"spark_type", fuzz_spark_type},
    {"avro_schema", fuzz_avro_schema},
    {"schedule", fuzz_schedule},
    {"partition_name", fuzz_partition_name},
    {"location", fuzz_location},
    {"glob", fuzz_glob},
    {"config", fuzz_config},
    {"aws_config", fuzz_aws_config},
    {"parquet", fuzz_file},
    {"orc", fuzz_file},
    {"avro", fuzz_file},
    {"csv", fuzz_file},
    {"json", fuzz_file},
    {"xml", fuzz_file},
    {"log", fuzz_file},
    {"compressed_text", fuzz_file},
    {"classifier", fuzz_classifier},
    {"decompress", fuzz_decompress},
    {"delta", fuzz_table_folder},
    {"iceberg", fuzz_table_folder},
    {"hudi", fuzz_table_folder},
    {"spark_stream", fuzz_table_folder},
    {"crawl", fuzz_crawl},
    {"signature", fuzz_signature},
    {"glue_request", fuzz_glue_request},
    {"s3_listing", fuzz_s3_listing},
    {"aws_error", fuzz_aws_error},
    {"notification", fuzz_notification},
    {0},
};

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int kind,
                        struct FTW *place)
{
    return place->level > 0 ? remove(path) : 0;
}

void fuzz_wipe(void)
{
    int failed = nftw(".", remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    g_assert(!failed);
}

static void remove_scratch(void)
{
    g_autofree char *scratch = g_get_current_dir();
    fuzz_wipe();
    g_rmdir(scratch);
}

const FuzzHarness *fuzz_start(const char *name)
{
    const FuzzHarness *harness = fuzz_harnesses;
    while (harness->name && g_strcmp0(harness->name, name) != 0)
        harness++;
    g_autofree char *scratch = harness->name ? g_dir_make_tmp("skep-fuzz-XXXXXX", NULL) : NULL;
    if (!scratch || g_chdir(scratch) != 0) {
        g_printerr("%s\n", harness->name ? "cannot make a scratch directory" : "there is no such harness");
        exit(2);
    }
    atexit(remove_scratch);
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    return harness;
}

bool fuzz_write(const char *path, const void *data, size_t size)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return g_mkdir_with_parents(folder, 0700) == 0 &&
           g_file_set_contents_full(path, data, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

bool fuzz_try(const FuzzHarness *harness, const void *data, size_t size)
{
    /* Of exactly this size, so that the sanitizer sees any read past it. */
    g_autofree char *copy = g_malloc(size + 1);
    *(char *)mempcpy(copy, size ? data : "", size) = '\0';
    g_autoptr(GError) error = NULL;
    bool taken = harness->run(&(GString){copy, size, size + 1}, &error);
    if (error && (taken || error->domain != SKEP_ERROR || error->code == SKEP_ERROR_INTERNAL || !*error->message))
        g_error("a bad error: %s", error->message);
    return taken;
}
