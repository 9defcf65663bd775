/* Whether PostgreSQL can be reached, can hold a catalog, and keeps what it commits. */
#include "server/catalog/postgres_facts.h"
#include "server/doctor/checks.h"
#include "server/postgres_process.h"

/* Reloading is harmless where the statement does not need it. */
static char *psql(const SkepPostgresFacts *facts, const char *user, const char *statement)
{
    return skep_doctor_command("psql -h %s -p %s -U %s -d %s -c %s -c 'SELECT pg_reload_conf()'", facts->host,
                               facts->port, user, facts->database, statement);
}

static char *identifier(const char *name)
{
    GString *quoted = g_string_new(name);
    g_string_replace(quoted, "\"", "\"\"", 0);
    return g_string_free(g_string_append_c(g_string_prepend_c(quoted, '"'), '"'), false);
}

static void check_durability(SkepDoctor *doctor, const SkepPostgresFacts *facts)
{
    g_autofree char *cluster = skep_private_postgres_cluster(doctor->settings);
    for (char **name = facts->unsafe; *name; name++) {
        g_autofree char *statement = g_strdup_printf("ALTER SYSTEM SET %s = on", *name);
        g_autofree char *fix = doctor->postgres
                                   ? skep_doctor_command("echo %s=on >> %s/postgresql.conf", *name, cluster)
                                   : psql(facts, "postgres", statement);
        skep_doctor_report(doctor, SKEP_PROBLEM("durability", "postgres", fix),
                           "%s is off, so a power cut can damage the catalog", *name);
    }
}

static void check_rights(SkepDoctor *doctor, const SkepPostgresFacts *facts)
{
    g_autofree char *database = identifier(facts->database);
    g_autofree char *user = identifier(facts->user);
    if (facts->read_only)
        skep_doctor_report(doctor, SKEP_PROBLEM("postgres", "postgres", NULL),
                           "transactions are read-only; turn default_transaction_read_only off for this database");
    if (facts->schema == 0 && !facts->may_create) {
        g_autofree char *statement = g_strdup_printf("GRANT CREATE ON DATABASE %s TO %s", database, user);
        g_autofree char *fix = psql(facts, "postgres", statement);
        skep_doctor_report(doctor, SKEP_PROBLEM("postgres", "postgres", fix),
                           "the user %s may not create skep's schema in the database %s", user, database);
    }
    if (!facts->has_trigrams)
        skep_doctor_report(doctor, SKEP_PROBLEM("postgres", "postgres", NULL),
                           "the extension pg_trgm is not available; install PostgreSQL's contrib package on its host");
    const gint64 sessions = skep_settings_number(doctor->settings, "sessions");
    if (sessions >= facts->connections) {
        g_autofree char *fix =
            g_strdup_printf("export SKEP_SESSIONS=%" G_GINT64_FORMAT, MAX(facts->connections / 2, 1));
        skep_doctor_report(doctor, SKEP_WARNING("postgres", "sessions", fix),
                           "PostgreSQL allows only %" G_GINT64_FORMAT " connections", facts->connections);
    }
}

/* Whether the catalog is there, in the form that this skep reads. */
static bool check_schema(SkepDoctor *doctor, const SkepPostgresFacts *facts)
{
    if (facts->schema == 0)
        skep_doctor_report(doctor, SKEP_OK("schema", "catalog"), "there is none yet; 'skep serve' makes it");
    else if (facts->schema == facts->newest_schema)
        skep_doctor_report(doctor, SKEP_OK("schema", "catalog"), "schema %" G_GINT64_FORMAT, facts->schema);
    else if (facts->schema < facts->newest_schema)
        skep_doctor_report(doctor, SKEP_WARNING("schema", "catalog", "skep serve"),
                           "it has schema %" G_GINT64_FORMAT " and this skep's is %" G_GINT64_FORMAT
                           ", so tables are not checked. A start migrates it, for good: back it up first",
                           facts->schema, facts->newest_schema);
    else
        skep_doctor_report(doctor, SKEP_PROBLEM("schema", "catalog", NULL),
                           "a newer skep wrote it (schema %" G_GINT64_FORMAT "; this one knows up to %" G_GINT64_FORMAT
                           "): upgrade skep",
                           facts->schema, facts->newest_schema);
    return facts->schema == facts->newest_schema;
}

static bool examine(SkepDoctor *doctor, const char *address, GError **error)
{
    g_autoptr(SkepPostgresFacts) facts = skep_postgres_facts_read(address, error);
    if (!facts)
        return false;
    const gint64 faults = doctor->faults;
    check_durability(doctor, facts);
    check_rights(doctor, facts);
    if (doctor->faults == faults)
        skep_doctor_report(doctor, SKEP_OK("postgres", "postgres"), "%sPostgreSQL %s, in UTF-8, with pg_trgm and fsync",
                           doctor->postgres ? "the private " : "", facts->version);
    if (!check_schema(doctor, facts))
        return true;
    /* No file is touched, so any warehouse will do. */
    const SkepCatalogOptions options = {
        .postgres = address, .warehouse = "file:/", .storage = doctor->storage, .only_reads = true};
    doctor->catalog = skep_catalog_open(&options, error);
    return doctor->catalog != NULL;
}

static void check_programs(SkepDoctor *doctor, const char *cluster)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *programs =
        skep_postgres_find_programs(skep_settings_text(doctor->settings, "postgres-bin"), NULL, &error);
    if (programs)
        skep_doctor_report(doctor, SKEP_OK("postgres", "postgres"),
                           "'skep serve' will make a private one in %s, with %s", cluster, programs);
    else
        skep_doctor_report(doctor,
                           SKEP_PROBLEM("postgres", "postgres",
                                        skep_settings_text(doctor->settings, "postgres-bin")
                                            ? "unset SKEP_POSTGRES_BIN"
                                            : "sudo apt install postgresql"),
                           "%s", error->message);
}

void skep_doctor_check_postgres(SkepDoctor *doctor)
{
    const char *address = skep_settings_text(doctor->settings, "postgres");
    g_autofree char *cluster = skep_private_postgres_cluster(doctor->settings);
    g_autofree char *home = g_path_get_dirname(cluster);
    g_autoptr(GError) error = NULL;
    if (!address && !g_file_test(cluster, G_FILE_TEST_EXISTS)) {
        skep_doctor_check_folder(doctor, "data-dir", home);
        check_programs(doctor, cluster);
        return;
    }
    if (!address && (doctor->postgres = skep_private_postgres_visit(doctor->settings, &error)))
        address = skep_private_postgres_address(doctor->postgres);
    if (!address || !examine(doctor, address, &error))
        skep_doctor_report(doctor, SKEP_PROBLEM("postgres", "postgres", NULL), "%s", error->message);
}
