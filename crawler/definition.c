#include "crawler/definition.h"

#include <string.h>

#include "common/hash.h"
#include "common/spark_schema.h"
#include "common/text.h"
#include "crawler/marks.h"

#define SPARK_PREFIX "spark.sql.sources."
#define SPARK_PROVIDER SPARK_PREFIX "provider"
#define TRINO_REFUSAL "object_not_readable" /* Trino fails with this as its message */
#define SERDE_PREFIX "serde:"

/* By SkepEngines. */
static const char *const engine_names[] = {NULL, "spark", "trino", "spark,trino"};

/* The schema that Spark goes by, if it has one of its own for this table. Where columns go by position people may
 * rename them, and those get the files' names back. */
static json_t *spark_schema_of(const SkepTable *table, const SkepFormat *format)
{
    const SkepParams *parameters = table->parameters;
    if (!skep_params_get(parameters, SPARK_PROVIDER) && !skep_params_get(parameters, SKEP_MARK_SUSPENDED))
        return NULL;
    json_t *schema = skep_spark_schema_get(table);
    const json_t *fields = format->positional ? json_object_get(schema, "fields") : NULL;
    for (size_t i = 0; i < json_array_size(fields); i++)
        skep_json_set_text(json_array_get(fields, i), "name", skep_spark_field_first_name(json_array_get(fields, i)));
    return schema;
}

/* Only an unsigned 64-bit integer is a decimal to Spark and a bigint to Hive. */
static void restore_unsigned(SkepType *spark, const SkepType *hive)
{
    if (spark->kind == SKEP_TYPE_DECIMAL && hive->kind == SKEP_TYPE_BIGINT)
        skep_type_reset(spark, SKEP_TYPE_UINT64);
    if (spark->key && hive->key)
        restore_unsigned(spark->key, hive->key);
    if (spark->element && hive->element)
        restore_unsigned(spark->element, hive->element);
    for (unsigned i = 0; i < spark->field_count; i++) {
        const SkepField *field = skep_type_find_field(hive, spark->fields[i].name);
        if (field)
            restore_unsigned(spark->fields[i].type, field->type);
    }
}

SkepType *skep_definition_schema(const SkepTable *table, const SkepFormat *format)
{
    g_autoptr(SkepType) columns = skep_type_from_columns(table->descriptor->columns, NULL);
    g_autoptr(json_t) json = spark_schema_of(table, format);
    SkepType *schema = json && columns ? skep_type_from_spark(json, NULL) : NULL;
    if (!schema || schema->kind != SKEP_TYPE_STRUCT) {
        skep_type_free(schema);
        return g_steal_pointer(&columns);
    }
    for (unsigned i = 0; i < table->partition_keys->len; i++)
        skep_type_remove_field(schema, skep_column_at(table->partition_keys, i)->name);
    restore_unsigned(schema, columns);
    /* Other engines add columns without telling Spark. */
    for (unsigned i = format->positional ? schema->field_count : 0; i < columns->field_count; i++) {
        if (!skep_type_find_field(schema, columns->fields[i].name))
            skep_type_add_field(schema, columns->fields[i].name, skep_type_copy(columns->fields[i].type));
    }
    return schema;
}

SkepEngines skep_definition_fails(const SkepTable *table)
{
    for (SkepEngines engines = SKEP_ENGINE_SPARK; engines <= SKEP_ENGINE_BOTH; engines++) {
        if (g_strcmp0(skep_params_get(table->parameters, SKEP_MARK_FAILS), engine_names[engines]) == 0)
            return engines;
    }
    return SKEP_ENGINE_NONE;
}

/* What people did to the columns of a registered table, by the names that the files give them. */
typedef struct {
    GHashTable *columns;  /* name to the registered SkepColumn */
    GHashTable *comments; /* name to a comment in Spark's schema */
    json_t *spark_schema;
} Edits;

