#include "crawler/crawl.h"

#include "common/hash.h"
#include "common/location.h"
#include "crawler/marks.h"
#include "crawler/plan.h"
#include "crawler/scopes.h"

/* One look at some scopes, and the plan that comes of it. If it shows that more must be seen, it widens the scopes,
 * and the crawl starts again with a new pass. */
typedef struct {
    const SkepCrawl *crawl;
    SkepRegistered *registered;
    SkepScopes *scopes;
    SkepScopes *wider; /* what is to be seen as well */
    SkepFolder *root;
    SkepReport *report;
    SkepCandidates *candidates;
    SkepPlan *plan;
    SkepTables *definitions;
} Pass;

static Pass pass_start(const SkepCrawl *crawl, SkepRegistered *registered, SkepScopes *scopes)
{
    return (Pass){
        .crawl = crawl,
        .registered = registered,
        .scopes = scopes,
        .wider = skep_scopes_new(),
        .root = skep_folder_new_root(),
        .report = skep_report_new(crawl->explain),
        .candidates = skep_candidates_new(),
        .plan = skep_plan_new(),
        .definitions = skep_tables_new(),
    };
}

static void pass_clear(Pass *pass)
{
    g_ptr_array_unref(pass->definitions);
    g_ptr_array_unref(pass->plan);
    g_ptr_array_unref(pass->candidates);
    skep_report_free(pass->report);
    skep_folder_free(pass->root);
    g_array_unref(pass->wider);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pass, pass_clear)

static SkepFolder *folder_at(const Pass *pass, const char *location)
{
    const char *rest;
    SkepFolder *folder = skep_folder_nearest(pass->root, location, &rest);
    return *rest ? NULL : folder;
}

static const SkepScope *scope_holding(const Pass *pass, const char *location)
{
    for (unsigned i = 0; i < pass->scopes->len; i++) {
        if (skep_location_below(location, skep_scope_at(pass->scopes, i)->location))
            return skep_scope_at(pass->scopes, i);
    }
    return NULL;
}

/* The table of which a scope is only some partitions, or NULL. */
static const SkepTable *table_around(const Pass *pass, const SkepScope *scope)
{
    const SkepTable *owner = skep_registered_owner(pass->registered, scope->location);
    const char *path = owner ? skep_location_below(scope->location, owner->location) : "";
    const SkepFolder *folder = folder_at(pass, scope->location);
    return *path && folder->kind != SKEP_FOLDER_FILE && skep_layout_path_is_partition(owner, path) ? owner : NULL;
}

static void widen_to_table(const Pass *pass, const char *location)
{
    const char *target = skep_crawl_target_of(pass->crawl, location);
    skep_scopes_add(pass->wider, location, target ? target : location, false);
}

static void widen_to_target(const Pass *pass, const SkepScope *scope)
{
    if (*skep_location_below(scope->location, scope->target))
        skep_scopes_add(pass->wider, scope->target, scope->target, false);
}

static void pin_tables(const Pass *pass, const SkepTables *tables, bool only_crawled)
{
    for (unsigned i = 0; i < tables->len; i++) {
        const SkepTable *table = g_ptr_array_index(tables, i);
        if (table->location && (!only_crawled || skep_table_is_crawled(table)) && scope_holding(pass, table->location))
            skep_layout_pin(pass->root, table);
    }
}

static unsigned forced_depth(const Pass *pass, const SkepScope *scope)
{
    const SkepCrawlOptions *options = pass->crawl->options;
    if (options->table_depth >= 0)
        return skep_folder_depth(folder_at(pass, scope->target)) + options->table_depth;
    return MAX(options->table_level, 0);
}

static void lay_out_scope(const Pass *pass, const SkepScope *scope, GHashTable *done)
{
    SkepFolder *folder = folder_at(pass, scope->location);
    if (!folder->has_files && !pass->crawl->folders)
        skep_report_warn(pass->report, folder, NULL, "%s",
                         folder->kind == SKEP_FOLDER_FILE ? "the file is empty" : "it holds no files; check the path");
    /* Only a listing that shows other files can show that some are gone. */
    if (!folder->has_files && pass->crawl->options->on_delete != SKEP_ON_DELETE_LOG)
        widen_to_target(pass, scope);

    const SkepTable *around = table_around(pass, scope);
    if (around) {
        folder = folder_at(pass, around->location);
        folder->registered = around;
    }
    if (!g_hash_table_add(done, folder))
        return;
    const unsigned first = pass->candidates->len;
    skep_layout_find(&(SkepLayout){pass->crawl->options, pass->report, forced_depth(pass, scope), pass->candidates},
                     folder);

    for (unsigned i = pass->candidates->len; i-- > first;) {
        const SkepCandidate *candidate = g_ptr_array_index(pass->candidates, i);
        if (candidate->folder->registered)
            continue;
        g_autofree char *location = skep_folder_location(candidate->folder, NULL);
        if (!skep_crawl_target_of(pass->crawl, location)) {
            skep_report_explain(pass->report, candidate->folder, NULL, "nothing", "it is no partition of the table");
            g_ptr_array_remove_index(pass->candidates, i);
        } else if (pass->crawl->folders) {
            /* Its name and levels depend on the folders around it. */
            widen_to_target(pass, scope);
        }
    }
}

