/* The order of a transfer: down from catalogs to partitions, then what may refer to any table. */
#include "server/transfer/walk.h"

#include "common/location.h"
#include "server/transfer/report.h"

#define FINDINGS_A_TABLE 10
#define STATISTICS_AT_ONCE 20000 /* columns times partitions */

static SkepVisit below(const SkepVisit *above, SkepKind kind, const SkepItem *item, const SkepTable *table)
{
    bool is_dry = above->walk->sides.how.mode == SKEP_TRANSFER_DRY_RUN;
    return (SkepVisit){.walk = above->walk,
                       .shelf = {kind, skep_shelf_name(&above->shelf, item->key), .table = table},
                       .source_lacks = !item->source,
                       .target_lacks = is_dry && (!item->target || item->recreate)};
}

static bool is_carried(const SkepWalk *walk, SkepKind kind)
{
    return walk->sides.how.kinds & walk->sides.how.other->kinds & SKEP_KIND_BIT(kind);
}

/* A failure to read a shelf is that shelf's, unless a side is lost. Takes `cause`, which may be NULL. */
static bool survive(const SkepVisit *visit, GError *cause, GError **error)
{
    if (skep_error_is(cause, SKEP_ERROR_UNAVAILABLE)) {
        g_propagate_error(error, cause);
        return false;
    }
    if (cause) {
        visit->walk->report->counts[visit->shelf.kind][SKEP_OUTCOME_FAILED]++;
        skep_transfer_report_find(visit->walk->report, skep_outcome_names[SKEP_OUTCOME_FAILED], &visit->shelf, NULL,
                                  cause->message);
        g_error_free(cause);
    }
    return true;
}

/* Which items count. */

/* What is known of the database or table that a grant is on; NULL if the walk did not reach it. */
static const json_t *find_granted(const SkepWalk *walk, const json_t *grant)
{
    const json_t *row = json_object_iter_value(json_object_iter(json_object_get(grant, "rows")));
    const json_t *found = walk->reached;
    for (const char *const *level = (const char *[]){"catalog", "database", "table", NULL}; *level; level++) {
        if (skep_json_text(row, *level))
            found = json_object_get(found, skep_json_text(row, *level));
    }
    return found;
}

/* The same of the table that a foreign key refers to. */
static const json_t *find_parent(const SkepVisit *visit, const json_t *foreign_key)
{
    const json_t *row = json_object_iter_value(json_object_iter(json_object_get(foreign_key, "rows")));
    const json_t *databases = json_object_get(visit->walk->reached, visit->shelf.in.catalog);
    return json_object_get(json_object_get(databases, skep_json_text(row, "parent_database")),
                           skep_json_text(row, "parent_table"));
}

/* A table that was renamed or made anew lost its grants, and the foreign keys that refer to it, by the copy's own
 * doing, and not by anyone's in the target. NULL for other kinds. */
static json_t *lost_with_their_tables(const SkepVisit *visit, json_t *source, const json_t *target)
{
    const SkepKind kind = visit->shelf.kind;
    if (kind != SKEP_KIND_GRANT && kind != SKEP_KIND_FOREIGN_KEY)
        return NULL;
    json_t *keys = json_object();
    const char *key;
    json_t *record;
    json_object_foreach (source, key, record) {
        const json_t *table = kind == SKEP_KIND_GRANT ? find_granted(visit->walk, record) : find_parent(visit, record);
        bool is_lost = kind == SKEP_KIND_GRANT || !json_object_get(target, key);
        if (is_lost && json_is_true(json_object_get(table, "is_new")))
            json_object_set_new(keys, key, json_true());
    }
    return keys;
}

