/* Walks one struct as its bytes arrive, with no schema: to find its end and check it, or to rewrite it in another
 * protocol on the way. Time is linear however the bytes are cut up, and memory is fixed. */
#pragma once

#include "common/thrift_cursor.h"

/* A struct, list, set or map that the walk is inside. */
typedef struct {
    SkepThriftType type;
    SkepThriftItems items;
    guint32 passed; /* fields, elements, or keys and values */
    int field_id;   /* of the last field passed */
} SkepThriftLevel;

/* A whole scalar, or the start of a container. */
typedef struct {
    SkepThriftType type;
    int field_id; /* if its parent is a struct */
    union {
        gint64 integer; /* booleans too */
        double real;
        SkepThriftString string;
        SkepThriftItems items;
    };
} SkepThriftValue;

/* `parent` is NULL for the outermost struct. In `begin` it does not count the value yet; in `end` it does. */
typedef struct {
    void (*begin)(GString *out, const SkepThriftLevel *parent, const SkepThriftValue *value);
    void (*end)(GString *out, const SkepThriftLevel *parent, SkepThriftType container);
} SkepThriftEncoding;

extern const SkepThriftEncoding skep_thrift_binary_encoding;
extern const SkepThriftEncoding skep_thrift_compact_encoding;

/* Thrift's JSON protocol. Without a schema, every string is taken for text. */
extern const SkepThriftEncoding skep_thrift_json_encoding;

/* Start with all zero, but for the fields up to `started` if the struct is to be rewritten. */
typedef struct {
    const SkepThriftEncoding *encoding;
    GString *out;
    void (*rewrite)(gpointer data, const SkepThriftLevel *parent, SkepThriftValue *value); /* may change a string */
    gpointer rewrite_data;
    bool started;
    int depth;
    SkepThriftLevel levels[SKEP_THRIFT_MAX_DEPTH];
} SkepThriftWalker;

/* Takes all it can from `in`, and returns whether the struct has ended. If not, `in` has a fault and stands at the
 * first byte not taken. After SKEP_THRIFT_TRUNCATED, call again with a new cursor that starts there. */
bool skep_thrift_walk(SkepThriftWalker *walker, SkepThriftCursor *in);

/* Appends a whole struct in another encoding. */
bool skep_thrift_transcode(SkepThriftCursor in, const SkepThriftEncoding *encoding, GString *out, GError **error);

/* A well-formed binary struct in Thrift's JSON protocol, as notification messages hold them. */
char *skep_thrift_to_json(const void *data, size_t size);
