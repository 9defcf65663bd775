/* Partition and PartitionWithoutSD, read straight into the model. The partitions of a message mostly repeat one
 * descriptor, so a descriptor is decoded only if its bytes, the location aside, have not just been seen. */
#include "thrift/bound/skip.h"
#include "thrift/model.h"

#define REMEMBERED_DESCRIPTORS 8

struct HmsPartition {
    ThriftStruct parent;
    SkepPartition *partition;
    char *catalog;
    char *database;
    char *table;
};

typedef struct {
    ThriftStructClass parent;
    const SkepThriftPartitionIds *ids;
} HmsPartitionClass;

typedef HmsPartitionClass HmsPartitionWithoutSDClass;

G_DEFINE_TYPE(HmsPartition, hms_partition, THRIFT_TYPE_STRUCT)
G_DEFINE_TYPE(HmsPartitionWithoutSD, hms_partition_without_s_d, HMS_TYPE_PARTITION)

/* A descriptor and its bytes in the message, before and after the location's value. */
typedef struct {
    SkepDescriptor *descriptor;
    SkepThriftString before;
    SkepThriftString after; /* empty if it has no location */
} Seen;

typedef struct {
    Seen seen[REMEMBERED_DESCRIPTORS];
    unsigned count;
} Memory;

static void memory_free(gpointer data)
{
    Memory *memory = data;
    for (unsigned i = 0; i < MIN(memory->count, REMEMBERED_DESCRIPTORS); i++)
        skep_descriptor_unref(memory->seen[i].descriptor);
    g_free(memory);
}

#define MEMORY_KEY "skep-descriptor-memory"

static Memory *memory_of(ThriftProtocol *protocol)
{
    Memory *memory = g_object_get_data(G_OBJECT(protocol), MEMORY_KEY);
    if (!memory) {
        memory = g_new0(Memory, 1);
        g_object_set_data_full(G_OBJECT(protocol), MEMORY_KEY, memory, memory_free);
    }
    return memory;
}

static void remember(Memory *memory, SkepDescriptor *descriptor, const guint8 *start, const guint8 *end)
{
    Seen *seen = &memory->seen[memory->count++ % REMEMBERED_DESCRIPTORS];
    g_clear_pointer(&seen->descriptor, skep_descriptor_unref);
    *seen = (Seen){.descriptor = skep_descriptor_ref(descriptor), .before = {(const char *)start, end - start}};

    SkepThriftCursor in = skep_thrift_cursor(SKEP_THRIFT_BINARY, start, end - start);
    for (SkepThriftField field = {0}; skep_thrift_next_field(&in, &field);) {
        const guint8 *value = in.at;
        skep_thrift_skip(&in, field.type);
        if (field.id == SKEP_THRIFT_SD_LOCATION && field.type == SKEP_THRIFT_STRING) {
            seen->before.length = value - start;
            seen->after = (SkepThriftString){(const char *)in.at, end - in.at};
            return;
        }
    }
}

static bool take_if_next(SkepThriftCursor *in, SkepThriftString expected)
{
    const guint8 *bytes = skep_thrift_read_bytes(in, expected.length);
    return bytes && memcmp(bytes, expected.data, expected.length) == 0;
}

static bool read_as_seen(ThriftProtocol *protocol, const Seen *seen, SkepPartition *partition)
{
    SkepThriftCursor *in = skep_thrift_protocol_cursor(protocol);
    SkepThriftCursor ahead = *in;
    if (!take_if_next(&ahead, seen->before))
        return false;
    if (seen->after.length) {
        skep_thrift_skip(&ahead, SKEP_THRIFT_STRING);
        if (!take_if_next(&ahead, seen->after))
            return false;
        skep_thrift_read_bytes(in, seen->before.length);
        partition->location = skep_thrift_protocol_read_text(protocol, SKEP_THRIFT_STRING);
    }
    skep_thrift_read_bytes(in, seen->after.length ? seen->after.length : seen->before.length);
    partition->descriptor = skep_descriptor_ref(seen->descriptor);
    return true;
}

static void read_descriptor(ThriftProtocol *protocol, SkepThriftType type, SkepPartition *partition)
{
    SkepThriftCursor *in = skep_thrift_protocol_cursor(protocol);
    if (!skep_thrift_enter_struct(in, type))
        return;
    g_clear_pointer(&partition->descriptor, skep_descriptor_unref);
    g_clear_pointer(&partition->location, g_free);

    Memory *memory = memory_of(protocol);
    for (unsigned age = 1; age <= MIN(memory->count, REMEMBERED_DESCRIPTORS); age++)
        if (read_as_seen(protocol, &memory->seen[(memory->count - age) % REMEMBERED_DESCRIPTORS], partition))
            return;

    const guint8 *start = in->at;
    SKEP_THRIFT_AUTO HmsStorageDescriptor *sd = skep_thrift_protocol_new_struct(protocol, HMS_TYPE_STORAGE_DESCRIPTOR);
    thrift_struct_read(&sd->parent, protocol, NULL);
    partition->descriptor = skep_thrift_take_descriptor(sd, &partition->location);
    remember(memory, partition->descriptor, start, in->at);
}

