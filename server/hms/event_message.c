#include "server/hms/event_message.h"

#include "common/model_json.h"
#include "common/partition_name.h"
#include "server/hms/catalogs.h"
#include "server/hms/functions.h"
#include "thrift/model.h"
#include "thrift/walker.h"

/* A message holds each object as a string in Thrift's JSON protocol. */
static json_t *nested(const void *binary, size_t size)
{
    g_autofree char *text = skep_thrift_to_json(binary, size);
    return json_string_nocheck(text);
}

static json_t *take_generated(gpointer object)
{
    g_autoptr(GString) binary = g_string_new(NULL);
    skep_thrift_encode(binary, object);
    g_object_unref(object);
    return nested(binary->str, binary->len);
}

static json_t *table_text(const SkepTable *table)
{
    GBytes *binary = skep_thrift_table_bytes(table);
    return nested(g_bytes_get_data(binary, NULL), g_bytes_get_size(binary));
}

static const SkepPartition *partition_at(const SkepEvent *event, unsigned index)
{
    return event->partitions->pdata[index];
}

static json_t *partition_text(const SkepEvent *event, unsigned index)
{
    g_autoptr(GString) binary = g_string_new(NULL);
    skep_thrift_put_partition(binary, event->table, partition_at(event, index));
    return nested(binary->str, binary->len);
}

static json_t *database_text(const SkepEvent *event, const char *member)
{
    g_autoptr(SkepDatabase) database = skep_database_from_json(json_object_get(event->detail, member));
    g_autoptr(GString) binary = g_string_new(NULL);
    skep_thrift_put_database(binary, database);
    return nested(binary->str, binary->len);
}

static json_t *catalog_text(const SkepEvent *event, const char *member)
{
    g_autoptr(SkepCatalogEntry) entry = skep_catalog_entry_from_json(json_object_get(event->detail, member));
    return take_generated(skep_hms_catalog_new(entry));
}

/* In key order, which readers rely on. */
static json_t *key_values(const SkepEvent *event, unsigned index)
{
    json_t *object = json_object();
    const SkepColumns *keys = event->table->partition_keys;
    char **values = event->partitions ? partition_at(event, index)->values : NULL;
    for (unsigned i = 0; values && i < keys->len && values[i]; i++)
        skep_json_set_text(object, skep_column_at(keys, i)->name, values[i]);
    return object;
}

static json_t *each_partition(const SkepEvent *event, json_t *(*describe)(const SkepEvent *, unsigned))
{
    json_t *array = json_array();
    for (unsigned i = 0; event->partitions && i < event->partitions->len; i++)
        json_array_append_new(array, describe(event, i));
    return array;
}

/* Hive lists files only for replication. */
static json_t *no_files(const SkepEvent *event, unsigned index)
{
    g_autofree char *name = skep_partition_name(event->table->partition_keys, partition_at(event, index)->values, NULL);
    return json_pack("{s:s?, s:[]}", "partitionName", name, "files");
}

static json_t *catalog_fields(const SkepEvent *event)
{
    return json_pack("{s:s}", "catalog", event->catalog);
}

static json_t *alter_catalog_fields(const SkepEvent *event)
{
    return json_pack("{s:o, s:o}", "catObjBeforeJson", catalog_text(event, "before"), "catObjAfterJson",
                     catalog_text(event, "catalog"));
}

static json_t *database_fields(const SkepEvent *event)
{
    return json_pack("{s:o}", "dbJson", database_text(event, "database"));
}

static json_t *alter_database_fields(const SkepEvent *event)
{
    return json_pack("{s:o, s:o}", "dbObjBeforeJson", database_text(event, "before"), "dbObjAfterJson",
                     database_text(event, "database"));
}

static json_t *create_table_fields(G_GNUC_UNUSED const SkepEvent *event)
{
    return json_pack("{s:[]}", "files");
}

/* The event is filed under the new name, and its message gives the old one. */
static json_t *alter_table_fields(const SkepEvent *event)
{
    return json_pack("{s:s, s:s, s:o, s:o, s:s}", "db", event->table_before->database, "table",
                     event->table_before->name, "tableObjBeforeJson", table_text(event->table_before),
                     "tableObjAfterJson", table_text(event->table), "isTruncateOp", "false");
}

static json_t *add_partition_fields(const SkepEvent *event)
{
    return json_pack("{s:o, s:o, s:o}", "partitions", each_partition(event, key_values), "partitionListJson",
                     each_partition(event, partition_text), "partitionFiles", each_partition(event, no_files));
}

