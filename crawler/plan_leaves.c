/* Which folders can be partitions of a table, and what their files come to. */
#include <string.h>

#include "common/hash.h"
#include "common/model_json.h"
#include "common/partition_name.h"
#include "crawler/formats/stream.h"
#include "crawler/keys.h"
#include "crawler/marks.h"
#include "crawler/planning.h"
#include "crawler/statistics.h"

typedef struct {
    const SkepColumns *keys;
    GHashTable *known;
    GHashTable *descriptors; /* a descriptor's text to the one copy that is kept */
    SkepDescriptor *last;    /* the last one lent, which saves finding its text again */
    SkepDescriptor *last_kept;
} Loading;

static void known_free(gpointer data)
{
    SkepKnownPartition *known = data;
    g_free(known->location);
    skep_descriptor_unref(known->descriptor);
    g_free(known);
}

static SkepDescriptor *share_descriptor(Loading *loading, const SkepDescriptor *descriptor)
{
    if (descriptor != loading->last) {
        skep_descriptor_unref(loading->last);
        loading->last = skep_descriptor_ref(descriptor);
        GBytes *text = skep_descriptor_text(descriptor);
        if (!g_hash_table_contains(loading->descriptors, text))
            g_hash_table_insert(loading->descriptors, text, skep_descriptor_ref(descriptor));
        loading->last_kept = g_hash_table_lookup(loading->descriptors, text);
    }
    return skep_descriptor_ref(loading->last_kept);
}

static void load_partition(const SkepPartition *partition, gpointer data)
{
    Loading *loading = data;
    char *name = skep_partition_name(loading->keys, partition->values, NULL);
    if (!name)
        return;
    SkepKnownPartition known = {
        .location = g_strdup(partition->location ? partition->location : ""),
        .descriptor = partition->descriptor ? share_descriptor(loading, partition->descriptor) : NULL,
        .totals = skep_statistics_read(partition->parameters),
        .deprecated = skep_params_get(partition->parameters, SKEP_MARK_DEPRECATED) != NULL,
    };
    g_hash_table_replace(loading->known, name, g_memdup2(&known, sizeof known));
}

static bool load_known(SkepPlanning *planning, GError **error)
{
    const SkepTable *table = planning->outline.registered;
    if (!table || table->partition_keys->len == 0 || (planning->partial && planning->leaves->len == 0))
        return true;
    g_autoptr(GPtrArray) names = planning->partial ? g_ptr_array_new() : NULL;
    for (unsigned i = 0; names && i < planning->leaves->len; i++)
        g_ptr_array_add(names, skep_leaf_at(planning, i)->name);

    g_autoptr(GHashTable) descriptors =
        g_hash_table_new_full(skep_hash_bytes, g_bytes_equal, NULL, (GDestroyNotify)skep_descriptor_unref);
    Loading loading = {.keys = table->partition_keys, .known = planning->known, .descriptors = descriptors};
    SkepMetastore *metastore = planning->planner->crawl->metastore;
    bool loaded = metastore->each_partition(metastore, table, names, load_partition, &loading, error);
    skep_descriptor_unref(loading.last);
    return loaded;
}

/* NULL, after a warning, if the folder cannot be a partition. */
static char *name_leaf(SkepPlanning *planning, const SkepFolder *folder, GHashTable *names)
{
    const SkepColumns *keys = planning->outline.keys;
    SkepReport *report = planning->planner->report;
    g_auto(GStrv) values = skep_keys_values(folder, keys->len);
    for (unsigned i = 0; planning->outline.registered && i < keys->len; i++) {
        const SkepColumn *key = skep_column_at(keys, i);
        if (key->type && !skep_key_holds(key, values[i], !planning->foreign)) {
            skep_report_warn(report, folder, NULL,
                             "held back: the key %s of the table %s is %s, which cannot hold '%s'; rename the folder, "
                             "or drop the table and crawl again",
                             key->name, planning->outline.name, key->type, values[i]);
            return NULL;
        }
    }
    g_autofree char *name = skep_partition_name(keys, values, NULL);
    if (!name || g_hash_table_contains(names, name)) {
        skep_report_warn(report, folder, NULL,
                         "held back: another folder is already the partition %s; move the files into one of them",
                         name ? name : "");
        return NULL;
    }
    g_hash_table_add(names, name);
    return g_steal_pointer(&name);
}

static void clear_leaf(gpointer leaf)
{
    g_free(((SkepLeaf *)leaf)->name);
}

