/* The directories that Hive's clients expect a metastore to make, move and delete. Private to the catalog.
 *
 * Files and PostgreSQL share no transaction. So a delete is recorded with the commit and carried out after it, and
 * a move is recorded before it starts and forgotten with the commit. Whoever finds a record that nobody holds
 * finishes the delete or undoes the move. */
#pragma once

#include "server/catalog/sql.h"

/* The one true spelling of a location; NULL if there is none or it is relative. */
char *skep_place_of(const char *location);

/* Whether the place, or an ancestor or descendant of it, is another's. */
bool skep_places_overlap(const char *a, const char *b);

/* Directories that a write needs. Looking comes first, since counting files changes what is stored. */
typedef struct {
    SkepStorage *storage;
    bool external;
    bool unreachable;
    GPtrArray *absent;
} SkepDirectories;

SkepDirectories skep_directories_for(SkepCatalog *catalog, const SkepTable *table);
void skep_directories_clear(SkepDirectories *directories);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SkepDirectories, skep_directories_clear)

/* Borrows `location`. If the directory exists and `statistics` lacks the quick statistics, counts them into it. */
bool skep_directories_need(SkepDirectories *directories, const char *location, SkepParams *statistics, GError **error);

/* Makes those that were absent. If one fails, removes the others again. */
bool skep_directories_make(SkepDirectories *directories, GError **error);

/* Whether anything is at the location. A missing directory holds nothing. */
bool skep_files_present(SkepCatalog *catalog, const char *location, bool *out_present, GError **error);

/* Selects the file work not yet done: usually none. Read it in the statement that shows a name to be free. */
#define SKEP_UNSETTLED_FILES "EXISTS (SELECT FROM file_intents WHERE id > 0)"

/* Waits for, or carries out, recorded work that overlaps any of these locations, so that it cannot strike later. */
bool skep_files_settle(SkepSession *session, const SkepNames *locations, GError **error);
bool skep_files_settle_one(SkepSession *session, const char *location, GError **error);

/* Settles the work that is at least this old and that no server holds. */
bool skep_files_recover(SkepCatalog *catalog, gint64 seconds, GError **error);

/* Undoes the moves that have left a table or partition without its files. It waits a little for any that is held,
 * since the holder may be the backend of a dead server. Fails only if PostgreSQL does. */
bool skep_files_move_back(SkepSession *session, GError **error);

/* What a drop will delete. */
typedef struct {
    SkepNames *places;
    SkepNames *kept;       /* of external tables that go in the same drop */
    gint64 table_id;       /* the table that lives on, when partitions go */
    char *remove_if_empty; /* a database's directory */
} SkepDeletion;

void skep_deletion_clear(SkepDeletion *deletion);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SkepDeletion, skep_deletion_clear)

/* These fail with INVALID_INPUT, naming the setting that adds a root, if files would have to go anywhere else. */
bool skep_deletion_add(SkepSession *session, SkepDeletion *deletion, const char *location, GError **error);

/* A managed table's directory and those of its partitions elsewhere. Those of any other table are kept. */
bool skep_deletion_add_table(SkepSession *session, SkepDeletion *deletion, const SkepTable *table, GError **error);

/* Commits the write, then deletes all that no other table or partition still uses. */
bool skep_deletion_commit(SkepSession *session, const SkepDeletion *deletion, GError **error);

/* Whose files an operation may touch: all of the table's, or with `partitions` only theirs. */
typedef struct {
    const SkepTable *table;
    const SkepNames *partitions;
    const SkepTable *receiver; /* the table that the partitions move to, if it is another */
} SkepFileOwner;

/* Deletes what is in the directories now, under the table's lock, and keeps them. */
bool skep_files_empty(SkepSession *session, const SkepFileOwner *owner, const SkepNames *locations, GError **error);

/* Directories on the move. */
typedef struct {
    SkepNames *places; /* from, to, from, to */
    gint64 table_id;   /* the table that partitions leave */
    SkepNames *fresh;  /* targets that need only be made, there being nothing to move */
} SkepMoves;

void skep_moves_clear(SkepMoves *moves);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SkepMoves, skep_moves_clear)

/* Refuses with INVALID_OPERATION a target that exists, a place outside the roots, and files that others use.
 * Call it before queueing the change. */
bool skep_moves_add(SkepSession *session, SkepMoves *moves, const SkepFileOwner *owner, const char *from,
                    const char *to, GError **error);

/* Moves the directories and commits the write, or does neither. */
bool skep_moves_commit(SkepSession *session, const SkepMoves *moves, GError **error);