static bool is_wanted(const SkepVisit *visit, const SkepItem *item)
{
    const SkepTransfer *how = &visit->walk->sides.how;
    switch (visit->shelf.kind) {
    case SKEP_KIND_CATALOG: /* each side's default one follows its own settings */
        return !item->is_own && !g_str_equal(item->key, SKEP_DEFAULT_CATALOG) && (item->source || !how->databases);
    case SKEP_KIND_DATABASE:
        return !item->is_own && (!how->databases || g_regex_match(how->databases, item->key, 0, NULL));
    case SKEP_KIND_ROLE:
        return !item->is_own && !g_str_equal(item->key, SKEP_ADMIN_ROLE) && !g_str_equal(item->key, SKEP_PUBLIC_ROLE);
    case SKEP_KIND_MEMBERSHIP:
        return !item->is_own;
    case SKEP_KIND_GRANT: /* every metastore makes the admin role's own */
        return !g_str_equal(item->key, "ALL for ROLE " SKEP_ADMIN_ROLE) &&
               find_granted(visit->walk, item->source ? item->source : item->target);
    default:
        return true;
    }
}

static void keep_wanted(const SkepVisit *visit, SkepBatch *batch)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < batch->items->len; i++) {
        const SkepItem item = *skep_item_at(batch, i);
        if (!is_wanted(visit, &item)) {
            json_object_del(batch->new_marks, item.key);
            continue;
        }
        *skep_item_at(batch, i) = *skep_item_at(batch, kept);
        *skep_item_at(batch, kept++) = item;
    }
    g_array_set_size(batch->items, kept);
}

/* Going into what is on both sides. */

bool skep_walk_contents(const SkepVisit *visit, const SkepItem *item, GError **error)
{
    if (visit->shelf.kind == SKEP_KIND_CATALOG)
        return skep_walk_shelf(below(visit, SKEP_KIND_DATABASE, item, NULL), error);
    visit->walk->database_location = skep_json_text(item->source, "location");
    return skep_walk_shelf(below(visit, SKEP_KIND_TABLE, item, NULL), error) &&
           skep_walk_shelf(below(visit, SKEP_KIND_FUNCTION, item, NULL), error);
}

bool skep_item_has_same_keys(const SkepItem *item)
{
    const json_t *ours = json_object_get(item->source, "partition_keys");
    const json_t *theirs = json_object_get(item->target, "partition_keys");
    for (size_t i = 0; i < MAX(json_array_size(ours), json_array_size(theirs)); i++) {
        if (g_strcmp0(skep_json_text(json_array_get(ours, i), "name"),
                      skep_json_text(json_array_get(theirs, i), "name")) != 0)
            return false;
    }
    return true;
}

static bool is_in_step(const SkepItem *item)
{
    return item->outcome == SKEP_OUTCOME_SAME || item->outcome == SKEP_OUTCOME_ADDED ||
           item->outcome == SKEP_OUTCOME_CHANGED;
}

/* Whether both sides have the object, as one and the same. */
static bool can_enter(const SkepVisit *visit, const SkepItem *item)
{
    bool on_both = item->source && item->target && skep_item_has_same_keys(item);
    if (visit->shelf.kind != SKEP_KIND_TABLE)
        return is_in_step(item) || (on_both && item->outcome != SKEP_OUTCOME_SKIPPED);
    return is_in_step(item) ||
           (on_both && (item->outcome == SKEP_OUTCOME_KEPT || item->outcome == SKEP_OUTCOME_DIFFERENT));
}

static void note(const SkepVisit *visit, const SkepItem *item, const char *text)
{
    skep_transfer_report_find(visit->walk->report, "note", &visit->shelf, item->key, text);
}

static bool need_root(SkepWalk *walk, const SkepTable *table, const char *directory)
{
    const char *const preferred[] = {walk->warehouse, walk->database_location};
    return walk->sides.how.outward || !directory || !skep_table_is_managed(table) ||
           skep_roots_cover(walk->report->roots, walk->sides.how.home->roots, directory, preferred,
                            G_N_ELEMENTS(preferred));
}

static void advise(const SkepVisit *visit, const SkepItem *item, const SkepTable *table)
{
    if (!need_root(visit->walk, table, table->location))
        note(visit, item, "it is managed, but skep cannot move or delete files where it lies; make it external");
    if (skep_rewrites_lead_to(visit->walk->sides.how.rewrites,
                              skep_params_get(table->parameters, SKEP_ICEBERG_POINTER)))
        note(visit, item, "Iceberg's own files still name the old location; rewrite them with rewrite_table_path");
}

static bool visit_batch(SkepVisit *visit, json_t *source, json_t *target, GError **error);

