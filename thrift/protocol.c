/* A ThriftProtocol over the bounded cursor. The library's own reads through a transport that spins on truncated
 * input, and believes the sizes it is told.
 *
 * Reading a value never fails, because generated code leaks on several of its error paths. After a fault every read
 * gives an empty value, the generated code runs out, and the fault is reported at the end. */
#include "thrift/protocol.h"

#include "thrift/bound/skip.h"
#include "thrift/writer.h"

#define QUOTED_BYTES 60

/* Real structs hold names and values, so a message of many that are shorter than this can only be meant to fill memory.
 */
#define LEAST_BYTES_PER_STRUCT 12
#define FREE_STRUCTS 10000

typedef struct {
    ThriftProtocol parent;
    GString *out;
    SkepThriftCursor in;
    GError *refusal;
    guint64 structs;
    guint64 most_structs;
    guint64 elements;
} SkepProtocol;

typedef ThriftProtocolClass SkepProtocolClass;

GType skep_protocol_get_type(void);
G_DEFINE_TYPE(SkepProtocol, skep_protocol, THRIFT_TYPE_PROTOCOL)

SkepThriftCursor *skep_thrift_protocol_cursor(ThriftProtocol *protocol)
{
    return &((SkepProtocol *)protocol)->in;
}

#define IN(protocol) skep_thrift_protocol_cursor(protocol)
#define OUT(protocol) (((SkepProtocol *)(protocol))->out)

char *skep_thrift_protocol_read_text(ThriftProtocol *protocol, SkepThriftType type)
{
    SkepProtocol *self = (SkepProtocol *)protocol;
    SkepThriftString text = skep_thrift_read_string(&self->in, type);
    const char *bad;
    if (G_UNLIKELY(!g_utf8_validate_len(text.data, text.length, &bad))) {
        g_autofree char *start = g_utf8_make_valid(text.data, MIN(bad - text.data, QUOTED_BYTES));
        g_set_error(&self->refusal, SKEP_ERROR, SKEP_ERROR_INVALID_INPUT, "the string that starts '%s' %s at byte %td",
                    start, *bad ? "is not valid UTF-8" : "holds a NUL character", bad - text.data);
        skep_thrift_set_fault(&self->in, SKEP_THRIFT_MALFORMED);
        return g_strdup("");
    }
    char *copy = g_malloc(text.length + 1);
    memcpy(copy, text.data, text.length);
    copy[text.length] = '\0';
    return copy;
}

SkepThriftItems skep_thrift_protocol_admit(ThriftProtocol *protocol, SkepThriftItems items)
{
    SkepProtocol *self = (SkepProtocol *)protocol;
    self->elements += items.count;
    guint64 structs = self->structs + (items.element == SKEP_THRIFT_STRUCT ? items.count : 0);
    if (self->in.fault || (self->elements <= SKEP_THRIFT_MAX_ELEMENTS && structs <= self->most_structs))
        return items;
    if (self->elements > SKEP_THRIFT_MAX_ELEMENTS || structs > SKEP_THRIFT_MAX_STRUCTS)
        g_set_error(&self->refusal, SKEP_ERROR, SKEP_ERROR_LIMIT,
                    "the message holds more than %d structs or %d elements; send it in smaller batches",
                    SKEP_THRIFT_MAX_STRUCTS, SKEP_THRIFT_MAX_ELEMENTS);
    else
        g_set_error(&self->refusal, SKEP_ERROR, SKEP_ERROR_LIMIT,
                    "the message holds more than %d structs that are all but empty", FREE_STRUCTS);
    skep_thrift_set_fault(&self->in, SKEP_THRIFT_MALFORMED);
    items.count = 0;
    return items;
}

gint32 skep_thrift_protocol_skip(ThriftProtocol *protocol, ThriftType type, G_GNUC_UNUSED GError **error)
{
    skep_thrift_skip(IN(protocol), (SkepThriftType)type);
    return 0;
}

static gint32 do_nothing(G_GNUC_UNUSED ThriftProtocol *protocol, G_GNUC_UNUSED GError **error)
{
    return 0;
}

