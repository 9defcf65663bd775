#include "common/avro_schema.h"

#include "common/hash.h"

/* A named type may be used any number of times, so a short schema can stand for a vast tree. */
#define MAX_EXPANDED_TYPES 200000
#define MAX_EXPANDED_BYTES (16 * 1024 * 1024)

/* Hive and Trino take every other logical type, timestamp-micros among them, for the type beneath it. */
static const struct {
    const char *name;
    const char *logical_type;
    SkepTypeKind kind;
} scalars[] = {
    {"int", "date", SKEP_TYPE_DATE},    {"long", "timestamp-millis", SKEP_TYPE_TIMESTAMP},
    {"null", NULL, SKEP_TYPE_UNKNOWN},  {"boolean", NULL, SKEP_TYPE_BOOLEAN},
    {"int", NULL, SKEP_TYPE_INT},       {"long", NULL, SKEP_TYPE_BIGINT},
    {"float", NULL, SKEP_TYPE_FLOAT},   {"double", NULL, SKEP_TYPE_DOUBLE},
    {"string", NULL, SKEP_TYPE_STRING}, {"bytes", NULL, SKEP_TYPE_BINARY},
    {"enum", NULL, SKEP_TYPE_STRING},   {"fixed", NULL, SKEP_TYPE_BINARY},
};

typedef struct {
    GHashTable *definitions; /* full name to schema */
    GPtrArray *open_records; /* the records being expanded, outermost first */
    unsigned type_count;
    size_t byte_count;
    GError **error;
} Expander;

static bool is_named_kind(const char *kind)
{
    return kind && g_strv_contains((const char *const[]){"record", "error", "enum", "fixed", NULL}, kind);
}

static char *full_name(const char *name, const char *space)
{
    return strchr(name, '.') || !space || !*space ? g_strdup(name) : g_strconcat(space, ".", name, NULL);
}

/* A copy with only the members in `keys`. */
static json_t *essentials(Expander *expander, const json_t *object, const char *const *keys)
{
    json_t *copy = json_object();
    for (; *keys; keys++) {
        json_t *value = json_object_get(object, *keys);
        if (value) {
            expander->byte_count += json_dumpb(value, NULL, 0, JSON_ENCODE_ANY | JSON_COMPACT);
            json_object_set(copy, *keys, value);
        }
    }
    return copy;
}

static const char *const field_keys[] = {"name", "doc", NULL};
static const char *const type_keys[] = {"type", "symbols", "size", "logicalType", "precision", "scale", NULL};

static json_t *expand(Expander *expander, const json_t *schema, const char *space, int depth);

static json_t *expand_fields(Expander *expander, const json_t *fields, const char *space, int depth)
{
    if (!json_is_array(fields))
        return skep_fail_null(expander->error, SKEP_ERROR_INVALID_OBJECT, "an Avro record has no list of fields");
    g_autoptr(json_t) expanded = json_array();
    for (size_t i = 0; i < json_array_size(fields); i++) {
        json_t *field = json_array_get(fields, i);
        if (!skep_json_text(field, "name"))
            return skep_fail_null(expander->error, SKEP_ERROR_INVALID_OBJECT, "an Avro field has no name");
        if (strlen(skep_json_text(field, "name")) < json_string_length(json_object_get(field, "name")))
            return skep_fail_null(expander->error, SKEP_ERROR_INVALID_OBJECT, "an Avro field's name holds a NUL");
        json_t *type = expand(expander, json_object_get(field, "type"), space, depth);
        if (!type)
            return NULL;
        json_t *copy = essentials(expander, field, field_keys);
        json_object_set_new(copy, "type", type);
        json_array_append_new(expanded, copy);
    }
    return g_steal_pointer(&expanded);
}

static json_t *expand_named(Expander *expander, const json_t *schema, const char *space, int depth)
{
    const char *short_name = skep_json_text(schema, "name");
    const char *own_space = skep_json_text(schema, "namespace");
    if (!short_name)
        return skep_fail_null(expander->error, SKEP_ERROR_INVALID_OBJECT, "an Avro %s has no name",
                              skep_json_text(schema, "type"));
    g_autofree char *name = full_name(short_name, own_space ? own_space : space);
    if (g_ptr_array_find(expander->open_records, schema, NULL))
        return skep_fail_null(expander->error, SKEP_ERROR_UNSUPPORTED,
                              "the Avro record %s contains itself, which no table can describe", name);
    g_hash_table_insert(expander->definitions, g_strdup(name), (gpointer)schema);

    g_autoptr(json_t) copy = essentials(expander, schema, type_keys);
    expander->byte_count += strlen(name);
    json_object_set_new(copy, "name", json_string(name));
    const char *kind = skep_json_text(schema, "type");
    if (g_str_equal(kind, "enum") || g_str_equal(kind, "fixed"))
        return g_steal_pointer(&copy);

    const char *dot = strrchr(name, '.');
    g_autofree char *inner_space = g_strndup(name, dot ? (size_t)(dot - name) : 0);
    g_ptr_array_add(expander->open_records, (gpointer)schema);
    json_t *fields = expand_fields(expander, json_object_get(schema, "fields"), inner_space, depth + 1);
    g_ptr_array_set_size(expander->open_records, (int)expander->open_records->len - 1);
    if (!fields)
        return NULL;
    json_object_set_new(copy, "type", json_string("record"));
    json_object_set_new(copy, "fields", fields);
    return g_steal_pointer(&copy);
}

