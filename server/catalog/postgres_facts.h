/* What skep needs to know of a PostgreSQL database before it trusts it with a catalog. */
#pragma once

#include "common/error.h"

typedef struct {
    char *version;
    char *host;
    char *port;
    char *user;
    char *database;
    gint64 schema; /* 0 if skep has never run on it */
    gint64 newest_schema;
    bool may_create;    /* schemas and extensions in the database */
    bool has_trigrams;  /* the extension pg_trgm is installed, or can be */
    bool read_only;     /* transactions are, by default */
    GStrv unsafe;       /* the settings that are off, and without which a power cut can damage the database */
    gint64 connections; /* how many it allows ordinary users */
} SkepPostgresFacts;

/* Changes nothing. Fails as a server's start would if the database is out of reach, too old or not in UTF-8. */
SkepPostgresFacts *skep_postgres_facts_read(const char *postgres, GError **error);
void skep_postgres_facts_free(SkepPostgresFacts *facts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepPostgresFacts, skep_postgres_facts_free)

/* Whether the server takes connections. It logs in to nothing. */
bool skep_postgres_is_ready(const char *postgres);
