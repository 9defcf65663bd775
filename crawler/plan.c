/* What becomes of a table. */
#include "common/location.h"
#include "crawler/keys.h"
#include "crawler/marks.h"
#include "crawler/planning.h"
#include "crawler/statistics.h"

#define TO_ALLOW "The option allow-misreads registers what would only be misread"

static void clear_partition_plan(gpointer data)
{
    SkepPartitionPlan *plan = data;
    g_free(plan->name);
    g_free(plan->location);
    skep_descriptor_unref(plan->descriptor);
}

static SkepTablePlan *table_plan_new(const SkepTable *registered)
{
    SkepTablePlan *plan = g_new(SkepTablePlan, 1);
    *plan = (SkepTablePlan){
        .registered = registered,
        .add = g_array_new(false, false, sizeof(SkepPartitionPlan)),
        .alter = g_array_new(false, false, sizeof(SkepPartitionPlan)),
        .remove = skep_names_new(),
    };
    g_array_set_clear_func(plan->add, clear_partition_plan);
    g_array_set_clear_func(plan->alter, clear_partition_plan);
    return plan;
}

static void table_plan_free(gpointer data)
{
    SkepTablePlan *plan = data;
    skep_table_unref(plan->table);
    g_array_unref(plan->add);
    g_array_unref(plan->alter);
    g_ptr_array_unref(plan->remove);
    g_free(plan);
}

SkepPlan *skep_plan_new(void)
{
    return g_ptr_array_new_with_free_func(table_plan_free);
}

static void planning_clear(SkepPlanning *planning)
{
    g_clear_pointer(&planning->leaves, g_array_unref);
    g_clear_pointer(&planning->known, g_hash_table_unref);
    g_clear_pointer(&planning->merge, skep_merge_free);
    g_clear_pointer(&planning->plan, table_plan_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SkepPlanning, planning_clear)

static void merge_files(SkepPlanning *planning)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_sized_new(planning->leaves->len);
    g_autoptr(GHashTable) registered = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < planning->leaves->len; i++) {
        const SkepLeaf *leaf = skep_leaf_at(planning, i);
        g_ptr_array_add(folders, (gpointer)leaf->folder);
        if (leaf->known)
            g_hash_table_add(registered, (gpointer)leaf->folder);
    }
    planning->merge = skep_merge_new(&(SkepMergeInput){&planning->outline, planning->options, folders, registered});
}

/* Whether the files fit the table just as it is, so that the partitions not seen cannot matter. */
static bool changes_nothing(const SkepPlanning *planning)
{
    const SkepMerge *merge = planning->merge;
    for (unsigned i = 0; i < merge->uses->len; i++) {
        if (skep_use_at(merge, i)->objection)
            return false;
    }
    return !merge->definition || skep_definition_equal(merge->definition->table, planning->outline.registered);
}

static bool is_partitioned(const SkepPlanning *planning)
{
    return planning->outline.keys->len > 0;
}

static bool is_folder_format(const SkepPlanning *planning)
{
    return planning->candidate->folder->kind == SKEP_FOLDER_TABLE;
}

static bool has_sound_leaf(const SkepPlanning *planning)
{
    for (unsigned i = 0; i < planning->leaves->len; i++) {
        const SkepLeaf *leaf = skep_leaf_at(planning, i);
        if (!leaf->held && (leaf->totals.files > 0 || is_folder_format(planning)))
            return planning->merge->any_fits;
    }
    return false;
}

/* Whether engines would misread a registered table, with no partition to withdraw instead. */
static bool must_suspend(const SkepPlanning *planning)
{
    const SkepMerge *merge = planning->merge;
    if (planning->partial || !merge->format || planning->options->allow_misreads)
        return false;
    if (is_folder_format(planning))
        return !merge->any_fits;
    bool unsafe = false;
    for (unsigned i = 0; i < planning->leaves->len; i++) {
        const SkepLeaf *leaf = skep_leaf_at(planning, i);
        if (!leaf->unsafe && leaf->totals.files > 0)
            return false;
        unsafe |= leaf->unsafe && (leaf->known || !leaf->name);
    }
    /* Under the wrong type a format that goes by name fails by itself. */
    bool misread = merge->format->positional || merge->format->takes_any_file;
    for (unsigned i = 0; i < merge->uses->len; i++)
        misread |= skep_use_at(merge, i)->objection == SKEP_OBJECTION_MISREAD;
    return unsafe && misread;
}

