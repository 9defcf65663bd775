/* The order of a transfer: down from catalogs to partitions, then what may refer to any table. */
#include "common/location.h"
#include "server/transfer/batch.h"
#include "server/transfer/report.h"

#define FINDINGS_A_TABLE 10
#define STATISTICS_AT_ONCE 20000 /* columns times partitions */

typedef struct {
    SkepSides sides;
    SkepTransferReport *report;
    json_t *reached; /* the databases and tables that were walked into, as {catalog: {database: {table: ...}}} */
    char *warehouse; /* where the source's database `default` lies */
    const char *database_location;
    unsigned findings[SKEP_OUTCOME_COUNT]; /* among the partitions and statistics of the table at hand */
} Walk;

/* A shelf, and what is known of it without asking. */
typedef struct {
    Walk *walk;
    SkepShelf shelf;
    bool source_lacks;
    bool target_lacks;
    const json_t *forced;
    gint64 surplus; /* how many of the target's objects the source has not yet been seen to have */
} Visit;

static bool visit_shelf(Visit visit, GError **error);

static Visit below(const Visit *above, SkepKind kind, const SkepItem *item, const SkepTable *table)
{
    bool is_dry = above->walk->sides.how.mode == SKEP_TRANSFER_DRY_RUN;
    return (Visit){.walk = above->walk,
                   .shelf = {kind, skep_shelf_name(&above->shelf, item->key), table},
                   .source_lacks = !item->source,
                   .target_lacks = is_dry && (!item->target || item->recreate)};
}

static bool is_carried(const Walk *walk, SkepKind kind)
{
    return walk->sides.how.kinds & walk->sides.how.other->kinds & SKEP_KIND_BIT(kind);
}

/* A failure to read a shelf is that shelf's, unless a side is lost. Takes `cause`, which may be NULL. */
static bool survive(const Visit *visit, GError *cause, GError **error)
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

static bool was_reached(const Walk *walk, const json_t *grant)
{
    g_autoptr(SkepGrants) grants = skep_record_grants(grant);
    const SkepName *name = grants->items->len ? &g_array_index(grants->items, SkepGrant, 0).object.name : NULL;
    if (!name || !name->catalog || !name->database)
        return true;
    const json_t *database = json_object_get(json_object_get(walk->reached, name->catalog), name->database);
    return name->table ? json_object_get(database, name->table) != NULL : database != NULL;
}

static bool is_wanted(const Visit *visit, const SkepItem *item)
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
               was_reached(visit->walk, item->source ? item->source : item->target);
    default:
        return true;
    }
}

static void keep_wanted(const Visit *visit, SkepBatch *batch)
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

/* Before a drop. */

static gint64 count_left_behind(const SkepTransferReport *report)
{
    return skep_transfer_report_total(report, SKEP_OUTCOME_KEPT) +
           skep_transfer_report_total(report, SKEP_OUTCOME_CONFLICT) +
           skep_transfer_report_total(report, SKEP_OUTCOME_FAILED);
}

/* A table goes whole, so first rehearse dropping what it holds, to learn whether any of that is the target's own. */
static bool check_table_drop(const Visit *visit, SkepItem *item, GError **error)
{
    g_auto(SkepTransferReport) unseen = {0};
    skep_transfer_report_init(&unseen);
    Walk rehearsal = {.sides = visit->walk->sides, .report = &unseen};
    rehearsal.sides.how.mode = SKEP_TRANSFER_DRY_RUN;
    rehearsal.sides.how.progress = NULL;
    g_autoptr(SkepTable) table = skep_record_table(&visit->shelf, item->key, item->target);
    static const SkepKind held[] = {SKEP_KIND_PARTITION, SKEP_KIND_CONSTRAINT, SKEP_KIND_FOREIGN_KEY};
    for (size_t i = 0; i < G_N_ELEMENTS(held); i++) {
        const Visit inside = {&rehearsal, {held[i], skep_table_name(table), table}, .source_lacks = true};
        if (!visit_shelf(inside, error))
            return false;
    }
    const json_t *first = json_array_get(unseen.findings, 0);
    for (size_t i = 1; g_strcmp0(skep_json_text(first, "outcome"), skep_outcome_names[SKEP_OUTCOME_DROPPED]) == 0; i++)
        first = json_array_get(unseen.findings, i);
    if (first)
        skep_item_settle(item, SKEP_OUTCOME_CONFLICT, "%s at the source, but that would lose the %s %s in %s",
                         item->source ? "made anew" : "dropped", skep_json_text(first, "kind"),
                         skep_json_text(first, "name"), visit->walk->sides.target->name);
    return true;
}