static json_t *alter_partition_fields(const SkepEvent *event)
{
    return json_pack("{s:o, s:o, s:o, s:s}", "keyValues", key_values(event, 0), "partitionObjBeforeJson",
                     partition_text(event, 0), "partitionObjAfterJson", partition_text(event, 1), "isTruncateOp",
                     "false");
}

static json_t *drop_partition_fields(const SkepEvent *event)
{
    return json_pack("{s:o}", "partitions", each_partition(event, key_values));
}

static json_t *function_fields(const SkepEvent *event)
{
    g_autoptr(SkepFunction) function = skep_function_from_json(json_object_get(event->detail, "function"));
    return json_pack("{s:s?, s:o}", "functionName", function->name, "functionObjJson",
                     take_generated(skep_hms_function_new(function)));
}

static const char *replace_flag(const SkepEvent *event)
{
    return json_is_true(json_object_get(event->detail, "replace")) ? "true" : "false";
}

static json_t *insert_fields(const SkepEvent *event)
{
    return json_pack("{s:O?, s:s, s:o, s:o?}", "files", json_object_get(event->detail, "files"), "replace",
                     replace_flag(event), "partKeyVals", key_values(event, 0), "ptnObjJson",
                     event->partitions ? partition_text(event, 0) : NULL);
}

static json_t *reload_fields(const SkepEvent *event)
{
    return json_pack("{s:s, s:o?}", "refreshEvent", replace_flag(event), "ptnObjJson",
                     event->partitions ? partition_text(event, 0) : NULL);
}

static const struct {
    const char *type;
    json_t *(*fields)(const SkepEvent *event);
} own_fields[] = {
    {"CREATE_CATALOG", catalog_fields},
    {"ALTER_CATALOG", alter_catalog_fields},
    {"DROP_CATALOG", catalog_fields},
    {"CREATE_DATABASE", database_fields},
    {"ALTER_DATABASE", alter_database_fields},
    {"DROP_DATABASE", database_fields},
    {"CREATE_TABLE", create_table_fields},
    {"ALTER_TABLE", alter_table_fields},
    {"ADD_PARTITION", add_partition_fields},
    {"ALTER_PARTITION", alter_partition_fields},
    {"DROP_PARTITION", drop_partition_fields},
    {"CREATE_FUNCTION", function_fields},
    {"DROP_FUNCTION", function_fields},
    {"INSERT", insert_fields},
    {"RELOAD", reload_fields},
};

/* json_dumps() would take half the time of a read, on the long strings that are full of quotes. */
static void append_json(GString *out, json_t *value)
{
    if (json_is_string(value)) {
        skep_json_append_string(out, json_string_value(value), json_string_length(value));
    } else if (json_is_array(value) && json_array_size(value) > 0) {
        for (size_t i = 0; i < json_array_size(value); i++)
            append_json(g_string_append_c(out, i == 0 ? '[' : ','), json_array_get(value, i));
        g_string_append_c(out, ']');
    } else if (json_is_object(value) && json_object_size(value) > 0) {
        char separator = '{';
        const char *key;
        json_t *member;
        json_object_foreach (value, key, member) {
            skep_json_append_string(g_string_append_c(out, separator), key, strlen(key));
            append_json(g_string_append_c(out, ':'), member);
            separator = ',';
        }
        g_string_append_c(out, '}');
    } else {
        g_autofree char *text = skep_json_dump(value);
        g_string_append(out, text);
    }
}

char *skep_hms_event_message(const SkepEvent *event)
{
    g_autoptr(json_t) message = json_pack("{s:s, s:s, s:s?, s:I}", "server", "", "servicePrincipal", "", "db",
                                          event->database, "timestamp", (json_int_t)event->time);
    if (event->table) {
        skep_json_set_text(message, "table", event->table->name);
        skep_json_set_text(message, "tableType", event->table->type ? event->table->type : SKEP_EXTERNAL_TABLE);
        if (!event->table_before)
            json_object_set_new(message, "tableObjJson", table_text(event->table));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(own_fields); i++)
        if (g_str_equal(event->type, own_fields[i].type))
            json_object_update_new(message, own_fields[i].fields(event));
    GString *text = g_string_sized_new(8000);
    append_json(text, message);
    return g_string_free(text, FALSE);
}
