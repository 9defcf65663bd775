#include "crawler/layout_partitions.h"

#include <string.h>

#include "common/hash.h"
#include "crawler/likeness.h"
#include "crawler/marks.h"

/* What the names of a folder's children say together. */
typedef struct {
    bool certain; /* some are partitions by name alone */
    bool numbers; /* some are plain numbers, so that 2023 among them is no year */
} Siblings;

static SkepLevel level_among(const SkepFolder *child, SkepLevel above, Siblings siblings)
{
    SkepLevel level = skep_level_of(child->name, above);
    return level == SKEP_LEVEL_YEAR && siblings.numbers ? SKEP_LEVEL_PLAIN : level;
}

static Siblings survey(const SkepFolder *folder, SkepLevel above)
{
    Siblings siblings = {0};
    bool years = false;
    for (unsigned i = 0; i < skep_folder_child_count(folder); i++) {
        const SkepFolder *child = skep_folder_child_at(folder, i);
        if (!child->has_data || skep_layout_stands_alone(child))
            continue;
        SkepLevel level = skep_level_of(child->name, above);
        years |= level == SKEP_LEVEL_YEAR;
        siblings.certain |= level != SKEP_LEVEL_PLAIN && level != SKEP_LEVEL_YEAR;
        siblings.numbers |= level == SKEP_LEVEL_PLAIN && skep_text_is_digits(child->name);
    }
    siblings.certain |= years && !siblings.numbers;
    return siblings;
}

bool skep_layout_has_partition_names(const SkepFolder *folder)
{
    return survey(folder, SKEP_LEVEL_PLAIN).certain;
}

void skep_layout_warn_of_loose_files(const SkepLayout *layout, const SkepFolder *folder)
{
    for (unsigned i = 0; i < folder->file_count; i++) {
        if (!folder->files[i].shape->fault)
            skep_report_warn(layout->report, folder, &folder->files[i],
                             "it lies beside partition folders, where no engine looks; move it into a partition");
    }
}

/* The folders with files that lie equally deep under the same keys. */
typedef struct {
    GStrv words; /* "*" where they differ, as when one is a year and another a number */
    GPtrArray *leaves;
} Group;

/* The walk below a new table. */
typedef struct {
    const SkepLayout *layout;
    bool forced;
    GString *levels;
    GPtrArray *groups;     /* of Group, as met */
    GHashTable *by_levels; /* levels to their Group */
    GHashTable *by_keys;   /* the same, with "*" for every level that is no key */
} Gathering;

static void group_free(gpointer data)
{
    Group *group = data;
    g_strfreev(group->words);
    g_ptr_array_unref(group->leaves);
    g_free(group);
}

static Group *join_group(Gathering *gathering)
{
    g_auto(GStrv) words = g_strsplit(gathering->levels->str, "/", -1);
    g_autoptr(GString) keys = g_string_new(NULL);
    for (char **word = words; *word; word++)
        g_string_append_printf(keys, "/%s", g_str_has_suffix(*word, "=") ? *word : "*");
    Group *group = g_hash_table_lookup(gathering->by_keys, keys->str);
    if (!group) {
        group = g_memdup2(&(Group){g_strdupv(words), g_ptr_array_new()}, sizeof(Group));
        g_ptr_array_add(gathering->groups, group);
        g_hash_table_insert(gathering->by_keys, g_strdup(keys->str), group);
    }
    for (unsigned i = 0; words[i]; i++) {
        if (!g_str_equal(words[i], group->words[i]))
            g_strlcpy(group->words[i], "*", sizeof "*");
    }
    g_hash_table_insert(gathering->by_levels, g_strdup(gathering->levels->str), group);
    return group;
}

static void gather_leaf(Gathering *gathering, SkepFolder *folder)
{
    Group *group = g_hash_table_lookup(gathering->by_levels, gathering->levels->str);
    g_ptr_array_add((group ? group : join_group(gathering))->leaves, folder);
}