static void suspend(SkepPlanning *planning)
{
    const SkepTable *registered = planning->outline.registered;
    SkepTablePlan *plan = planning->plan;
    plan->table = skep_table_copy(registered);
    skep_definition_suspend(plan->table, "engines would misread its files; skep crawl says why");
    plan->write = !skep_definition_equal(plan->table, registered);
    skep_planning_plan_suspension(planning);

    SkepReport *report = planning->planner->report;
    skep_report_warn(report, planning->candidate->folder, NULL,
                     "engines would now misread the table %s, so it is suspended and queries on it fail; mend the "
                     "files and crawl again, or set the option on-change to apply to follow them",
                     registered->name);
    if (plan->write)
        skep_report_change(report, registered->name, "definition_changed", true, "suspended");
    skep_planning_report_changes(planning, false);
}

/* An engine has committed since the last crawl, so the catalog is ahead of any guess from the files. */
static bool pointer_has_moved(const SkepTable *table)
{
    return g_strcmp0(skep_params_get(table->parameters, SKEP_ICEBERG_POINTER),
                     skep_params_get(table->parameters, SKEP_MARK_POINTER)) != 0;
}

static const char *compression_of(const SkepMerge *merge)
{
    const SkepUse *commonest = NULL;
    for (unsigned i = 0; i < merge->uses->len; i++) {
        const SkepUse *use = skep_use_at(merge, i);
        if (!use->objection && (!commonest || use->files > commonest->files))
            commonest = use;
    }
    return commonest && commonest->shape->compression ? commonest->shape->compression : "none";
}

static void write_statistics(const SkepPlanning *planning)
{
    SkepParams *parameters = planning->plan->table->parameters;
    const SkepTotals *totals = &planning->totals;
    const SkepTotals stored = skep_statistics_read(parameters);
    const SkepPartitionCounts *counts = &planning->counts;
    if (planning->partial && counts->added + counts->updated + counts->held_back > 0)
        skep_statistics_mark_stale(parameters);
    if (planning->partial || totals->files == 0 || !skep_statistics_differ(&stored, totals))
        return;
    skep_statistics_write(parameters, totals);
    skep_params_set(parameters, "compressionType", compression_of(planning->merge));
    skep_params_set(parameters, "typeOfData", "file");
    skep_params_set(parameters, "averageRecordSize", NULL);
    if (totals->rows > 0)
        skep_params_set_integer(parameters, "averageRecordSize", totals->bytes / totals->rows);
}

static bool plan_contents(SkepPlanning *planning, GError **error)
{
    if (is_partitioned(planning)) {
        skep_planning_plan_leaves(planning);
        skep_planning_plan_vanished(planning);
        return true;
    }
    planning->totals = skep_leaf_at(planning, 0)->totals;
    return !planning->merge || !planning->merge->any_fits ||
           !skep_columns_agree(planning->plan->table->partition_keys,
                               planning->merge->definition->table->partition_keys) ||
           skep_planning_plan_listed(planning, planning->merge->definition->partitions, error);
}

/* Gives the table the definition that its files call for. */
static bool redefine(SkepPlanning *planning, GError **error)
{
    const SkepTable *registered = planning->outline.registered;
    SkepTablePlan *plan = planning->plan;
    plan->table = skep_table_ref(planning->merge->definition->table);
    plan->drop = registered && !skep_columns_agree(registered->partition_keys, plan->table->partition_keys);
    plan->cascade = registered && registered->partition_keys->len > 0 &&
                    !skep_columns_agree(registered->descriptor->columns, plan->table->descriptor->columns);
    skep_planning_report_changes(planning, true);
    if (!plan_contents(planning, error))
        return false;
    write_statistics(planning);
    plan->write = !registered || !skep_definition_equal(plan->table, registered);
    if (plan->write) {
        const char *crawler = planning->planner->crawl->name;
        skep_params_set(plan->table->parameters, SKEP_MARK_CRAWLER, crawler ? crawler : "skep");
    }
    return true;
}

