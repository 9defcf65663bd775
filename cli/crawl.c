#include "cli/command.h"
#include "cli/crawling.h"
#include "cli/print.h"
#include "common/location.h"
#include "thrift/client.h"

/* One file for each set of places, so that a crawl of one lake never evicts another's. */
static SkepFileMemory *open_memory(const SkepCrawlOptions *options)
{
    g_autofree char *targets = g_strjoinv("\n", options->targets);
    g_autofree char *tables = g_strjoinv("\n", options->tables);
    g_autofree char *places = g_strconcat(targets, "\n", tables, NULL);
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, places, -1);
    g_autofree char *path = g_build_filename(g_get_user_cache_dir(), "skep", "crawls", name, NULL);
    return skep_file_memory_open(path);
}

static SkepNames *folders_of(const SkepSettings *settings, GError **error)
{
    g_autoptr(SkepNames) folders = skep_names_new();
    for (const char *const *folder = skep_settings_list(settings, "folder"); *folder; folder++) {
        char *location = skep_location_from_argument(*folder, error);
        if (!location)
            return NULL;
        g_ptr_array_add(folders, location);
    }
    g_ptr_array_add(folders, NULL);
    return g_steal_pointer(&folders);
}

static bool run(const SkepSettings *settings, const char *const *operands, GError **error)
{
    if (operands[0] ? !skep_settings_text(settings, "database") : !skep_settings_list(settings, "table")[0])
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT,
                         "usage: skep crawl URI --database NAME, or skep crawl --table DB.NAME; --help says more");
    g_autoptr(SkepCrawlOptions) options = skep_crawl_options_from_settings(settings, operands, error);
    g_autoptr(SkepNames) folders = options ? folders_of(settings, error) : NULL;
    const SkepThriftOptions access = skep_thrift_options(settings);
    g_autoptr(SkepMetastore) metastore =
        folders ? skep_thrift_metastore_connect(skep_settings_text(settings, "metastore"), &access, error) : NULL;
    if (!metastore)
        return false;
    g_autoptr(SkepFileMemory) memory = skep_settings_switch(settings, "cache") ? open_memory(options) : NULL;
    const SkepCrawl crawl = {
        .options = options,
        .metastore = metastore,
        .memory = memory,
        .folders = folders->len > 1 ? (char *const *)folders->pdata : NULL,
        .dry_run = skep_settings_switch(settings, "dry-run"),
    };
    g_autoptr(json_t) report = skep_cli_crawl(settings, &crawl, error);
    if (!report)
        return false;
    if (skep_settings_switch(settings, "json"))
        skep_print_json(report);
    else
        skep_cli_print_report(report);
    return skep_cli_check_strict(settings, report, error);
}

const SkepCommand skep_command_crawl = {
    .name = "crawl",
    .operands = "[URI...]",
    .max_operands = G_MAXUINT,
    .scopes = "crawl metastore",
    .summary = "Register the tables and partitions in folders or S3 prefixes",
    .examples = "skep crawl /data/lake --database lake\n"
                "skep crawl s3://bucket/events --database raw --dry-run --explain\n"
                "skep crawl --table sales.orders\n",
    .run = run,
};
