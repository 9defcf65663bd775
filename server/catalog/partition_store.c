/* Writing partition rows and their events. */
#include "server/catalog/partition_store.h"

#include "common/partition_name.h"
#include "server/catalog/dependents.h"
#include "server/catalog/descriptor_store.h"
#include "server/catalog/event_store.h"
#include "server/catalog/files.h"
#include "server/catalog/rules.h"
#include "server/catalog/sort_key.h"
#include "server/catalog/sql_binary.h"

#define ENTRY_FIELDS 10
#define ENTRY_COLUMNS                                                                                                  \
    "create_time, last_access_time, descriptor, name, key_values, location, place, parameters, extra, sort_keys"

SkepNames *skep_partitions_names(const SkepTable *table, const SkepPartitions *partitions)
{
    SkepNames *names = g_ptr_array_new_full(partitions->len, g_free);
    for (unsigned i = 0; i < partitions->len; i++) {
        const SkepPartition *partition = partitions->pdata[i];
        g_ptr_array_add(names, skep_partition_name(table->partition_keys, partition->values, NULL));
    }
    return names;
}

/* Starts a record's field, so that its value can follow. */
static GByteArray *field(GByteArray *out, guint32 type)
{
    skep_binary_word(out, type);
    return out;
}

static void write_values(GByteArray *out, char *const *values, unsigned count)
{
    size_t start = skep_binary_open(field(out, SKEP_OID_TEXT_ARRAY));
    skep_binary_array(out, SKEP_OID_TEXT, count);
    for (unsigned i = 0; i < count; i++)
        skep_binary_text(out, values[i]);
    skep_binary_close(out, start);
}

static void write_parameters(GByteArray *out, const SkepParams *parameters)
{
    size_t start = skep_binary_open(field(out, SKEP_OID_TEXT_ARRAY));
    skep_binary_array(out, SKEP_OID_TEXT, 2 * skep_params_size(parameters));
    SKEP_PARAMS_FOREACH (parameters, entry) {
        skep_binary_text(out, entry.key);
        skep_binary_text(out, entry.value);
    }
    skep_binary_close(out, start);
}

static void write_sort_keys(GByteArray *out, const SkepTable *table, char *const *values)
{
    size_t start = skep_binary_open(field(out, SKEP_OID_BYTEA_ARRAY));
    skep_binary_array(out, SKEP_OID_BYTEA, table->partition_keys->len);
    for (unsigned i = 0; i < table->partition_keys->len; i++) {
        size_t key = skep_binary_open(out);
        skep_sort_key_append(out, table, values, i);
        skep_binary_close(out, key);
    }
    skep_binary_close(out, start);
}

/* One partition_entry. */
static void write_entry(GByteArray *out, const SkepTable *table, const SkepPartition *partition)
{
    g_autofree char *name = skep_partition_name(table->partition_keys, partition->values, NULL);
    g_autofree char *default_location = skep_partition_default_location(table, name);
    const char *location = g_strcmp0(partition->location, default_location) == 0 ? NULL : partition->location;
    g_autofree char *place = skep_place_of(location);
    g_autofree char *extra = json_object_size(partition->extra) ? skep_json_dump(partition->extra) : NULL;

    size_t start = skep_binary_open(out);
    skep_binary_word(out, ENTRY_FIELDS);
    skep_binary_integer(field(out, SKEP_OID_INT8), partition->create_time);
    skep_binary_integer(field(out, SKEP_OID_INT8), partition->last_access_time);
    skep_binary_value(field(out, SKEP_OID_UUID), skep_descriptor_hash(partition->descriptor), SKEP_HASH_SIZE);
    skep_binary_text(field(out, SKEP_OID_TEXT), name);
    write_values(out, partition->values, table->partition_keys->len);
    skep_binary_text(field(out, SKEP_OID_TEXT), location);
    skep_binary_text(field(out, SKEP_OID_TEXT), place);
    write_parameters(out, partition->parameters);
    skep_binary_text(field(out, SKEP_OID_JSON), extra);
    write_sort_keys(out, table, partition->values);
    skep_binary_close(out, start);
}

/* A partition_entry[]. PostgreSQL does not check the element type of an array of a type that is not built in. */
static SkepArg entries(const SkepTable *table, const SkepPartitions *partitions)
{
    GByteArray *out = g_byte_array_sized_new(SKEP_ARRAY_HEADER_SIZE + 400 * partitions->len);
    skep_binary_array(out, 0, partitions->len);
    for (unsigned i = 0; i < partitions->len; i++)
        write_entry(out, table, partitions->pdata[i]);
    return skep_arg_take_binary(0, out);
}

static int compare_hashes(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, SKEP_HASH_SIZE);
}

static gboolean store_descriptor(G_GNUC_UNUSED gpointer hash, gpointer descriptor, gpointer session)
{
    skep_descriptor_store(session, descriptor);
    return FALSE;
}

/* The table's own is stored already. */
void skep_partitions_store_descriptors(SkepSession *session, const SkepTable *table, const SkepPartitions *partitions)
{
    g_autoptr(GTree) distinct = g_tree_new(compare_hashes);
    const SkepDescriptor *previous = NULL;
    for (unsigned i = 0; i < partitions->len; i++) {
        SkepDescriptor *descriptor = ((SkepPartition *)partitions->pdata[i])->descriptor;
        if (descriptor != previous)
            g_tree_insert(distinct, (gpointer)skep_descriptor_hash(descriptor), descriptor);
        previous = descriptor;
    }
    g_tree_remove(distinct, skep_descriptor_hash(table->descriptor));
    g_tree_foreach(distinct, store_descriptor, session);
}

