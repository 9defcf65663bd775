/* Reads and writes the generated structs, in memory and in the binary protocol. */
#pragma once

#include <thrift/c_glib/protocol/thrift_protocol.h>
#include <thrift/c_glib/thrift_struct.h>

#include "common/thrift_cursor.h"

/* An empty struct takes one byte on the wire and up to a few kilobytes once decoded. */
#define SKEP_THRIFT_MAX_STRUCTS 1000000
#define SKEP_THRIFT_MAX_ELEMENTS 10000000
#define SKEP_THRIFT_MAX_DECODED ((size_t)1 << 30)

/* Memory for decoded messages, which any threads may share. Sizes are estimates, made before allocating. */
typedef struct {
    size_t most_each;
    size_t free_each; /* what a message may take whatever the others hold */
    size_t most_lent; /* beyond that, to all together */
    gsize lent;
} SkepThriftRoom;

/* What one message holds of a room. Start with only `room` set, and clear it after freeing the message. */
typedef struct {
    SkepThriftRoom *room;
    size_t borrowed;
} SkepThriftLoan;

void skep_thrift_loan_clear(SkepThriftLoan *loan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SkepThriftLoan, skep_thrift_loan_clear)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThriftStruct, g_object_unref)

/* For a variable of any generated type: `SKEP_THRIFT_AUTO HmsRole *role = g_object_new(HMS_TYPE_ROLE, NULL);` */
#define SKEP_THRIFT_AUTO __attribute__((cleanup(skep_thrift_clear)))

static inline void skep_thrift_clear(void *object_pointer)
{
    g_clear_object((GObject **)object_pointer);
}

/* Sets an optional field of a generated struct, which then owns `value`. */
#define SKEP_THRIFT_SET(object, field, value) ((object)->field = (value), (object)->__isset_##field = TRUE)

/* Copies a string into an optional field, or leaves the field unset for NULL. */
#define SKEP_THRIFT_SET_STRING(object, field, text)                                                                    \
    ((object)->__isset_##field = ((object)->field = g_strdup(text)) != NULL)

/* A new struct of this type. Fails with DAMAGED, with INVALID_INPUT for a string that holds a NUL or is not UTF-8,
 * and with LIMIT if it holds more structs or elements, or would take more memory, than the limits above. */
gpointer skep_thrift_decode(GType type, const void *data, size_t size, GError **error);

/* The same in either protocol, with memory from a room. Fails with UNAVAILABLE if other messages hold too much. */
gpointer skep_thrift_decode_within(GType type, SkepThriftCursor in, SkepThriftLoan *loan, GError **error);

/* Appends any generated struct that holds no partitions. */
void skep_thrift_encode(GString *out, gconstpointer object);

/* For structs that read themselves by hand. As with the cursor, a fault sticks and later reads give empty values. */
SkepThriftCursor *skep_thrift_protocol_cursor(ThriftProtocol *protocol);
char *skep_thrift_protocol_read_text(ThriftProtocol *protocol, SkepThriftType type);

/* Counts a container against the limits, and empties it if it is past them. */
SkepThriftItems skep_thrift_protocol_admit(ThriftProtocol *protocol, SkepThriftItems items);