static json_t *expand_reference(Expander *expander, const char *reference, const char *space, int depth)
{
    g_autofree char *name = full_name(reference, space);
    const json_t *definition = g_hash_table_lookup(expander->definitions, name);
    if (!definition) {
        g_free(name);
        name = g_strdup(reference);
        definition = g_hash_table_lookup(expander->definitions, name);
    }
    if (!definition)
        return skep_fail_null(expander->error, SKEP_ERROR_INVALID_OBJECT, "the Avro type %s is not defined", reference);
    char *dot = strrchr(name, '.');
    *(dot ? dot : name) = '\0';
    return expand_named(expander, definition, name, depth);
}

static json_t *expand_union(Expander *expander, const json_t *branches, const char *space, int depth)
{
    g_autoptr(json_t) expanded = json_array();
    for (size_t i = 0; i < json_array_size(branches); i++) {
        if (json_is_array(json_array_get(branches, i)))
            return skep_fail_null(expander->error, SKEP_ERROR_INVALID_OBJECT,
                                  "the Avro schema has a union directly inside another");
        json_t *branch = expand(expander, json_array_get(branches, i), space, depth + 1);
        if (!branch)
            return NULL;
        json_array_append_new(expanded, branch);
    }
    return g_steal_pointer(&expanded);
}

static bool is_primitive(const char *kind)
{
    for (size_t i = 0; i < G_N_ELEMENTS(scalars); i++) {
        if (g_str_equal(scalars[i].name, kind))
            return !is_named_kind(kind);
    }
    return false;
}

static json_t *expand(Expander *expander, const json_t *schema, const char *space, int depth)
{
    if (depth > SKEP_TYPE_MAX_DEPTH)
        return skep_fail_null(expander->error, SKEP_ERROR_LIMIT, "the Avro schema is nested more than %d deep",
                              SKEP_TYPE_MAX_DEPTH);
    if (++expander->type_count > MAX_EXPANDED_TYPES || expander->byte_count > MAX_EXPANDED_BYTES)
        return skep_fail_null(expander->error, SKEP_ERROR_LIMIT,
                              "the Avro schema stands for more than %d types or %d MB", MAX_EXPANDED_TYPES,
                              MAX_EXPANDED_BYTES >> 20);
    if (json_is_array(schema))
        return expand_union(expander, schema, space, depth);

    const char *kind = skep_avro_kind(schema);
    if (!kind)
        return skep_fail_null(expander->error, SKEP_ERROR_INVALID_OBJECT,
                              "the Avro schema holds something that is not a type");
    if (is_primitive(kind))
        return json_is_object(schema) ? essentials(expander, schema, type_keys) : json_string(kind);
    if (json_is_object(schema) && is_named_kind(kind))
        return expand_named(expander, schema, space, depth);
    const char *part = skep_avro_part(schema);
    if (!part)
        return expand_reference(expander, kind, space, depth);

    json_t *inner = expand(expander, json_object_get(schema, part), space, depth + 1);
    return inner ? json_pack("{s:s, s:o}", "type", kind, part, inner) : NULL;
}

const char *skep_avro_kind(const json_t *schema)
{
    return json_is_string(schema) ? json_string_value(schema) : skep_json_text(schema, "type");
}

const char *skep_avro_part(const json_t *schema)
{
    const char *kind = skep_json_text(schema, "type");
    if (g_strcmp0(kind, "array") == 0)
        return "items";
    return g_strcmp0(kind, "map") == 0 ? "values" : NULL;
}