/* Structs are counted here, since generated code ignores the type that a list declares. Failing ends its loop. */
static gint32 read_struct_begin(ThriftProtocol *protocol, G_GNUC_UNUSED gchar **name, G_GNUC_UNUSED GError **error)
{
    ((SkepProtocol *)protocol)->structs++;
    skep_thrift_protocol_admit(protocol, (SkepThriftItems){0});
    return IN(protocol)->fault ? -1 : 0;
}

static gint32 read_field_begin(ThriftProtocol *protocol, G_GNUC_UNUSED gchar **name, ThriftType *type, gint16 *id,
                               G_GNUC_UNUSED GError **error)
{
    SkepThriftField field = {0};
    *type = skep_thrift_next_field(IN(protocol), &field) ? (ThriftType)field.type : T_STOP;
    *id = (gint16)field.id;
    return 0;
}

static gint32 read_map_begin(ThriftProtocol *protocol, ThriftType *key, ThriftType *value, guint32 *size,
                             G_GNUC_UNUSED GError **error)
{
    SkepThriftItems items = skep_thrift_protocol_admit(protocol, skep_thrift_read_map(IN(protocol), SKEP_THRIFT_MAP));
    *key = (ThriftType)items.key;
    *value = (ThriftType)items.element;
    *size = items.count;
    return 0;
}

static gint32 read_list_begin(ThriftProtocol *protocol, ThriftType *element, guint32 *size,
                              G_GNUC_UNUSED GError **error)
{
    SkepThriftItems items = skep_thrift_protocol_admit(protocol, skep_thrift_read_list(IN(protocol), SKEP_THRIFT_LIST));
    *element = (ThriftType)items.element;
    *size = items.count;
    return 0;
}

