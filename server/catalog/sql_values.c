#include "server/catalog/sql_values.h"

#include "server/catalog/sql_binary.h"

SkepArg skep_arg_text(const char *text)
{
    return (SkepArg){.type = SKEP_OID_TEXT, .data = text, .length = text ? (int)strlen(text) : 0};
}

SkepArg skep_arg_take_text(char *text)
{
    SkepArg arg = skep_arg_text(text);
    arg.owned = text;
    return arg;
}

char *skep_name_fold(const char *name)
{
    if (!name)
        return NULL;
    return g_str_is_ascii(name) || !g_utf8_validate(name, -1, NULL) ? g_ascii_strdown(name, -1)
                                                                    : g_utf8_strdown(name, -1);
}

SkepArg skep_arg_name(const char *name)
{
    return skep_arg_take_text(skep_name_fold(name));
}

SkepArg skep_arg_catalog(const char *name)
{
    return name && *name ? skep_arg_name(name) : skep_arg_text(SKEP_DEFAULT_CATALOG);
}

SkepArg skep_arg_integer(gint64 value)
{
    return (SkepArg){.type = SKEP_OID_INT8, .length = sizeof value, .number = GUINT64_TO_BE(value)};
}

SkepArg skep_arg_limit(bool limited, gint64 limit)
{
    return limited ? skep_arg_integer(MAX(limit, 0)) : (SkepArg){.type = SKEP_OID_INT8};
}

SkepArg skep_arg_bool(bool value)
{
    return (SkepArg){.type = SKEP_OID_BOOL, .data = value ? "\1" : "", .length = 1};
}

static SkepArg arg_bytes(const void *data, size_t size)
{
    return (SkepArg){.type = SKEP_OID_BYTEA, .data = data, .length = data ? (int)size : 0};
}

static SkepArg arg_take_bytes(void *data, size_t size)
{
    SkepArg arg = arg_bytes(data, size);
    arg.owned = data;
    return arg;
}

SkepArg skep_arg_take_binary(Oid type, GByteArray *value)
{
    size_t size = value->len;
    SkepArg arg = arg_take_bytes(g_byte_array_free(value, FALSE), size);
    arg.type = type;
    return arg;
}

SkepArg skep_arg_json(const json_t *value)
{
    SkepArg arg = {.type = SKEP_OID_JSONB, .is_text_format = true};
    if (value) {
        arg.owned = skep_json_dump(value);
        arg.data = arg.owned ? arg.owned : ""; /* what is not UTF-8 must fail the statement, not become NULL */
    }
    return arg;
}

static SkepArg text_array(char *const *texts, unsigned count)
{
    GByteArray *array = g_byte_array_new();
    skep_binary_array(array, SKEP_OID_TEXT, count);
    for (unsigned i = 0; i < count; i++)
        skep_binary_text(array, texts[i]);
    return skep_arg_take_binary(SKEP_OID_TEXT_ARRAY, array);
}

SkepArg skep_arg_texts(const SkepNames *texts)
{
    return texts ? text_array((char *const *)texts->pdata, texts->len) : (SkepArg){.type = SKEP_OID_TEXT_ARRAY};
}

SkepArg skep_arg_names(const SkepNames *names)
{
    g_autoptr(SkepNames) folded = names ? skep_names_new() : NULL;
    for (unsigned i = 0; names && i < names->len; i++)
        g_ptr_array_add(folded, skep_name_fold(names->pdata[i]));
    return skep_arg_texts(folded);
}

SkepArg skep_arg_strv(char *const *texts)
{
    return texts ? text_array(texts, g_strv_length((GStrv)texts)) : (SkepArg){.type = SKEP_OID_TEXT_ARRAY};
}

void skep_args_clear(SkepArgs args)
{
    for (unsigned i = 0; i < args.count; i++)
        g_clear_pointer(&args.items[i].owned, g_free);
}

SkepSqlBuilder *skep_builder_new(const char *start)
{
    SkepSqlBuilder *builder = g_new(SkepSqlBuilder, 1);
    builder->text = g_string_append(g_string_sized_new(511), start);
    builder->args = g_array_sized_new(FALSE, FALSE, sizeof(SkepArg), 8);
    return builder;
}

void skep_builder_free(SkepSqlBuilder *builder)
{
    skep_args_clear(skep_builder_args(builder));
    g_array_unref(builder->args);
    g_string_free(builder->text, TRUE);
    g_free(builder);
}

void skep_builder_add(SkepSqlBuilder *builder, const char *sql)
{
    g_string_append(builder->text, sql);
}

void skep_builder_take(SkepSqlBuilder *builder, SkepArg arg)
{
    g_array_append_val(builder->args, arg);
}

void skep_builder_bind(SkepSqlBuilder *builder, const char *sql, SkepArg arg)
{
    skep_builder_take(builder, arg);
    g_string_append_printf(builder->text, "%s$%u", sql, builder->args->len);
}

SkepArgs skep_builder_args(SkepSqlBuilder *builder)
{
    return (SkepArgs){&g_array_index(builder->args, SkepArg, 0), builder->args->len};
}

int skep_rows_count(const SkepRows *rows)
{
    return PQntuples(rows);
}

gint64 skep_rows_affected(SkepRows *rows)
{
    return g_ascii_strtoll(PQcmdTuples(rows), NULL, 10);
}

const char *skep_rows_text(const SkepRows *rows, int row, int column)
{
    return PQgetisnull(rows, row, column) ? NULL : PQgetvalue(rows, row, column);
}

static gint64 big_endian(const char *bytes, int size)
{
    guint64 value = size && bytes[0] & 0x80 ? G_MAXUINT64 : 0;
    for (int i = 0; i < size; i++)
        value = value << 8 | (guint8)bytes[i];
    return (gint64)value;
}

gint64 skep_rows_integer(const SkepRows *rows, int row, int column)
{
    return big_endian(PQgetvalue(rows, row, column), PQgetlength(rows, row, column));
}

bool skep_rows_bool(const SkepRows *rows, int row, int column)
{
    return skep_rows_integer(rows, row, column) != 0;
}

json_t *skep_rows_json(const SkepRows *rows, int row, int column)
{
    const char *text = skep_rows_text(rows, row, column);
    if (!text)
        return NULL;
    bool has_version_byte = PQftype(rows, column) == SKEP_OID_JSONB;
    return json_loads(text + has_version_byte, JSON_DECODE_ANY, NULL);
}

SkepPacked skep_rows_packed(const SkepRows *rows, int row, int column)
{
    const char *array = PQgetvalue(rows, row, column);
    int size = PQgetlength(rows, row, column);
    if (size <= SKEP_ARRAY_HEADER_SIZE)
        return (SkepPacked){.data = (const guint8 *)array};
    return (SkepPacked){
        .data = (const guint8 *)array + SKEP_ARRAY_HEADER_SIZE,
        .size = size - SKEP_ARRAY_HEADER_SIZE,
        .count = big_endian(array + SKEP_ARRAY_HEADER_SIZE - 8, 4),
    };
}

SkepNames *skep_rows_names(const SkepRows *rows)
{
    SkepNames *names = g_ptr_array_new_full(skep_rows_count(rows), g_free);
    for (int row = 0; row < skep_rows_count(rows); row++)
        g_ptr_array_add(names, g_strdup(skep_rows_text(rows, row, 0)));
    return names;
}
