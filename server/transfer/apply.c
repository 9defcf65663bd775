/* Writing a batch to the target. An object is marked only after it has been read back as it was meant, so a stop at
 * any point leaves at worst an object that the next run finds in step and marks then. */
#include "server/transfer/batch.h"
#include "server/transfer/compare.h"
#include "server/transfer/marks.h"

/* Takes `cause`, which is the item's unless the target is lost. */
static bool blame(SkepItem *item, GError *cause, GError **error)
{
    if (skep_error_is(cause, SKEP_ERROR_UNAVAILABLE)) {
        g_propagate_error(error, cause);
        return false;
    }
    skep_item_settle(item, skep_error_is(cause, SKEP_ERROR_CONFLICT) ? SKEP_OUTCOME_CONFLICT : SKEP_OUTCOME_FAILED,
                     "%s", cause->message);
    g_error_free(cause);
    return true;
}

/* Halves a batch that is refused, until the objects at fault stand alone. */
static bool add_items(const SkepBatch *batch, SkepItem **items, unsigned count, GError **error)
{
    g_autoptr(json_t) records = json_object();
    for (unsigned i = 0; i < count; i++)
        json_object_set(records, items[i]->key, items[i]->source);
    GError *cause = NULL;
    if (count == 0 || batch->sides->target->add(batch->sides->target, batch->shelf, records, &cause))
        return true;
    if (count == 1 || skep_error_is(cause, SKEP_ERROR_UNAVAILABLE))
        return blame(items[0], cause, error);
    g_error_free(cause);
    return add_items(batch, items, count / 2, error) && add_items(batch, items + count / 2, count - count / 2, error);
}

/* What was marked below a database or table says nothing of the next to bear its name. */
static bool forget_below(const SkepBatch *batch, const SkepItem *item, GError **error)
{
    return batch->shelf->kind > SKEP_KIND_TABLE ||
           skep_marks_forget_below(batch->sides, batch->shelf, item->key, error);
}

static bool write_item(const SkepBatch *batch, SkepItem *item, GError **error)
{
    SkepSide *target = batch->sides->target;
    bool replaces = item->outcome == SKEP_OUTCOME_CHANGED && !item->recreate;
    GError *cause = NULL;
    if (item->target &&
        !target->change(target, batch->shelf, item->key, replaces ? item->source : NULL, item->target, &cause))
        return blame(item, cause, error);
    return replaces || (forget_below(batch, item, error) && (!item->source || add_items(batch, &item, 1, error)));
}

static bool is_written(const SkepItem *item)
{
    return item->outcome == SKEP_OUTCOME_ADDED || item->outcome == SKEP_OUTCOME_CHANGED;
}

/* Drops come first: a new primary key needs the old one gone. */
static bool write_items(const SkepBatch *batch, GError **error)
{
    for (unsigned i = 0; i < batch->items->len; i++) {
        SkepItem *item = skep_item_at(batch, i);
        if (item->outcome == SKEP_OUTCOME_DROPPED && !write_item(batch, item, error))
            return false;
        if (item->outcome == SKEP_OUTCOME_DROPPED)
            json_object_set_new(batch->new_marks, item->key, json_null());
    }
    bool in_bulk = batch->shelf->kind == SKEP_KIND_PARTITION || batch->shelf->kind == SKEP_KIND_STATISTICS;
    g_autoptr(GPtrArray) added = g_ptr_array_new();
    for (unsigned i = 0; i < batch->items->len; i++) {
        SkepItem *item = skep_item_at(batch, i);
        if (in_bulk && item->outcome == SKEP_OUTCOME_ADDED)
            g_ptr_array_add(added, item);
        else if (is_written(item) && !write_item(batch, item, error))
            return false;
    }
    return add_items(batch, (SkepItem **)added->pdata, added->len, error);
}

static bool read_back(const SkepBatch *batch, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (unsigned i = 0; i < batch->items->len; i++) {
        if (is_written(skep_item_at(batch, i)))
            g_ptr_array_add(keys, (char *)skep_item_at(batch, i)->key);
    }
    if (keys->len == 0)
        return true;
    SkepSide *target = batch->sides->target;
    g_autoptr(json_t) records =
        target->get(target, batch->shelf, skep_kinds[batch->shelf->kind].batch ? keys : NULL, error);
    if (!records)
        return false;
    batch->sides->how.other->reduce(batch->sides->how.other, batch->shelf->kind, records);

    g_auto(SkepHasher) hasher = {0};
    for (unsigned i = 0; i < batch->items->len; i++) {
        SkepItem *item = skep_item_at(batch, i);
        if (!is_written(item))
            continue;
        const json_t *stored = json_object_get(records, item->key);
        target->adapt(target, batch->shelf->kind, item->key, item->source, stored);
        g_autofree char *difference = stored ? skep_record_difference(item->source, stored) : g_strdup("it is missing");
        g_autofree char *fingerprint = difference ? NULL : skep_record_fingerprint(&hasher, stored);
        if (difference)
            skep_item_settle(item, SKEP_OUTCOME_FAILED, "%s did not keep it as it was given: %s", target->name,
                             difference);
        else
            skep_json_set_text(batch->new_marks, item->key, fingerprint);
    }
    return true;
}

/* Of the changes that take a drop and an add, as those of functions and all later kinds may. */
static bool release_marks(const SkepBatch *batch, GError **error)
{
    g_autoptr(json_t) released = json_object();
    for (unsigned i = 0; i < batch->items->len; i++) {
        const SkepItem *item = skep_item_at(batch, i);
        if (item->outcome == SKEP_OUTCOME_CHANGED && (item->recreate || batch->shelf->kind >= SKEP_KIND_FUNCTION))
            skep_mark_release(batch->sides, batch->marks, item->key, released);
    }
    return skep_marks_put(batch->sides, batch->shelf, released, error);
}

bool skep_transfer_batch_apply(SkepBatch *batch, GError **error)
{
    return release_marks(batch, error) && write_items(batch, error) && read_back(batch, error) &&
           skep_marks_put(batch->sides, batch->shelf, batch->new_marks, error);
}
