/* A drop takes along whatever the object holds, so first learn whether any of that is the target's own. */
#include "server/transfer/report.h"
#include "server/transfer/walk.h"

static gint64 count_left_behind(const SkepTransferReport *report)
{
    return skep_transfer_report_total(report, SKEP_OUTCOME_KEPT) +
           skep_transfer_report_total(report, SKEP_OUTCOME_CONFLICT) +
           skep_transfer_report_total(report, SKEP_OUTCOME_FAILED);
}

static void refuse_drop(const SkepVisit *visit, SkepItem *item, const char *kind, const char *lost)
{
    skep_item_settle(item, SKEP_OUTCOME_CONFLICT, "%s at the source, but that would lose the %s %s in %s",
                     item->source ? "made anew" : "dropped", kind, lost, visit->walk->sides.target->name);
}

/* A table goes whole or not at all, so the drop of what it holds is only rehearsed. */
static bool check_table_drop(const SkepVisit *visit, SkepItem *item, GError **error)
{
    g_auto(SkepTransferReport) unseen = {0};
    skep_transfer_report_init(&unseen);
    SkepWalk rehearsal = {.sides = visit->walk->sides, .report = &unseen};
    rehearsal.sides.how.mode = SKEP_TRANSFER_DRY_RUN;
    rehearsal.sides.how.progress = NULL;
    g_autoptr(SkepTable) table = skep_record_table(&visit->shelf, item->key, item->target);
    static const SkepKind held[] = {SKEP_KIND_PARTITION, SKEP_KIND_CONSTRAINT, SKEP_KIND_FOREIGN_KEY};
    for (size_t i = 0; i < G_N_ELEMENTS(held); i++) {
        const SkepVisit inside = {&rehearsal, {held[i], skep_table_name(table), table}, .source_lacks = true};
        if (!skep_walk_shelf(inside, error))
            return false;
    }
    const json_t *first = json_array_get(unseen.findings, 0);
    for (size_t i = 1; g_strcmp0(skep_json_text(first, "outcome"), skep_outcome_names[SKEP_OUTCOME_DROPPED]) == 0; i++)
        first = json_array_get(unseen.findings, i);
    if (first)
        refuse_drop(visit, item, skep_json_text(first, "kind"), skep_json_text(first, "name"));
    return true;
}

static bool names_role(const json_t *record, const char *role)
{
    const json_t *row = json_object_iter_value(json_object_iter(json_object_get(record, "rows")));
    const json_t *given = row ? row : record;
    return g_strcmp0(skep_json_text(given, "role"), role) == 0 ||
           (g_strcmp0(skep_json_text(given, "grantee_type"), "ROLE") == 0 &&
            g_strcmp0(skep_json_text(given, "grantee"), role) == 0);
}

/* A role takes its members and grants with it. */
static bool check_role_drop(const SkepVisit *visit, SkepItem *role, GError **error)
{
    const SkepSides *sides = &visit->walk->sides;
    for (SkepShelf shelf = {.kind = SKEP_KIND_MEMBERSHIP}; shelf.kind <= SKEP_KIND_GRANT; shelf.kind++) {
        g_autoptr(json_t) none = json_object();
        g_autoptr(json_t) held = sides->target->get(sides->target, &shelf, NULL, error);
        g_auto(SkepBatch) batch = {0};
        if (!held || !skep_transfer_batch_decide(&batch, sides, &shelf, none, held, NULL, error))
            return false;
        for (unsigned i = 0; i < batch.items->len; i++) {
            const SkepItem *item = skep_item_at(&batch, i);
            if (item->outcome != SKEP_OUTCOME_DROPPED && names_role(item->target, role->key))
                refuse_drop(visit, role, skep_kinds[shelf.kind].name, item->key);
        }
    }
    return true;
}

/* A list leaves out what the caller has no right to, so the source is asked by name before a database goes. */
static bool check_database_is_gone(const SkepVisit *visit, SkepItem *item, GError **error)
{
    SkepSide *source = visit->walk->sides.source;
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    g_ptr_array_add(keys, (char *)item->key);
    g_autoptr(json_t) records = source->get(source, &visit->shelf, keys, error);
    const json_t *record = json_object_get(records, item->key);
    const char *refusal = skep_json_text(record, SKEP_RECORD_UNREADABLE);
    if (record)
        skep_item_settle(item, SKEP_OUTCOME_FAILED, "the source no longer lists it, but %s",
                         refusal ? refusal : "still has it");
    return records != NULL;
}

bool skep_walk_guard_drop(const SkepVisit *visit, SkepItem *item, GError **error)
{
    const SkepWalk *walk = visit->walk;
    if (visit->shelf.kind == SKEP_KIND_TABLE) {
        item->recreate = item->outcome == SKEP_OUTCOME_CHANGED && !skep_item_has_same_keys(item);
        bool drops = item->recreate || item->outcome == SKEP_OUTCOME_DROPPED;
        return !drops || walk->sides.how.overwrite || check_table_drop(visit, item, error);
    }
    if (visit->shelf.kind == SKEP_KIND_ROLE && item->outcome == SKEP_OUTCOME_DROPPED)
        return walk->sides.how.overwrite || check_role_drop(visit, item, error);
    if (visit->shelf.kind == SKEP_KIND_DATABASE && item->outcome == SKEP_OUTCOME_DROPPED && !visit->source_lacks &&
        !check_database_is_gone(visit, item, error))
        return false;
    if (visit->shelf.kind > SKEP_KIND_DATABASE || item->outcome != SKEP_OUTCOME_DROPPED)
        return true;
    gint64 before = count_left_behind(walk->report);
    if (!skep_walk_contents(visit, item, error))
        return false;
    if (count_left_behind(walk->report) > before)
        skep_item_settle(item, SKEP_OUTCOME_CONFLICT, "dropped at the source, but not empty in %s",
                         walk->sides.target->name);
    return true;
}
