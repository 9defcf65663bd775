#include "crawler/merge.h"

#include <string.h>

#include "crawler/likeness.h"
#include "crawler/marks.h"

/* A nested object with more keys than this, over all files, is keyed by data. */
#define MAX_NESTED_FIELDS 5000
#define MAX_COLUMNS 50000

#define TO_APPLY "set the option on-change to apply to accept that"

typedef struct {
    const SkepMergeInput *input;
    SkepMerge *merge;
    SkepOnChange policy;      /* APPLY for a new table */
    SkepType *registered;     /* the schema in the catalog, or NULL */
    const SkepType *baseline; /* the same where it binds, which is not under APPLY */
    const SkepUse *reference; /* sets the dialect */
    SkepEngines may_fail;     /* the engines that the table may leave behind */
} Merging;

static void use_free(gpointer data)
{
    SkepUse *use = data;
    if (use->schema != use->shape->schema)
        skep_type_free(use->schema);
    g_free(use->reason);
    g_free(use);
}

void skep_merge_free(SkepMerge *merge)
{
    g_hash_table_unref(merge->by_shape);
    g_ptr_array_unref(merge->uses);
    skep_type_free(merge->schema);
    g_array_unref(merge->evolutions);
    g_clear_pointer(&merge->definition, skep_definition_free);
    g_free(merge);
}

static char *spare_name(const SkepType *schema, const SkepColumns *keys, const char *name)
{
    for (unsigned number = 2;; number++) {
        g_autofree char *spare = g_strdup_printf("%s_%u", name, number);
        if (!skep_type_find_field(schema, spare) && skep_columns_find(keys, spare) < 0)
            return g_steal_pointer(&spare);
    }
}

/* Gives the shape's own schema unless a key has the name of one of its columns. */
static SkepType *make_way_for_keys(const SkepShape *shape, const SkepColumns *keys)
{
    bool clashes = false;
    for (unsigned i = 0; i < keys->len; i++)
        clashes |= skep_type_find_field(shape->schema, skep_column_at(keys, i)->name) != NULL;
    if (!clashes)
        return shape->schema;

    SkepType *schema = skep_type_new(SKEP_TYPE_STRUCT);
    for (unsigned i = 0; i < shape->schema->field_count; i++) {
        const SkepField *field = &shape->schema->fields[i];
        g_autofree char *folded = skep_type_fold_name(field->name);
        bool displaced = skep_columns_find(keys, folded) >= 0;
        if (displaced && !shape->format->positional)
            continue;
        g_autofree char *name = displaced ? spare_name(shape->schema, keys, folded) : g_strdup(field->name);
        skep_type_add_field(schema, name, skep_type_copy(field->type))->respelled = field->respelled;
    }
    return schema;
}

static void tally_leaf(const Merging *merging, const SkepFolder *leaf)
{
    SkepMerge *merge = merging->merge;
    const bool registered = g_hash_table_contains(merging->input->registered_leaves, leaf);
    for (unsigned i = 0; i < leaf->file_count; i++) {
        const SkepFiles *files = &leaf->files[i];
        if (files->shape->fault)
            continue;
        SkepUse *use = g_hash_table_lookup(merge->by_shape, files->shape);
        if (!use) {
            use = g_new(SkepUse, 1);
            *use = (SkepUse){.shape = files->shape, .folder = leaf, .name = files->name};
            use->schema = make_way_for_keys(files->shape, merging->input->outline->keys);
            g_ptr_array_add(merge->uses, use);
            g_hash_table_insert(merge->by_shape, (gpointer)files->shape, use);
        }
        use->files += files->totals.files;
        use->registered_files += registered ? files->totals.files : 0;
    }
}

/* Takes the reason. The first objection stands. */
static void object(SkepUse *use, SkepObjection objection, char *reason)
{
    if (use->objection) {
        g_free(reason);
        return;
    }
    use->objection = objection;
    use->reason = reason;
}

static SkepEngines engines_that(const SkepShape *shape, bool misread)
{
    SkepEngines engines = SKEP_ENGINE_NONE;
    for (unsigned i = 0; i < shape->notes->len; i++)
        engines |= misread ? skep_note_at(shape->notes, i)->misreads : skep_note_at(shape->notes, i)->fails;
    return engines;
}

