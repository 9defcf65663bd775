/* The three protocols that the walker can write. */
#include <math.h>

#include "common/json.h"
#include "thrift/walker.h"
#include "thrift/writer.h"

static bool inside(const SkepThriftLevel *parent, SkepThriftType type)
{
    return parent && parent->type == type;
}

static void end_with_stop(GString *out, G_GNUC_UNUSED const SkepThriftLevel *parent, SkepThriftType container)
{
    if (container == SKEP_THRIFT_STRUCT)
        skep_thrift_put_stop(out);
}

static void begin_binary(GString *out, const SkepThriftLevel *parent, const SkepThriftValue *value)
{
    static const guint8 integer_sizes[] = {[SKEP_THRIFT_BOOL] = 1,
                                           [SKEP_THRIFT_BYTE] = 1,
                                           [SKEP_THRIFT_I16] = 2,
                                           [SKEP_THRIFT_I32] = 4,
                                           [SKEP_THRIFT_I64] = 8};

    if (inside(parent, SKEP_THRIFT_STRUCT))
        skep_thrift_put_field(out, value->field_id, value->type);
    switch (value->type) {
    case SKEP_THRIFT_STRUCT:
        break;
    case SKEP_THRIFT_MAP:
        skep_thrift_put_map(out, value->items.key, value->items.element, value->items.count);
        break;
    case SKEP_THRIFT_LIST:
    case SKEP_THRIFT_SET:
        skep_thrift_put_list(out, value->items.element, value->items.count);
        break;
    case SKEP_THRIFT_STRING:
        skep_thrift_put_binary(out, value->string.data, value->string.length);
        break;
    case SKEP_THRIFT_UUID:
        skep_thrift_put_raw(out, value->string.data, value->string.length);
        break;
    case SKEP_THRIFT_DOUBLE:
        skep_thrift_put_double(out, value->real);
        break;
    default:
        skep_thrift_put_big_endian(out, (guint64)value->integer, integer_sizes[value->type]);
    }
}

const SkepThriftEncoding skep_thrift_binary_encoding = {begin_binary, end_with_stop};

enum {
    COMPACT_TRUE = 1,
    COMPACT_FALSE = 2,
    NIBBLE_MAX = 15,
};

static const guint8 compact_types[] = {
    [SKEP_THRIFT_BOOL] = COMPACT_TRUE,
    [SKEP_THRIFT_BYTE] = 3,
    [SKEP_THRIFT_I16] = 4,
    [SKEP_THRIFT_I32] = 5,
    [SKEP_THRIFT_I64] = 6,
    [SKEP_THRIFT_DOUBLE] = 7,
    [SKEP_THRIFT_STRING] = 8,
    [SKEP_THRIFT_LIST] = 9,
    [SKEP_THRIFT_SET] = 10,
    [SKEP_THRIFT_MAP] = 11,
    [SKEP_THRIFT_STRUCT] = 12,
    [SKEP_THRIFT_UUID] = 13,
};

static void put_zigzag(GString *out, gint64 value)
{
    skep_thrift_put_varint(out, (guint64)value << 1 ^ (value < 0 ? G_MAXUINT64 : 0));
}

static void begin_compact(GString *out, const SkepThriftLevel *parent, const SkepThriftValue *value)
{
    guint8 type = value->type == SKEP_THRIFT_BOOL && !value->integer ? COMPACT_FALSE : compact_types[value->type];
    bool is_field = inside(parent, SKEP_THRIFT_STRUCT);
    if (is_field) {
        int delta = value->field_id - parent->field_id;
        bool near = delta > 0 && delta <= NIBBLE_MAX;
        skep_thrift_put_byte(out, near ? delta << 4 | type : type);
        if (!near)
            put_zigzag(out, value->field_id);
    }
    switch (value->type) {
    case SKEP_THRIFT_STRUCT:
        break;
    case SKEP_THRIFT_MAP:
        skep_thrift_put_varint(out, value->items.count);
        if (value->items.count)
            skep_thrift_put_byte(out, compact_types[value->items.key] << 4 | compact_types[value->items.element]);
        break;
    case SKEP_THRIFT_LIST:
    case SKEP_THRIFT_SET:
        skep_thrift_put_byte(out, MIN(value->items.count, NIBBLE_MAX) << 4 | compact_types[value->items.element]);
        if (value->items.count >= NIBBLE_MAX)
            skep_thrift_put_varint(out, value->items.count);
        break;
    case SKEP_THRIFT_STRING:
        skep_thrift_put_varint(out, value->string.length);
        skep_thrift_put_raw(out, value->string.data, value->string.length);
        break;
    case SKEP_THRIFT_UUID:
        skep_thrift_put_raw(out, value->string.data, value->string.length);
        break;
    case SKEP_THRIFT_DOUBLE:
        skep_thrift_put_i64(out, (gint64)GUINT64_SWAP_LE_BE(value->integer));
        break;
    case SKEP_THRIFT_BOOL:
        if (!is_field)
            skep_thrift_put_byte(out, type);
        break;
    case SKEP_THRIFT_BYTE:
        skep_thrift_put_byte(out, (guint8)value->integer);
        break;
    default:
        put_zigzag(out, value->integer);
    }
}