static json_t *fetch(const SkepVisit *visit, bool from_source, const SkepNames *keys, GError **error)
{
    SkepSide *side = from_source ? visit->walk->sides.source : visit->walk->sides.target;
    if (from_source ? visit->source_lacks : visit->target_lacks)
        return json_object();
    return side->get(side, &visit->shelf, keys, error);
}

static bool visit_keys(SkepVisit *visit, const SkepNames *keys, GError **error)
{
    GError *cause = NULL;
    g_autoptr(json_t) source = fetch(visit, true, keys, &cause);
    g_autoptr(json_t) target = source ? fetch(visit, false, keys, &cause) : NULL;
    if (target)
        visit_batch(visit, source, target, &cause);
    return survive(visit, cause, error);
}

/* Statistics describe the data that their table or partition has, so they follow it when it is written and are left
 * alone when it is. `written` has a member for each of the keys that was. */
static bool visit_statistics(SkepVisit visit, const SkepNames *keys, const json_t *written, GError **error)
{
    const unsigned columns = visit.shelf.table->descriptor->columns->len;
    if (!is_carried(visit.walk, SKEP_KIND_STATISTICS) || columns == 0 || skep_table_is_view(visit.shelf.table))
        return true;
    visit.shelf.kind = SKEP_KIND_STATISTICS;
    visit.forced = written;
    const unsigned step = MAX(STATISTICS_AT_ONCE / columns, 1);
    for (unsigned first = 0; first < keys->len; first += step) {
        if (!visit_keys(&visit, &(SkepNames){keys->pdata + first, MIN(step, keys->len - first)}, error))
            return false;
    }
    return true;
}

static bool enter_partitions(const SkepVisit *visit, const SkepBatch *batch, GError **error)
{
    const SkepTable *table = visit->shelf.table;
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    g_autoptr(json_t) written = json_object();
    for (unsigned i = 0; i < batch->items->len; i++) {
        const SkepItem *item = skep_item_at(batch, i);
        if (!is_in_step(item))
            continue;
        g_ptr_array_add(keys, (char *)item->key);
        if (item->outcome != SKEP_OUTCOME_SAME)
            json_object_set_new(written, item->key, json_true());
        const char *location = skep_json_text(item->source, "location");
        if (location && !(table->location && skep_location_below(location, table->location)))
            need_root(visit->walk, table, location);
    }
    return visit_statistics(*visit, keys, written, error);
}

static bool enter_table(const SkepVisit *visit, const SkepItem *item, GError **error)
{
    SkepWalk *walk = visit->walk;
    g_autoptr(SkepTable) table = skep_record_table(&visit->shelf, item->key, item->source);
    const SkepVisit partitions = below(visit, SKEP_KIND_PARTITION, item, table);
    json_object_set_new(json_object_get(json_object_get(walk->reached, table->catalog), table->database), item->key,
                        json_pack("{s:b}", "is_new", !item->target || item->recreate));
    memset(walk->findings, 0, sizeof walk->findings);
    advise(visit, item, table);

    g_autoptr(json_t) written = item->outcome == SKEP_OUTCOME_SAME ? NULL : json_pack("{s:b}", "", true);
    return (!is_in_step(item) || visit_statistics(partitions, &(SkepNames){(gpointer[]){""}, 1}, written, error)) &&
           skep_walk_shelf(below(visit, SKEP_KIND_CONSTRAINT, item, table), error) &&
           skep_walk_shelf(partitions, error);
}

static bool enter(const SkepVisit *visit, const SkepBatch *batch, GError **error)
{
    if (visit->shelf.kind == SKEP_KIND_PARTITION)
        return enter_partitions(visit, batch, error);
    for (unsigned i = 0; visit->shelf.kind <= SKEP_KIND_TABLE && i < batch->items->len; i++) {
        const SkepItem *item = skep_item_at(batch, i);
        if (!can_enter(visit, item))
            continue;
        if (visit->shelf.kind == SKEP_KIND_DATABASE)
            skep_json_ensure_object(skep_json_ensure_object(visit->walk->reached, visit->shelf.in.catalog), item->key);
        if (!(visit->shelf.kind == SKEP_KIND_TABLE ? enter_table : skep_walk_contents)(visit, item, error))
            return false;
    }
    return true;
}

