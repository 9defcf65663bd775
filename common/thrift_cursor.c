#include "common/thrift_cursor.h"

#include <string.h>

enum {
    COMPACT_TRUE = 1,
    COMPACT_LONG_LIST = 15,
};

void skep_thrift_set_fault(SkepThriftCursor *in, SkepThriftFault fault)
{
    if (!in->fault)
        in->fault = fault;
    in->at = in->end;
}

static inline bool has_bytes(SkepThriftCursor *in, guint64 size)
{
    guint64 left = (guint64)(in->end - in->at);
    if (G_LIKELY(size <= left))
        return true;
    if (!in->fault)
        in->missing = size - left;
    skep_thrift_set_fault(in, SKEP_THRIFT_TRUNCATED);
    return false;
}

static inline bool expect(SkepThriftCursor *in, bool condition)
{
    if (G_UNLIKELY(!condition))
        skep_thrift_set_fault(in, SKEP_THRIFT_MALFORMED);
    return !in->fault;
}

const guint8 *skep_thrift_read_bytes(SkepThriftCursor *in, guint64 size)
{
    if (!has_bytes(in, size) || in->fault)
        return NULL;
    in->at += size;
    return in->at - size;
}

static inline guint8 read_byte(SkepThriftCursor *in)
{
    return has_bytes(in, 1) ? *in->at++ : 0;
}

static inline guint64 read_big_endian(SkepThriftCursor *in, size_t size)
{
    guint64 value = 0;
    if (has_bytes(in, size)) {
        memcpy((guint8 *)&value + sizeof value - size, in->at, size);
        in->at += size;
    }
    return GUINT64_FROM_BE(value);
}

guint64 skep_thrift_read_varint(SkepThriftCursor *in)
{
    guint64 value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
        guint8 byte = read_byte(in);
        value |= (guint64)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return in->fault ? 0 : value;
    }
    skep_thrift_set_fault(in, SKEP_THRIFT_MALFORMED);
    return 0;
}

static inline gint64 read_zigzag(SkepThriftCursor *in)
{
    guint64 value = skep_thrift_read_varint(in);
    return (gint64)(value >> 1) ^ -(gint64)(value & 1);
}

static inline guint32 read_size(SkepThriftCursor *in)
{
    guint64 size = in->protocol == SKEP_THRIFT_COMPACT ? skep_thrift_read_varint(in) : read_big_endian(in, 4);
    return expect(in, size <= G_MAXINT32) ? (guint32)size : 0;
}

static inline SkepThriftType decode_type(SkepThriftCursor *in, guint8 code)
{
    static const guint8 types[][SKEP_THRIFT_UUID + 1] = {
        [SKEP_THRIFT_BINARY] = {0, 0, SKEP_THRIFT_BOOL, SKEP_THRIFT_BYTE, SKEP_THRIFT_DOUBLE, 0, SKEP_THRIFT_I16, 0,
                                SKEP_THRIFT_I32, 0, SKEP_THRIFT_I64, SKEP_THRIFT_STRING, SKEP_THRIFT_STRUCT,
                                SKEP_THRIFT_MAP, SKEP_THRIFT_SET, SKEP_THRIFT_LIST, SKEP_THRIFT_UUID},
        [SKEP_THRIFT_COMPACT] = {0, SKEP_THRIFT_BOOL, SKEP_THRIFT_BOOL, SKEP_THRIFT_BYTE, SKEP_THRIFT_I16,
                                 SKEP_THRIFT_I32, SKEP_THRIFT_I64, SKEP_THRIFT_DOUBLE, SKEP_THRIFT_STRING,
                                 SKEP_THRIFT_LIST, SKEP_THRIFT_SET, SKEP_THRIFT_MAP, SKEP_THRIFT_STRUCT,
                                 SKEP_THRIFT_UUID},
    };
    return code <= SKEP_THRIFT_UUID ? types[in->protocol][code] : SKEP_THRIFT_STOP;
}

bool skep_thrift_next_field(SkepThriftCursor *in, SkepThriftField *field)
{
    guint8 header = read_byte(in);
    if (header == SKEP_THRIFT_STOP)
        return false;
    if (in->protocol == SKEP_THRIFT_BINARY) {
        field->type = decode_type(in, header);
        field->id = (gint16)read_big_endian(in, 2);
    } else {
        field->type = decode_type(in, header & 0x0f);
        field->id = (gint16)(header >> 4 ? field->id + (header >> 4) : read_zigzag(in));
        in->field_bool = field->type == SKEP_THRIFT_BOOL ? header & 0x0f : 0;
    }
    return expect(in, field->type != SKEP_THRIFT_STOP);
}

bool skep_thrift_read_bool(SkepThriftCursor *in, SkepThriftType type)
{
    if (!expect(in, type == SKEP_THRIFT_BOOL))
        return false;
    guint8 value = in->field_bool ? in->field_bool : read_byte(in);
    in->field_bool = 0;
    return in->protocol == SKEP_THRIFT_COMPACT ? value == COMPACT_TRUE : value != 0;
}

