/* What should become of each object, from the source's record, the target's, and the mark that says what both were
 * when they last agreed. */
#include "server/access/secrets.h"
#include "server/transfer/batch.h"
#include "server/transfer/compare.h"
#include "server/transfer/marks.h"

void skep_item_settle(SkepItem *item, SkepOutcome outcome, const char *format, ...)
{
    g_autofree char *replaced = item->detail;
    va_list values;
    va_start(values, format);
    item->detail = g_strdup_vprintf(format, values);
    va_end(values);
    item->outcome = outcome;
}

static void item_clear(gpointer item)
{
    g_free(((SkepItem *)item)->detail);
}

void skep_transfer_batch_clear(SkepBatch *batch)
{
    g_clear_pointer(&batch->items, g_array_unref);
    json_decref(batch->source);
    json_decref(batch->target);
    json_decref(batch->marks);
    json_decref(batch->new_marks);
}

typedef struct {
    SkepBatch *batch;
    SkepHasher of_source;
    SkepHasher of_target;
} Judge;

/* A copy in the other direction, with the reverse rewrite, left marks of the locations as they were there. */
static bool fits_mark(const Judge *judge, SkepHasher *hasher, const json_t *record, const char *mark)
{
    g_autofree char *fingerprint = mark ? skep_record_fingerprint(hasher, record) : NULL;
    if (!mark || g_str_equal(fingerprint, mark) || judge->batch->sides->reversed->len == 0)
        return mark && g_str_equal(fingerprint, mark);
    g_autoptr(json_t) alone = json_pack("{s:o}", "", json_deep_copy(record));
    skep_rewrites_apply(judge->batch->sides->reversed, alone);
    g_auto(SkepHasher) fresh = {0};
    g_autofree char *reversed = skep_record_fingerprint(&fresh, json_object_get(alone, ""));
    return g_str_equal(reversed, mark);
}

/* Whether the item is settled by what a side says of it. */
static bool settle_flagged(const SkepSides *sides, SkepItem *item, const char *mark)
{
    const char *unsupported = skep_json_text(item->source, SKEP_RECORD_UNSUPPORTED);
    const char *unreadable = skep_json_text(item->source, SKEP_RECORD_UNREADABLE);
    const char *unreadable_there = skep_json_text(item->target, SKEP_RECORD_UNREADABLE);
    if (unreadable || (unreadable_there && item->source))
        skep_item_settle(item, SKEP_OUTCOME_FAILED, "%s", unreadable ? unreadable : unreadable_there);
    else if (unsupported && item->target && mark)
        skep_item_settle(item, SKEP_OUTCOME_FAILED, "%s; drop the earlier copy from %s", unsupported,
                         sides->target->name);
    else if (unsupported)
        skep_item_settle(item, SKEP_OUTCOME_SKIPPED, "%s", unsupported);
    return item->detail != NULL;
}

static void settle_as_copy(SkepItem *item)
{
    item->outcome = !item->source ? SKEP_OUTCOME_DROPPED : item->target ? SKEP_OUTCOME_CHANGED : SKEP_OUTCOME_ADDED;
}

/* Of an item whose sides differ in content. */
static void settle_difference(Judge *judge, SkepItem *item, SkepMark found, bool forced)
{
    const char *mark = found.fingerprint;
    const SkepSides *sides = judge->batch->sides;
    const char *there = sides->target->name;
    bool untouched = item->target ? json_is_true(json_object_get(item->target, SKEP_RECORD_BUILT_IN)) ||
                                        fits_mark(judge, &judge->of_target, item->target, mark)
                                  : !mark || found.is_released;
    if (item->is_own)
        skep_item_settle(item, SKEP_OUTCOME_KEPT, "only %s has it", there);
    else if (untouched || forced || sides->how.overwrite)
        settle_as_copy(item);
    else if (!item->source)
        skep_item_settle(item, SKEP_OUTCOME_CONFLICT, "dropped at the source, but changed in %s", there);
    else if (fits_mark(judge, &judge->of_source, item->source, mark))
        skep_item_settle(item, SKEP_OUTCOME_KEPT, "%s in %s since the last copy", item->target ? "changed" : "dropped",
                         there);
    else if (!item->target)
        skep_item_settle(item, SKEP_OUTCOME_CONFLICT, "changed at the source, but dropped in %s", there);
    else
        skep_item_settle(item, SKEP_OUTCOME_CONFLICT, "%s; in %s, %s",
                         mark ? "changed on both sides" : "made on both sides", there, item->detail);
}