static void edits_clear(Edits *edits)
{
    g_clear_pointer(&edits->columns, g_hash_table_unref);
    g_clear_pointer(&edits->comments, g_hash_table_unref);
    json_decref(edits->spark_schema);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Edits, edits_clear)

static Edits edits_of(const SkepTable *table, const SkepFormat *format)
{
    Edits edits = {
        .columns = g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, NULL),
        .comments = g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, NULL),
        .spark_schema = table ? spark_schema_of(table, format) : NULL,
    };
    const json_t *fields = json_object_get(edits.spark_schema, "fields");
    for (size_t i = 0; i < json_array_size(fields); i++) {
        const json_t *field = json_array_get(fields, i);
        const char *comment = skep_json_text(json_object_get(field, "metadata"), "comment");
        if (comment && skep_json_text(field, "name"))
            g_hash_table_insert(edits.comments, skep_type_fold_name(skep_json_text(field, "name")), (char *)comment);
    }
    const SkepColumns *columns = table ? table->descriptor->columns : NULL;
    bool by_position =
        columns && format->positional && json_array_size(fields) == columns->len + table->partition_keys->len;
    for (unsigned i = 0; columns && i < columns->len; i++) {
        const char *original = by_position ? skep_json_text(json_array_get(fields, i), "name") : NULL;
        SkepColumn *column = skep_column_at(columns, i);
        g_hash_table_insert(edits.columns, skep_type_fold_name(original ? original : column->name), column);
    }
    return edits;
}

static void keep_comments(SkepColumns *columns, const Edits *edits)
{
    for (unsigned i = 0; i < columns->len; i++) {
        SkepColumn *column = skep_column_at(columns, i);
        const SkepColumn *old = g_hash_table_lookup(edits->columns, column->name);
        const char *comment = old && old->comment ? old->comment : g_hash_table_lookup(edits->comments, column->name);
        if (comment && !column->comment)
            column->comment = g_strdup(comment);
    }
}

static void keep_names(SkepColumns *columns, const Edits *edits)
{
    for (unsigned i = 0; i < columns->len; i++) {
        SkepColumn *column = skep_column_at(columns, i);
        const SkepColumn *old = g_hash_table_lookup(edits->columns, column->name);
        if (old && !g_str_equal(old->name, column->name) && skep_columns_find(columns, old->name) < 0) {
            g_free(column->name);
            column->name = g_strdup(old->name);
        }
    }
}

/* Spark goes on seeing the new names that it has been given. */
static void keep_spark_names(SkepTable *fresh, const SkepTable *registered)
{
    g_autoptr(json_t) old = skep_spark_schema_get(registered);
    g_autoptr(json_t) schema = skep_spark_schema_get(fresh);
    const SkepColumns *columns = fresh->descriptor->columns;
    for (unsigned i = 0; i < columns->len; i++) {
        const json_t *had = json_array_get(json_object_get(old, "fields"), i);
        json_t *field = json_array_get(json_object_get(schema, "fields"), i);
        const char *name = skep_json_text(had, "name");
        if (field && name && skep_spark_field_first_name(had) && skep_columns_find(columns, name) == (int)i)
            skep_spark_field_rename(field, name);
    }
    if (schema)
        skep_spark_schema_set(fresh, schema);
}

static SkepTable *start_table(const SkepOutline *outline, const SkepType *schema, const SkepFormat *format)
{
    SkepTable *table = skep_table_new();
    table->database = g_strdup(outline->database);
    table->name = g_strdup(outline->name);
    table->location = g_strdup(outline->location);
    g_free(table->type);
    table->type = g_strdup(SKEP_EXTERNAL_TABLE);
    g_array_unref(table->partition_keys);
    table->partition_keys = skep_columns_copy(outline->keys);
    g_array_unref(table->descriptor->columns);
    table->descriptor->columns = skep_type_to_columns(schema);
    table->descriptor->bucket_count = -1;
    skep_params_set(table->parameters, "EXTERNAL", "TRUE");
    skep_params_set(table->parameters, "classification", format->name);
    return table;
}