static bool visit_contents(const Visit *visit, const SkepItem *item, GError **error)
{
    if (visit->shelf.kind == SKEP_KIND_CATALOG)
        return visit_shelf(below(visit, SKEP_KIND_DATABASE, item, NULL), error);
    visit->walk->database_location = skep_json_text(item->source, "location");
    return visit_shelf(below(visit, SKEP_KIND_TABLE, item, NULL), error) &&
           visit_shelf(below(visit, SKEP_KIND_FUNCTION, item, NULL), error);
}

static bool have_same_keys(const SkepItem *item)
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

static bool prepare(const Visit *visit, SkepItem *item, GError **error)
{
    const Walk *walk = visit->walk;
    if (visit->shelf.kind == SKEP_KIND_TABLE) {
        item->recreate = item->outcome == SKEP_OUTCOME_CHANGED && !have_same_keys(item);
        bool drops = item->recreate || item->outcome == SKEP_OUTCOME_DROPPED;
        return !drops || walk->sides.how.overwrite || check_table_drop(visit, item, error);
    }
    if (visit->shelf.kind > SKEP_KIND_DATABASE || item->outcome != SKEP_OUTCOME_DROPPED)
        return true;
    gint64 before = count_left_behind(walk->report);
    if (!visit_contents(visit, item, error))
        return false;
    if (count_left_behind(walk->report) > before)
        skep_item_settle(item, SKEP_OUTCOME_CONFLICT, "dropped at the source, but not empty in %s",
                         walk->sides.target->name);
    return true;
}

/* After a write. */

static bool is_in_step(const SkepItem *item)
{
    return item->outcome == SKEP_OUTCOME_SAME || item->outcome == SKEP_OUTCOME_ADDED ||
           item->outcome == SKEP_OUTCOME_CHANGED;
}

/* Whether both sides have the object, as one and the same. */
static bool can_enter(const Visit *visit, const SkepItem *item)
{
    bool on_both = item->source && item->target && have_same_keys(item);
    if (visit->shelf.kind != SKEP_KIND_TABLE)
        return is_in_step(item) || (on_both && item->outcome != SKEP_OUTCOME_SKIPPED);
    return is_in_step(item) ||
           (on_both && (item->outcome == SKEP_OUTCOME_KEPT || item->outcome == SKEP_OUTCOME_DIFFERENT));
}

static void note(const Visit *visit, const SkepItem *item, const char *text)
{
    skep_transfer_report_find(visit->walk->report, "note", &visit->shelf, item->key, text);
}

static bool need_root(Walk *walk, const SkepTable *table, const char *directory)
{
    const char *const preferred[] = {walk->warehouse, walk->database_location};
    return walk->sides.how.outward || !directory || !skep_table_is_managed(table) ||
           skep_roots_cover(walk->report->roots, walk->sides.how.home->roots, directory, preferred,
                            G_N_ELEMENTS(preferred));
}

static void advise(const Visit *visit, const SkepItem *item, const SkepTable *table)
{
    if (!need_root(visit->walk, table, table->location))
        note(visit, item, "it is managed, but skep cannot move or delete files where it lies; make it external");
    if (skep_rewrites_lead_to(visit->walk->sides.how.rewrites, skep_params_get(table->parameters, "metadata_location")))
        note(visit, item, "Iceberg's own files still name the old location; rewrite them with rewrite_table_path");
}