bool skep_planning_find_leaves(SkepPlanning *planning, GError **error)
{
    const GPtrArray *folders = planning->candidate->leaves;
    const bool partitioned = planning->outline.keys->len > 0;
    planning->known = g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, known_free);
    planning->leaves = g_array_sized_new(false, false, sizeof(SkepLeaf), folders->len);
    g_array_set_clear_func(planning->leaves, clear_leaf);

    g_autoptr(GHashTable) names = g_hash_table_new(skep_hash_text, g_str_equal);
    for (unsigned i = 0; i < folders->len; i++) {
        SkepLeaf leaf = {.folder = g_ptr_array_index(folders, i)};
        if (partitioned && !(leaf.name = name_leaf(planning, leaf.folder, names)))
            planning->counts.held_back++;
        else
            g_array_append_val(planning->leaves, leaf);
    }
    if (!load_known(planning, error))
        return false;
    for (unsigned i = 0; partitioned && i < planning->leaves->len; i++) {
        SkepLeaf *leaf = skep_leaf_at(planning, i);
        leaf->known = g_hash_table_lookup(planning->known, leaf->name);
        if (leaf->known)
            leaf->known->found = true;
    }
    return true;
}

typedef enum {
    HARM_NONE,
    HARM_FAILS,   /* queries that reach the file fail */
    HARM_PASSING, /* it may be misread, but may also be a file that is still being written */
    HARM_MISREAD,
    HARM_POLICY,
} Harm;

static Harm harm_of_fault(const SkepPlanning *planning, const SkepFolder *folder, const SkepFiles *files)
{
    const SkepFormat *format = planning->merge->format;
    const SkepFault fault = files->shape->fault;
    if (!format)
        return HARM_NONE;
    if (fault == SKEP_FAULT_EXCLUDED) {
        skep_report_warn(planning->planner->report, folder, files,
                         "it is excluded, but engines read every file in a table's folders; move it elsewhere");
        return format->takes_any_file ? HARM_MISREAD : HARM_NONE;
    }
    if (!format->takes_any_file || fault == SKEP_FAULT_UNREADABLE)
        return HARM_FAILS;
    if (fault == SKEP_FAULT_UNKNOWN)
        return HARM_MISREAD;
    return files->name && skep_codec_from_name(files->name) != SKEP_CODEC_NONE ? HARM_FAILS : HARM_PASSING;
}

static Harm harm_of_use(const SkepPlanning *planning, const SkepFolder *folder, const SkepFiles *files)
{
    const SkepUse *use = g_hash_table_lookup(planning->merge->by_shape, files->shape);
    if (use->reason)
        skep_report_warn(planning->planner->report, folder, files, "it does not fit the table %s: %s",
                         planning->outline.name, use->reason);
    switch (use->objection) {
    case SKEP_OBJECTION_NONE:
        return HARM_NONE;
    case SKEP_OBJECTION_FAILS:
        return HARM_FAILS;
    case SKEP_OBJECTION_POLICY:
        return HARM_POLICY;
    default:
        return files->totals.rows == 0 ? HARM_PASSING : HARM_MISREAD; /* half a header, perhaps */
    }
}

/* `reason` is NULL where the shape's own notes give it. */
static void tell_judgement(const SkepPlanning *planning, const SkepLeaf *leaf, const SkepFiles *files, Harm harm,
                           const char *reason)
{
    const SkepCrawl *crawl = planning->planner->crawl;
    if (!crawl->judged)
        return;
    const SkepNotes *notes = files->shape->notes;
    for (unsigned i = 0; !reason && i < notes->len; i++)
        reason = files->shape->fault || skep_note_at(notes, i)->misreads ? skep_note_at(notes, i)->text : NULL;
    g_autofree char *location = skep_folder_location(leaf->folder, files->name);
    const SkepJudgedFiles judged = {
        .location = location,
        .count = files->totals.files,
        .shape = files->shape,
        .misfit = harm == HARM_NONE ? NULL
                  : reason          ? reason
                                    : "it cannot be used",
        .needs_change = harm == HARM_POLICY,
        .columns_judged = !planning->foreign,
    };
    crawl->judged(&judged, crawl->progress_data);
}