static int compare_candidates(gconstpointer a, gconstpointer b)
{
    return strcmp((*(SkepCandidate *const *)a)->name, (*(SkepCandidate *const *)b)->name);
}

/* Takes out the candidates that somebody else has registered, and names the rest. */
static void name_candidates(const Pass *pass, const SkepPlanner *planner)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(skep_hash_text, g_str_equal);
    g_autoptr(GHashTable) by_folder = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < pass->registered->in_database->len; i++) {
        SkepTable *table = g_ptr_array_index(pass->registered->in_database, i);
        g_hash_table_add(taken, table->name);
        if (table->location)
            g_hash_table_insert(by_folder, folder_at(pass, table->location), table);
    }
    for (unsigned i = pass->candidates->len; i-- > 0;) {
        const SkepCandidate *candidate = g_ptr_array_index(pass->candidates, i);
        const SkepTable *foreign = g_hash_table_lookup(by_folder, candidate->folder);
        if (foreign && !candidate->folder->registered) {
            skep_plan_skip_table(planner, candidate, foreign);
            g_ptr_array_remove_index(pass->candidates, i);
        }
    }
    skep_name_tables(pass->candidates, taken, pass->crawl->options->table_prefix);
    g_ptr_array_sort(pass->candidates, compare_candidates);
}

static bool plan_missing_tables(const Pass *pass, const SkepPlanner *planner, GError **error)
{
    for (unsigned i = 0; i < pass->registered->in_database->len; i++) {
        const SkepTable *table = g_ptr_array_index(pass->registered->in_database, i);
        const SkepScope *scope = table->location ? scope_holding(pass, table->location) : NULL;
        if (!scope || !skep_table_is_crawled(table) || !folder_at(pass, scope->location)->has_files ||
            !skep_folder_shows_empty(pass->root, table->location))
            continue;
        /* The tree does not name every file, and a table may be one. */
        SkepEntry entry;
        if (!skep_storage_stat(pass->crawl->storage, table->location, &entry, pass->crawl->cancellable, error))
            return false;
        if (entry.kind != SKEP_ENTRY_FILE)
            skep_plan_missing_table(planner, table);
    }
    return true;
}

static bool make_plan(const Pass *pass, GError **error)
{
    pin_tables(pass, pass->registered->named, false);
    pin_tables(pass, pass->registered->in_database, true);
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < pass->scopes->len; i++)
        lay_out_scope(pass, skep_scope_at(pass->scopes, i), done);

    if (pass->wider->len > 0)
        return true;

    const SkepPlanner planner = {pass->crawl, pass->root, pass->report, pass->plan, pass->definitions};
    name_candidates(pass, &planner);
    for (unsigned i = 0; i < pass->candidates->len; i++) {
        const SkepCandidate *candidate = g_ptr_array_index(pass->candidates, i);
        bool needs_whole = false;
        if (g_cancellable_is_cancelled(pass->crawl->cancellable))
            return skep_fail(error, SKEP_ERROR_CANCELLED, "the crawl was stopped");
        if (!skep_plan_table(&planner, candidate, &needs_whole, error))
            return false;
        if (needs_whole)
            widen_to_table(pass, candidate->folder->registered->location);
    }
    return plan_missing_tables(pass, &planner, error);
}

static bool widen(const Pass *pass)
{
    bool wider = false;
    for (unsigned i = 0; i < pass->wider->len; i++) {
        const SkepScope *scope = skep_scope_at(pass->wider, i);
        wider |= skep_scopes_add(pass->scopes, scope->location, scope->target, false);
    }
    return wider;
}

static bool carry_out(const Pass *pass, SkepCrawlProgress *progress, GError **error)
{
    const SkepCrawl *crawl = pass->crawl;
    const gint64 created =
        skep_json_integer(json_object_get(skep_report_json(pass->report), "counts"), "tables_created");
    if (!crawl->metastore)
        return true;
    if (created > crawl->options->max_tables)
        return skep_fail(error, SKEP_ERROR_LIMIT,
                         "the crawl would create %" G_GINT64_FORMAT " tables, more than the limit of %d, so nothing "
                         "was written; raise the option max-tables, or group the folders with table-depth or combine",
                         created, crawl->options->max_tables);
    if (crawl->dry_run)
        return true;
    if (crawl->options->targets[0] && !pass->registered->has_database &&
        !crawl->metastore->create_database(crawl->metastore, crawl->options->database, error))
        return false;
    return skep_plan_apply(crawl, pass->plan, pass->report, progress, error);
}