/* Spark's are left out of the list: they are many, and always the crawler's. */
static void list_parameters(SkepTable *table)
{
    g_autoptr(SkepNames) keys = skep_names_new();
    SKEP_PARAMS_FOREACH (table->parameters, entry) {
        if (!g_str_has_prefix(entry.key, SPARK_PREFIX))
            g_ptr_array_add(keys, g_strdup(entry.key));
    }
    SKEP_PARAMS_FOREACH (table->descriptor->serde_parameters, entry)
        g_ptr_array_add(keys, g_strconcat(SERDE_PREFIX, entry.key, NULL));
    g_ptr_array_sort(keys, skep_compare_strings);
    g_ptr_array_add(keys, NULL);
    g_autofree char *list = g_strjoinv(",", (char **)keys->pdata);
    skep_params_set(table->parameters, SKEP_MARK_PARAMETERS, list);
}

static void mark_table(SkepTable *table, const SkepOutline *outline, const SkepFormat *format, SkepEngines fails)
{
    list_parameters(table);
    SkepParams *parameters = table->parameters;
    skep_params_set(parameters, SKEP_MARK_FORMAT, format->name);
    skep_params_set(parameters, SKEP_MARK_FAILS, engine_names[fails]);
    skep_params_set(parameters, SKEP_MARK_POINTER, skep_params_get(parameters, SKEP_ICEBERG_POINTER));
    if (!outline->registered && *outline->levels)
        skep_params_set(parameters, SKEP_MARK_LEVELS, outline->levels);
}

static gboolean is_sparks(gpointer key, gpointer value G_GNUC_UNUSED, gpointer data G_GNUC_UNUSED)
{
    return g_str_has_prefix(key, SPARK_PREFIX);
}

static void remove_crawlers_parameters(SkepTable *table)
{
    const char *list = skep_params_get(table->parameters, SKEP_MARK_PARAMETERS);
    g_auto(GStrv) keys = g_strsplit(list ? list : "", ",", -1);
    for (char **key = keys; *key; key++) {
        if (g_str_has_prefix(*key, SERDE_PREFIX))
            skep_params_set(table->descriptor->serde_parameters, *key + strlen(SERDE_PREFIX), NULL);
        else
            skep_params_set(table->parameters, *key, NULL);
    }
    g_hash_table_foreach_remove(table->parameters, is_sparks, NULL);
    skep_params_set(table->parameters, SKEP_MARK_FAILS, NULL);
    skep_params_set(table->parameters, SKEP_MARK_POINTER, NULL);
    skep_params_set(table->parameters, SKEP_MARK_LOCATION, NULL);
    if (skep_params_get(table->parameters, SKEP_MARK_SUSPENDED))
        skep_params_set(table->parameters, TRINO_REFUSAL, NULL);
    skep_params_set(table->parameters, SKEP_MARK_SUSPENDED, NULL);
    skep_params_set(table->parameters, SKEP_MARK_DEPRECATED, NULL);
}

/* The registered table, with the crawler's part of it replaced by `fresh`. */
static SkepTable *renew(const SkepTable *registered, const SkepTable *fresh)
{
    SkepTable *table = skep_table_copy(registered);
    remove_crawlers_parameters(table);
    SKEP_PARAMS_FOREACH (fresh->parameters, entry)
        skep_params_set(table->parameters, entry.key, entry.value);

    const SkepDescriptor *descriptor = fresh->descriptor;
    SKEP_PARAMS_FOREACH (descriptor->serde_parameters, entry)
        skep_params_set(table->descriptor->serde_parameters, entry.key, entry.value);
    const SkepSerde serde = {NULL, descriptor->serde_library, descriptor->input_format, descriptor->output_format};
    skep_draft_set_serde(&(SkepDraft){.table = table}, serde);
    g_array_unref(table->descriptor->columns);
    table->descriptor->columns = skep_columns_copy(descriptor->columns);
    if (fresh->partition_keys->len != registered->partition_keys->len) {
        g_array_unref(table->partition_keys);
        table->partition_keys = skep_columns_copy(fresh->partition_keys);
        skep_params_set(table->parameters, SKEP_MARK_LEVELS, NULL);
    }
    return table;
}