/* Says whether queries on the leaf will fail. */
static bool judge_leaf(const SkepPlanning *planning, SkepLeaf *leaf)
{
    bool fails = false;
    for (unsigned i = 0; i < leaf->folder->file_count; i++) {
        const SkepFiles *files = &leaf->folder->files[i];
        const bool faulty = files->shape->fault;
        Harm harm = (faulty ? harm_of_fault : harm_of_use)(planning, leaf->folder, files);
        const SkepUse *use = faulty ? NULL : g_hash_table_lookup(planning->merge->by_shape, files->shape);
        tell_judgement(planning, leaf, files, harm, use ? use->reason : NULL);
        if (!faulty && harm == HARM_NONE) {
            skep_totals_add(&leaf->totals, &files->totals);
            continue;
        }
        leaf->totals.estimated = true;
        fails |= harm == HARM_FAILS;
        if (harm == HARM_POLICY || !planning->options->allow_misreads) {
            leaf->held |= harm >= HARM_PASSING;
            leaf->unsafe |= harm >= HARM_MISREAD;
        }
    }
    return fails;
}

/* The self-describing format that a table's definition names, or NULL. */
static const SkepFormat *binary_format_of(const SkepTable *table)
{
    const char *provider = skep_params_get(table->parameters, SKEP_SPARK_PROVIDER);
    const char *serde = table->descriptor->serde_library;
    g_autofree char *reader = g_ascii_strdown(provider ? provider : serde ? serde : "", -1);
    for (const SkepFormat *const *format = skep_formats; *format; format++) {
        if ((*format)->magic && strstr(reader, (*format)->name))
            return *format;
    }
    return NULL;
}

/* Its owner knows what the serde can read, so only a plain mismatch keeps a folder out. */
static void judge_foreign_leaf(const SkepPlanning *planning, SkepLeaf *leaf, const SkepFormat *wanted)
{
    const char *input = planning->outline.registered->descriptor->input_format;
    const bool is_text = input && g_str_has_suffix(input, ".TextInputFormat");
    for (unsigned i = 0; i < leaf->folder->file_count; i++) {
        const SkepFiles *files = &leaf->folder->files[i];
        const SkepFormat *format = files->shape->format;
        g_autofree char *misfit = format && (wanted ? format != wanted : is_text && format->magic)
                                      ? g_strdup_printf("it is %s, not %s; move it out of the table's folder",
                                                        format->name, wanted ? wanted->name : "text")
                                      : NULL;
        tell_judgement(planning, leaf, files, misfit || (wanted && !format) ? HARM_FAILS : HARM_NONE, misfit);
        if (misfit) {
            if (!leaf->known)
                skep_report_warn(planning->planner->report, leaf->folder, files, "it does not fit the table %s: %s",
                                 planning->outline.name, misfit);
            leaf->held |= !wanted && !planning->options->allow_misreads;
        } else if (format || (!wanted && files->shape->fault != SKEP_FAULT_EXCLUDED)) {
            /* Only a footer's count holds under any serde. */
            SkepTotals totals = files->totals;
            totals.rows = wanted ? totals.rows : SKEP_ROWS_UNKNOWN;
            skep_totals_add(&leaf->totals, &totals);
        }
    }
}

/* Files that could not be read this time still count. */
static void keep_totals(const SkepPlanning *planning, SkepLeaf *leaf)
{
    const SkepTable *table = planning->outline.registered;
    if (!leaf->folder->has_unread || leaf->totals.files == 0 || !table || (leaf->name && !leaf->known))
        return;
    const SkepTotals stored = leaf->known ? leaf->known->totals : skep_statistics_read(table->parameters);
    if (stored.files > leaf->totals.files)
        leaf->totals = stored;
}

void skep_planning_judge_leaves(SkepPlanning *planning)
{
    const SkepFormat *wanted = planning->foreign ? binary_format_of(planning->outline.registered) : NULL;
    const SkepFolder *failing = NULL;
    unsigned failures = 0;
    for (unsigned i = 0; i < planning->leaves->len; i++) {
        SkepLeaf *leaf = skep_leaf_at(planning, i);
        if (planning->foreign)
            judge_foreign_leaf(planning, leaf, wanted);
        else if (judge_leaf(planning, leaf) && !leaf->held && (leaf->totals.files > 0 || leaf->known) && !failures++)
            failing = leaf->folder;
        keep_totals(planning, leaf);
    }
    if (!failing)
        return;
    planning->fails = planning->outline.keys->len == 0 ? SKEP_ENGINE_BOTH : SKEP_ENGINE_NONE;
    skep_report_warn(planning->planner->report, failing, NULL,
                     "queries on the table %s fail in %s until the files that were left out are mended or removed",
                     planning->outline.name, failures > 1 ? "this folder and others" : "this folder");
}