static bool visit_batch(Visit *visit, json_t *source, json_t *target, GError **error);

static json_t *fetch(const Visit *visit, bool from_source, const SkepNames *keys, GError **error)
{
    SkepSide *side = from_source ? visit->walk->sides.source : visit->walk->sides.target;
    if (from_source ? visit->source_lacks : visit->target_lacks)
        return json_object();
    return side->get(side, &visit->shelf, keys, error);
}

static bool visit_keys(Visit *visit, const SkepNames *keys, GError **error)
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
static bool visit_statistics(Visit visit, const SkepNames *keys, const json_t *written, GError **error)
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

static bool enter_partitions(const Visit *visit, const SkepBatch *batch, GError **error)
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

static bool enter_table(const Visit *visit, const SkepItem *item, GError **error)
{
    Walk *walk = visit->walk;
    g_autoptr(SkepTable) table = skep_record_table(&visit->shelf, item->key, item->source);
    const Visit partitions = below(visit, SKEP_KIND_PARTITION, item, table);
    json_object_set_new(json_object_get(json_object_get(walk->reached, table->catalog), table->database), item->key,
                        json_pack("{s:b}", "target_lacks", partitions.target_lacks));
    memset(walk->findings, 0, sizeof walk->findings);
    advise(visit, item, table);

    g_autoptr(json_t) written = item->outcome == SKEP_OUTCOME_SAME ? NULL : json_pack("{s:b}", "", true);
    return (!is_in_step(item) || visit_statistics(partitions, &(SkepNames){(gpointer[]){""}, 1}, written, error)) &&
           visit_shelf(below(visit, SKEP_KIND_CONSTRAINT, item, table), error) && visit_shelf(partitions, error);
}

static bool enter(const Visit *visit, const SkepBatch *batch, GError **error)
{
    if (visit->shelf.kind == SKEP_KIND_PARTITION)
        return enter_partitions(visit, batch, error);
    for (unsigned i = 0; visit->shelf.kind <= SKEP_KIND_TABLE && i < batch->items->len; i++) {
        const SkepItem *item = skep_item_at(batch, i);
        if (!can_enter(visit, item))
            continue;
        if (visit->shelf.kind == SKEP_KIND_DATABASE)
            skep_json_ensure_object(skep_json_ensure_object(visit->walk->reached, visit->shelf.in.catalog), item->key);
        if (!(visit->shelf.kind == SKEP_KIND_TABLE ? enter_table : visit_contents)(visit, item, error))
            return false;
    }
    return true;
}

