/* Copies one metastore into another, or compares the two. One of them is skep. See README.md for the design. */
#pragma once

#include "server/transfer/locations.h"
#include "server/transfer/side.h"

typedef enum {
    SKEP_TRANSFER_COPY,
    SKEP_TRANSFER_DRY_RUN,
    SKEP_TRANSFER_VERIFY,
} SkepTransferMode;

typedef enum {
    SKEP_OUTCOME_SAME,
    SKEP_OUTCOME_ADDED,
    SKEP_OUTCOME_CHANGED,
    SKEP_OUTCOME_DROPPED,
    SKEP_OUTCOME_KEPT,      /* only the target has changed it */
    SKEP_OUTCOME_SKIPPED,   /* it cannot be carried */
    SKEP_OUTCOME_CONFLICT,  /* both sides have changed it */
    SKEP_OUTCOME_DIFFERENT, /* when verifying, in place of all that a copy would do or keep */
    SKEP_OUTCOME_FAILED,
} SkepOutcome;

#define SKEP_OUTCOME_COUNT (SKEP_OUTCOME_FAILED + 1)

/* "same", "added" and so on. */
extern const char *const skep_outcome_names[SKEP_OUTCOME_COUNT];

typedef struct {
    gint64 counts[SKEP_KIND_COUNT][SKEP_OUTCOME_COUNT];

    /* [{"outcome", "kind", "name", "detail"}]: what a person should know about. A table's partitions and statistics
     * add the first few of each outcome only. The outcome "note" is advice about an object that was carried. */
    json_t *findings;
    SkepNames *roots; /* further warehouse roots that the imported managed tables need */
} SkepTransferReport;

void skep_transfer_report_clear(SkepTransferReport *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SkepTransferReport, skep_transfer_report_clear)

/* How many objects of all kinds had this outcome. */
gint64 skep_transfer_report_total(const SkepTransferReport *report, SkepOutcome outcome);

typedef struct {
    SkepHome *home;
    SkepSide *other;
    bool outward; /* from skep to the other */
    SkepTransferMode mode;
    bool overwrite;          /* the source wins over the target's own changes */
    unsigned kinds;          /* the SKEP_KIND_BIT of each to carry */
    const GRegex *databases; /* NULL for all */
    const SkepRewrites *rewrites;

    /* Called after each batch, with the database or table at hand. May be NULL. */
    void (*progress)(const SkepTransferReport *report, const char *place, gpointer data);
    gpointer data;
} SkepTransfer;

/* Fills `report`, which starts all zero. What goes wrong with an object is an outcome there; it fails only if a side
 * is lost, and the report then holds what was done. */
bool skep_transfer_run(const SkepTransfer *transfer, SkepTransferReport *report, GError **error);
