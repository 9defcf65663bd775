/* A drop takes along whatever the object holds, so first learn whether any of that is the target's own. */
#include "server/transfer/marks.h"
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

/* What would become of all that the target has on a shelf, if the source had none of it. */
static bool rehearse_loss(SkepBatch *batch, const SkepSides *sides, const SkepShelf *shelf, GError **error)
{
    g_autoptr(json_t) none = json_object();
    g_autoptr(json_t) held = sides->target->get(sides->target, shelf, NULL, error);
    return held && skep_transfer_batch_decide(batch, sides, shelf, none, held, NULL, error);
}

static bool check_partitions(const SkepVisit *visit, SkepItem *item, GError **error)
{
    g_auto(SkepTransferReport) unseen = {0};
    skep_transfer_report_init(&unseen);
    SkepWalk rehearsal = {.sides = visit->walk->sides, .report = &unseen};
    rehearsal.sides.how.mode = SKEP_TRANSFER_DRY_RUN;
    rehearsal.sides.how.progress = NULL;
    g_autoptr(SkepTable) table = skep_record_table(&visit->shelf, item->key, item->target);
    const SkepVisit inside = {
        &rehearsal, {SKEP_KIND_PARTITION, skep_table_name(table), .table = table}, .source_lacks = true};
    if (!skep_walk_shelf(inside, error))
        return false;
    const json_t *first = json_array_get(unseen.findings, 0);
    for (size_t i = 1; g_strcmp0(skep_json_text(first, "outcome"), skep_outcome_names[SKEP_OUTCOME_DROPPED]) == 0; i++)
        first = json_array_get(unseen.findings, i);
    if (first)
        refuse_drop(visit, item, skep_json_text(first, "kind"), skep_json_text(first, "name"));
    return true;
}

static bool goes(const SkepItem *item)
{
    return item->outcome == SKEP_OUTCOME_DROPPED || (item->outcome == SKEP_OUTCOME_CHANGED && item->recreate);
}

static bool refers_to(const json_t *foreign_key, const SkepName *table)
{
    const json_t *row = json_object_iter_value(json_object_iter(json_object_get(foreign_key, "rows")));
    return g_strcmp0(skep_json_text(row, "parent_database"), table->database) == 0 &&
           g_strcmp0(skep_json_text(row, "parent_table"), table->table) == 0;
}

/* The table's own constraints, or with `parent` another's foreign keys to it, whose marks are then released. They are
 * lost whether or not the copy carries their kind. */
static bool check_constraints(const SkepVisit *visit, SkepItem *table, const SkepShelf *shelf, const SkepName *parent,
                              GError **error)
{
    const SkepSides *sides = &visit->walk->sides;
    g_auto(SkepBatch) batch = {0};
    if (!rehearse_loss(&batch, sides, shelf, error))
        return false;
    g_autoptr(json_t) released = json_object();
    for (unsigned i = 0; i < batch.items->len && goes(table); i++) {
        const SkepItem *item = skep_item_at(&batch, i);
        if (parent && !refers_to(item->target, parent))
            continue;
        g_autofree char *name = skep_transfer_name(shelf, item->key);
        if (item->outcome != SKEP_OUTCOME_DROPPED && !sides->how.overwrite)
            refuse_drop(visit, table, skep_kinds[shelf->kind].name, name);
        skep_mark_release(sides, batch.marks, item->key, released);
    }
    return !parent || !goes(table) || sides->how.mode != SKEP_TRANSFER_COPY ||
           skep_marks_put(sides, shelf, released, error);
}

static bool check_referrers(const SkepVisit *visit, SkepItem *item, const SkepName *name, GError **error)
{
    SkepSide *target = visit->walk->sides.target;
    g_autoptr(json_t) tables =
        target->get(target, &(SkepShelf){SKEP_KIND_FOREIGN_KEY, *name, .referring = true}, NULL, error);
    const char *key;
    json_t *table;
    json_object_foreach (tables, key, table) {
        const SkepShelf shelf = {.kind = SKEP_KIND_FOREIGN_KEY,
                                 .in = {skep_json_text(table, "catalog"), skep_json_text(table, "database"),
                                        skep_json_text(table, "table")}};
        if (!check_constraints(visit, item, &shelf, name, error))
            return false;
    }
    return tables != NULL;
}

static json_t *index_grant_marks(const SkepSides *sides, const SkepShelf *shelf, GError **error)
{
    g_autoptr(json_t) marks = skep_marks_get(sides, shelf, NULL, error);
    json_t *index = marks ? json_object() : NULL;
    const char *key;
    json_t *mark;
    json_object_foreach (marks, key, mark) {
        g_autofree char *object = skep_grant_key_object(key);
        for (char *dot = NULL; object && (dot = strrchr(object, '.')); *dot = '\0')
            skep_mark_release(sides, marks, key, skep_json_ensure_object(index, object));
    }
    return index;
}