static void tell(const SkepVisit *visit, const SkepBatch *batch)
{
    SkepWalk *walk = visit->walk;
    const SkepKind kind = visit->shelf.kind;
    bool are_many = kind == SKEP_KIND_PARTITION || kind == SKEP_KIND_STATISTICS;
    for (unsigned i = 0; i < batch->items->len; i++) {
        const SkepItem *item = skep_item_at(batch, i);
        walk->report->counts[kind][item->outcome]++;
        if (item->outcome > SKEP_OUTCOME_ADDED && (!are_many || walk->findings[item->outcome]++ < FINDINGS_A_TABLE))
            skep_transfer_report_find(walk->report, skep_outcome_names[item->outcome], &visit->shelf, item->key,
                                      item->detail);
    }
    if (walk->sides.how.progress) {
        g_autofree char *place = skep_transfer_name(&visit->shelf, NULL);
        walk->sides.how.progress(walk->report, place, walk->sides.how.data);
    }
}

/* Shelves. */

static bool visit_batch(SkepVisit *visit, json_t *source, json_t *target, GError **error)
{
    SkepWalk *walk = visit->walk;
    g_auto(SkepBatch) batch = {0};
    visit->surplus -= (gint64)json_object_size(target);
    g_autoptr(json_t) lost = lost_with_their_tables(visit, source, target);
    if (!skep_transfer_batch_decide(&batch, &walk->sides, &visit->shelf, source, target, lost ? lost : visit->forced,
                                    error))
        return false;
    if (visit->shelf.kind == SKEP_KIND_DATABASE) {
        g_free(walk->warehouse);
        walk->warehouse = g_strdup(skep_json_text(json_object_get(source, "default"), "location"));
    }
    keep_wanted(visit, &batch);
    for (unsigned i = 0; i < batch.items->len; i++) {
        if (!skep_walk_guard_drop(visit, skep_item_at(&batch, i), error))
            return false;
    }
    if (walk->sides.how.mode == SKEP_TRANSFER_COPY && !skep_transfer_batch_apply(&batch, error))
        return false;
    tell(visit, &batch);
    return enter(visit, &batch, error);
}

static bool visit_source_batch(json_t *source, gpointer data, GError **error)
{
    SkepVisit *visit = data;
    const char *key;
    json_t *record;
    json_object_foreach (source, key, record) {
        if (json_object_get(record, SKEP_RECORD_UNREADABLE))
            json_object_set_new(visit->unreadable, key, json_true());
    }
    g_autoptr(SkepNames) keys = skep_records_keys(source);
    g_autoptr(json_t) target = fetch(visit, false, keys, error);
    return target && visit_batch(visit, source, target, error);
}

/* The source is asked for each by name, so nothing is dropped because a listing missed it. */
static bool visit_target_batch(json_t *target, gpointer data, GError **error)
{
    SkepVisit *visit = data;
    g_autoptr(SkepNames) keys = skep_records_keys(target);
    g_autoptr(json_t) source = fetch(visit, true, keys, error);
    if (!source)
        return false;
    for (unsigned i = 0; i < keys->len; i++) {
        const json_t *record = json_object_get(source, keys->pdata[i]);
        if (json_object_get(visit->unreadable, keys->pdata[i]) ||
            (record && !json_object_get(record, SKEP_RECORD_UNREADABLE))) {
            json_object_del(source, keys->pdata[i]);
            json_object_del(target, keys->pdata[i]);
        }
    }
    /* One that cannot be read is reported, but is not known to be surplus. */
    visit->surplus += (gint64)json_object_size(source);
    return visit_batch(visit, source, target, error) && visit->surplus > 0;
}

