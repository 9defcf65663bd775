/* skep import */
#include <errno.h>

#include "cli/client.h"
#include "cli/command.h"
#include "cli/migration.h"
#include "cli/print.h"
#include "server/catalog/backup/backup.h"

static FILE *open_backup(const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "%s is a directory, not a backup", path);
    FILE *file = g_str_equal(path, "-") ? stdin : fopen(path, "re");
    return file ? file : skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "cannot read %s: %s", path, g_strerror(errno));
}

static void print_report(const json_t *report, bool dry_run)
{
    const json_t *rows = json_object_get(report, "rows");
    printf("%s databases: %" G_GINT64_FORMAT ", tables: %" G_GINT64_FORMAT ", partitions: %" G_GINT64_FORMAT
           ", crawlers: %" G_GINT64_FORMAT ".\n",
           dry_run ? "Would restore" : "Restored", skep_json_integer(rows, "databases"),
           skep_json_integer(rows, "tables"), skep_json_integer(rows, "partitions"),
           skep_json_integer(rows, "crawlers"));
    if (!json_is_true(json_object_get(report, "credentials")))
        puts("The backup holds no tokens or access keys.");
    if (skep_json_integer(report, "credentials_skipped"))
        printf("Tokens and keys left out, since this catalog has its own of the same name: %" G_GINT64_FORMAT ".\n",
               skep_json_integer(report, "credentials_skipped"));
}

static bool import_file(const SkepSettings *settings, const char *path, GError **error)
{
    g_autoptr(FILE) file = skep_migration_refuse_flags(settings, (const char *[]){"dry-run", "verify", NULL}, error)
                               ? open_backup(path, error)
                               : NULL;
    if (!file)
        return false;
    bool as_json = skep_settings_switch(settings, "json");
    if (skep_settings_switch(settings, "verify")) {
        if (!skep_backup_verify(file, error))
            return false;
        puts(as_json ? "{\"whole\": true}" : "The backup is whole. Nothing was restored.");
        return true;
    }

    bool dry_run = skep_settings_switch(settings, "dry-run");
    g_autoptr(json_t) report =
        skep_client_transfer(settings, "PUT", dry_run ? "/backup?dry_run=true" : "/backup", file, NULL, error);
    if (report && as_json)
        skep_print_json(report);
    else if (report)
        print_report(report, dry_run);
    return report != NULL;
}

static bool run(const SkepSettings *settings, const char *const *operands, GError **error)
{
    if (skep_migration_names_metastore(operands[0]))
        return skep_migration_import(settings, operands[0], error);
    return import_file(settings, operands[0], error);
}

const SkepCommand skep_command_import = {
    .name = "import",
    .operands = "{FILE|thrift://HOST:PORT|glue}",
    .min_operands = 1,
    .max_operands = 1,
    .scopes = "client import migration metastore",
    .summary = "Copy a Hive Metastore or Glue, or restore a backup into an empty catalog",
    .examples = "skep import catalog.skep\n"
                "skep import catalog.skep --verify\n"
                "skep import thrift://hms:9083 --databases 'sales*' --dry-run\n"
                "skep import thrift://hms:9083 --verify\n"
                "skep import glue\n",
    .run = run,
};
