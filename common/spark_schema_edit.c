/* Carries an edit of a table over to Spark's copy of its schema. */
#include "common/hive_type.h"
#include "common/spark_schema.h"

#define FIRST_NAME "skep.first_name"

/* Spark stores some char and varchar fields as strings, with the real type here. */
#define REAL_TYPE "__CHAR_VARCHAR_TYPE_STRING"

static const char *name_of(const json_t *field)
{
    const char *name = skep_json_text(field, "name");
    return name ? name : "";
}

const char *skep_spark_field_first_name(const json_t *field)
{
    return skep_json_text(json_object_get(field, "metadata"), FIRST_NAME);
}

void skep_spark_field_rename(json_t *field, const char *name)
{
    json_t *metadata = skep_json_ensure_object(field, "metadata");
    if (!skep_spark_field_first_name(field))
        skep_json_set_text(metadata, FIRST_NAME, name_of(field));
    if (g_str_equal(skep_spark_field_first_name(field), name))
        json_object_del(metadata, FIRST_NAME);
    skep_json_set_text(field, "name", name);
}

static json_t *index_by_name(const json_t *fields)
{
    json_t *index = json_object();
    for (size_t i = 0; i < json_array_size(fields); i++) {
        g_autofree char *name = skep_type_fold_name(name_of(json_array_get(fields, i)));
        json_object_set(index, name, json_array_get(fields, i));
    }
    return index;
}

static json_t *find(const json_t *index, const char *name)
{
    g_autofree char *folded = skep_type_fold_name(name);
    return json_object_get(index, folded);
}

static const SkepType *field_type(const SkepType *parent, const char *name)
{
    const SkepField *field = parent ? skep_type_find_field(parent, name) : NULL;
    return field ? field->type : NULL;
}

static void follow_fields(json_t *spark, const SkepType *was, const SkepType *now);

/* Changes the type at `key` of `holder`. `was` is NULL if Hive's columns did not have it. */
static void follow_type(json_t *holder, const char *key, const SkepType *was, const SkepType *now)
{
    if (was && skep_type_equal(was, now))
        return;
    json_t *spark = json_object_get(holder, key);
    const char *kind = skep_json_text(spark, "type");
    if (now->kind == SKEP_TYPE_STRUCT && g_strcmp0(kind, "struct") == 0) {
        follow_fields(spark, was, now);
    } else if (now->kind == SKEP_TYPE_ARRAY && g_strcmp0(kind, "array") == 0) {
        follow_type(spark, "elementType", was ? was->element : NULL, now->element);
    } else if (now->kind == SKEP_TYPE_MAP && g_strcmp0(kind, "map") == 0) {
        follow_type(spark, "keyType", was ? was->key : NULL, now->key);
        follow_type(spark, "valueType", was ? was->element : NULL, now->element);
    } else {
        json_object_set_new(holder, key, skep_type_to_spark(now));
        json_object_del(json_object_get(holder, "metadata"), REAL_TYPE);
    }
}

/* The two may have been apart before: Spark gives Hive one stand-in column for formats such as CSV, and other engines
 * change columns without telling it. So a field that only one of them had stays as it was. */
static void follow_fields(json_t *spark, const SkepType *was, const SkepType *now)
{
    const json_t *old = json_object_get(spark, "fields");
    g_autoptr(json_t) index = index_by_name(old);
    json_t *fields = json_array();
    for (const SkepField *wanted = now->fields; wanted < now->fields + now->field_count; wanted++) {
        g_autoptr(json_t) field = json_incref(find(index, wanted->name));
        const SkepType *old_type = field_type(was, wanted->name);
        if (!field && old_type)
            continue;
        if (!field)
            field = json_pack("{s:s, s:b, s:{}}", "name", wanted->name, "nullable", true, "metadata");
        follow_type(field, "type", old_type, wanted->type);
        json_array_append(fields, field);
    }
    for (size_t i = 0; i < json_array_size(old); i++) {
        json_t *field = json_array_get(old, i);
        if (!field_type(was, name_of(field)) && !field_type(now, name_of(field)))
            json_array_insert(fields, MIN(i, json_array_size(fields)), field);
    }
    json_object_set_new(spark, "fields", fields);
}

/* The columns and then the keys. */
static SkepColumns *all_columns(const SkepTable *table)
{
    SkepColumns *all = skep_columns_copy(table->descriptor->columns);
    for (unsigned i = 0; i < table->partition_keys->len; i++) {
        const SkepColumn *key = skep_column_at(table->partition_keys, i);
        skep_columns_add(all, key->name, key->type, key->comment);
    }
    return all;
}