static bool leave_as_it_is(SkepPlanning *planning, GError **error)
{
    planning->plan->table = skep_table_ref(planning->outline.registered);
    skep_planning_report_changes(planning, false);
    return plan_contents(planning, error);
}

static void hold_back_table(SkepPlanning *planning)
{
    for (unsigned i = 0; i < planning->leaves->len; i++) {
        const SkepFolder *folder = skep_leaf_at(planning, i)->folder;
        planning->counts.held_back += is_partitioned(planning);
        for (unsigned j = 0; j < folder->file_count; j++) {
            if (!folder->files[j].shape->fault)
                skep_totals_add(&planning->totals, &folder->files[j].totals);
        }
    }
    skep_report_warn(
        planning->planner->report, planning->candidate->folder, NULL,
        "the table %s is held back, since engines would give wrong rows; see the other warnings. " TO_ALLOW,
        planning->outline.name);
}

static const char *action_of(const SkepPlanning *planning)
{
    const SkepTablePlan *plan = planning->plan;
    if (!plan->table || skep_params_get(plan->table->parameters, SKEP_MARK_SUSPENDED))
        return "held_back";
    if (!plan->registered)
        return "created";
    return plan->write || plan->add->len + plan->alter->len + plan->remove->len > 0 ? "updated" : "unchanged";
}

static bool decide(SkepPlanning *planning, GError **error)
{
    const SkepTable *registered = planning->outline.registered;
    SkepReport *report = planning->planner->report;
    if (!registered && !has_sound_leaf(planning)) {
        hold_back_table(planning);
        return true;
    }
    if (!registered)
        skep_report_change(report, planning->outline.name, "table_created", true, "new table at %s",
                           planning->outline.location);
    if (registered && !planning->frozen && must_suspend(planning)) {
        suspend(planning);
        return true;
    }
    const bool stays = planning->frozen || !planning->merge->any_fits;
    if (!(stays ? leave_as_it_is : redefine)(planning, error))
        return false;
    if (planning->counts.held_back > 0)
        skep_report_warn(report, planning->candidate->folder, NULL,
                         "the table %s lacks the rows of %" G_GINT64_FORMAT " partition%s held back; see the other "
                         "warnings. " TO_ALLOW,
                         planning->outline.name, planning->counts.held_back,
                         planning->counts.held_back == 1 ? " that is" : "s that are");
    return true;
}

static SkepColumns *keys_of(const SkepCandidate *candidate, const SkepCrawlOptions *options)
{
    const SkepTable *registered = candidate->folder->registered;
    return registered && *candidate->levels ? skep_columns_copy(registered->partition_keys)
                                            : skep_keys_infer(candidate, options->partition_names);
}

/* A table that somebody else made is redefined only on the user's word, and never if the catalog owns its files. */
static bool is_foreign(const SkepTable *table, const SkepCrawlOptions *options)
{
    return table && (skep_table_is_managed(table) ||
                     (!skep_table_is_crawled(table) && options->on_change != SKEP_ON_CHANGE_APPLY));
}

/* A table follows its files only if all were read: the others may hold the columns that it would lose. */
static SkepCrawlOptions options_for(const SkepPlanner *planner, const SkepCandidate *candidate)
{
    SkepCrawlOptions options = *planner->crawl->options;
    const SkepFolder *folder = candidate->folder;
    if (options.on_change == SKEP_ON_CHANGE_APPLY && folder->registered && folder->has_unread) {
        options.on_change = SKEP_ON_CHANGE_SAFE;
        skep_report_warn(
            planner->report, folder, NULL,
            "the table %s gets only safe changes until all its files can be read, or the rest are excluded",
            candidate->name);
    }
    return options;
}