/* Objects to the files of another format, and in a folder without partitions to those of other records. */
static void check_kinds(const Merging *merging, const SkepType *anchor)
{
    const SkepFormat *format = merging->merge->format;
    for (unsigned i = 0; i < merging->merge->uses->len; i++) {
        SkepUse *use = skep_use_at(merging->merge, i);
        if (use->shape->format != format)
            object(use, format->takes_any_file ? SKEP_OBJECTION_MISREAD : SKEP_OBJECTION_FAILS,
                   g_strdup_printf("it is %s, not %s; move it out of the table's folder", use->shape->format->name,
                                   format->name));
        else if (anchor && !skep_columns_alike(use->schema, anchor))
            object(use, SKEP_OBJECTION_MISREAD, g_strdup("it has other columns; move it to a folder of its own"));
        else if (engines_that(use->shape, true) && !merging->input->options->allow_misreads)
            object(use, SKEP_OBJECTION_MISREAD, NULL);
    }
}

static char *dialect_misfit(const SkepUse *first, const SkepUse *other)
{
    const SkepFormat *format = first->shape->format;
    return format->misfit && first != other ? format->misfit(first->shape, other->shape) : NULL;
}

/* The first use of the dialect that most files have. Files that are registered already outvote all others. */
static const SkepUse *choose_reference(const Merging *merging)
{
    g_autoptr(GArray) dialects = g_array_new(false, false, sizeof(SkepUse)); /* each with the files of all like it */
    for (unsigned i = 0; i < merging->merge->uses->len; i++) {
        const SkepUse *use = skep_use_at(merging->merge, i);
        SkepUse *dialect = NULL;
        for (unsigned j = 0; !use->objection && !dialect && j < dialects->len; j++) {
            g_autofree char *misfit = dialect_misfit(&g_array_index(dialects, SkepUse, j), use);
            dialect = misfit ? NULL : &g_array_index(dialects, SkepUse, j);
        }
        if (dialect) {
            dialect->files += use->files;
            dialect->registered_files += use->registered_files;
        } else if (!use->objection) {
            g_array_append_vals(dialects, use, 1);
        }
    }
    const SkepUse *best = NULL;
    for (unsigned i = 0; i < dialects->len; i++) {
        const SkepUse *dialect = &g_array_index(dialects, SkepUse, i);
        gint64 lead = best && merging->baseline ? dialect->registered_files - best->registered_files : 0;
        if (!best || lead > 0 || (lead == 0 && dialect->files > best->files))
            best = dialect;
    }
    return best ? g_hash_table_lookup(merging->merge->by_shape, best->shape) : NULL;
}

static char *position_misfit(const SkepType *columns, const SkepType *schema)
{
    for (unsigned i = 0; columns && i < MIN(columns->field_count, schema->field_count); i++) {
        if (skep_type_find_field(columns, schema->fields[i].name) != &columns->fields[i])
            return g_strdup_printf("its column %u is '%s', not '%s', and engines go by position; write it with the "
                                   "table's columns first, in their order",
                                   i + 1, schema->fields[i].name, columns->fields[i].name);
    }
    return NULL;
}

static char *forbidden_change(const Merging *merging, const SkepUse *use)
{
    if (!merging->merge->format->reads_widened && merging->policy != SKEP_ON_CHANGE_LOG)
        return NULL;
    g_autoptr(SkepEvolutions) evolutions = skep_evolutions_new();
    skep_type_free(skep_evolve(merging->baseline, use->schema, merging->merge->format, evolutions));
    for (unsigned i = 0; i < evolutions->len; i++) {
        const SkepEvolution *change = skep_evolution_at(evolutions, i);
        if (change->kind == SKEP_EVOLVE_WIDENED && (!change->safe || merging->policy == SKEP_ON_CHANGE_LOG))
            return g_strdup_printf("it needs the column %s changed from %s to %s%s; " TO_APPLY, change->path,
                                   change->from, change->to, change->safe ? "" : ", which not every engine reads");
    }
    return NULL;
}

static char *describe_loss(SkepEngines engines)
{
    static const char *const names[] = {"", "Spark", "Trino", "Spark and Trino"};
    return g_strdup_printf("%s could no longer read the table; " TO_APPLY, names[engines]);
}

/* `columns` is the longest run of positional columns so far. */
static void check_use(const Merging *merging, SkepUse *use, const SkepType **columns)
{
    const bool positional = merging->merge->format->positional;
    g_autofree char *dialect = dialect_misfit(merging->reference, use);
    char *reason = NULL;
    SkepEngines lost = engines_that(use->shape, false) & ~merging->may_fail;
    if (dialect)
        object(use, SKEP_OBJECTION_MISREAD, g_strdup_printf("%s; write it as the other files are written", dialect));
    else if (positional && (reason = position_misfit(*columns, use->schema)))
        object(use, SKEP_OBJECTION_MISREAD, reason);
    else if (merging->baseline && (reason = forbidden_change(merging, use)))
        object(use, SKEP_OBJECTION_POLICY, reason);
    else if (lost)
        object(use, SKEP_OBJECTION_POLICY, describe_loss(lost));
    else if (!*columns || use->schema->field_count > (*columns)->field_count)
        *columns = use->schema;
}