/* The grants on a database or table go with it, and must come back with it in whichever run. */
static bool release_grants(const SkepVisit *visit, const SkepItem *item, GError **error)
{
    SkepWalk *walk = visit->walk;
    if (!goes(item) || walk->sides.how.mode != SKEP_TRANSFER_COPY)
        return true;
    const SkepShelf shelf = {.kind = SKEP_KIND_GRANT};
    if (!walk->grant_marks)
        walk->grant_marks = index_grant_marks(&walk->sides, &shelf, error);
    const SkepName name = skep_shelf_name(&visit->shelf, item->key);
    g_autofree char *object = g_strjoin(".", name.catalog, name.database, name.table, NULL);
    return walk->grant_marks && skep_marks_put(&walk->sides, &shelf, json_object_get(walk->grant_marks, object), error);
}

/* A table goes whole or not at all, so the drop of what it holds is only rehearsed. */
static bool check_table_drop(const SkepVisit *visit, SkepItem *item, GError **error)
{
    const SkepName name = skep_shelf_name(&visit->shelf, item->key);
    bool checked = visit->walk->sides.how.overwrite ||
                   (check_partitions(visit, item, error) &&
                    check_constraints(visit, item, &(SkepShelf){SKEP_KIND_CONSTRAINT, .in = name}, NULL, error) &&
                    check_constraints(visit, item, &(SkepShelf){SKEP_KIND_FOREIGN_KEY, .in = name}, NULL, error));
    return checked && check_referrers(visit, item, &name, error) && release_grants(visit, item, error);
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
        g_auto(SkepBatch) batch = {0};
        if (!rehearse_loss(&batch, sides, &shelf, error))
            return false;
        for (unsigned i = 0; i < batch.items->len; i++) {
            const SkepItem *item = skep_item_at(&batch, i);
            if (item->outcome != SKEP_OUTCOME_DROPPED && names_role(item->target, role->key))
                refuse_drop(visit, role, skep_kinds[shelf.kind].name, item->key);
        }
    }
    return true;
}

/* A list leaves out what the caller has no right to, so the source is asked by name before an object goes. Tables and
 * partitions have been by now, and skep's own lists are whole. */
static bool check_is_gone(const SkepVisit *visit, SkepItem *item, GError **error)
{
    const unsigned named = SKEP_KIND_BIT(SKEP_KIND_CATALOG) | SKEP_KIND_BIT(SKEP_KIND_DATABASE) |
                           SKEP_KIND_BIT(SKEP_KIND_FUNCTION) | SKEP_KIND_BIT(SKEP_KIND_ROLE);
    if (visit->shelf.kind == SKEP_KIND_MEMBERSHIP &&
        json_object_get(visit->walk->unlisted_roles, skep_json_text(item->target, "role")))
        skep_item_settle(item, SKEP_OUTCOME_FAILED, "the source no longer lists its role");
    if (!(named & SKEP_KIND_BIT(visit->shelf.kind)) || visit->source_lacks || visit->walk->sides.how.outward)
        return true;
    SkepSide *source = visit->walk->sides.source;
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    g_ptr_array_add(keys, (char *)item->key);
    g_autoptr(json_t) records = source->get(source, &visit->shelf, keys, error);
    const json_t *record = json_object_get(records, item->key);
    const char *refusal = skep_json_text(record, SKEP_RECORD_UNREADABLE);
    if (record)
        skep_item_settle(item, SKEP_OUTCOME_FAILED, "the source no longer lists it, but %s",
                         refusal ? refusal : "still has it");
    if (record && visit->shelf.kind == SKEP_KIND_ROLE)
        json_object_set_new(visit->walk->unlisted_roles, item->key, json_true());
    return records != NULL;
}

bool skep_walk_guard_drop(const SkepVisit *visit, SkepItem *item, GError **error)
{
    const SkepWalk *walk = visit->walk;
    if (visit->shelf.kind == SKEP_KIND_TABLE) {
        item->recreate = item->outcome == SKEP_OUTCOME_CHANGED && !skep_item_has_same_keys(item);
        return !goes(item) || check_table_drop(visit, item, error);
    }
    if (item->outcome == SKEP_OUTCOME_DROPPED && !check_is_gone(visit, item, error))
        return false;
    if (visit->shelf.kind == SKEP_KIND_ROLE && item->outcome == SKEP_OUTCOME_DROPPED)
        return walk->sides.how.overwrite || check_role_drop(visit, item, error);
    if (visit->shelf.kind > SKEP_KIND_DATABASE || item->outcome != SKEP_OUTCOME_DROPPED)
        return true;
    gint64 before = count_left_behind(walk->report);
    if (!skep_walk_contents(visit, item, error))
        return false;
    if (count_left_behind(walk->report) > before)
        skep_item_settle(item, SKEP_OUTCOME_CONFLICT, "dropped at the source, but not empty in %s",
                         walk->sides.target->name);
    return release_grants(visit, item, error);
}