static gint32 read_binary(ThriftProtocol *protocol, gpointer *data, guint32 *size, G_GNUC_UNUSED GError **error)
{
    SkepThriftString bytes = skep_thrift_read_string(IN(protocol), SKEP_THRIFT_STRING);
    *data = g_memdup2(bytes.data, bytes.length);
    *size = (guint32)bytes.length;
    return 0;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot be parenthesised */
#define DEFINE_READ(name, Type, expression)                                                                            \
    static gint32 name(ThriftProtocol *protocol, Type *value, G_GNUC_UNUSED GError **error)                            \
    {                                                                                                                  \
        *value = (Type)(expression);                                                                                   \
        return 0;                                                                                                      \
    }

#define DEFINE_WRITE(name, Type, statement)                                                                            \
    static gint32 name(ThriftProtocol *protocol, Type value, G_GNUC_UNUSED GError **error)                             \
    {                                                                                                                  \
        statement;                                                                                                     \
        return 0;                                                                                                      \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_READ(read_bool, gboolean, skep_thrift_read_bool(IN(protocol), SKEP_THRIFT_BOOL))
DEFINE_READ(read_byte, gint8, skep_thrift_read_integer(IN(protocol), SKEP_THRIFT_BYTE))
DEFINE_READ(read_i16, gint16, skep_thrift_read_integer(IN(protocol), SKEP_THRIFT_I16))
DEFINE_READ(read_i32, gint32, skep_thrift_read_integer(IN(protocol), SKEP_THRIFT_I32))
DEFINE_READ(read_i64, gint64, skep_thrift_read_integer(IN(protocol), SKEP_THRIFT_I64))
DEFINE_READ(read_double, gdouble, skep_thrift_read_double(IN(protocol), SKEP_THRIFT_DOUBLE))
DEFINE_READ(read_string, gchar *, skep_thrift_protocol_read_text(protocol, SKEP_THRIFT_STRING))

DEFINE_WRITE(write_bool, gboolean, skep_thrift_put_byte(OUT(protocol), value != 0))
DEFINE_WRITE(write_byte, gint8, skep_thrift_put_byte(OUT(protocol), (guint8)value))
DEFINE_WRITE(write_i16, gint16, skep_thrift_put_big_endian(OUT(protocol), (guint16)value, 2))
DEFINE_WRITE(write_i32, gint32, skep_thrift_put_i32(OUT(protocol), value))
DEFINE_WRITE(write_i64, gint64, skep_thrift_put_i64(OUT(protocol), value))
DEFINE_WRITE(write_double, gdouble, skep_thrift_put_double(OUT(protocol), value))
DEFINE_WRITE(write_string, const gchar *, skep_thrift_put_string(OUT(protocol), value))

static gint32 write_struct_begin(G_GNUC_UNUSED ThriftProtocol *protocol, G_GNUC_UNUSED const gchar *name,
                                 G_GNUC_UNUSED GError **error)
{
    return 0;
}

static gint32 write_field_begin(ThriftProtocol *protocol, G_GNUC_UNUSED const gchar *name, ThriftType type, gint16 id,
                                G_GNUC_UNUSED GError **error)
{
    skep_thrift_put_field(OUT(protocol), id, (SkepThriftType)type);
    return 0;
}

static gint32 write_field_stop(ThriftProtocol *protocol, G_GNUC_UNUSED GError **error)
{
    skep_thrift_put_stop(OUT(protocol));
    return 0;
}

static gint32 write_map_begin(ThriftProtocol *protocol, ThriftType key, ThriftType value, guint32 size,
                              G_GNUC_UNUSED GError **error)
{
    skep_thrift_put_map(OUT(protocol), (SkepThriftType)key, (SkepThriftType)value, size);
    return 0;
}

static gint32 write_list_begin(ThriftProtocol *protocol, ThriftType element, guint32 size, G_GNUC_UNUSED GError **error)
{
    skep_thrift_put_list(OUT(protocol), (SkepThriftType)element, size);
    return 0;
}

static gint32 write_binary(ThriftProtocol *protocol, gpointer data, guint32 size, G_GNUC_UNUSED GError **error)
{
    skep_thrift_put_binary(OUT(protocol), data, size);
    return 0;
}

static void skep_protocol_init(G_GNUC_UNUSED SkepProtocol *self)
{
}

static void skep_protocol_class_init(SkepProtocolClass *class)
{
    class->read_struct_begin = read_struct_begin;
    class->read_field_begin = read_field_begin;
    class->read_map_begin = read_map_begin;
    class->read_list_begin = class->read_set_begin = read_list_begin;
    class->read_struct_end = class->read_field_end = do_nothing;
    class->read_map_end = class->read_list_end = class->read_set_end = do_nothing;
    class->read_bool = read_bool;
    class->read_byte = read_byte;
    class->read_i16 = read_i16;
    class->read_i32 = read_i32;
    class->read_i64 = read_i64;
    class->read_double = read_double;
    class->read_string = read_string;
    class->read_binary = read_binary;

    class->write_struct_begin = write_struct_begin;
    class->write_field_begin = write_field_begin;
    class->write_field_stop = write_field_stop;
    class->write_map_begin = write_map_begin;
    class->write_list_begin = class->write_set_begin = write_list_begin;
    class->write_struct_end = class->write_field_end = do_nothing;
    class->write_map_end = class->write_list_end = class->write_set_end = do_nothing;
    class->write_bool = write_bool;
    class->write_byte = write_byte;
    class->write_i16 = write_i16;
    class->write_i32 = write_i32;
    class->write_i64 = write_i64;
    class->write_double = write_double;
    class->write_string = write_string;
    class->write_binary = write_binary;
}

gpointer skep_thrift_decode(GType type, const void *data, size_t size, GError **error)
{
    SKEP_THRIFT_AUTO SkepProtocol *protocol = g_object_new(skep_protocol_get_type(), NULL);
    protocol->in = skep_thrift_cursor(SKEP_THRIFT_BINARY, data, size);
    protocol->most_structs = MIN(SKEP_THRIFT_MAX_STRUCTS, FREE_STRUCTS + size / LEAST_BYTES_PER_STRUCT);
    g_autoptr(ThriftStruct) object = g_object_new(type, NULL);
    thrift_struct_read(object, &protocol->parent, NULL);
    if (protocol->refusal) {
        g_propagate_error(error, protocol->refusal);
        return NULL;
    }
    return skep_thrift_check(&protocol->in, error) ? g_steal_pointer(&object) : NULL;
}

void skep_thrift_encode(GString *out, gconstpointer object)
{
    SKEP_THRIFT_AUTO SkepProtocol *protocol = g_object_new(skep_protocol_get_type(), NULL);
    protocol->out = out;
    thrift_struct_write((ThriftStruct *)object, &protocol->parent, NULL);
}
