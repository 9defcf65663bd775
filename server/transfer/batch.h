/* Bringing one batch of a shelf into step: deciding, writing and marking. Private to server/transfer. */
#pragma once

#include "server/transfer/transfer.h"

/* A transfer under way. */
typedef struct {
    SkepTransfer how;
    SkepSide *source;
    SkepSide *target;
    SkepRewrites *reversed;
} SkepSides;

/* One object. The records are the batch's, and NULL where a side lacks it. */
typedef struct {
    const char *key;
    json_t *source;
    json_t *target;
    SkepOutcome outcome;
    char *detail;
    bool is_own;   /* only the target has it, and always has */
    bool recreate; /* the change takes a drop and an add */
} SkepItem;

typedef struct {
    const SkepSides *sides;
    const SkepShelf *shelf;
    json_t *source; /* these three are by key */
    json_t *target;
    json_t *marks;
    json_t *new_marks;
    GArray *items; /* of SkepItem */
} SkepBatch;

void skep_transfer_batch_clear(SkepBatch *batch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SkepBatch, skep_transfer_batch_clear)

static inline SkepItem *skep_item_at(const SkepBatch *batch, unsigned index)
{
    return &g_array_index(batch->items, SkepItem, index);
}

void skep_item_settle(SkepItem *item, SkepOutcome outcome, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Makes an item of every key that either side has, with what should become of it. It writes nothing, and changes the
 * records to the form in which they compare. For the keys of `forced`, which may be NULL, the source wins. */
bool skep_transfer_batch_decide(SkepBatch *batch, const SkepSides *sides, const SkepShelf *shelf, json_t *source,
                                json_t *target, const json_t *forced, GError **error);

/* Carries out the items that are ADDED, CHANGED or DROPPED, reads them back, and marks what is now in step. An item
 * that cannot be written gets another outcome; the call fails only if a side is lost. */
bool skep_transfer_batch_apply(SkepBatch *batch, GError **error);