/* Glue stores any text as a type. One that does not parse counts as a string. */
static SkepType *as_struct(const SkepColumns *columns)
{
    SkepType *schema = skep_type_new(SKEP_TYPE_STRUCT);
    for (unsigned i = 0; i < columns->len; i++) {
        const SkepColumn *column = skep_column_at(columns, i);
        SkepType *type = skep_type_parse(column->type ? column->type : "", NULL);
        skep_type_add_field(schema, column->name, type ? type : skep_type_new(SKEP_TYPE_STRING));
    }
    return schema;
}

/* A new name in the place of one that has gone is a rename. It is made in `was` too, which leaves the other changes. */
static void follow_renames(const json_t *schema, SkepColumns *was, const SkepColumns *now)
{
    g_autoptr(json_t) index = index_by_name(json_object_get(schema, "fields"));
    g_autoptr(SkepType) old_names = as_struct(was);
    g_autoptr(SkepType) new_names = as_struct(now);
    for (unsigned i = 0; i < MIN(was->len, now->len); i++) {
        SkepColumn *column = skep_column_at(was, i);
        const char *name = skep_column_at(now, i)->name;
        json_t *field = find(index, column->name);
        if (!field || field_type(new_names, column->name) || field_type(old_names, name) || find(index, name))
            continue;
        skep_spark_field_rename(field, name);
        g_free(column->name);
        column->name = g_strdup(name);
    }
}

static void follow_comments(const json_t *schema, const SkepColumns *was, const SkepColumns *now)
{
    g_autoptr(SkepParams) old_comments = skep_params_new();
    for (unsigned i = 0; i < was->len; i++) {
        g_autofree char *name = skep_type_fold_name(skep_column_at(was, i)->name);
        skep_params_set(old_comments, name, skep_column_at(was, i)->comment);
    }
    g_autoptr(json_t) index = index_by_name(json_object_get(schema, "fields"));
    for (unsigned i = 0; i < now->len; i++) {
        const SkepColumn *column = skep_column_at(now, i);
        g_autofree char *name = skep_type_fold_name(column->name);
        json_t *field = json_object_get(index, name);
        if (!field || g_strcmp0(skep_params_get(old_comments, name), column->comment) == 0)
            continue;
        json_object_del(skep_json_ensure_object(field, "metadata"), "comment");
        skep_json_set_text(json_object_get(field, "metadata"), "comment", column->comment);
    }
}

/* These formats have the schema in their files, and refuse or ignore a copy that says otherwise. */
static bool keeps_its_own_schema(const char *provider)
{
    return provider && (g_ascii_strcasecmp(provider, "delta") == 0 || g_ascii_strcasecmp(provider, "hudi") == 0 ||
                        g_ascii_strcasecmp(provider, "iceberg") == 0);
}

static bool same_names(const SkepColumns *a, const SkepColumns *b)
{
    bool same = a->len == b->len;
    for (unsigned i = 0; same && i < a->len; i++)
        same = skep_columns_find(b, skep_column_at(a, i)->name) == (int)i;
    return same;
}

static void follow_columns(const SkepTable *before, SkepTable *after)
{
    g_autoptr(json_t) old = skep_spark_schema_get(before);
    g_autoptr(json_t) schema = skep_spark_schema_get(after);
    if (json_array_size(json_object_get(old, "fields")) == 0 || !json_equal(old, schema))
        return;

    g_autoptr(SkepColumns) was = all_columns(before);
    g_autoptr(SkepColumns) now = all_columns(after);
    follow_renames(schema, was, now);
    g_autoptr(SkepType) old_type = as_struct(was);
    g_autoptr(SkepType) new_type = as_struct(now);
    follow_fields(schema, old_type, new_type);
    follow_comments(schema, was, now);
    if (!json_equal(old, schema))
        skep_spark_schema_set(after, schema);
    if (!same_names(before->partition_keys, after->partition_keys))
        skep_spark_schema_set_keys(after, schema);
}

/* Spark reads a data source's files at the option `path`, whatever the table's location. */
static void follow_location(const SkepTable *before, SkepTable *after)
{
    SkepParams *options = after->descriptor->serde_parameters;
    const char *path = skep_params_get(options, "path");
    if (path && after->location && g_strcmp0(before->location, after->location) != 0 &&
        g_strcmp0(skep_params_get(before->descriptor->serde_parameters, "path"), path) == 0)
        skep_params_set(options, "path", after->location);
}

void skep_spark_schema_follow(const SkepTable *before, SkepTable *after)
{
    const char *provider = skep_params_get(after->parameters, SKEP_SPARK_PROVIDER);
    if (provider)
        follow_location(before, after);
    if (!keeps_its_own_schema(provider) && !skep_table_is_view(after))
        follow_columns(before, after);
}