static void decide(Judge *judge, SkepItem *item, bool forced)
{
    const SkepBatch *batch = judge->batch;
    const SkepSides *sides = batch->sides;
    const SkepMark found = skep_mark_find(sides, batch->marks, item->key);
    const char *mark = found.fingerprint;
    if (settle_flagged(sides, item, mark))
        return;
    item->is_own = !item->source && !mark;
    bool on_both = item->source && item->target;
    item->detail = on_both ? skep_record_difference(item->source, item->target) : NULL;
    bool alike = on_both && !item->detail;

    /* Hive tells a role's time only while it has members, so that is carried but not kept in step. */
    if (alike && !sides->how.outward && batch->shelf->kind != SKEP_KIND_ROLE)
        item->detail = skep_record_time_difference(item->source, item->target);

    if (alike && !item->detail) {
        g_autofree char *fingerprint =
            sides->how.mode == SKEP_TRANSFER_COPY ? skep_record_fingerprint(&judge->of_target, item->target) : NULL;
        if (fingerprint && (found.is_released || g_strcmp0(fingerprint, mark) != 0))
            skep_json_set_text(batch->new_marks, item->key, fingerprint);
    } else if (sides->how.mode == SKEP_TRANSFER_VERIFY && on_both) {
        skep_item_settle(item, SKEP_OUTCOME_DIFFERENT, "in %s, %s", sides->target->name, item->detail);
    } else if (sides->how.mode == SKEP_TRANSFER_VERIFY) {
        skep_item_settle(item, SKEP_OUTCOME_DIFFERENT, item->source ? "%s lacks it" : "only %s has it",
                         sides->target->name);
    } else if (alike) {
        settle_as_copy(item);
    } else {
        settle_difference(judge, item, found, forced);
    }
}

static void flag_acid(json_t *tables)
{
    const char *key;
    json_t *record;
    json_object_foreach (tables, key, record) {
        const char *transactional = skep_json_text(json_object_get(record, "parameters"), "transactional");
        if (transactional && g_ascii_strcasecmp(transactional, "true") == 0)
            skep_json_set_text(record, SKEP_RECORD_UNSUPPORTED, "it is an ACID table");
    }
}

static bool is_masked(const json_t *value)
{
    return json_is_string(value) && strstr(json_string_value(value), SKEP_MASK);
}

static bool has_mask(json_t *parameters)
{
    const char *name;
    json_t *value;
    json_object_foreach (parameters, name, value) {
        if (is_masked(value) && !g_str_equal(name, "comment"))
            return true;
    }
    return false;
}

static void flag_masked(json_t *records)
{
    const char *key;
    json_t *record;
    json_object_foreach (records, key, record) {
        const json_t *descriptor = json_object_get(record, "descriptor");
        if (is_masked(json_object_get(record, "location")) || has_mask(json_object_get(record, "parameters")) ||
            has_mask(json_object_get(descriptor, "parameters")) ||
            has_mask(json_object_get(descriptor, "serde_parameters")))
            skep_json_set_text(record, SKEP_RECORD_UNREADABLE, "the source hides a secret in it; read it as an admin");
    }
}

static void make_items(SkepBatch *batch)
{
    const SkepSides *sides = batch->sides;
    const SkepKind kind = batch->shelf->kind;
    sides->how.other->reduce(sides->how.other, kind, batch->source);
    sides->how.other->reduce(sides->how.other, kind, batch->target);
    skep_rewrites_apply(sides->how.rewrites, batch->source);
    if (kind == SKEP_KIND_TABLE)
        flag_acid(batch->source);
    if (sides->source->may_mask)
        flag_masked(batch->source);

    const char *key;
    json_t *record;
    json_object_foreach (batch->source, key, record) {
        SkepItem item = {.key = key, .source = record, .target = json_object_get(batch->target, key)};
        sides->target->adapt(sides->target, kind, key, record, item.target);
        g_array_append_val(batch->items, item);
    }
    json_object_foreach (batch->target, key, record) {
        SkepItem item = {.key = key, .target = record};
        if (!json_object_get(batch->source, key))
            g_array_append_val(batch->items, item);
    }
}

static bool fetch_marks(SkepBatch *batch, GError **error)
{
    if (batch->items->len == 0)
        return true;
    g_autoptr(GPtrArray) keys = skep_kinds[batch->shelf->kind].batch ? g_ptr_array_new() : NULL;
    for (unsigned i = 0; keys && i < batch->items->len; i++)
        g_ptr_array_add(keys, (char *)skep_item_at(batch, i)->key);
    batch->marks = skep_marks_get(batch->sides, batch->shelf, keys, error);

    const char *key;
    json_t *mark;
    json_object_foreach (batch->marks, key, mark) {
        if (!json_object_get(batch->source, key) && !json_object_get(batch->target, key))
            json_object_set_new(batch->new_marks, key, json_null());
    }
    return batch->marks != NULL;
}

bool skep_transfer_batch_decide(SkepBatch *batch, const SkepSides *sides, const SkepShelf *shelf, json_t *source,
                                json_t *target, const json_t *forced, GError **error)
{
    *batch = (SkepBatch){.sides = sides,
                         .shelf = shelf,
                         .source = json_incref(source),
                         .target = json_incref(target),
                         .new_marks = json_object(),
                         .items = g_array_new(FALSE, FALSE, sizeof(SkepItem))};
    g_array_set_clear_func(batch->items, item_clear);
    make_items(batch);
    if (!fetch_marks(batch, error))
        return false;

    Judge judge = {.batch = batch};
    for (unsigned i = 0; i < batch->items->len; i++)
        decide(&judge, skep_item_at(batch, i), json_object_get(forced, skep_item_at(batch, i)->key) != NULL);
    skep_hasher_clear(&judge.of_source);
    skep_hasher_clear(&judge.of_target);
    return true;
}
