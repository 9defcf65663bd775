/* Tells of one table's plan. */
#include "common/hash.h"
#include "common/text.h"
#include "crawler/planning.h"

/* A note of several shapes, told once. */
typedef struct {
    const SkepFolder *folder;
    SkepFiles files;
} Mention;

void skep_planning_report_notes(const SkepPlanning *planning)
{
    const SkepMerge *merge = planning->merge;
    g_autoptr(GHashTable) mentions = g_hash_table_new_full(skep_hash_text, g_str_equal, NULL, g_free);
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    for (unsigned i = 0; i < merge->uses->len; i++) {
        const SkepUse *use = skep_use_at(merge, i);
        for (unsigned j = 0; use->shape->format == merge->format && j < use->shape->notes->len; j++) {
            char *text = skep_note_at(use->shape->notes, j)->text;
            if (!g_hash_table_contains(mentions, text)) {
                Mention mention = {use->folder, {.name = (char *)use->name}};
                g_hash_table_insert(mentions, text, g_memdup2(&mention, sizeof mention));
                g_ptr_array_add(texts, text);
            }
            ((Mention *)g_hash_table_lookup(mentions, text))->files.totals.files += use->files;
        }
    }
    SkepReport *report = planning->planner->report;
    for (unsigned i = 0; i < texts->len; i++) {
        const char *text = g_ptr_array_index(texts, i);
        const Mention *mention = g_hash_table_lookup(mentions, text);
        skep_report_warn(report, mention->folder, &mention->files, "%s", text);
    }
    for (unsigned i = 0; merge->definition && i < merge->definition->notes->len; i++)
        skep_report_warn(report, planning->candidate->folder, NULL, "%s",
                         skep_note_at(merge->definition->notes, i)->text);
}

static void report_evolution(const SkepPlanning *planning, const SkepEvolution *change, bool redefined)
{
    SkepReport *report = planning->planner->report;
    const char *table = planning->outline.name;
    const bool narrows =
        redefined && (planning->options->on_change == SKEP_ON_CHANGE_APPLY || planning->merge->format->marker);
    switch (change->kind) {
    case SKEP_EVOLVE_ADDED:
        skep_report_change(report, table, "column_added", redefined, "new column %s %s", change->path, change->to);
        break;
    case SKEP_EVOLVE_WIDENED:
        skep_report_change(report, table, "column_changed", redefined, "%s widens from %s to %s", change->path,
                           change->from, change->to);
        break;
    case SKEP_EVOLVE_NARROWER:
        skep_report_change(report, table, "column_changed", narrows, "%s was %s, and is %s in every file", change->path,
                           change->from, change->to);
        break;
    case SKEP_EVOLVE_ABSENT:
        skep_report_change(report, table, "column_removed", narrows, "no file has the column %s", change->path);
        break;
    }
}

void skep_planning_report_changes(const SkepPlanning *planning, bool redefined)
{
    const SkepMerge *merge = planning->merge;
    const SkepTable *registered = planning->outline.registered;
    SkepReport *report = planning->planner->report;
    if (!registered || !merge || !merge->format)
        return;
    for (unsigned i = 0; merge->any_fits && !planning->partial && i < merge->evolutions->len; i++)
        report_evolution(planning, skep_evolution_at(merge->evolutions, i), redefined);

    g_autoptr(GHashTable) told = g_hash_table_new(skep_hash_text, g_str_equal);
    for (unsigned i = 0; i < merge->uses->len; i++) {
        const SkepUse *use = skep_use_at(merge, i);
        if (use->objection == SKEP_OBJECTION_POLICY && g_hash_table_add(told, use->reason))
            skep_report_change(report, planning->outline.name, "column_changed", false, "%s does not fit: %s",
                               use->name ? use->name : use->folder->name, use->reason);
    }
    if (redefined && !skep_definition_same_serde(registered->descriptor, planning->plan->table->descriptor))
        skep_report_change(report, planning->outline.name, "definition_changed", true, "it is now read with %s",
                           planning->plan->table->descriptor->serde_library);
}

static void explain_columns(const SkepPlanning *planning)
{
    const SkepMerge *merge = planning->merge;
    g_autoptr(SkepType) schema = skep_type_new(SKEP_TYPE_STRUCT);
    for (unsigned i = 0; i < merge->uses->len; i++) {
        const SkepUse *use = skep_use_at(merge, i);
        if (use->reason)
            continue;
        g_autoptr(SkepEvolutions) changes = skep_evolutions_new();
        skep_type_free(skep_evolve(schema, use->schema, merge->format, changes));
        skep_type_merge(schema, use->schema);
        for (unsigned j = 0; j < changes->len; j++) {
            const SkepEvolution *change = skep_evolution_at(changes, j);
            if (change->kind == SKEP_EVOLVE_ADDED)
                skep_report_explain(planning->planner->report, use->folder, use->name, "column", "brought %s.%s as %s",
                                    planning->outline.name, change->path, change->to);
            else if (change->kind == SKEP_EVOLVE_WIDENED)
                skep_report_explain(planning->planner->report, use->folder, use->name, "column",
                                    "widened %s.%s from %s to %s", planning->outline.name, change->path, change->from,
                                    change->to);
        }
    }
}