const SkepThriftEncoding skep_thrift_compact_encoding = {begin_compact, end_with_stop};

static const char *const json_types[] = {
    [SKEP_THRIFT_UUID] = "uid",   [SKEP_THRIFT_STOP] = "str", [SKEP_THRIFT_BOOL] = "tf", [SKEP_THRIFT_BYTE] = "i8",
    [SKEP_THRIFT_I16] = "i16",    [SKEP_THRIFT_I32] = "i32",  [SKEP_THRIFT_I64] = "i64", [SKEP_THRIFT_DOUBLE] = "dbl",
    [SKEP_THRIFT_STRING] = "str", [SKEP_THRIFT_LIST] = "lst", [SKEP_THRIFT_SET] = "set", [SKEP_THRIFT_MAP] = "map",
    [SKEP_THRIFT_STRUCT] = "rec",
};

static void put_json_string(GString *out, SkepThriftString text)
{
    if (g_utf8_validate_len(text.data, text.length, NULL)) {
        skep_json_append_string(out, text.data, text.length);
        return;
    }
    g_autofree char *valid = g_utf8_make_valid(text.data, (gssize)text.length);
    skep_json_append_string(out, valid, strlen(valid));
}

/* Without printf where it can be, which would take most of the time of reading events. */
static void put_json_field(GString *out, bool first, const SkepThriftValue *value)
{
    if (!first)
        g_string_append_c(out, ',');
    g_string_append_c(out, '"');
    if (value->field_id >= 0 && value->field_id < 10)
        g_string_append_c(out, (char)('0' + value->field_id));
    else
        g_string_append_printf(out, "%d", value->field_id);
    g_string_append(g_string_append(g_string_append(out, "\":{\""), json_types[value->type]), "\":");
}

static void put_json_uuid(GString *out, const guint8 *bytes)
{
    for (int i = 0; i < SKEP_THRIFT_UUID_SIZE; i++)
        g_string_append_printf(out, "%s%02x", i == 0 ? "\"" : i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", bytes[i]);
    g_string_append_c(out, '"');
}

static void begin_json(GString *out, const SkepThriftLevel *parent, const SkepThriftValue *value)
{
    bool is_key = inside(parent, SKEP_THRIFT_MAP) && parent->passed % 2 == 0;
    if (inside(parent, SKEP_THRIFT_STRUCT))
        put_json_field(out, parent->passed == 0, value);
    else if (inside(parent, SKEP_THRIFT_MAP))
        g_string_append(out, !is_key ? ":" : parent->passed ? "," : "");
    else if (parent)
        g_string_append_c(out, ',');

    const char *quote = is_key ? "\"" : "";
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    switch (value->type) {
    case SKEP_THRIFT_STRUCT:
        g_string_append_c(out, '{');
        return;
    case SKEP_THRIFT_MAP:
        g_string_append_printf(out, "[\"%s\",\"%s\",%u,{", json_types[value->items.key],
                               json_types[value->items.element], value->items.count);
        return;
    case SKEP_THRIFT_LIST:
    case SKEP_THRIFT_SET:
        g_string_append_printf(out, "[\"%s\",%u", json_types[value->items.element], value->items.count);
        return;
    case SKEP_THRIFT_STRING:
        put_json_string(out, value->string);
        break;
    case SKEP_THRIFT_UUID:
        put_json_uuid(out, (const guint8 *)value->string.data);
        break;
    case SKEP_THRIFT_DOUBLE:
        if (isfinite(value->real))
            g_string_append_printf(out, "%s%s%s", quote, g_ascii_dtostr(digits, sizeof digits, value->real), quote);
        else
            g_string_append(out, isnan(value->real) ? "\"NaN\"" : value->real < 0 ? "\"-Infinity\"" : "\"Infinity\"");
        break;
    default:
        g_string_append_printf(out, "%s%" G_GINT64_FORMAT "%s", quote, value->integer, quote);
    }
    if (inside(parent, SKEP_THRIFT_STRUCT))
        g_string_append_c(out, '}');
}

static void end_json(GString *out, const SkepThriftLevel *parent, SkepThriftType container)
{
    g_string_append(out, container == SKEP_THRIFT_STRUCT ? "}" : container == SKEP_THRIFT_MAP ? "}]" : "]");
    if (inside(parent, SKEP_THRIFT_STRUCT))
        g_string_append_c(out, '}');
}

const SkepThriftEncoding skep_thrift_json_encoding = {begin_json, end_json};