bool skep_plan_table(const SkepPlanner *planner, const SkepCandidate *candidate, bool *out_needs_whole, GError **error)
{
    const SkepCrawlOptions own_options = options_for(planner, candidate);
    const SkepCrawlOptions *options = &own_options;
    const SkepTable *registered = candidate->folder->registered;
    g_autofree char *location =
        registered ? g_strdup(registered->location) : skep_folder_location(candidate->folder, NULL);
    g_autoptr(SkepColumns) keys = keys_of(candidate, options);
    g_auto(SkepPlanning) planning = {
        .planner = planner,
        .options = options,
        .candidate = candidate,
        .outline = {registered ? registered->database : options->database, candidate->name, location, candidate->levels,
                    keys, registered, candidate->folder->kind == SKEP_FOLDER_FILE, options->allow_misreads},
        .partial = registered && candidate->folder->kind == SKEP_FOLDER_UNLISTED,
        .foreign = is_foreign(registered, options),
        .plan = table_plan_new(registered),
    };
    planning.frozen =
        planning.foreign || (registered && (options->on_change == SKEP_ON_CHANGE_LOG || pointer_has_moved(registered)));
    planning.plan->is_file = planning.outline.is_file;
    if (!skep_planning_find_leaves(&planning, error))
        return false;
    if (!planning.foreign) {
        merge_files(&planning);
        *out_needs_whole = planning.partial && !changes_nothing(&planning);
        if (*out_needs_whole)
            return true;
        skep_planning_report_notes(&planning);
    }
    skep_planning_judge_leaves(&planning);
    skep_planning_judge_paths(&planning);
    if (!registered && (!planning.merge->definition || planning.merge->schema->field_count == 0)) {
        skep_report_warn(planner->report, candidate->folder, NULL,
                         "no table is made: its files have no columns that a table can take");
        return true;
    }
    if (!decide(&planning, error))
        return false;
    skep_planning_report_table(&planning, action_of(&planning));
    g_ptr_array_add(planner->plan, g_steal_pointer(&planning.plan));
    return true;
}

void skep_plan_missing_table(const SkepPlanner *planner, const SkepTable *table)
{
    static const char *const actions[] = {"missing", "deprecated", "deleted"};
    SkepOnDelete policy = planner->crawl->options->on_delete;
    if (policy != SKEP_ON_DELETE_DELETE && skep_params_get(table->parameters, SKEP_MARK_DEPRECATED))
        return;
    /* Dropping a managed table could delete a directory. */
    if (policy == SKEP_ON_DELETE_DELETE && skep_table_is_managed(table))
        policy = SKEP_ON_DELETE_LOG;
    skep_report_add_table(planner->report, skep_table_summary(table, actions[policy]));
    skep_report_change(planner->report, table->name, "table_missing", policy != SKEP_ON_DELETE_LOG,
                       "its files are gone");
    if (policy == SKEP_ON_DELETE_LOG) {
        skep_report_warn_at(planner->report, table->location,
                            "the files of the table %s are gone; to drop it, set the option on-delete to delete",
                            table->name);
        return;
    }
    SkepTablePlan *plan = table_plan_new(table);
    plan->drop = policy == SKEP_ON_DELETE_DELETE;
    plan->write = !plan->drop;
    if (plan->write) {
        plan->table = skep_table_copy(table);
        skep_mark_deprecated(plan->table->parameters);
    }
    g_ptr_array_add(planner->plan, plan);
}

void skep_plan_skip_table(const SkepPlanner *planner, const SkepCandidate *candidate, const SkepTable *foreign)
{
    skep_report_add_table(planner->report, skep_table_summary(foreign, "skipped"));
    skep_report_explain(planner->report, candidate->folder, NULL, "nothing",
                        "the table %s is registered there, and no crawl made it", foreign->name);
    if (foreign->partition_keys->len > 0)
        skep_report_warn(planner->report, candidate->folder, NULL,
                         "the table %s is registered there and no crawl made it, so it is left alone; a crawl of the "
                         "table %s.%s, by name, "
                         "finds its new partitions",
                         foreign->name, foreign->database, foreign->name);
}