static void add_engines(SkepDefinition *definition, const SkepNotes *notes)
{
    for (unsigned i = 0; i < notes->len; i++) {
        definition->fails |= skep_note_at(notes, i)->fails;
        definition->misreads |= skep_note_at(notes, i)->misreads;
    }
}

SkepDefinition *skep_definition_new(const SkepOutline *outline, const SkepType *schema, const GPtrArray *shapes)
{
    const SkepShape *const *all = (const SkepShape *const *)shapes->pdata;
    const SkepFormat *format = all[0]->format;
    SkepDefinition *definition = g_new0(SkepDefinition, 1);
    definition->notes = skep_notes_new();
    definition->partitions = skep_partitions_new();
    definition->fails = outline->is_file ? SKEP_ENGINE_TRINO : SKEP_ENGINE_NONE;
    for (unsigned i = 0; i < shapes->len; i++)
        add_engines(definition, all[i]->notes);

    g_autoptr(SkepTable) fresh = start_table(outline, schema, format);
    g_auto(Edits) edits = edits_of(outline->registered, format);
    keep_comments(fresh->descriptor->columns, &edits);
    format->define(&(SkepDraft){schema, all, shapes->len, definition->fails, fresh, definition->notes,
                                definition->partitions, outline->allow_misreads});
    keep_comments(fresh->descriptor->columns, &edits);
    keep_names(fresh->descriptor->columns, &edits);
    if (outline->registered && format->positional)
        keep_spark_names(fresh, outline->registered);
    if (strpbrk(outline->location, SKEP_PATTERN_CHARACTERS))
        skep_params_set(fresh->descriptor->serde_parameters, "__globPaths__", "false"); /* for Spark's own readers */

    add_engines(definition, definition->notes);
    mark_table(fresh, outline, format, definition->fails);
    definition->table = outline->registered ? renew(outline->registered, fresh) : g_steal_pointer(&fresh);
    return definition;
}

void skep_definition_free(SkepDefinition *definition)
{
    g_clear_pointer(&definition->table, skep_table_unref);
    g_array_unref(definition->notes);
    g_ptr_array_unref(definition->partitions);
    g_free(definition);
}

void skep_definition_suspend(SkepTable *table, const char *reason)
{
    /* Without its provider Spark turns to the same serde, and fails on it too. */
    skep_draft_shut_out_trino(&(SkepDraft){.table = table});
    skep_params_set(table->parameters, SPARK_PROVIDER, NULL);
    skep_params_set(table->parameters, SKEP_MARK_SUSPENDED, reason);
    skep_params_set(table->parameters, TRINO_REFUSAL, reason);
}

bool skep_definition_same_serde(const SkepDescriptor *have, const SkepDescriptor *want)
{
    SKEP_PARAMS_FOREACH (want->serde_parameters, entry) {
        /* Spark gives the partitions that it touches a path of their own, or none. */
        if (!g_str_equal(entry.key, "path") &&
            g_strcmp0(skep_params_get(have->serde_parameters, entry.key), entry.value) != 0)
            return false;
    }
    return g_strcmp0(have->serde_library, want->serde_library) == 0 &&
           g_strcmp0(have->input_format, want->input_format) == 0;
}

bool skep_definition_equal(const SkepTable *a, const SkepTable *b)
{
    return skep_params_equal(a->parameters, b->parameters) &&
           skep_columns_agree(a->descriptor->columns, b->descriptor->columns) &&
           skep_columns_agree(a->partition_keys, b->partition_keys) &&
           skep_definition_same_serde(a->descriptor, b->descriptor) &&
           skep_params_equal(a->descriptor->serde_parameters, b->descriptor->serde_parameters);
}