static void explain_table(const SkepPlanning *planning)
{
    SkepReport *report = planning->planner->report;
    const SkepCandidate *candidate = planning->candidate;
    skep_report_explain(report, candidate->folder, NULL, "table", "%s, because %s", planning->outline.name,
                        candidate->reason);
    if (planning->leaves->len > 0 && skep_leaf_at(planning, 0)->name) {
        const SkepLeaf *first = skep_leaf_at(planning, 0);
        skep_report_explain(report, first->folder, NULL, "partitions", "%s of %s; %u folder%s laid out as %s",
                            first->name, planning->outline.name, planning->leaves->len,
                            planning->leaves->len == 1 ? " is" : "s are", candidate->levels);
    }
    for (unsigned i = 0; i < planning->leaves->len; i++) {
        const SkepLeaf *leaf = skep_leaf_at(planning, i);
        if (leaf->name && !leaf->known && (leaf->held || leaf->totals.files == 0))
            skep_report_explain(report, leaf->folder, NULL, "nothing", "%s; see the warnings",
                                leaf->held ? "it is held back" : "none of its files fits the table");
    }
    if (planning->merge)
        explain_columns(planning);
}

static json_t *columns_to_json(const SkepColumns *columns)
{
    json_t *json = json_array();
    for (unsigned i = 0; i < columns->len; i++) {
        const SkepColumn *column = skep_column_at(columns, i);
        json_array_append_new(json, json_pack("{s:s*, s:s*}", "name", column->name, "type", column->type));
    }
    return json;
}

json_t *skep_table_summary(const SkepTable *table, const char *action)
{
    json_t *summary = json_pack(
        "{s:s*, s:s, s:s*, s:s*, s:s, s:o, s:o, s:i, s:i, s:b, s:[]}", "database", table->database, "name", table->name,
        "location", table->location, "format", skep_params_get(table->parameters, "classification"), "action", action,
        "columns", columns_to_json(table->descriptor->columns), "partition_keys",
        columns_to_json(table->partition_keys), "files", 0, "bytes", 0, "rows_exact", false, "readable_by");
    json_object_set_new(summary, "partitions",
                        json_pack("{s:i, s:i, s:i, s:i, s:i, s:i}", "found", 0, "added", 0, "updated", 0, "deleted", 0,
                                  "deprecated", 0, "held_back", 0));
    return summary;
}

static void set_integer(json_t *object, const char *key, gint64 value)
{
    json_object_set_new(object, key, json_integer(value));
}

static void add_counts(json_t *summary, const SkepPlanning *planning)
{
    const SkepTotals *totals = &planning->totals;
    set_integer(summary, "files", totals->files);
    set_integer(summary, "bytes", totals->bytes);
    if (totals->rows >= 0 && (totals->files > 0 || totals->rows > 0)) {
        set_integer(summary, "rows", totals->rows);
        json_object_set_new(summary, "rows_exact", json_boolean(!totals->estimated));
    }
    json_t *partitions = json_object_get(summary, "partitions");
    set_integer(partitions, "found", planning->counts.found);
    set_integer(partitions, "added", planning->counts.added);
    set_integer(partitions, "updated", planning->counts.updated);
    set_integer(partitions, "deleted", planning->counts.deleted);
    set_integer(partitions, "deprecated", planning->counts.deprecated);
    set_integer(partitions, "held_back", planning->counts.held_back);
}

void skep_planning_report_table(const SkepPlanning *planning, const char *action)
{
    const SkepMerge *merge = planning->merge;
    const SkepTable *shown = planning->plan->table ? planning->plan->table : merge->definition->table;
    g_ptr_array_add(planning->planner->definitions, skep_table_ref(shown));
    json_t *summary = skep_table_summary(shown, action);
    add_counts(summary, planning);

    /* The serde for quoted text makes every column a string, which says less than is known. */
    const char *serde = shown->descriptor->serde_library;
    g_autoptr(SkepType) typed = merge && merge->format && serde && g_str_has_suffix(serde, ".OpenCSVSerde")
                                    ? skep_definition_schema(shown, merge->format)
                                    : NULL;
    if (typed) {
        g_autoptr(SkepColumns) columns = skep_type_to_columns(typed);
        json_object_set_new(summary, "columns", columns_to_json(columns));
    }
    const SkepEngines fails =
        !g_str_equal(action, "held_back") ? skep_definition_fails(shown) | planning->fails : SKEP_ENGINE_BOTH;
    if (!(fails & SKEP_ENGINE_SPARK))
        json_array_append_new(json_object_get(summary, "readable_by"), json_string("spark"));
    if (!(fails & SKEP_ENGINE_TRINO))
        json_array_append_new(json_object_get(summary, "readable_by"), json_string("trino"));

    SkepReport *report = planning->planner->report;
    skep_report_add_table(report, summary);
    const gint64 added = planning->counts.added;
    if (added > 0 && planning->outline.registered)
        skep_report_change(report, planning->outline.name, "partitions_added", true,
                           "%" G_GINT64_FORMAT " new partition%s, starting with %s", added, skep_plural(added),
                           g_array_index(planning->plan->add, SkepPartitionPlan, 0).name);
    if (skep_report_explains(report))
        explain_table(planning);
}
