#include "server/catalog/postgres_facts.h"

#include "server/catalog/migrate.h"

static const char read_facts[] =
    "SELECT has_database_privilege(current_database(), 'CREATE')::int,"
    " (SELECT count(*) FROM pg_available_extensions WHERE name = 'pg_trgm'),"
    " current_setting('transaction_read_only')::boolean::int,"
    " (SELECT string_agg(name, ' ') FROM pg_settings WHERE name IN ('fsync', 'full_page_writes') AND setting = 'off'),"
    " current_setting('max_connections')::int - current_setting('superuser_reserved_connections')::int";

SkepPostgresFacts *skep_postgres_facts_read(const char *postgres, GError **error)
{
    g_autoptr(PGconn) connection = skep_connect(postgres, error);
    g_autoptr(SkepRows) rows = connection ? skep_script_query(connection, error, "%s", read_facts) : NULL;
    gint64 schema = 0;
    if (!rows || !skep_schema_read_version(connection, &schema, error))
        return NULL;
    SkepPostgresFacts *facts = g_new(SkepPostgresFacts, 1);
    *facts = (SkepPostgresFacts){
        .version = g_strdup(PQparameterStatus(connection, "server_version")),
        .host = g_strdup(PQhost(connection)),
        .port = g_strdup(PQport(connection)),
        .user = g_strdup(PQuser(connection)),
        .database = g_strdup(PQdb(connection)),
        .schema = schema,
        .newest_schema = skep_schema_newest(),
        .may_create = skep_script_integer(rows, 0, 0),
        .has_trigrams = skep_script_integer(rows, 0, 1),
        .read_only = skep_script_integer(rows, 0, 2),
        .unsafe = g_strsplit(PQgetvalue(rows, 0, 3), " ", -1),
        .connections = skep_script_integer(rows, 0, 4),
    };
    return facts;
}

void skep_postgres_facts_free(SkepPostgresFacts *facts)
{
    g_free(facts->version);
    g_free(facts->host);
    g_free(facts->port);
    g_free(facts->user);
    g_free(facts->database);
    g_strfreev(facts->unsafe);
    g_free(facts);
}

bool skep_postgres_is_ready(const char *postgres)
{
    return PQping(postgres) == PQPING_OK;
}
