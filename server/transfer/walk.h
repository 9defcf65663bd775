/* A transfer's way through the shelves. Private to server/transfer. */
#pragma once

#include "server/transfer/batch.h"

typedef struct {
    SkepSides sides;
    SkepTransferReport *report;
    json_t *reached;        /* the databases and tables that were walked into, as {catalog: {database: {table: ...}}} */
    json_t *unlisted_roles; /* a set of those that the source still has */
    json_t *grant_marks;    /* released, by each object that they are on or within; NULL until a drop needs them */
    char *warehouse;        /* where the source's database `default` lies */
    const char *database_location;
    unsigned findings[SKEP_OUTCOME_COUNT]; /* among the partitions and statistics of the table at hand */
} SkepWalk;

/* A shelf, and what is known of it without asking. */
typedef struct {
    SkepWalk *walk;
    SkepShelf shelf;
    bool source_lacks;
    bool target_lacks;
    const json_t *forced;
    json_t *unreadable; /* a set of the keys that the source lists but cannot show */
    gint64 surplus;     /* how many of the target's objects the source has not yet been seen to have */
} SkepVisit;

bool skep_walk_shelf(SkepVisit visit, GError **error);

/* The databases of a catalog, or the tables and functions of a database. */
bool skep_walk_contents(const SkepVisit *visit, const SkepItem *item, GError **error);

/* Makes a conflict of an item whose drop would lose the target's own work. Empties a catalog or database that is to go,
 * and decides whether a table must be made anew. */
bool skep_walk_guard_drop(const SkepVisit *visit, SkepItem *item, GError **error);

/* Whether both sides' partition keys have the same names. */
bool skep_item_has_same_keys(const SkepItem *item);
