/* Which partitions to add, alter and remove. */
#include "common/hash.h"
#include "common/location.h"
#include "common/partition_name.h"
#include "common/text.h"
#include "crawler/planning.h"
#include "crawler/statistics.h"

/* The descriptors of a table's partitions. Where the table widened an integer column to double or string, Trino reads
 * the old files only if their partition still declares the integer. */
typedef struct {
    const SkepPlanning *planning;
    SkepDescriptor *shared;
    GArray *widened;      /* the positions of such columns */
    GHashTable *variants; /* the kinds of those columns, as text, to a SkepDescriptor */
} Descriptors;

static const SkepType *type_in(const SkepUse *use, const SkepColumn *column)
{
    const SkepField *field = use && !use->objection ? skep_type_find_field(use->schema, column->name) : NULL;
    return field ? field->type : NULL;
}

static Descriptors descriptors_of(const SkepPlanning *planning)
{
    Descriptors descriptors = {
        .planning = planning,
        .shared = planning->plan->table->descriptor,
        .widened = g_array_new(false, false, sizeof(unsigned)),
        .variants = g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, (GDestroyNotify)skep_descriptor_unref),
    };
    const SkepMerge *merge = planning->merge;
    const SkepColumns *columns = descriptors.shared->columns;
    for (unsigned i = 0; merge && merge->format && merge->format->keeps_integer_type && i < columns->len; i++) {
        const SkepColumn *column = skep_column_at(columns, i);
        bool was_integer = false;
        for (unsigned j = 0; j < merge->uses->len; j++) {
            const SkepType *type = type_in(skep_use_at(merge, j), column);
            was_integer |= type && skep_type_is_integer(type);
        }
        if (was_integer && (g_str_equal(column->type, "double") || g_str_equal(column->type, "string")))
            g_array_append_val(descriptors.widened, i);
    }
    return descriptors;
}

static void descriptors_clear(Descriptors *descriptors)
{
    g_array_unref(descriptors->widened);
    g_hash_table_unref(descriptors->variants);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Descriptors, descriptors_clear)

/* The integer type that holds the column in all the folder's files, or else the table's type. */
static char *type_in_folder(const SkepMerge *merge, const SkepFolder *folder, const SkepColumn *column)
{
    g_autoptr(SkepType) merged = skep_type_new(SKEP_TYPE_UNKNOWN);
    for (unsigned i = 0; i < folder->file_count; i++) {
        const SkepType *type = type_in(g_hash_table_lookup(merge->by_shape, folder->files[i].shape), column);
        if (type)
            skep_type_merge(merged, type);
    }
    return skep_type_is_integer(merged) ? skep_type_to_string(merged) : g_strdup(column->type);
}

static SkepDescriptor *descriptor_for(const Descriptors *descriptors, const SkepFolder *folder)
{
    if (descriptors->widened->len == 0)
        return descriptors->shared;
    g_auto(GStrv) types = g_new0(char *, descriptors->widened->len + 1);
    for (unsigned i = 0; i < descriptors->widened->len; i++) {
        unsigned position = g_array_index(descriptors->widened, unsigned, i);
        types[i] = type_in_folder(descriptors->planning->merge, folder,
                                  skep_column_at(descriptors->shared->columns, position));
    }
    g_autofree char *key = g_strjoinv(",", types);
    SkepDescriptor *variant = g_hash_table_lookup(descriptors->variants, key);
    if (variant)
        return variant;

    variant = skep_descriptor_copy(descriptors->shared);
    for (unsigned i = 0; types[i]; i++) {
        SkepColumn *column = skep_column_at(variant->columns, g_array_index(descriptors->widened, unsigned, i));
        g_free(column->type);
        column->type = g_strdup(types[i]);
    }
    g_hash_table_insert(descriptors->variants, g_steal_pointer(&key), variant);
    return variant;
}

/* Spelled as the table's location is, which may be s3a: where the crawl was given s3:. */
static char *location_of(const SkepPlanning *planning, const SkepFolder *folder)
{
    GString *location = g_string_new(planning->outline.location);
    skep_folder_append_path(location, planning->candidate->folder, folder);
    return g_string_free(location, false);
}

/* Takes the location. */
static void append(GArray *plans, const char *name, char *location, const SkepDescriptor *descriptor, SkepTotals totals)
{
    SkepPartitionPlan plan = {g_strdup(name), location, descriptor ? skep_descriptor_ref(descriptor) : NULL, totals,
                              false};
    g_array_append_val(plans, plan);
}