static void gather(Gathering *gathering, SkepFolder *folder, SkepLevel above)
{
    if (skep_folder_holds_data(folder))
        gather_leaf(gathering, folder);
    const Siblings siblings = survey(folder, above);
    const size_t length = gathering->levels->len;
    for (unsigned i = 0; i < skep_folder_child_count(folder); i++) {
        SkepFolder *child = skep_folder_child_at(folder, i);
        SkepLevel level = level_among(child, above, siblings);
        bool beside = siblings.certain && level == SKEP_LEVEL_PLAIN;
        if (!child->has_data || skep_layout_stands_alone(child) || (beside && !gathering->forced)) {
            skep_layout_resolve(gathering->layout, child);
            continue;
        }
        if (length > 0)
            g_string_append_c(gathering->levels, '/');
        skep_level_append_word(gathering->levels, child->name, level);
        gather(gathering, child, level);
        g_string_truncate(gathering->levels, length);
    }
}

/* The group with most folders. In a tie, partitions beat loose files. */
static const Group *largest_group(const GPtrArray *groups)
{
    const Group *best = NULL;
    for (unsigned i = 0; i < groups->len; i++) {
        const Group *group = g_ptr_array_index(groups, i);
        if (!best || group->leaves->len > best->leaves->len || !best->words[0])
            best = group;
    }
    return best;
}

static void warn_of_other_levels(const SkepLayout *layout, const SkepFolder *folder, const char *levels)
{
    skep_report_warn(layout->report, folder, NULL,
                     "its files are left out, since the table's partitions are laid out as %s; move them into such a "
                     "folder, or crawl them by themselves",
                     levels);
}

void skep_layout_new_table(const SkepLayout *layout, SkepFolder *folder, bool forced)
{
    g_autoptr(GString) path = g_string_new(NULL);
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(group_free);
    g_autoptr(GHashTable) by_levels = g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) by_keys = g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, NULL);
    gather(&(Gathering){layout, forced, path, groups, by_levels, by_keys}, folder, SKEP_LEVEL_PLAIN);

    const Group *chosen = largest_group(groups);
    if (!chosen)
        return;
    g_autofree char *levels = g_strjoinv("/", chosen->words);
    for (unsigned i = 0; i < groups->len; i++) {
        const Group *other = g_ptr_array_index(groups, i);
        for (unsigned j = 0; other != chosen && j < other->leaves->len; j++) {
            const SkepFolder *leaf = g_ptr_array_index(other->leaves, j);
            if (leaf == folder)
                skep_layout_warn_of_loose_files(layout, leaf);
            else
                warn_of_other_levels(layout, leaf, levels);
        }
    }
    skep_layout_add(layout, folder, levels, g_ptr_array_ref(chosen->leaves),
                    forced ? "it lies at the depth that was asked for"
                           : "the folders in it are named like partitions: key=value, or dates");
}

/* The walk below a registered table. */
typedef struct {
    const SkepLayout *layout;
    const SkepTable *table;
    GStrv words;        /* its levels; NULL if no crawl made it, when only the keys are known */
    const char *levels; /* for messages */
    SkepType *columns;  /* NULL if they do not parse */
    GString *word;
    GPtrArray *leaves;
} Walk;

static GStrv words_of(const SkepTable *table)
{
    const char *levels = skep_params_get(table->parameters, SKEP_MARK_LEVELS);
    g_auto(GStrv) words = levels ? g_strsplit(levels, "/", -1) : NULL;
    return words && g_strv_length(words) == table->partition_keys->len ? g_steal_pointer(&words) : NULL;
}

static bool name_fits_level(const Walk *walk, const char *name, SkepLevel level, unsigned index)
{
    skep_level_append_word(g_string_truncate(walk->word, 0), name, level);
    if (walk->words)
        return g_str_equal(walk->word->str, walk->words[index]) ||
               (g_str_equal(walk->words[index], "*") && level != SKEP_LEVEL_KEY);
    g_string_truncate(walk->word, walk->word->len - 1);
    return level != SKEP_LEVEL_KEY ||
           g_ascii_strcasecmp(walk->word->str, skep_column_at(walk->table->partition_keys, index)->name) == 0;
}

static const SkepShape *first_shape(const SkepFolder *folder)
{
    for (unsigned i = 0; i < folder->file_count; i++) {
        if (!folder->files[i].shape->fault)
            return folder->files[i].shape;
    }
    for (unsigned i = 0; i < skep_folder_child_count(folder); i++) {
        if (skep_folder_child_at(folder, i)->has_data)
            return first_shape(skep_folder_child_at(folder, i));
    }
    return NULL;
}