gint64 skep_thrift_read_integer(SkepThriftCursor *in, SkepThriftType type)
{
    bool compact = in->protocol == SKEP_THRIFT_COMPACT;
    switch (type) {
    case SKEP_THRIFT_BYTE:
        return (gint8)read_byte(in);
    case SKEP_THRIFT_I16:
        return (gint16)(compact ? read_zigzag(in) : (gint64)read_big_endian(in, 2));
    case SKEP_THRIFT_I32:
        return (gint32)(compact ? read_zigzag(in) : (gint64)read_big_endian(in, 4));
    case SKEP_THRIFT_I64:
        return compact ? read_zigzag(in) : (gint64)read_big_endian(in, 8);
    default:
        skep_thrift_set_fault(in, SKEP_THRIFT_MALFORMED);
        return 0;
    }
}

double skep_thrift_read_double(SkepThriftCursor *in, SkepThriftType type)
{
    guint64 bits = expect(in, type == SKEP_THRIFT_DOUBLE) ? read_big_endian(in, 8) : 0;
    if (in->protocol == SKEP_THRIFT_COMPACT)
        bits = GUINT64_SWAP_LE_BE(bits);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

SkepThriftString skep_thrift_read_string(SkepThriftCursor *in, SkepThriftType type)
{
    guint32 length = expect(in, type == SKEP_THRIFT_STRING) ? read_size(in) : 0;
    const char *data = (const char *)skep_thrift_read_bytes(in, length);
    return data ? (SkepThriftString){data, length} : (SkepThriftString){"", 0};
}

/* Every value takes at least a byte, so a count can be checked before anyone allocates for it. */
static SkepThriftItems checked_items(SkepThriftCursor *in, SkepThriftItems items)
{
    if (!expect(in, !items.count || items.element) || !has_bytes(in, items.count))
        items.count = 0;
    return items;
}

SkepThriftItems skep_thrift_read_list(SkepThriftCursor *in, SkepThriftType type)
{
    expect(in, type == SKEP_THRIFT_LIST || type == SKEP_THRIFT_SET);
    guint8 header = read_byte(in);
    bool compact = in->protocol == SKEP_THRIFT_COMPACT;
    SkepThriftItems items = {.element = decode_type(in, compact ? header & 0x0f : header)};
    items.count = compact && header >> 4 != COMPACT_LONG_LIST ? (guint32)(header >> 4) : read_size(in);
    return checked_items(in, items);
}

SkepThriftItems skep_thrift_read_map(SkepThriftCursor *in, SkepThriftType type)
{
    expect(in, type == SKEP_THRIFT_MAP);
    SkepThriftItems items = {0};
    if (in->protocol == SKEP_THRIFT_COMPACT) {
        items.count = read_size(in);
        guint8 types = items.count ? read_byte(in) : 0;
        items.key = decode_type(in, types >> 4);
        items.element = decode_type(in, types & 0x0f);
    } else {
        items.key = decode_type(in, read_byte(in));
        items.element = decode_type(in, read_byte(in));
        items.count = read_size(in);
    }
    expect(in, !items.count || items.key);
    return checked_items(in, items);
}

bool skep_thrift_enter_struct(SkepThriftCursor *in, SkepThriftType type)
{
    return expect(in, type == SKEP_THRIFT_STRUCT);
}

static void skip_container(SkepThriftCursor *in, SkepThriftType type, int depth);

static inline void skip_value(SkepThriftCursor *in, SkepThriftType type, int depth)
{
    if (type == SKEP_THRIFT_STRING)
        skep_thrift_read_bytes(in, read_size(in));
    else if (skep_thrift_is_container(type))
        skip_container(in, type, depth + 1);
    else if (type == SKEP_THRIFT_BOOL)
        skep_thrift_read_bool(in, type);
    else if (type == SKEP_THRIFT_DOUBLE)
        skep_thrift_read_bytes(in, sizeof(double));
    else if (type == SKEP_THRIFT_UUID)
        skep_thrift_read_bytes(in, SKEP_THRIFT_UUID_SIZE);
    else
        skep_thrift_read_integer(in, type);
}

static void skip_container(SkepThriftCursor *in, SkepThriftType type, int depth)
{
    if (depth > SKEP_THRIFT_MAX_DEPTH) {
        skep_thrift_set_fault(in, SKEP_THRIFT_TOO_DEEP);
    } else if (type == SKEP_THRIFT_STRUCT) {
        for (SkepThriftField field = {0}; skep_thrift_next_field(in, &field);)
            skip_value(in, field.type, depth);
    } else {
        bool map = type == SKEP_THRIFT_MAP;
        SkepThriftItems items = map ? skep_thrift_read_map(in, type) : skep_thrift_read_list(in, type);
        for (guint32 i = 0; i < items.count && !in->fault; i++) {
            if (map)
                skip_value(in, items.key, depth);
            skip_value(in, items.element, depth);
        }
    }
}

void skep_thrift_skip(SkepThriftCursor *in, SkepThriftType type)
{
    skip_value(in, type, in->depth);
}

bool skep_thrift_check(const SkepThriftCursor *in, GError **error)
{
    switch (in->fault) {
    case SKEP_THRIFT_OK:
        return true;
    case SKEP_THRIFT_TRUNCATED:
        return skep_fail(error, SKEP_ERROR_DAMAGED, "the Thrift data ends in the middle of a value");
    case SKEP_THRIFT_TOO_DEEP:
        return skep_fail(error, SKEP_ERROR_DAMAGED, "the Thrift data is nested more than %d levels deep",
                         SKEP_THRIFT_MAX_DEPTH);
    default:
        return skep_fail(error, SKEP_ERROR_DAMAGED, "the Thrift data holds an impossible type or size");
    }
}