/* No list of keys is held: a count tells whether the target has objects that the source did not bring. */
bool skep_walk_shelf(SkepVisit visit, GError **error)
{
    SkepSide *source = visit.walk->sides.source;
    SkepSide *target = visit.walk->sides.target;
    const SkepShelf *shelf = &visit.shelf;
    if (!is_carried(visit.walk, shelf->kind) ||
        (shelf->kind == SKEP_KIND_PARTITION && shelf->table->partition_keys->len == 0))
        return true;
    if (!skep_kinds[shelf->kind].batch)
        return visit_keys(&visit, NULL, error);

    g_autoptr(json_t) unreadable = json_object();
    visit.unreadable = unreadable;
    GError *cause = NULL;
    if ((visit.target_lacks || target->count(target, shelf, &visit.surplus, &cause)) &&
        (visit.source_lacks || source->each(source, shelf, visit_source_batch, &visit, &cause)) && visit.surplus > 0 &&
        target->each(target, shelf, visit_target_batch, &visit, &cause) && !visit.source_lacks)
        skep_fail(&cause, SKEP_ERROR_IO,
                  "the source does not list %" G_GINT64_FORMAT
                  " of them, or a side changed meanwhile; those were not compared",
                  visit.surplus);
    return survive(&visit, cause, error);
}

static bool visit_foreign_keys(SkepWalk *walk, const char *catalog, json_t *databases, GError **error)
{
    const char *database;
    json_t *tables;
    json_object_foreach (databases, database, tables) {
        const char *table;
        json_t *known;
        json_object_foreach (tables, table, known) {
            const SkepVisit visit = {walk,
                                     {SKEP_KIND_FOREIGN_KEY, .in = {catalog, database, table}},
                                     .target_lacks = walk->sides.how.mode == SKEP_TRANSFER_DRY_RUN &&
                                                     json_is_true(json_object_get(known, "is_new"))};
            if (!skep_walk_shelf(visit, error))
                return false;
        }
    }
    return true;
}

static bool visit_all(SkepWalk *walk, GError **error)
{
    if (!skep_walk_shelf((SkepVisit){walk, .shelf = {.kind = SKEP_KIND_DATABASE, .in.catalog = SKEP_DEFAULT_CATALOG}},
                         error) ||
        !skep_walk_shelf((SkepVisit){walk, .shelf.kind = SKEP_KIND_CATALOG}, error))
        return false;
    const char *catalog;
    json_t *databases;
    json_object_foreach (walk->reached, catalog, databases) {
        if (!visit_foreign_keys(walk, catalog, databases, error))
            return false;
    }
    for (SkepKind kind = SKEP_KIND_ROLE; kind <= SKEP_KIND_GRANT; kind++) {
        if (!skep_walk_shelf((SkepVisit){walk, .shelf.kind = kind}, error))
            return false;
    }
    return true;
}

/* Marks that two metastores might share would let one drop the objects of the other. */
static bool check_identity(const SkepWalk *walk, GError **error)
{
    const SkepSide *other = walk->sides.how.other;
    if (other->identity)
        return true;
    if (is_carried(walk, SKEP_KIND_GRANT))
        return skep_fail(
            error, SKEP_ERROR_DENIED,
            "cannot tell which metastore %s is: %s; --without grants copies with no memory of earlier runs",
            other->name, other->why_unknown);
    g_autofree char *text = g_strconcat(
        "nothing is remembered or dropped, as the metastore is not told from others: ", other->why_unknown, NULL);
    skep_transfer_report_find(walk->report, "note", &(SkepShelf){.kind = SKEP_KIND_CATALOG}, SKEP_DEFAULT_CATALOG,
                              text);
    return true;
}

bool skep_transfer_run(const SkepTransfer *transfer, SkepTransferReport *report, GError **error)
{
    skep_transfer_report_init(report);
    g_autoptr(SkepRewrites) reversed = skep_rewrites_reversed(transfer->rewrites);
    g_autoptr(json_t) reached = json_object();
    g_autoptr(json_t) unlisted_roles = json_object();
    SkepSide *home = &transfer->home->side;
    SkepWalk walk = {
        .sides = {*transfer, transfer->outward ? home : transfer->other, transfer->outward ? transfer->other : home,
                  reversed},
        .report = report,
        .reached = reached,
        .unlisted_roles = unlisted_roles,
    };
    bool finished = check_identity(&walk, error) && visit_all(&walk, error);
    json_decref(walk.grant_marks);
    g_free(walk.warehouse);
    return finished;
}
