/* The pieces that several formats' definitions share. */
#include <string.h>

#include "common/serdes.h"
#include "common/spark_schema.h"
#include "crawler/formats/format.h"

void skep_draft_set_serde(SkepDraft *draft, SkepSerde serde)
{
    SkepDescriptor *descriptor = draft->table->descriptor;
    g_free(descriptor->input_format);
    g_free(descriptor->output_format);
    g_free(descriptor->serde_library);
    descriptor->input_format = g_strdup(serde.input_format);
    descriptor->output_format = g_strdup(serde.output_format);
    descriptor->serde_library = g_strdup(serde.library);
}

void skep_draft_shut_out_trino(SkepDraft *draft)
{
    SkepSerde unreadable = skep_serdes[SKEP_SERDE_TEXT];
    unreadable.input_format = "org.apache.hadoop.mapred.SequenceFileInputFormat";
    unreadable.output_format = "org.apache.hadoop.hive.ql.io.HiveSequenceFileOutputFormat";
    skep_draft_set_serde(draft, unreadable);
}

/* Spark shows the comments of its own schema, not those of the columns. */
static void copy_comments(json_t *fields, const SkepColumns *columns)
{
    for (unsigned i = 0; i < columns->len; i++) {
        const SkepColumn *column = skep_column_at(columns, i);
        json_t *field = json_array_get(fields, i);
        if (column->comment && field && g_ascii_strcasecmp(skep_json_text(field, "name"), column->name) == 0)
            skep_json_set_text(json_object_get(field, "metadata"), "comment", column->comment);
    }
}

void skep_draft_set_spark_source(SkepDraft *draft, const char *provider, const SkepType *schema)
{
    SkepTable *table = draft->table;
    skep_params_set(table->parameters, SKEP_SPARK_PROVIDER, provider);
    skep_params_set(table->descriptor->serde_parameters, "path", table->location);

    g_autoptr(SkepType) whole = skep_type_copy(schema);
    for (unsigned i = 0; i < table->partition_keys->len; i++) {
        const SkepColumn *key = skep_column_at(table->partition_keys, i);
        SkepType *type = skep_type_parse(key->type, NULL);
        skep_type_remove_field(whole, key->name);
        skep_type_add_field(whole, key->name, type ? type : skep_type_new(SKEP_TYPE_STRING));
    }
    g_autoptr(json_t) json = skep_type_to_spark(whole);
    copy_comments(json_object_get(json, "fields"), table->descriptor->columns);
    skep_spark_schema_set(table, json);
    skep_spark_schema_set_keys(table, json);
}