static void tell(const Visit *visit, const SkepBatch *batch)
{
    Walk *walk = visit->walk;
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

static bool visit_batch(Visit *visit, json_t *source, json_t *target, GError **error)
{
    Walk *walk = visit->walk;
    g_auto(SkepBatch) batch = {0};
    visit->surplus -= (gint64)json_object_size(target);
    if (!skep_transfer_batch_decide(&batch, &walk->sides, &visit->shelf, source, target, visit->forced, error))
        return false;
    if (visit->shelf.kind == SKEP_KIND_DATABASE) {
        g_free(walk->warehouse);
        walk->warehouse = g_strdup(skep_json_text(json_object_get(source, "default"), "location"));
    }
    keep_wanted(visit, &batch);
    for (unsigned i = 0; i < batch.items->len; i++) {
        if (!prepare(visit, skep_item_at(&batch, i), error))
            return false;
    }
    if (walk->sides.how.mode == SKEP_TRANSFER_COPY && !skep_transfer_batch_apply(&batch, error))
        return false;
    tell(visit, &batch);
    return enter(visit, &batch, error);
}

static bool visit_source_batch(json_t *source, gpointer visit, GError **error)
{
    g_autoptr(SkepNames) keys = skep_records_keys(source);
    g_autoptr(json_t) target = fetch(visit, false, keys, error);
    return target && visit_batch(visit, source, target, error);
}

/* The source is asked for each by name, so nothing is dropped because a listing missed it. */
static bool visit_target_batch(json_t *target, gpointer data, GError **error)
{
    Visit *visit = data;
    g_autoptr(SkepNames) keys = skep_records_keys(target);
    g_autoptr(json_t) source = fetch(visit, true, keys, error);
    if (!source)
        return false;
    for (unsigned i = 0; i < keys->len; i++) {
        const json_t *record = json_object_get(source, keys->pdata[i]);
        if (record && !json_object_get(record, SKEP_RECORD_UNREADABLE)) {
            json_object_del(source, keys->pdata[i]);
            json_object_del(target, keys->pdata[i]);
        }
    }
    /* One that cannot be read is reported, but is not known to be surplus. */
    visit->surplus += (gint64)json_object_size(source);
    return visit_batch(visit, source, target, error) && visit->surplus > 0;
}

/* No list of keys is held: a count tells whether the target has objects that the source did not bring. */
static bool visit_shelf(Visit visit, GError **error)
{
    SkepSide *source = visit.walk->sides.source;
    SkepSide *target = visit.walk->sides.target;
    const SkepShelf *shelf = &visit.shelf;
    if (!is_carried(visit.walk, shelf->kind) ||
        (shelf->kind == SKEP_KIND_PARTITION && shelf->table->partition_keys->len == 0))
        return true;
    if (!skep_kinds[shelf->kind].batch)
        return visit_keys(&visit, NULL, error);

    GError *cause = NULL;
    if ((visit.target_lacks || target->count(target, shelf, &visit.surplus, &cause)) &&
        (visit.source_lacks || source->each(source, shelf, visit_source_batch, &visit, &cause)) && visit.surplus > 0)
        target->each(target, shelf, visit_target_batch, &visit, &cause);
    return survive(&visit, cause, error);
}

static bool visit_foreign_keys(Walk *walk, const char *catalog, json_t *databases, GError **error)
{
    const char *database;
    json_t *tables;
    json_object_foreach (databases, database, tables) {
        const char *table;
        json_t *known;
        json_object_foreach (tables, table, known) {
            const Visit visit = {walk,
                                 {SKEP_KIND_FOREIGN_KEY, {catalog, database, table}, NULL},
                                 .target_lacks = json_is_true(json_object_get(known, "target_lacks"))};
            if (!visit_shelf(visit, error))
                return false;
        }
    }
    return true;
}

static bool visit_all(Walk *walk, GError **error)
{
    if (!visit_shelf((Visit){walk, .shelf = {.kind = SKEP_KIND_DATABASE, .in.catalog = SKEP_DEFAULT_CATALOG}}, error) ||
        !visit_shelf((Visit){walk, .shelf.kind = SKEP_KIND_CATALOG}, error))
        return false;
    const char *catalog;
    json_t *databases;
    json_object_foreach (walk->reached, catalog, databases) {
        if (!visit_foreign_keys(walk, catalog, databases, error))
            return false;
    }
    for (SkepKind kind = SKEP_KIND_ROLE; kind <= SKEP_KIND_GRANT; kind++) {
        if (!visit_shelf((Visit){walk, .shelf.kind = kind}, error))
            return false;
    }
    return true;
}

bool skep_transfer_run(const SkepTransfer *transfer, SkepTransferReport *report, GError **error)
{
    skep_transfer_report_init(report);
    g_autoptr(SkepRewrites) reversed = skep_rewrites_reversed(transfer->rewrites);
    g_autoptr(json_t) reached = json_object();
    SkepSide *home = &transfer->home->side;
    Walk walk = {
        .sides = {*transfer, transfer->outward ? home : transfer->other, transfer->outward ? transfer->other : home,
                  reversed},
        .report = report,
        .reached = reached,
    };
    bool finished = visit_all(&walk, error);
    g_free(walk.warehouse);
    return finished;
}