/* The uses with no objection so far. Those that are registered come first, so that they win any dispute. */
static GPtrArray *uses_by_right(const Merging *merging)
{
    GPtrArray *uses = g_ptr_array_new();
    for (int registered = 1; registered >= 0; registered--) {
        for (unsigned i = 0; i < merging->merge->uses->len; i++) {
            SkepUse *use = skep_use_at(merging->merge, i);
            if (!use->objection && (merging->baseline && use->registered_files > 0) == registered)
                g_ptr_array_add(uses, use);
        }
    }
    return uses;
}

static void check_uses(const Merging *merging)
{
    g_autoptr(GPtrArray) uses = uses_by_right(merging);
    const SkepType *columns = merging->baseline;
    for (unsigned i = 0; i < uses->len; i++)
        check_use(merging, g_ptr_array_index(uses, i), &columns);
}

/* In text any value can be read as a string. */
static void collapse_wide_structs(SkepType *type)
{
    for (unsigned i = 0; i <= type->field_count; i++) {
        SkepType *part = i < type->field_count ? type->fields[i].type : type->element;
        if (part && part->field_count > MAX_NESTED_FIELDS)
            skep_type_reset(part, SKEP_TYPE_STRING);
        else if (part)
            collapse_wide_structs(part);
    }
}

static void refine(const SkepFormat *format, SkepType *schema, const GPtrArray *shapes)
{
    if (format->refine)
        format->refine(schema, (const SkepShape *const *)shapes->pdata, shapes->len);
    if (format->takes_any_file)
        collapse_wide_structs(schema);
}

/* Sets the merge's schema, evolutions and definition. */
static void define(const Merging *merging, SkepType *found, const GPtrArray *shapes)
{
    SkepMerge *merge = merging->merge;
    refine(merge->format, found, shapes);
    g_array_set_size(merge->evolutions, 0);
    g_clear_pointer(&merge->schema, skep_type_free);
    g_clear_pointer(&merge->definition, skep_definition_free);
    if (merging->registered)
        merge->schema = skep_evolve(merging->registered, found, merge->format, merge->evolutions);
    if (!merging->baseline) {
        skep_type_free(merge->schema);
        merge->schema = skep_type_copy(found);
    }
    refine(merge->format, merge->schema, shapes);
    merge->definition = skep_definition_new(merging->input->outline, merge->schema, shapes);
}

/* Says whether any use was chosen: those that fit or, to show what is held back, those that only their notes keep out.
 */
static bool define_from(const Merging *merging, SkepObjection objection)
{
    g_autoptr(SkepType) found = skep_type_new(SKEP_TYPE_STRUCT);
    g_autoptr(GPtrArray) shapes = g_ptr_array_new();
    for (unsigned i = 0; i < merging->merge->uses->len; i++) {
        SkepUse *use = skep_use_at(merging->merge, i);
        if (use->objection != objection || use->reason)
            continue;
        if (found->field_count > MAX_COLUMNS) {
            use->objection = SKEP_OBJECTION_POLICY;
            use->reason =
                g_strdup_printf("the table would pass the limit of %d columns; keep data out of the keys", MAX_COLUMNS);
            continue;
        }
        skep_type_merge(found, use->schema);
        g_ptr_array_add(shapes, (gpointer)use->shape);
    }
    if (shapes->len > 0)
        define(merging, found, shapes);
    return shapes->len > 0;
}

/* Objects to `use`, if it is not NULL, when the present definition will not do. */
static bool definition_will_do(const Merging *merging, SkepUse *use)
{
    const SkepDefinition *definition = merging->merge->definition;
    const bool misread = definition->misreads && !merging->input->options->allow_misreads;
    const SkepEngines lost = definition->fails & ~merging->may_fail;
    for (unsigned i = 0; use && i < definition->notes->len; i++) {
        const SkepNote *note = skep_note_at(definition->notes, i);
        if (misread && note->misreads)
            object(use, SKEP_OBJECTION_MISREAD, g_strdup(note->text));
        else if (!misread && note->fails & lost)
            object(use, SKEP_OBJECTION_POLICY, g_strdup_printf("%s; or " TO_APPLY, note->text));
    }
    return !misread && !lost;
}

