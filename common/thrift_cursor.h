/* A bounded reader of Thrift values, in the binary or the compact protocol. It allocates nothing.
 *
 * The first fault sticks: later reads give zeroes and loops end, so a caller checks once, when it is done.
 *
 *     SkepThriftCursor in = skep_thrift_cursor(SKEP_THRIFT_COMPACT, bytes, size);
 *     for (SkepThriftField field = {0}; skep_thrift_next_field(&in, &field);) {
 *         if (field.id == 3)
 *             rows = skep_thrift_read_integer(&in, field.type);
 *         else
 *             skep_thrift_skip(&in, field.type);
 *     }
 *     return skep_thrift_check(&in, error);
 *
 * Each read takes the type that the input declared, and is a fault if that is not a type it reads. */
#pragma once

#include "common/error.h"

#define SKEP_THRIFT_MAX_DEPTH 64

typedef enum {
    SKEP_THRIFT_BINARY,
    SKEP_THRIFT_COMPACT,
} SkepThriftProtocol;

/* Numbered as in the binary protocol. */
typedef enum {
    SKEP_THRIFT_STOP = 0,
    SKEP_THRIFT_BOOL = 2,
    SKEP_THRIFT_BYTE = 3,
    SKEP_THRIFT_DOUBLE = 4,
    SKEP_THRIFT_I16 = 6,
    SKEP_THRIFT_I32 = 8,
    SKEP_THRIFT_I64 = 10,
    SKEP_THRIFT_STRING = 11,
    SKEP_THRIFT_STRUCT = 12,
    SKEP_THRIFT_MAP = 13,
    SKEP_THRIFT_SET = 14,
    SKEP_THRIFT_LIST = 15,
    SKEP_THRIFT_UUID = 16, /* only ever passed over */
} SkepThriftType;

#define SKEP_THRIFT_UUID_SIZE 16

static inline bool skep_thrift_is_container(SkepThriftType type)
{
    return type >= SKEP_THRIFT_STRUCT && type <= SKEP_THRIFT_LIST;
}

typedef enum {
    SKEP_THRIFT_OK,
    SKEP_THRIFT_TRUNCATED,
    SKEP_THRIFT_MALFORMED,
    SKEP_THRIFT_TOO_DEEP,
} SkepThriftFault;

typedef struct {
    const guint8 *at;
    const guint8 *end;
    SkepThriftProtocol protocol;
    SkepThriftFault fault;
    int depth;         /* how much of the nesting limit is used up before a skip starts */
    guint8 field_bool; /* the compact protocol keeps a field's boolean in its header */
    guint64 missing;   /* if truncated, at least this many more bytes were needed */
} SkepThriftCursor;

typedef struct {
    int id;
    SkepThriftType type;
} SkepThriftField;

/* Borrowed from the input, and not terminated. */
typedef struct {
    const char *data;
    size_t length;
} SkepThriftString;

/* The header of a list, set or map. `count` never exceeds the bytes left, and is 0 after a fault. */
typedef struct {
    guint32 count;
    SkepThriftType element; /* a map's values */
    SkepThriftType key;     /* maps only */
} SkepThriftItems;

static inline SkepThriftCursor skep_thrift_cursor(SkepThriftProtocol protocol, const void *data, size_t size)
{
    const guint8 *start = data ? data : (const void *)"";
    return (SkepThriftCursor){.at = start, .end = start + size, .protocol = protocol};
}

/* Reads the header of a struct's next field; false at the struct's end. `field` starts zeroed for each struct. */
bool skep_thrift_next_field(SkepThriftCursor *in, SkepThriftField *field);

bool skep_thrift_read_bool(SkepThriftCursor *in, SkepThriftType type);

/* An integer of any width. */
gint64 skep_thrift_read_integer(SkepThriftCursor *in, SkepThriftType type);
double skep_thrift_read_double(SkepThriftCursor *in, SkepThriftType type);
SkepThriftString skep_thrift_read_string(SkepThriftCursor *in, SkepThriftType type);

/* A list or a set. */
SkepThriftItems skep_thrift_read_list(SkepThriftCursor *in, SkepThriftType type);
SkepThriftItems skep_thrift_read_map(SkepThriftCursor *in, SkepThriftType type);

/* Call before reading a struct's fields: a fault, and false, unless `type` is a struct. */
bool skep_thrift_enter_struct(SkepThriftCursor *in, SkepThriftType type);

/* Passes over one value, nested at most SKEP_THRIFT_MAX_DEPTH deep. */
void skep_thrift_skip(SkepThriftCursor *in, SkepThriftType type);

/* What the protocols are made of, for reading message headers. `read_bytes` is NULL after a fault. */
const guint8 *skep_thrift_read_bytes(SkepThriftCursor *in, guint64 size);
guint64 skep_thrift_read_varint(SkepThriftCursor *in);

/* Records a fault, unless there is one already. */
void skep_thrift_set_fault(SkepThriftCursor *in, SkepThriftFault fault);

/* Fails with DAMAGED if there was a fault. */
bool skep_thrift_check(const SkepThriftCursor *in, GError **error);
