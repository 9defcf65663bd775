/* Types in Spark's JSON, which Delta Lake uses too. */
#include "common/hive_type.h"

/* The names that are not Hive's. A kind is written as its first row. */
static const struct {
    const char *name;
    SkepTypeKind kind;
} spark_names[] = {
    {"byte", SKEP_TYPE_TINYINT},
    {"short", SKEP_TYPE_SMALLINT},
    {"integer", SKEP_TYPE_INT},
    {"integer", SKEP_TYPE_VOID},
    {"long", SKEP_TYPE_BIGINT},
    {"timestamp", SKEP_TYPE_TIMESTAMP},
    {"timestamp", SKEP_TYPE_TIMESTAMP_LOCAL},
    {"timestamp_ntz", SKEP_TYPE_TIMESTAMP},
};

static json_t *struct_to_spark(const SkepType *type)
{
    json_t *fields = json_array();
    for (unsigned i = 0; i < type->field_count; i++) {
        g_autofree char *name = g_utf8_make_valid(type->fields[i].name, -1);
        json_array_append_new(fields, json_pack("{s:s, s:o, s:b, s:{}}", "name", name, "type",
                                                skep_type_to_spark(type->fields[i].type), "nullable", 1, "metadata"));
    }
    return json_pack("{s:s, s:o}", "type", "struct", "fields", fields);
}

json_t *skep_type_to_spark(const SkepType *type)
{
    if (type->field_count > 0)
        return struct_to_spark(type);
    if (type->kind == SKEP_TYPE_ARRAY)
        return json_pack("{s:s, s:o, s:b}", "type", "array", "elementType", skep_type_to_spark(type->element),
                         "containsNull", 1);
    if (type->kind == SKEP_TYPE_MAP)
        return json_pack("{s:s, s:o, s:o, s:b}", "type", "map", "keyType", skep_type_to_spark(type->key), "valueType",
                         skep_type_to_spark(type->element), "valueContainsNull", 1);
    if (type->kind == SKEP_TYPE_UINT64)
        return json_string("decimal(20,0)");
    for (size_t i = 0; i < G_N_ELEMENTS(spark_names); i++) {
        if (spark_names[i].kind == type->kind)
            return json_string(spark_names[i].name);
    }
    g_autofree char *hive_name = skep_type_to_string(type);
    return json_string(hive_name);
}

static SkepType *from_spark(const json_t *json, int depth, GError **error);

static SkepType *struct_from_spark(const json_t *fields, int depth, GError **error)
{
    g_autoptr(SkepType) type = skep_type_new(SKEP_TYPE_STRUCT);
    for (size_t i = 0; i < json_array_size(fields); i++) {
        const json_t *field = json_array_get(fields, i);
        g_autofree char *name = skep_json_dup_text(field, "name");
        if (!name)
            return skep_fail_null(error, SKEP_ERROR_INVALID_OBJECT, "a field of the Spark schema has no name");
        SkepType *field_type = from_spark(json_object_get(field, "type"), depth, error);
        if (!field_type)
            return NULL;
        skep_type_add_field(type, name, field_type);
    }
    return g_steal_pointer(&type);
}

static SkepType *scalar_from_spark(const char *name, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(spark_names); i++) {
        if (g_str_equal(spark_names[i].name, name))
            return skep_type_new(spark_names[i].kind);
    }
    if (g_str_equal(name, "variant")) /* stored as two byte strings */
        return skep_type_parse("struct<metadata:binary,value:binary>", error);
    return skep_type_parse(name, error);
}

static SkepType *from_spark(const json_t *json, int depth, GError **error)
{
    if (depth > SKEP_TYPE_MAX_DEPTH)
        return skep_fail_null(error, SKEP_ERROR_LIMIT, "a type is nested more than %d deep", SKEP_TYPE_MAX_DEPTH);
    if (json_is_string(json))
        return scalar_from_spark(json_string_value(json), error);

    const char *kind = skep_json_text(json, "type");
    if (g_strcmp0(kind, "struct") == 0)
        return struct_from_spark(json_object_get(json, "fields"), depth + 1, error);
    if (g_strcmp0(kind, "udt") == 0)
        return from_spark(json_object_get(json, "sqlType"), depth + 1, error);
    if (g_strcmp0(kind, "array") == 0) {
        SkepType *element = from_spark(json_object_get(json, "elementType"), depth + 1, error);
        return element ? skep_type_new_array(element) : NULL;
    }
    if (g_strcmp0(kind, "map") == 0) {
        g_autoptr(SkepType) key = from_spark(json_object_get(json, "keyType"), depth + 1, error);
        SkepType *value = key ? from_spark(json_object_get(json, "valueType"), depth + 1, error) : NULL;
        return value ? skep_type_new_map(g_steal_pointer(&key), value) : NULL;
    }
    return skep_fail_null(error, SKEP_ERROR_INVALID_OBJECT, "the Spark schema holds something that is not a type");
}

SkepType *skep_type_from_spark(const json_t *json, GError **error)
{
    return from_spark(json, 0, error);
}
