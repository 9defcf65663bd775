#include "common/model.h"

static void column_clear(gpointer element)
{
    SkepColumn *column = element;
    g_free(column->name);
    g_free(column->type);
    g_free(column->comment);
    g_clear_pointer(&column->parameters, g_hash_table_unref);
}

SkepColumns *skep_columns_new(void)
{
    SkepColumns *columns = g_array_new(FALSE, TRUE, sizeof(SkepColumn));
    g_array_set_clear_func(columns, column_clear);
    return columns;
}

SkepColumns *skep_columns_copy(const SkepColumns *columns)
{
    SkepColumns *copy = skep_columns_new();
    for (unsigned i = 0; i < columns->len; i++) {
        const SkepColumn *column = skep_column_at(columns, i);
        SkepColumn *added = skep_columns_add(copy, column->name, column->type, column->comment);
        if (column->parameters)
            added->parameters = skep_params_copy(column->parameters);
    }
    return copy;
}

SkepColumn *skep_columns_add(SkepColumns *columns, const char *name, const char *type, const char *comment)
{
    SkepColumn column = {.name = g_strdup(name), .type = g_strdup(type), .comment = g_strdup(comment)};
    g_array_append_val(columns, column);
    return skep_column_at(columns, columns->len - 1);
}

bool skep_columns_agree(const SkepColumns *a, const SkepColumns *b)
{
    bool same = a->len == b->len;
    for (unsigned i = 0; same && i < a->len; i++) {
        same = g_strcmp0(skep_column_at(a, i)->name, skep_column_at(b, i)->name) == 0 &&
               g_strcmp0(skep_column_at(a, i)->type, skep_column_at(b, i)->type) == 0;
    }
    return same;
}

int skep_columns_find(const SkepColumns *columns, const char *name)
{
    for (unsigned i = 0; i < columns->len; i++) {
        if (g_ascii_strcasecmp(skep_column_at(columns, i)->name, name) == 0)
            return (int)i;
    }
    return -1;
}

SkepDescriptor *skep_descriptor_new(void)
{
    SkepDescriptor *descriptor = g_atomic_rc_box_new0(SkepDescriptor);
    descriptor->columns = skep_columns_new();
    descriptor->serde_parameters = skep_params_new();
    descriptor->parameters = skep_params_new();
    return descriptor;
}

SkepDescriptor *skep_descriptor_copy(const SkepDescriptor *descriptor)
{
    SkepDescriptor *copy = g_atomic_rc_box_new(SkepDescriptor);
    *copy = (SkepDescriptor){
        .columns = skep_columns_copy(descriptor->columns),
        .input_format = g_strdup(descriptor->input_format),
        .output_format = g_strdup(descriptor->output_format),
        .serde_name = g_strdup(descriptor->serde_name),
        .serde_library = g_strdup(descriptor->serde_library),
        .serde_parameters = skep_params_copy(descriptor->serde_parameters),
        .parameters = skep_params_copy(descriptor->parameters),
        .compressed = descriptor->compressed,
        .stored_as_subdirectories = descriptor->stored_as_subdirectories,
        .bucket_count = descriptor->bucket_count,
        .bucket_columns = g_strdupv(descriptor->bucket_columns),
        .sort_columns = json_deep_copy(descriptor->sort_columns),
        .skew = json_deep_copy(descriptor->skew),
        .extra = json_deep_copy(descriptor->extra),
    };
    return copy;
}

SkepDescriptor *skep_descriptor_ref(const SkepDescriptor *descriptor)
{
    return g_atomic_rc_box_acquire((SkepDescriptor *)descriptor);
}

static void descriptor_clear(gpointer box)
{
    SkepDescriptor *descriptor = box;
    g_array_unref(descriptor->columns);
    g_free(descriptor->input_format);
    g_free(descriptor->output_format);
    g_free(descriptor->serde_name);
    g_free(descriptor->serde_library);
    g_hash_table_unref(descriptor->serde_parameters);
    g_hash_table_unref(descriptor->parameters);
    g_strfreev(descriptor->bucket_columns);
    json_decref(descriptor->sort_columns);
    json_decref(descriptor->skew);
    json_decref(descriptor->extra);
    skep_memo_clear(&descriptor->memo);
}

void skep_descriptor_unref(SkepDescriptor *descriptor)
{
    if (descriptor)
        g_atomic_rc_box_release_full(descriptor, descriptor_clear);
}

SkepDatabase *skep_database_new(void)
{
    SkepDatabase *database = g_new0(SkepDatabase, 1);
    database->parameters = skep_params_new();
    return database;
}

