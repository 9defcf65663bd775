#include <string.h>

#include "crawler/formats/format.h"
#include "crawler/layout_partitions.h"
#include "crawler/likeness.h"
#include "crawler/marks.h"

static void candidate_free(gpointer data)
{
    SkepCandidate *candidate = data;
    g_free(candidate->levels);
    g_ptr_array_unref(candidate->leaves);
    g_free(candidate->reason);
    g_free(candidate->name);
    g_free(candidate);
}

SkepCandidates *skep_candidates_new(void)
{
    return g_ptr_array_new_with_free_func(candidate_free);
}

SkepCandidate *skep_layout_add(const SkepLayout *layout, SkepFolder *folder, const char *levels, GPtrArray *leaves,
                               const char *reason)
{
    SkepCandidate *candidate = g_new(SkepCandidate, 1);
    *candidate = (SkepCandidate){folder, g_strdup(levels), leaves ? leaves : g_ptr_array_new(), g_strdup(reason), NULL};
    if (!leaves)
        g_ptr_array_add(candidate->leaves, folder);
    g_ptr_array_add(layout->candidates, candidate);
    return candidate;
}

static SkepCandidate *candidate_at(const SkepLayout *layout, unsigned index)
{
    return g_ptr_array_index(layout->candidates, index);
}

static bool knows_each_file(const SkepFolder *folder)
{
    for (unsigned i = 0; i < folder->file_count; i++) {
        if (!folder->files[i].shape->fault && folder->files[i].totals.files > 1)
            return false;
    }
    return true;
}

/* Moves each usable file into a node of its own, which can be a table. */
static void split_into_files(SkepFolder *folder)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < folder->file_count; i++) {
        SkepFiles files = folder->files[i];
        if (files.shape->fault || !g_utf8_validate(files.name, -1, NULL) ||
            skep_folder_find_child(folder, files.name)) {
            folder->files[kept++] = files;
            continue;
        }
        SkepFolder *node = skep_folder_ensure_child(folder, files.name);
        g_clear_pointer(&files.name, g_free);
        node->kind = SKEP_FOLDER_FILE;
        node->files = g_memdup2(&files, sizeof files);
        node->file_count = 1;
        node->has_files = node->has_data = true;
    }
    folder->file_count = kept;
}

static bool holds_file(const SkepFolder *folder, const char *name)
{
    for (unsigned i = 0; i < folder->file_count; i++) {
        if (g_strcmp0(folder->files[i].name, name) == 0)
            return true;
    }
    return false;
}

bool skep_layout_pin(SkepFolder *root, const SkepTable *table)
{
    const char *rest;
    SkepFolder *folder = skep_folder_nearest(root, table->location, &rest);
    if (*rest && holds_file(folder, rest) && knows_each_file(folder) && !folder->registered) {
        split_into_files(folder);
        folder = skep_folder_nearest(root, table->location, &rest);
    }
    if (*rest || folder->registered || !folder->has_files || folder->kind == SKEP_FOLDER_SKIPPED)
        return false;
    folder->registered = table;
    return true;
}

/* One file picked out by the patterns is a table by itself: engines would read all the others in its folder too. */
static bool is_one_picked_file(const SkepFolder *folder)
{
    gint64 usable = 0;
    bool excluded = false;
    for (unsigned i = 0; i < folder->file_count; i++) {
        usable += folder->files[i].shape->fault ? 0 : folder->files[i].totals.files;
        excluded |= folder->files[i].shape->fault == SKEP_FAULT_EXCLUDED;
    }
    return usable == 1 && excluded;
}

static void resolve_own_files(const SkepLayout *layout, SkepFolder *folder)
{
    if (!skep_folder_holds_data(folder))
        return;
    const bool picked = is_one_picked_file(folder);
    if (!picked && skep_folder_majority(folder)) {
        skep_layout_add(layout, folder, "", NULL, "it holds files that are alike, and no partition folders");
        return;
    }
    if (!knows_each_file(folder)) {
        skep_report_warn(layout->report, folder, NULL,
                         "its files are not alike, so they make no table; sort them into a folder for each kind");
        return;
    }
    skep_report_warn(layout->report, folder, NULL,
                     "%s, which only Spark can read; give each a folder of its own for Trino",
                     picked ? "one file was picked from among others, so that file is a table"
                            : "its files are not alike, so each is a table");
    split_into_files(folder);
    for (unsigned i = 0; i < skep_folder_child_count(folder); i++) {
        if (skep_folder_child_at(folder, i)->kind == SKEP_FOLDER_FILE)
            skep_layout_resolve(layout, skep_folder_child_at(folder, i));
    }
}

/* The levels from `folder` down to the partitions of a table below it. */
static char *levels_from(const SkepFolder *folder, const SkepCandidate *candidate)
{
    GString *levels = g_string_new(candidate->levels);
    for (const SkepFolder *above = candidate->folder; above != folder; above = above->parent)
        g_string_prepend(levels, levels->len > 0 ? "*/" : "*");
    return g_string_free(levels, false);
}

