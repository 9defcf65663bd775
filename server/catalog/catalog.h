/* The catalog: the rules for databases, tables and partitions, over PostgreSQL. Front doors decode a request, call
 * one function here and encode the answer. Any thread may call any function. See README.md for the design. */
#pragma once

#include "common/error.h"
#include "common/model.h"
#include "common/storage/storage.h"

typedef struct SkepCatalog SkepCatalog;

typedef struct {
    const char *postgres;   /* a libpq connection string or URI */
    const char *warehouse;  /* a normalised location: where new databases go, and the first root */
    char *const *roots;     /* further normalised locations under which managed data may be moved or deleted */
    SkepStorage *storage;   /* must outlive the catalog */
    unsigned sessions;      /* how many database sessions serve calls; 0 for the default */
    gint64 event_seconds;   /* how long events are kept; 0 for a day */
    unsigned versions_kept; /* how many versions of a table outlive their events; 0 for 100 */
    gint64 lock_seconds;    /* how long a lock lives without a heartbeat; 0 for 300 */
    GTimeSpan timeout;      /* how long PostgreSQL may be silent before calls fail; 0 for ten seconds */
    bool only_reads;        /* opening changes nothing; the caller has seen that the schema is current */
} SkepCatalogOptions;

/* Connects, applies migrations, makes the database `default` and settles file work that a crash left. */
SkepCatalog *skep_catalog_open(const SkepCatalogOptions *options, GError **error);
void skep_catalog_close(SkepCatalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepCatalog, skep_catalog_close)

/* With the defaults filled in. */
const SkepCatalogOptions *skep_catalog_options(const SkepCatalog *catalog);

/* Whether PostgreSQL answers now and, if a write has been refused for lack of room, takes them again. It needs no
 * session, and returns within three seconds. */
bool skep_catalog_ping(SkepCatalog *catalog, GError **error);

/* Expires events, old versions and unused descriptors, and settles file work of dead servers. Call it about once a
 * minute; any number of servers may. */
bool skep_catalog_maintain(SkepCatalog *catalog, GError **error);

typedef struct {
    unsigned limit;
    unsigned open;
    unsigned busy;
    unsigned waiting;
} SkepPoolUse;

SkepPoolUse skep_catalog_pool_use(SkepCatalog *catalog);

/* Who is writing, and under whose rules. Every write takes one. */
typedef struct {
    const char *name; /* a user, token or crawler; may be NULL */
    const char *via;  /* "thrift", "glue", "rest" or "crawler" */
    bool read_only;   /* every write then fails with DENIED */

    /* Behave as a Hive Metastore: fill in default locations; make, move and delete directories; count files; keep
     * transient_lastDdlTime; let EXTERNAL decide the table type; and hold names, types and type changes to Hive's
     * rules. Without it a write stores what it is given, as Glue does, and never touches a file. */
    bool hive_rules;

    /* Store the creation time that an object brings, unless that is 0. For copies from another metastore. */
    bool keeps_times;
} SkepActor;

/* A slice of a list that is sorted by name. All zero means the whole list. */
typedef struct {
    const char *after;
    bool limited;
    gint64 limit;
} SkepPage;

/* A Hive name pattern (`a*|b.c`) as the anchored regular expression that the queries take. */
char *skep_pattern_to_regex(const char *pattern);
