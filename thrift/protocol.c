/* A ThriftProtocol over the bounded cursor. The library's own reads through a transport that spins on truncated
 * input, and believes the sizes it is told.
 *
 * Reading a value never fails, because generated code leaks on several of its error paths. After a fault every read
 * gives an empty value, the generated code runs out, and the fault is reported at the end. */
#include "thrift/protocol.h"

#include "thrift/bound/skip.h"
#include "thrift/walker.h"
#include "thrift/writer.h"

#define QUOTED_BYTES 60

/* Real structs hold names and values, so a message of many that are shorter than this can only be meant to fill memory.
 */
#define LEAST_BYTES_PER_STRUCT 12
#define FREE_STRUCTS 10000

/* About what glibc and GLib spend on each of these, besides its content. */
#define BLOCK_COST 24
#define ELEMENT_COST 16
#define ENTRY_COST 40
#define LIST_COST 48
#define MAP_COST 300
#define HAND_READ_COST 512 /* a partition, which has no properties to show what it holds */

#define LOAN_STEP ((size_t)1 << 16)

typedef struct {
    ThriftProtocol parent;
    GString *out;
    SkepThriftCursor in;
    GError *refusal;
    guint64 structs;
    guint64 most_structs;
    guint64 elements;
    size_t memory;
    size_t memory_allowed;
    SkepThriftLoan *loan;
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

void skep_thrift_loan_clear(SkepThriftLoan *loan)
{
    g_atomic_pointer_add(&loan->room->lent, -(gssize)loan->borrowed);
    loan->borrowed = 0;
}

static bool borrow(SkepProtocol *self)
{
    SkepThriftRoom *room = self->loan->room;
    if (self->memory > room->most_each) {
        g_autofree char *limit = g_format_size_full(room->most_each, G_FORMAT_SIZE_IEC_UNITS);
        return skep_fail(&self->refusal, SKEP_ERROR_LIMIT,
                         "the message would take more than %s of memory; send it in smaller batches", limit);
    }
    size_t more = MIN(self->memory + LOAN_STEP, room->most_each) - self->memory_allowed;
    self->memory_allowed += more;
    self->loan->borrowed += more;
    return (size_t)g_atomic_pointer_add(&room->lent, (gssize)more) + more <= room->most_lent ||
           skep_fail(&self->refusal, SKEP_ERROR_UNAVAILABLE, "other large calls hold the server's memory; try again");
}

/* False if the message is past reading. */
static bool spend(SkepProtocol *self, size_t bytes)
{
    self->memory += bytes;
    if (G_UNLIKELY(self->memory > self->memory_allowed) && !self->in.fault && !borrow(self))
        skep_thrift_set_fault(&self->in, SKEP_THRIFT_MALFORMED);
    return !self->in.fault;
}

GQuark skep_struct_cost_quark(void);
G_DEFINE_QUARK(skep_struct_cost, skep_struct_cost)

/* A new struct has an empty one of each struct, list and map that it may hold, and so on down. */
static size_t struct_cost(GType type)
{
    size_t cost = GPOINTER_TO_SIZE(g_type_get_qdata(type, skep_struct_cost_quark()));
    if (cost)
        return cost;
    g_autoptr(GTypeClass) class = g_type_class_ref(type);
    unsigned count;
    g_autofree GParamSpec **fields = g_object_class_list_properties((GObjectClass *)class, &count);
    GTypeQuery query;
    g_type_query(type, &query);
    cost = count ? BLOCK_COST + query.instance_size : HAND_READ_COST;
    for (unsigned i = 0; i < count; i++) {
        if (G_IS_PARAM_SPEC_OBJECT(fields[i]))
            cost += struct_cost(fields[i]->value_type);
        else if (G_IS_PARAM_SPEC_BOXED(fields[i]) && fields[i]->value_type != G_TYPE_BYTE_ARRAY)
            cost += fields[i]->value_type == G_TYPE_HASH_TABLE ? MAP_COST : LIST_COST;
    }
    g_type_set_qdata(type, skep_struct_cost_quark(), GSIZE_TO_POINTER(cost));
    return cost;
}

gpointer skep_thrift_protocol_new_struct(ThriftProtocol *protocol, GType type)
{
    spend((SkepProtocol *)protocol, struct_cost(type));
    return g_object_new(type, NULL);
}

char *skep_thrift_protocol_read_text(ThriftProtocol *protocol, SkepThriftType type)
{
    SkepProtocol *self = (SkepProtocol *)protocol;
    SkepThriftString text = skep_thrift_read_string(&self->in, type);
    if (!spend(self, BLOCK_COST + text.length))
        return g_strdup("");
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
    if (self->in.fault || (self->elements <= SKEP_THRIFT_MAX_ELEMENTS && structs <= self->most_structs)) {
        size_t each = (items.key ? ENTRY_COST : ELEMENT_COST) + (items.element == SKEP_THRIFT_STRING ? 0 : LIST_COST);
        items.count = spend(self, items.count * each) ? items.count : 0;
        return items;
    }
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
    spend((SkepProtocol *)protocol, LIST_COST + bytes.length);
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

typedef struct {
    SkepProtocol *protocol;
    GString *binary;
    size_t spent;
} Widening;

static void spend_on_widening(gpointer data, G_GNUC_UNUSED const SkepThriftLevel *parent,
                              G_GNUC_UNUSED SkepThriftValue *value)
{
    Widening *widening = data;
    spend(widening->protocol, widening->binary->len - widening->spent);
    widening->spent = widening->binary->len;
}

/* Rewrites the message in the binary protocol, in which a byte of the compact one can become eight. */
static void widen(SkepProtocol *self, GString *binary)
{
    SkepThriftWalker walker = {.encoding = &skep_thrift_binary_encoding,
                               .out = binary,
                               .rewrite = spend_on_widening,
                               .rewrite_data = &(Widening){self, binary, 0}};
    if (skep_thrift_walk(&walker, &self->in))
        self->in = skep_thrift_cursor(SKEP_THRIFT_BINARY, binary->str, binary->len);
}

gpointer skep_thrift_decode_within(GType type, SkepThriftCursor in, SkepThriftLoan *loan, GError **error)
{
    SKEP_THRIFT_AUTO SkepProtocol *protocol = g_object_new(skep_protocol_get_type(), NULL);
    protocol->in = in;
    protocol->loan = loan;
    protocol->memory_allowed = loan->room->free_each;
    g_autoptr(GString) binary = in.protocol == SKEP_THRIFT_BINARY ? NULL : g_string_new(NULL);
    if (binary)
        widen(protocol, binary);
    size_t size = (size_t)(protocol->in.end - protocol->in.at);
    protocol->most_structs = MIN(SKEP_THRIFT_MAX_STRUCTS, FREE_STRUCTS + size / LEAST_BYTES_PER_STRUCT);
    g_autoptr(ThriftStruct) object = g_object_new(type, NULL);
    thrift_struct_read(object, &protocol->parent, NULL);
    if (protocol->refusal) {
        g_propagate_error(error, protocol->refusal);
        return NULL;
    }
    return skep_thrift_check(&protocol->in, error) ? g_steal_pointer(&object) : NULL;
}

gpointer skep_thrift_decode(GType type, const void *data, size_t size, GError **error)
{
    SkepThriftRoom own = {.most_each = SKEP_THRIFT_MAX_DECODED, .free_each = SKEP_THRIFT_MAX_DECODED};
    return skep_thrift_decode_within(type, skep_thrift_cursor(SKEP_THRIFT_BINARY, data, size),
                                     &(SkepThriftLoan){.room = &own}, error);
}

void skep_thrift_encode(GString *out, gconstpointer object)
{
    SKEP_THRIFT_AUTO SkepProtocol *protocol = g_object_new(skep_protocol_get_type(), NULL);
    protocol->out = out;
    thrift_struct_write((ThriftStruct *)object, &protocol->parent, NULL);
}