static json_t *finish_report(const Pass *pass, const SkepCrawlProgress *progress, gint64 started)
{
    const SkepCrawl *crawl = pass->crawl;
    json_t *report = json_pack("{s:s*, s:b, s:f}", "database", crawl->options->database, "dry_run",
                               crawl->dry_run || !crawl->metastore, "seconds",
                               (double)(g_get_monotonic_time() - started) / G_TIME_SPAN_SECOND);
    json_object_update(report, skep_report_json(pass->report));
    json_object_update_new(json_object_get(report, "counts"),
                           json_pack("{s:I, s:I, s:I, s:I}", "folders", (json_int_t)progress->folders, "files",
                                     (json_int_t)progress->files, "files_read", (json_int_t)progress->files_read,
                                     "bytes", (json_int_t)progress->bytes));
    for (unsigned i = 0; crawl->out_tables && i < pass->definitions->len; i++)
        g_ptr_array_add(crawl->out_tables, skep_table_ref(g_ptr_array_index(pass->definitions, i)));
    return report;
}

static bool catch_up(const Pass *pass, SkepShapeSet *shapes, SkepCrawlProgress *progress, GError **error)
{
    g_auto(GStrv) folders = pass->crawl->take_turn(pass->crawl->progress_data, error);
    if (!folders)
        return false;
    g_autoptr(SkepScopes) stale = skep_scopes_new();
    for (char **folder = folders; *folder; folder++) {
        const SkepScope *scope = scope_holding(pass, *folder);
        if (scope && (stale->len >= SKEP_MAX_SCOPES || skep_location_below(scope->location, *folder)))
            skep_scopes_add(stale, scope->location, scope->target, scope->must_exist);
        else if (scope)
            skep_scopes_add(stale, *folder, scope->target, false);
    }
    for (unsigned i = 0; i < stale->len; i++)
        skep_folder_reset(skep_folder_ensure(pass->root, skep_scope_at(stale, i)->location));
    SkepCrawl quiet = *pass->crawl;
    quiet.progress = NULL;
    SkepCrawlProgress again = {0};
    const bool scanned = stale->len == 0 || skep_scan(&quiet, stale, pass->root, shapes, &again, error);
    progress->files_read += again.files_read;
    return scanned;
}

static bool look(const Pass *pass, SkepShapeSet *shapes, SkepCrawlProgress *progress, GError **error)
{
    const SkepCrawl *crawl = pass->crawl;
    for (unsigned i = 0; crawl->out_seen && i < pass->scopes->len; i++)
        g_ptr_array_add(crawl->out_seen, g_strdup(skep_scope_at(pass->scopes, i)->location));
    const bool scanned = skep_scan(crawl, pass->scopes, pass->root, shapes, progress, error) &&
                         (!crawl->take_turn || catch_up(pass, shapes, progress, error));
    if (crawl->memory)
        crawl->memory->flush(crawl->memory, scanned && !crawl->folders);
    /* Reading may have taken hours, in which people went on editing their tables. */
    if (!scanned || (!crawl->folders && !skep_registered_load(pass->registered, crawl, NULL, error)))
        return false;
    progress->phase = "planning";
    if (crawl->progress)
        crawl->progress(progress, crawl->progress_data);
    return make_plan(pass, error);
}

/* A look inside registered tables needs no others. One at a whole target may have to name new tables among them all. */
static SkepScopes *first_scopes(const SkepCrawl *crawl, SkepRegistered *registered, GError **error)
{
    if (!skep_registered_load(registered, crawl, crawl->folders, error))
        return NULL;
    g_autoptr(SkepScopes) scopes = skep_scopes_of(crawl, registered);
    for (unsigned i = 0; registered->is_partial && i < scopes->len; i++) {
        if (!*skep_location_below(skep_scope_at(scopes, i)->location, skep_scope_at(scopes, i)->target))
            return skep_registered_load(registered, crawl, NULL, error) ? skep_scopes_of(crawl, registered) : NULL;
    }
    return g_steal_pointer(&scopes);
}

json_t *skep_crawl_run(const SkepCrawl *crawl, GError **error)
{
    const gint64 started = g_get_monotonic_time();
    if (crawl->metastore && crawl->options->targets[0] && !crawl->options->database)
        return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "say which database the tables are for");
    g_auto(SkepRegistered) registered = {0};
    g_autoptr(SkepScopes) scopes = first_scopes(crawl, &registered, error);
    if (!scopes)
        return NULL;

    g_autoptr(SkepShapeSet) shapes = skep_shape_set_new(crawl->memory);
    SkepCrawlProgress progress = {0};
    for (;;) {
        g_auto(Pass) pass = pass_start(crawl, &registered, scopes);
        if (!look(&pass, shapes, &progress, error))
            return NULL;
        if (!widen(&pass))
            return carry_out(&pass, &progress, error) ? finish_report(&pass, &progress, started) : NULL;
        if (registered.is_partial && !skep_registered_load(&registered, crawl, NULL, error))
            return NULL;
    }
}
