/* What a backup holds. Tables and columns are found in PostgreSQL's own catalog, so that no migration can add one
 * that is left out by mistake; schema.c lists the exceptions. Private to the backup. */
#pragma once

#include "server/catalog/migrate.h"

typedef enum {
    SKEP_BACKUP_CARRIED,
    SKEP_BACKUP_CREDENTIALS, /* carried if asked for, and added to those of the catalog restored into */
    SKEP_BACKUP_PENDING,     /* work that must not be done again, nor be under way in the catalog restored into */
    SKEP_BACKUP_LEFT_OUT,
} SkepBackupKind;

typedef struct {
    const char *table;
    SkepBackupKind kind;
    const char *leftovers;  /* selects the rows that an empty catalog may have; NULL for none */
    const char *renumbered; /* what must be set along with its table ids, which grow by `shift` */
} SkepBackupRule;

typedef struct {
    char *name;
    char *columns;    /* parted by tabs, and without the stamps of caches */
    GStrv id_columns; /* those that hold the id of a row of `tables` */
    SkepBackupRule rule;
} SkepBackupTable;

typedef GPtrArray SkepBackupTables;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepBackupTables, g_ptr_array_unref)

/* Each table comes after those that it refers to. */
SkepBackupTables *skep_backup_tables_list(PGconn *connection, GError **error);

/* Names parted by tabs, as a list in SQL. */
char *skep_backup_quote(const char *names);

/* A connection for one backup, outside the pool. It is cut if PostgreSQL falls silent, but no statement is too long. */
typedef struct {
    PGconn *connection;
    SkepWatched *watch;
} SkepBackupSession;

/* Rolls back what is not committed. */
void skep_backup_session_clear(SkepBackupSession *session);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SkepBackupSession, skep_backup_session_clear)

/* Connects, and begins a transaction in `mode`, in which values have one text form and no statement times out. It holds
 * off migrations, and fails if a newer skep has made one already. */
bool skep_backup_begin(SkepCatalog *catalog, const char *mode, SkepBackupSession *out_session, GError **error);

/* Writes what the transaction sees, and rewinds `out`. */
bool skep_backup_dump(PGconn *connection, bool with_credentials, FILE *out, GError **error);

/* Replaces the rows of the file's tables, and moves sequences forward to the file's. Returns the members "rows",
 * "credentials" and "credentials_skipped" of skep_backup_import()'s report. */
json_t *skep_backup_load(PGconn *connection, const SkepBackupTables *tables, FILE *in, GError **error);