static void read_text(ThriftProtocol *protocol, SkepThriftType type, char **text)
{
    g_free(*text);
    *text = skep_thrift_protocol_read_text(protocol, type);
}

static void read_values(ThriftProtocol *protocol, SkepThriftType type, GStrv *values)
{
    SkepThriftItems items =
        skep_thrift_protocol_admit(protocol, skep_thrift_read_list(skep_thrift_protocol_cursor(protocol), type));
    g_strfreev(*values);
    *values = g_new0(char *, items.count + 1);
    for (guint32 i = 0; i < items.count; i++)
        (*values)[i] = skep_thrift_protocol_read_text(protocol, items.element);
}

static void read_params(ThriftProtocol *protocol, SkepThriftType type, SkepParams *params)
{
    SkepThriftItems items =
        skep_thrift_protocol_admit(protocol, skep_thrift_read_map(skep_thrift_protocol_cursor(protocol), type));
    for (guint32 i = 0; i < items.count; i++) {
        char *key = skep_thrift_protocol_read_text(protocol, items.key);
        g_hash_table_insert(params, key, skep_thrift_protocol_read_text(protocol, items.element));
    }
}

static gint32 read_partition(ThriftStruct *object, ThriftProtocol *protocol, GError **error)
{
    if (thrift_protocol_read_struct_begin(protocol, NULL, error) < 0)
        return -1;
    HmsPartition *self = (HmsPartition *)object;
    SkepPartition *partition = self->partition;
    const SkepThriftPartitionIds *ids = ((HmsPartitionClass *)G_OBJECT_GET_CLASS(object))->ids;
    SkepThriftCursor *in = skep_thrift_protocol_cursor(protocol);
    for (SkepThriftField field = {0}; skep_thrift_next_field(in, &field);) {
        int id = field.id ? field.id : -1; /* 0 marks the fields that this struct lacks */
        if (id == ids->values)
            read_values(protocol, field.type, &partition->values);
        else if (id == ids->database)
            read_text(protocol, field.type, &self->database);
        else if (id == ids->table)
            read_text(protocol, field.type, &self->table);
        else if (id == ids->catalog)
            read_text(protocol, field.type, &self->catalog);
        else if (id == ids->create_time)
            partition->create_time = skep_thrift_read_integer(in, field.type);
        else if (id == ids->last_access_time)
            partition->last_access_time = skep_thrift_read_integer(in, field.type);
        else if (id == ids->descriptor)
            read_descriptor(protocol, field.type, partition);
        else if (id == ids->relative_path)
            read_text(protocol, field.type, &partition->location);
        else if (id == ids->parameters)
            read_params(protocol, field.type, partition->parameters);
        else
            skep_thrift_skip(in, field.type);
    }
    return 0;
}

SkepPartition *skep_thrift_take_partition(HmsPartition *partition)
{
    if (!partition->partition->values)
        partition->partition->values = g_new0(char *, 1);
    return g_steal_pointer(&partition->partition);
}

SkepName skep_thrift_partition_table(const HmsPartition *partition)
{
    return (SkepName){partition->catalog, partition->database, partition->table};
}

static void hms_partition_init(HmsPartition *self)
{
    self->partition = skep_partition_new();
}

static void hms_partition_finalize(GObject *object)
{
    HmsPartition *self = (HmsPartition *)object;
    g_clear_pointer(&self->partition, skep_partition_free);
    g_free(self->catalog);
    g_free(self->database);
    g_free(self->table);
    G_OBJECT_CLASS(hms_partition_parent_class)->finalize(object);
}

static void hms_partition_class_init(HmsPartitionClass *class)
{
    class->parent.parent.finalize = hms_partition_finalize;
    class->parent.read = read_partition;
    class->ids = &skep_thrift_partition_ids;
}

static void hms_partition_without_s_d_init(G_GNUC_UNUSED HmsPartitionWithoutSD *self)
{
}

static void hms_partition_without_s_d_class_init(HmsPartitionWithoutSDClass *class)
{
    class->ids = &skep_thrift_bare_partition_ids;
}