static bool are_alike(const SkepLayout *layout, const SkepFolder *folder, unsigned first)
{
    g_autofree char *levels = levels_from(folder, candidate_at(layout, first));
    g_auto(SkepProfile) profile = skep_profile_of(candidate_at(layout, first)->leaves);
    for (unsigned i = first + 1; i < layout->candidates->len; i++) {
        g_autofree char *other_levels = levels_from(folder, candidate_at(layout, i));
        g_auto(SkepProfile) other = skep_profile_of(candidate_at(layout, i)->leaves);
        if (!g_str_equal(levels, other_levels) || profile.format != other.format ||
            !(layout->options->combine || skep_profiles_alike(&profile, &other)))
            return false;
    }
    return true;
}

/* Replaces the candidates from `first` on, one from each child in `names`, by one table if they are its partitions. */
static bool combine_siblings(const SkepLayout *layout, SkepFolder *folder, unsigned first, const GPtrArray *names)
{
    const char *kind = skep_level_names_are_values((const char *const *)names->pdata, names->len);
    const bool alike =
        (kind || layout->options->combine || skep_report_explains(layout->report)) && are_alike(layout, folder, first);
    if (!alike || !(kind || layout->options->combine)) {
        skep_report_explain(layout->report, folder, NULL, "nothing", "the folders in it are crawled by themselves: %s",
                            alike
                                ? "they are alike, but not named like values; the option combine makes them partitions"
                                : "they differ in format, columns or levels");
        return false;
    }
    g_autofree char *levels = levels_from(folder, candidate_at(layout, first));
    GPtrArray *leaves = g_ptr_array_new();
    for (unsigned i = first; i < layout->candidates->len; i++)
        g_ptr_array_extend(leaves, candidate_at(layout, i)->leaves, NULL, NULL);
    g_ptr_array_set_size(layout->candidates, (int)first);

    g_autofree char *reason = kind ? g_strdup_printf("the folders in it are alike, and their names are %s", kind)
                                   : g_strdup("the folders in it have one format, and the option combine is set");
    skep_layout_add(layout, folder, levels, leaves, reason);
    return true;
}

static void resolve_plain(const SkepLayout *layout, SkepFolder *folder)
{
    const unsigned first = layout->candidates->len;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    bool one_table_each = !layout->forced_depth;
    for (unsigned i = 0; i < skep_folder_child_count(folder); i++) {
        SkepFolder *child = skep_folder_child_at(folder, i);
        const unsigned before = layout->candidates->len;
        skep_layout_resolve(layout, child);
        if (layout->candidates->len == before)
            continue;
        g_ptr_array_add(names, child->name);
        one_table_each &=
            layout->candidates->len == before + 1 && !skep_layout_stands_alone(candidate_at(layout, before)->folder);
    }
    if (one_table_each && names->len >= 2 && combine_siblings(layout, folder, first, names))
        skep_layout_warn_of_loose_files(layout, folder);
    else
        resolve_own_files(layout, folder);
}

void skep_layout_resolve(const SkepLayout *layout, SkepFolder *folder)
{
    if (folder->registered) {
        skep_layout_registered_table(layout, folder);
    } else if (folder->kind == SKEP_FOLDER_SKIPPED) {
        skep_report_explain(layout->report, folder, NULL, "nothing", "%s",
                            folder->problem ? folder->problem : "the crawl's patterns leave it out");
    } else if (!folder->has_data) {
        skep_report_explain(layout->report, folder, NULL, "nothing", "it holds no %sfiles",
                            folder->has_files ? "usable " : "");
    } else if (folder->kind == SKEP_FOLDER_FILE) {
        skep_layout_add(layout, folder, "", NULL, "it is a file that stands by itself");
    } else if (folder->kind == SKEP_FOLDER_TABLE) {
        g_autofree char *reason = g_strdup_printf("it holds %s/", folder->files->shape->format->marker);
        skep_layout_add(layout, folder, "", NULL, reason);
    } else if (layout->forced_depth && skep_folder_depth(folder) >= layout->forced_depth) {
        skep_layout_new_table(layout, folder, true);
    } else if (!layout->forced_depth && skep_layout_has_partition_names(folder)) {
        skep_layout_new_table(layout, folder, false);
    } else {
        resolve_plain(layout, folder);
    }
}

/* Somebody else's table may well be in a format that only they know. */
static void warn_of_faults(const SkepLayout *layout, const SkepFolder *folder, bool foreign)
{
    foreign = folder->registered ? !skep_table_is_crawled(folder->registered) : foreign;
    if (folder->problem)
        skep_report_warn(layout->report, folder, NULL, "skipped: %s", folder->problem);
    if (folder->in_flux)
        skep_report_warn(layout->report, folder, NULL,
                         "files came and went while it was being read; the next crawl will see what stays");
    for (unsigned i = 0; i < folder->file_count; i++) {
        const SkepShape *shape = folder->files[i].shape;
        if (shape->fault && shape->fault != SKEP_FAULT_EXCLUDED && !(foreign && shape->fault == SKEP_FAULT_UNKNOWN))
            skep_report_warn(layout->report, folder, &folder->files[i], "skipped: %s",
                             skep_note_at(shape->notes, 0)->text);
    }
    for (unsigned i = 0; i < skep_folder_child_count(folder); i++)
        warn_of_faults(layout, skep_folder_child_at(folder, i), foreign);
}

void skep_layout_find(const SkepLayout *layout, SkepFolder *folder)
{
    warn_of_faults(layout, folder, false);
    skep_layout_resolve(layout, folder);
}