/* Some harm shows only when files meet. Finds the ones that bring it, by trying each against those before. */
static void find_culprits(const Merging *merging)
{
    g_autoptr(GPtrArray) uses = uses_by_right(merging);
    g_autoptr(SkepType) accepted = skep_type_new(SKEP_TYPE_STRUCT);
    g_autoptr(GPtrArray) shapes =
        g_ptr_array_new(); /* the first, those that changed the schema, and the one on trial */
    for (unsigned i = 0; i < uses->len; i++) {
        SkepUse *use = g_ptr_array_index(uses, i);
        g_autoptr(SkepType) trial = skep_type_copy(accepted);
        bool changed = skep_type_merge(trial, use->schema);
        g_ptr_array_add(shapes, (gpointer)use->shape);
        define(merging, trial, shapes);
        if (definition_will_do(merging, use))
            skep_type_merge(accepted, use->schema);
        if (use->objection || !changed)
            g_ptr_array_set_size(shapes, (int)shapes->len - 1);
    }
}

/* A table that may not change takes only the new files that need no other serde. */
static void keep_serde(const Merging *merging)
{
    for (unsigned i = 0; i < merging->merge->uses->len; i++) {
        SkepUse *use = skep_use_at(merging->merge, i);
        if (use->registered_files == 0)
            object(use, SKEP_OBJECTION_POLICY, g_strdup("the table's serde would have to change; " TO_APPLY));
    }
}

static void choose_format(Merging *merging, const SkepShape *majority)
{
    const SkepTable *registered = merging->input->outline->registered;
    const char *name = registered ? skep_params_get(registered->parameters, SKEP_MARK_FORMAT) : NULL;
    const SkepFormat *old = name ? skep_format_find(name) : NULL;
    const SkepFormat *found = majority ? majority->format : skep_folders_format(merging->input->leaves);
    const bool binds = old && merging->policy != SKEP_ON_CHANGE_APPLY;
    merging->merge->format = binds ? old : found;
    merging->registered = old ? skep_definition_schema(registered, old) : NULL;
    /* The log of a folder format is the truth about its schema. */
    merging->baseline = binds && !old->marker ? merging->registered : NULL;
    bool can_hold_back = merging->baseline && merging->input->outline->keys->len > 0;
    merging->may_fail = can_hold_back ? skep_definition_fails(registered) : SKEP_ENGINE_BOTH;
    /* Trino reads such a table only by the user's leave, and without it no partition is to blame. */
    if (can_hold_back && !merging->input->options->allow_misreads &&
        skep_params_get(registered->parameters, SKEP_SKIP_FOOTER))
        merging->may_fail |= SKEP_ENGINE_TRINO;
}

static void judge(Merging *merging)
{
    const SkepOutline *outline = merging->input->outline;
    SkepMerge *merge = merging->merge;
    const bool partitioned = outline->keys->len > 0;
    const SkepShape *majority = partitioned ? NULL : skep_folder_majority(g_ptr_array_index(merging->input->leaves, 0));
    choose_format(merging, majority);
    const SkepType *anchor = majority && majority->format == merge->format ? majority->schema : NULL;
    check_kinds(merging, merging->baseline && !partitioned ? merging->baseline : anchor);
    merging->reference = choose_reference(merging);
    check_uses(merging);

    merge->any_fits = define_from(merging, SKEP_OBJECTION_NONE);
    if (merge->any_fits && !definition_will_do(merging, NULL)) {
        find_culprits(merging);
        merge->any_fits = define_from(merging, SKEP_OBJECTION_NONE);
    }
    if (merge->any_fits && merging->policy == SKEP_ON_CHANGE_LOG &&
        !skep_definition_same_serde(outline->registered->descriptor, merge->definition->table->descriptor))
        keep_serde(merging);
    if (!merge->any_fits)
        define_from(merging, SKEP_OBJECTION_MISREAD);
}

SkepMerge *skep_merge_new(const SkepMergeInput *input)
{
    SkepMerge *merge = g_new0(SkepMerge, 1);
    merge->uses = g_ptr_array_new_with_free_func(use_free);
    merge->by_shape = g_hash_table_new(NULL, NULL);
    merge->evolutions = skep_evolutions_new();
    Merging merging = {
        .input = input,
        .merge = merge,
        .policy = input->outline->registered ? input->options->on_change : SKEP_ON_CHANGE_APPLY,
    };
    for (unsigned i = 0; i < input->leaves->len; i++)
        tally_leaf(&merging, g_ptr_array_index(input->leaves, i));
    if (merge->uses->len > 0)
        judge(&merging);
    skep_type_free(merging.registered);
    return merge;
}