/* A plain name proves nothing, so a newcomer among plain partitions must hold the table's kind of records. */
static bool is_stranger(const Walk *walk, const SkepFolder *child, unsigned index)
{
    if (index > 0 || !walk->words || !walk->columns || walk->layout->forced_depth || walk->layout->options->combine)
        return false;
    const SkepShape *shape = first_shape(child);
    return shape && !skep_columns_alike(shape->schema, walk->columns);
}

static void walk_down(const Walk *walk, SkepFolder *folder, SkepLevel above, unsigned index)
{
    const bool is_leaf = index == walk->table->partition_keys->len;
    if (!is_leaf)
        skep_layout_warn_of_loose_files(walk->layout, folder);
    else if (folder->file_count > 0 || folder->has_empty_file || folder->in_flux)
        g_ptr_array_add(walk->leaves, folder);

    const Siblings siblings = survey(folder, above);
    for (unsigned i = 0; i < skep_folder_child_count(folder); i++) {
        SkepFolder *child = skep_folder_child_at(folder, i);
        SkepLevel level = walk->words ? skep_level_of(child->name, above) : level_among(child, above, siblings);
        bool plain = level == SKEP_LEVEL_PLAIN && !is_leaf;
        bool beside = plain && siblings.certain;
        bool apart = !child->has_files || skep_layout_stands_alone(child) || (beside && !walk->words) ||
                     (plain && is_stranger(walk, child, index));
        if (!apart && !is_leaf && name_fits_level(walk, child->name, level, index))
            walk_down(walk, child, level, index + 1);
        else if (apart || (plain && index == 0) || (beside && !walk->layout->forced_depth))
            skep_layout_resolve(walk->layout, child);
        else if (child->has_data)
            warn_of_other_levels(walk->layout, child, walk->levels);
    }
}

static char *describe_keys(const SkepColumns *keys)
{
    GString *levels = g_string_new(NULL);
    for (unsigned i = 0; i < keys->len; i++)
        g_string_append_printf(levels, "%s%s=", i > 0 ? "/" : "", skep_column_at(keys, i)->name);
    return g_string_free(levels, false);
}

static void keep_unpartitioned(const SkepLayout *layout, SkepFolder *folder, const char *reason)
{
    skep_layout_add(layout, folder, "", NULL, reason);
    for (unsigned i = 0; i < skep_folder_child_count(folder); i++) {
        SkepFolder *child = skep_folder_child_at(folder, i);
        if (child->has_data && !skep_layout_stands_alone(child) &&
            skep_level_of(child->name, SKEP_LEVEL_PLAIN) != SKEP_LEVEL_PLAIN)
            skep_report_warn(layout->report, child, NULL,
                             "it is named like a partition, but the table %s has no partition keys; drop that table "
                             "and crawl again to give it some",
                             folder->registered->name);
        else
            skep_layout_resolve(layout, child);
    }
}

void skep_layout_registered_table(const SkepLayout *layout, SkepFolder *folder)
{
    const char *reason = "it is the location of a registered table";
    const SkepTable *table = folder->registered;
    if (table->partition_keys->len == 0 || folder->kind == SKEP_FOLDER_TABLE) {
        keep_unpartitioned(layout, folder, reason);
        return;
    }
    g_auto(GStrv) words = words_of(table);
    g_autofree char *levels = words ? g_strjoinv("/", words) : describe_keys(table->partition_keys);
    g_autoptr(SkepType) columns = skep_type_from_columns(table->descriptor->columns, NULL);
    g_autoptr(GString) word = g_string_new(NULL);
    Walk walk = {layout, table, words, levels, columns, word, g_ptr_array_new()};
    walk_down(&walk, folder, SKEP_LEVEL_PLAIN, 0);
    skep_layout_add(layout, folder, levels, walk.leaves, reason);
}

bool skep_layout_path_is_partition(const SkepTable *table, const char *path)
{
    g_auto(GStrv) names = g_strsplit(path, "/", -1);
    g_auto(GStrv) words = words_of(table);
    g_autoptr(GString) word = g_string_new(NULL);
    const Walk walk = {.table = table, .words = words, .word = word};
    SkepLevel level = SKEP_LEVEL_PLAIN;
    for (unsigned i = 0; names[i]; i++) {
        level = skep_level_of(names[i], level);
        if (i == table->partition_keys->len || !name_fits_level(&walk, names[i], level, i) ||
            (!words && level == SKEP_LEVEL_PLAIN))
            return false;
    }
    return true;
}
