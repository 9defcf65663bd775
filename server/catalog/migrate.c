#include "server/catalog/migrate.h"

#include <stdlib.h>

#include "common/text.h"
#include "resources/migrations.h"

static GStrv list_files(void)
{
    GStrv files = g_resource_enumerate_children(skep_migrations_get_resource(), "/", 0, NULL);
    qsort(files, g_strv_length(files), sizeof *files, skep_compare_strings);
    return files;
}

static gint64 number_of(const char *file)
{
    return g_ascii_strtoll(file, NULL, 10);
}

gint64 skep_schema_newest(void)
{
    g_auto(GStrv) files = list_files();
    return number_of(files[g_strv_length(files) - 1]);
}

bool skep_schema_read_version(PGconn *connection, gint64 *out_version, GError **error)
{
    *out_version = 0;
    g_autoptr(SkepRows) found = skep_script_query(connection, error, "SELECT to_regclass('skep.migrations')");
    if (!found || PQgetisnull(found, 0, 0))
        return found != NULL;
    g_autoptr(SkepRows) newest = skep_script_query(connection, error, "SELECT max(version) FROM skep.migrations");
    if (newest)
        *out_version = skep_script_integer(newest, 0, 0);
    return newest != NULL;
}

/* IF NOT EXISTS would ask for the right to create a schema even where an administrator has made it. */
static bool start_schema(PGconn *connection, GError **error)
{
    g_autoptr(SkepRows) found = skep_script_query(connection, error, "SELECT to_regnamespace('skep')");
    return found && (!PQgetisnull(found, 0, 0) || skep_script_run(connection, error, "CREATE SCHEMA skep")) &&
           skep_script_run(connection, error,
                           "CREATE TABLE migrations"
                           " (version integer PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())");
}

static bool apply(PGconn *connection, const char *file, GError **error)
{
    g_autofree char *path = g_strconcat("/", file, NULL);
    g_autoptr(GBytes) script = g_resource_lookup_data(skep_migrations_get_resource(), path, 0, NULL);
    if (skep_script_run(connection, error, "%s", (const char *)g_bytes_get_data(script, NULL)) &&
        skep_script_run(connection, error, "INSERT INTO migrations (version) VALUES (%" G_GINT64_FORMAT ")",
                        number_of(file)))
        return true;
    g_prefix_error(error, "migration %s failed, and the database is unchanged: ", file);
    return false;
}

bool skep_schema_migrate(PGconn *connection, gint64 target, GError **error)
{
    gint64 version = 0;
    if (!skep_schema_read_version(connection, &version, error) || (version == 0 && !start_schema(connection, error)))
        return false;
    if (version > target)
        return skep_fail(error, SKEP_ERROR_UNSUPPORTED,
                         "the database was written by a newer skep (schema %" G_GINT64_FORMAT
                         "; this one knows up to %" G_GINT64_FORMAT "): upgrade skep",
                         version, target);
    g_auto(GStrv) files = list_files();
    for (char **file = files; *file && number_of(*file) <= target; file++) {
        if (number_of(*file) > version && !apply(connection, *file, error))
            return false;
    }
    return true;
}

bool skep_migrate(const char *postgres, GError **error)
{
    /* One transaction under one lock: servers that start together take turns, and a failure leaves nothing. */
    g_autoptr(PGconn) connection = skep_connect(postgres, error);
    return connection &&
           skep_script_run(connection, error, "BEGIN; SELECT pg_advisory_xact_lock(" SKEP_LOCK_CLASS ", 0)") &&
           skep_schema_migrate(connection, skep_schema_newest(), error) && skep_script_run(connection, error, "COMMIT");
}