void skep_database_free(SkepDatabase *database)
{
    g_free(database->catalog);
    g_free(database->name);
    g_free(database->description);
    g_free(database->location);
    g_free(database->managed_location);
    g_free(database->owner);
    g_free(database->owner_type);
    g_hash_table_unref(database->parameters);
    json_decref(database->extra);
    g_free(database);
}

SkepTable *skep_table_new(void)
{
    SkepTable *table = g_atomic_rc_box_new0(SkepTable);
    table->descriptor = skep_descriptor_new();
    table->partition_keys = skep_columns_new();
    table->parameters = skep_params_new();
    return table;
}

SkepTable *skep_table_copy(const SkepTable *table)
{
    SkepTable *copy = g_atomic_rc_box_new(SkepTable);
    *copy = (SkepTable){
        .catalog = g_strdup(table->catalog),
        .database = g_strdup(table->database),
        .name = g_strdup(table->name),
        .type = g_strdup(table->type),
        .owner = g_strdup(table->owner),
        .owner_type = g_strdup(table->owner_type),
        .location = g_strdup(table->location),
        .descriptor = skep_descriptor_copy(table->descriptor),
        .partition_keys = skep_columns_copy(table->partition_keys),
        .parameters = skep_params_copy(table->parameters),
        .view_original_text = g_strdup(table->view_original_text),
        .view_expanded_text = g_strdup(table->view_expanded_text),
        .create_time = table->create_time,
        .last_access_time = table->last_access_time,
        .retention = table->retention,
        .extra = json_deep_copy(table->extra),
        .id = table->id,
        .version = table->version,
        .update_time = table->update_time,
        .author = g_strdup(table->author),
        .via = g_strdup(table->via),
    };
    return copy;
}

SkepTable *skep_table_ref(const SkepTable *table)
{
    return g_atomic_rc_box_acquire((SkepTable *)table);
}

static void table_clear(gpointer box)
{
    SkepTable *table = box;
    g_free(table->catalog);
    g_free(table->database);
    g_free(table->name);
    g_free(table->type);
    g_free(table->owner);
    g_free(table->owner_type);
    g_free(table->location);
    skep_descriptor_unref(table->descriptor);
    g_array_unref(table->partition_keys);
    g_hash_table_unref(table->parameters);
    g_free(table->view_original_text);
    g_free(table->view_expanded_text);
    json_decref(table->extra);
    g_free(table->author);
    g_free(table->via);
    skep_memo_clear(&table->memo);
}

void skep_table_unref(SkepTable *table)
{
    if (table)
        g_atomic_rc_box_release_full(table, table_clear);
}

bool skep_table_is_view(const SkepTable *table)
{
    return g_strcmp0(table->type, SKEP_VIRTUAL_VIEW) == 0;
}

bool skep_table_is_iceberg(const SkepTable *table)
{
    const char *format = skep_params_get(table->parameters, "table_type");
    return format && g_ascii_strcasecmp(format, "ICEBERG") == 0;
}

bool skep_table_is_managed(const SkepTable *table)
{
    bool owns_files =
        g_strcmp0(table->type, SKEP_MANAGED_TABLE) == 0 || g_strcmp0(table->type, "MATERIALIZED_VIEW") == 0;
    return owns_files && !skep_params_is_true(table->parameters, "EXTERNAL");
}

SkepPartition *skep_partition_new(void)
{
    SkepPartition *partition = g_new0(SkepPartition, 1);
    partition->parameters = skep_params_new();
    return partition;
}

SkepPartition *skep_partition_copy(const SkepPartition *partition)
{
    SkepPartition *copy = g_new(SkepPartition, 1);
    *copy = (SkepPartition){
        .values = g_strdupv(partition->values),
        .location = g_strdup(partition->location),
        .descriptor = partition->descriptor ? skep_descriptor_ref(partition->descriptor) : NULL,
        .parameters = skep_params_copy(partition->parameters),
        .create_time = partition->create_time,
        .last_access_time = partition->last_access_time,
        .extra = json_deep_copy(partition->extra),
    };
    return copy;
}

void skep_partition_free(SkepPartition *partition)
{
    g_strfreev(partition->values);
    g_free(partition->location);
    skep_descriptor_unref(partition->descriptor);
    g_hash_table_unref(partition->parameters);
    json_decref(partition->extra);
    g_free(partition);
}

SkepPartitions *skep_partitions_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)skep_partition_free);
}

SkepTables *skep_tables_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)skep_table_unref);
}

SkepNames *skep_names_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}