json_t *skep_avro_parse(const char *text, size_t length, GError **error)
{
    if (!skep_json_check_size(text, length, error))
        return NULL;
    json_error_t cause;
    g_autoptr(json_t) schema = json_loadb(text, length, JSON_DECODE_ANY | JSON_ALLOW_NUL, &cause);
    if (!schema) {
        g_autofree char *shown = g_utf8_make_valid(cause.text, -1);
        return skep_fail_null(error, SKEP_ERROR_INVALID_OBJECT, "the Avro schema is not JSON: %s", shown);
    }
    g_autoptr(GHashTable) definitions = g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) open_records = g_ptr_array_new();
    Expander expander = {.definitions = definitions, .open_records = open_records, .error = error};
    g_autoptr(json_t) expanded = expand(&expander, schema, NULL, 0);
    if (expanded && g_strcmp0(skep_avro_kind(expanded), "record") != 0)
        return skep_fail_null(error, SKEP_ERROR_UNSUPPORTED, "the Avro schema is not a record, so it has no columns");
    return g_steal_pointer(&expanded);
}

static SkepType *union_type(const json_t *branches)
{
    g_autoptr(SkepType) type = skep_type_new(SKEP_TYPE_UNION);
    for (size_t i = 0; i < json_array_size(branches); i++) {
        const json_t *branch = json_array_get(branches, i);
        if (g_strcmp0(skep_avro_kind(branch), "null") != 0)
            skep_type_add_branch(type, skep_avro_to_type(branch));
    }
    if (type->field_count > 1)
        return g_steal_pointer(&type);
    return type->field_count == 1 ? g_steal_pointer(&type->fields[0].type) : skep_type_new(SKEP_TYPE_UNKNOWN);
}

/* The decimal digits that always fit. A logical type that asks for more is invalid, and stands for the type beneath. */
static double room_for_digits(const json_t *schema, const char *kind)
{
    if (g_str_equal(kind, "fixed"))
        return MIN((8 * (double)skep_json_integer(schema, "size") - 1) * G_LOG_2_BASE_10, SKEP_DECIMAL_MAX_PRECISION);
    return g_str_equal(kind, "bytes") ? SKEP_DECIMAL_MAX_PRECISION : 0;
}

static SkepType *scalar_type(const json_t *schema, const char *kind)
{
    const char *logical_type = skep_json_text(schema, "logicalType");
    gint64 precision = skep_json_integer(schema, "precision");
    gint64 scale = skep_json_integer(schema, "scale");
    if (g_strcmp0(logical_type, "decimal") == 0 && precision >= 1 &&
        (double)precision <= room_for_digits(schema, kind) && scale >= 0 && scale <= precision)
        return skep_type_new_decimal((int)precision, (int)scale);

    for (size_t i = 0; i < G_N_ELEMENTS(scalars); i++) {
        if (g_str_equal(scalars[i].name, kind) &&
            (!scalars[i].logical_type || g_strcmp0(scalars[i].logical_type, logical_type) == 0))
            return skep_type_new(scalars[i].kind);
    }
    g_assert_not_reached();
}

SkepType *skep_avro_to_type(const json_t *schema)
{
    if (json_is_array(schema))
        return union_type(schema);
    const char *kind = skep_avro_kind(schema);
    if (g_str_equal(kind, "array"))
        return skep_type_new_array(skep_avro_to_type(json_object_get(schema, "items")));
    if (g_str_equal(kind, "map"))
        return skep_type_new_map(skep_type_new(SKEP_TYPE_STRING), skep_avro_to_type(json_object_get(schema, "values")));
    if (!g_str_equal(kind, "record"))
        return scalar_type(schema, kind);

    SkepType *type = skep_type_new(SKEP_TYPE_STRUCT);
    const json_t *fields = json_object_get(schema, "fields");
    for (size_t i = 0; i < json_array_size(fields); i++) {
        const json_t *field = json_array_get(fields, i);
        skep_type_add_field(type, skep_json_text(field, "name"), skep_avro_to_type(json_object_get(field, "type")));
    }
    return type;
}

SkepColumns *skep_avro_columns(const char *literal, GError **error)
{
    g_autoptr(json_t) schema = skep_avro_parse(literal, strlen(literal), error);
    if (!schema)
        return NULL;
    g_autoptr(SkepType) type = skep_avro_to_type(schema);
    SkepColumns *columns = skep_type_to_columns(type);
    const json_t *fields = json_object_get(schema, "fields");
    for (size_t i = 0; i < json_array_size(fields); i++) {
        const json_t *field = json_array_get(fields, i);
        const SkepField *found = skep_type_find_field(type, skep_json_text(field, "name"));
        SkepColumn *column = skep_column_at(columns, (unsigned)(found - type->fields));
        if (!column->comment)
            column->comment = skep_json_dup_text(field, "doc");
    }
    return columns;
}
