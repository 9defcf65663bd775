/* What engines trip over in a table's paths, whatever its files hold. */
#include <string.h>

#include "common/location.h"
#include "crawler/level.h"
#include "crawler/planning.h"

/* Spark has readers of its own for Parquet, for ORC, and where a table names one. */
static bool spark_reads_through_hive(const SkepTable *table)
{
    const char *serde = table->descriptor->serde_library;
    return serde && !skep_params_get(table->parameters, SKEP_SPARK_PROVIDER) && !strstr(serde, "Parquet") &&
           !strstr(serde, "Orc");
}

static bool has_key_folders(const SkepFolder *folder)
{
    for (unsigned i = 0; i < skep_folder_child_count(folder); i++) {
        const SkepFolder *child = skep_folder_child_at(folder, i);
        if (child->has_files &&
            (skep_level_of(child->name, SKEP_LEVEL_PLAIN) == SKEP_LEVEL_KEY || has_key_folders(child)))
            return true;
    }
    return false;
}

static bool has_pattern_in_path(const SkepFolder *folder)
{
    return folder->parent && (strpbrk(folder->name, SKEP_PATTERN_CHARACTERS) || has_pattern_in_path(folder->parent));
}

static const SkepFiles *file_with_colon(const SkepFolder *folder)
{
    for (unsigned i = 0; i < folder->file_count; i++) {
        if (folder->files[i].name && strchr(folder->files[i].name, ':'))
            return &folder->files[i];
    }
    return NULL;
}

void skep_planning_judge_paths(SkepPlanning *planning)
{
    if (!planning->merge || !planning->merge->definition || planning->merge->format->marker)
        return;
    SkepReport *report = planning->planner->report;
    const bool through_hive = spark_reads_through_hive(planning->merge->definition->table);
    bool seeks_colons = skep_location_local_path(planning->outline.location);
    bool seeks_subfolders = true;
    for (unsigned i = 0; i < planning->leaves->len; i++) {
        SkepLeaf *leaf = skep_leaf_at(planning, i);
        if (through_hive && has_pattern_in_path(leaf->folder)) {
            skep_report_warn(report, leaf->folder, NULL,
                             "Spark takes a path with any of %s for a pattern, and would read other files; rename it",
                             SKEP_PATTERN_CHARACTERS);
            leaf->held |= !planning->options->allow_misreads;
        }
        if (seeks_subfolders &&
            (through_hive ? leaf->folder->children != NULL : !leaf->name && has_key_folders(leaf->folder))) {
            skep_report_warn(report, leaf->folder, NULL,
                             "Spark fails on the table %s, because folders lie among its files; move them apart",
                             planning->outline.name);
            planning->fails |= SKEP_ENGINE_SPARK;
            seeks_subfolders = false;
        }
        const SkepFiles *files = seeks_colons ? file_with_colon(leaf->folder) : NULL;
        if (files) {
            skep_report_warn(report, leaf->folder, files,
                             "engines fail on a local file with a colon in its name; rename all such files");
            planning->fails = SKEP_ENGINE_BOTH;
            seeks_colons = false;
        }
    }
}