static bool is_at(const SkepKnownPartition *known, const char *location)
{
    if (g_str_equal(known->location, location))
        return true;
    g_autofree char *normal = skep_location_normalise(known->location, NULL);
    return normal && g_strcmp0(skep_location_below(normal, location), "") == 0;
}

/* One that somebody added before its files came, and whose folder is there, is waiting, not gone. */
static bool has_vanished(const SkepPlanning *planning, const SkepKnownPartition *known)
{
    g_autofree char *location = skep_location_normalise(known->location, NULL);
    if (planning->partial || !location || !skep_location_below(location, planning->outline.location) ||
        !skep_folder_shows_empty(planning->planner->root, location))
        return false;
    const char *rest;
    skep_folder_nearest(planning->planner->root, location, &rest);
    return *rest || known->totals.files >= 0;
}

static bool descriptor_is_current(const SkepPlanning *planning, const SkepDescriptor *have, const SkepDescriptor *want)
{
    if (!have)
        return false;
    const SkepColumns *columns = planning->plan->cascade ? planning->plan->table->descriptor->columns : have->columns;
    return skep_columns_agree(columns, want->columns) && skep_definition_same_serde(have, want);
}

/* The last comparison of two descriptors. Most partitions repeat it. */
typedef struct {
    const SkepDescriptor *have;
    const SkepDescriptor *want;
    bool current;
} Comparison;

static void renew_partition(SkepPlanning *planning, const SkepLeaf *leaf, const SkepDescriptor *want, Comparison *last)
{
    const SkepKnownPartition *known = leaf->known;
    g_autofree char *location = location_of(planning, leaf->folder);
    const bool moved = !is_at(known, location);
    if (moved && !has_vanished(planning, known)) {
        skep_report_explain(planning->planner->report, leaf->folder, NULL, "nothing",
                            "its partition is registered at %s", known->location);
        return;
    }
    if (last->have != known->descriptor || last->want != want)
        *last = (Comparison){known->descriptor, want, descriptor_is_current(planning, known->descriptor, want)};
    if (last->current && !moved && !known->deprecated && !skep_statistics_differ(&known->totals, &leaf->totals))
        return;
    append(planning->plan->alter, leaf->name, moved ? g_steal_pointer(&location) : NULL, want, leaf->totals);
    planning->counts.updated++;
}

static void hold_back(SkepPlanning *planning, const SkepLeaf *leaf)
{
    g_autofree char *location = location_of(planning, leaf->folder);
    if (leaf->known && (!leaf->unsafe || planning->frozen || !is_at(leaf->known, location)))
        return;
    planning->counts.held_back++;
    if (!leaf->known)
        return;
    g_ptr_array_add(planning->plan->remove, g_strdup(leaf->name));
    skep_report_change(planning->planner->report, planning->outline.name, "partitions_withdrawn", true,
                       "%s is withdrawn, until its files fit the table again", leaf->name);
}

/* Partitions in folders that could not be listed this time still count. */
static void count_unread(SkepPlanning *planning)
{
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, planning->known);
    for (gpointer value; g_hash_table_iter_next(&iter, NULL, &value);) {
        const SkepKnownPartition *known = value;
        const char *rest;
        if (!known->found && known->totals.files > 0 && !has_vanished(planning, known) &&
            skep_folder_nearest(planning->planner->root, known->location, &rest)->has_unread)
            skep_totals_add(&planning->totals, &known->totals);
    }
}

void skep_planning_plan_leaves(SkepPlanning *planning)
{
    if (planning->candidate->folder->has_unread)
        count_unread(planning);
    g_auto(Descriptors) descriptors = descriptors_of(planning);
    Comparison last = {0};
    for (unsigned i = 0; i < planning->leaves->len; i++) {
        const SkepLeaf *leaf = skep_leaf_at(planning, i);
        if (leaf->held) {
            hold_back(planning, leaf);
            if (!leaf->known || leaf->unsafe)
                continue;
        }
        if (leaf->totals.files == 0) {
            /* Its only files may be in the middle of being rewritten. */
            if (leaf->known && leaf->known->totals.files > 0)
                skep_totals_add(&planning->totals, &leaf->known->totals);
            continue;
        }
        planning->counts.found++;
        skep_totals_add(&planning->totals, &leaf->totals);
        const SkepDescriptor *want = descriptor_for(&descriptors, leaf->folder);
        if (!leaf->known) {
            append(planning->plan->add, leaf->name, location_of(planning, leaf->folder), want, leaf->totals);
            planning->counts.added++;
        } else if (!planning->frozen) {
            renew_partition(planning, leaf, want, &last);
        }
    }
}