static void audit(SkepSession *session, const char *action, const SkepTable *table, const SkepPartitions *partitions)
{
    const SkepPartition *first = partitions->pdata[0];
    g_autofree char *name = skep_partition_name(table->partition_keys, first->values, NULL);
    g_autoptr(GString) object = g_string_new(NULL);
    g_string_printf(object, "%s.%s/%s", table->database, table->name, name);
    if (partitions->len > 1)
        g_string_append_printf(object, " and %u more", partitions->len - 1);
    skep_write_audit(session, action, object->str);
}

#define INSERT_ENTRIES(table_id, entries)                                                                              \
    "INSERT INTO partitions (table_id, " ENTRY_COLUMNS ") SELECT " table_id ", p.* FROM unnest(" entries               \
    "::partition_entry[]) p"

/* An upsert finds each row by its key whatever the planner believes, which a join would not. */
#define REPLACE_ENTRIES(table_id, entries)                                                                             \
    INSERT_ENTRIES(table_id, entries)                                                                                  \
    " ON CONFLICT (table_id, name) DO UPDATE SET last_access_time = excluded.last_access_time,"                        \
    " descriptor = excluded.descriptor, location = excluded.location, place = excluded.place,"                         \
    " parameters = excluded.parameters, extra = excluded.extra, sort_keys = excluded.sort_keys"

#define INSERT_EVENTS " INSERT INTO events (" SKEP_EVENT_COLUMNS ", partitions) SELECT " SKEP_EVENT_VALUES

/* One event for each pair of $11 (before) and $10 (after). */
#define INSERT_ALTER_EVENTS                                                                                            \
    INSERT_EVENTS                                                                                                      \
    ", ARRAY[before, after]"                                                                                           \
    " FROM (SELECT unnest($11::partition_entry[]) AS before, unnest($10::partition_entry[]) AS after) pairs"

/* Deletes those that $10 names, with one event for all. */
#define DELETE_NAMED                                                                                                   \
    "WITH gone AS (DELETE FROM partitions WHERE ctid = ANY (ARRAY(SELECT p.ctid FROM " NAMED "))"                      \
    " RETURNING ROW (" ENTRY_COLUMNS ")::partition_entry AS entry)" INSERT_EVENTS ", array_agg(entry) FROM gone"
#define NAMED SKEP_PARTITIONS_NAMED("$1", "$10")

void skep_partitions_insert(SkepSession *session, const SkepTable *table, const SkepPartitions *partitions)
{
    if (partitions->len == 0)
        return;
    skep_partitions_store_descriptors(session, table, partitions);
    skep_sql_queue(session, "WITH added AS (" INSERT_ENTRIES("$1", "$10") ")" INSERT_EVENTS ", $10::partition_entry[]",
                   SKEP_ARGS(SKEP_EVENT_ARGS(session, "ADD_PARTITION", table), entries(table, partitions)));
    audit(session, "add_partition", table, partitions);
}

void skep_partitions_update(SkepSession *session, const SkepTable *table, const SkepPartitions *before,
                            const SkepPartitions *after)
{
    if (after->len == 0)
        return;
    skep_partitions_store_descriptors(session, table, after);
    if (!before) {
        skep_sql_queue(session, REPLACE_ENTRIES("$1", "$2"),
                       SKEP_ARGS(skep_arg_integer(table->id), entries(table, after)));
        return;
    }
    skep_sql_queue(
        session, "WITH changed AS (" REPLACE_ENTRIES("$1", "$10") ")" INSERT_ALTER_EVENTS,
        SKEP_ARGS(SKEP_EVENT_ARGS(session, "ALTER_PARTITION", table), entries(table, after), entries(table, before)));
    audit(session, "alter_partition", table, after);
}

void skep_partitions_delete(SkepSession *session, const SkepTable *table, const SkepPartitions *partitions)
{
    if (partitions->len == 0)
        return;
    g_autoptr(SkepNames) names = skep_partitions_names(table, partitions);
    skep_sql_queue(session, DELETE_NAMED,
                   SKEP_ARGS(SKEP_EVENT_ARGS(session, "DROP_PARTITION", table), skep_arg_texts(names)));
    skep_statistics_forget(session, table, names);
    audit(session, "drop_partition", table, partitions);
}

static GPtrArray *just(const SkepPartition *partition)
{
    GPtrArray *array = g_ptr_array_new();
    g_ptr_array_add(array, (gpointer)partition);
    return array;
}

void skep_partition_replace(SkepSession *session, const SkepTable *table, const SkepPartition *before,
                            const SkepPartition *after)
{
    g_autoptr(GPtrArray) old = just(before);
    g_autoptr(GPtrArray) new = just(after);
    g_autofree char *old_name = skep_partition_name(table->partition_keys, before->values, NULL);
    g_autofree char *new_name = skep_partition_name(table->partition_keys, after->values, NULL);
    skep_partitions_store_descriptors(session, table, new);
    skep_sql_queue(session,
                   "WITH gone AS (DELETE FROM partitions WHERE table_id = $1 AND name = $12),"
                   " added AS (" INSERT_ENTRIES("$1", "$10") ")" INSERT_ALTER_EVENTS,
                   SKEP_ARGS(SKEP_EVENT_ARGS(session, "ALTER_PARTITION", table), entries(table, new),
                             entries(table, old), skep_arg_text(old_name)));
    skep_statistics_move(session, table, old_name, table, new_name);
    audit(session, "rename_partition", table, old);
}