/* `names` are of the partitions whose files are gone. */
static void retire(SkepPlanning *planning, const GPtrArray *names, SkepOnDelete policy)
{
    const char *first = NULL;
    unsigned count = 0;
    for (unsigned i = 0; i < names->len; i++) {
        const char *name = g_ptr_array_index(names, i);
        const SkepKnownPartition *known = g_hash_table_lookup(planning->known, name);
        if (policy == SKEP_ON_DELETE_DELETE) {
            g_ptr_array_add(planning->plan->remove, g_strdup(name));
            planning->counts.deleted++;
        } else if (known->deprecated) {
            continue;
        } else if (policy == SKEP_ON_DELETE_DEPRECATE) {
            g_array_append_vals(planning->plan->alter, &(SkepPartitionPlan){.name = g_strdup(name), .deprecate = true},
                                1);
            planning->counts.deprecated++;
        }
        first = first && strcmp(first, name) < 0 ? first : name;
        count++;
    }
    if (!first)
        return;
    SkepReport *report = planning->planner->report;
    skep_report_change(report, planning->outline.name, "partitions_missing", policy != SKEP_ON_DELETE_LOG,
                       "the files of %u partition%s are gone, starting with %s", count, skep_plural(count), first);
    if (policy == SKEP_ON_DELETE_LOG)
        skep_report_warn(report, planning->candidate->folder, NULL,
                         "the files of %u partition%s are gone, starting with %s; to drop them from the table %s, set "
                         "the option on-delete to delete",
                         count, skep_plural(count), first, planning->outline.name);
}

static GPtrArray *names_not_found(const SkepPlanning *planning, bool only_vanished)
{
    g_autoptr(GList) missing = NULL;
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, planning->known);
    for (gpointer name, value; g_hash_table_iter_next(&iter, &name, &value);) {
        const SkepKnownPartition *known = value;
        if (!known->found && (!only_vanished || has_vanished(planning, known)))
            missing = g_list_prepend(missing, name);
    }
    missing = skep_hash_sort_keys(missing);
    GPtrArray *names = g_ptr_array_new();
    for (const GList *name = missing; name; name = name->next)
        g_ptr_array_add(names, name->data);
    return names;
}

void skep_planning_plan_vanished(SkepPlanning *planning)
{
    g_autoptr(GPtrArray) names = names_not_found(planning, true);
    retire(planning, names, planning->options->on_delete);
}

bool skep_planning_plan_listed(SkepPlanning *planning, const SkepPartitions *partitions, GError **error)
{
    const SkepTable *table = planning->plan->table;
    for (unsigned i = 0; i < partitions->len; i++) {
        const SkepPartition *partition = g_ptr_array_index(partitions, i);
        g_autofree char *name = skep_partition_name(table->partition_keys, partition->values, error);
        if (!name)
            return false;
        SkepKnownPartition *known = planning->plan->drop ? NULL : g_hash_table_lookup(planning->known, name);
        planning->counts.found++;
        if (!known) {
            append(planning->plan->add, name, g_strdup(partition->location), table->descriptor, (SkepTotals){0});
            planning->counts.added++;
            continue;
        }
        known->found = true;
        if (!planning->frozen &&
            (known->deprecated || !descriptor_is_current(planning, known->descriptor, table->descriptor))) {
            append(planning->plan->alter, name, NULL, table->descriptor, (SkepTotals){0});
            planning->counts.updated++;
        }
    }
    g_autoptr(GPtrArray) names = names_not_found(planning, false);
    if (!planning->plan->drop && partitions->len > 0)
        retire(planning, names, planning->options->on_delete);
    return true;
}

/* Engines go by each partition's own serde, and would answer with no rows if the partitions were gone. */
void skep_planning_plan_suspension(SkepPlanning *planning)
{
    const SkepDescriptor *suspended = planning->plan->table->descriptor;
    g_autoptr(GList) names = skep_hash_sort_keys(g_hash_table_get_keys(planning->known));
    for (const GList *name = names; name; name = name->next) {
        const SkepKnownPartition *known = g_hash_table_lookup(planning->known, name->data);
        if (!descriptor_is_current(planning, known->descriptor, suspended)) {
            append(planning->plan->alter, name->data, NULL, suspended, (SkepTotals){0});
            planning->counts.held_back++;
        }
    }
}
