#include "common/spark_schema.h"

#include <string.h>

#define SCHEMA "spark.sql.sources.schema"

/* Some metastores keep no longer parameter. */
#define PART_CHARACTERS 4000

json_t *skep_spark_schema_get(const SkepTable *table)
{
    g_autoptr(GString) text = g_string_new(skep_params_get(table->parameters, SCHEMA));
    const bool in_parts = text->len == 0;
    for (unsigned i = 0; in_parts; i++) {
        g_autofree char *key = g_strdup_printf(SCHEMA ".part.%u", i);
        const char *part = skep_params_get(table->parameters, key);
        if (!part)
            break;
        g_string_append(text, part);
    }
    return skep_json_check_size(text->str, text->len, NULL) ? json_loads(text->str, 0, NULL) : NULL;
}

static void set_numbered(SkepParams *parameters, const char *stem, unsigned number, const char *value)
{
    g_autofree char *key = g_strdup_printf("%s%u", stem, number);
    skep_params_set(parameters, key, value);
}

static gboolean has_stem(gpointer key, G_GNUC_UNUSED gpointer value, gpointer stem)
{
    return g_str_has_prefix(key, stem);
}

void skep_spark_schema_set(SkepTable *table, const json_t *schema)
{
    g_autofree char *whole = skep_json_dump(schema);
    const glong length = g_utf8_strlen(whole, -1);
    g_hash_table_foreach_remove(table->parameters, has_stem, SCHEMA ".part.");
    skep_params_set(table->parameters, SCHEMA ".numParts", NULL);
    skep_params_set(table->parameters, SCHEMA, length <= PART_CHARACTERS ? whole : NULL);
    if (length <= PART_CHARACTERS)
        return;

    unsigned count = 0;
    const char *text = whole;
    for (glong left = length; left > 0; left -= PART_CHARACTERS) {
        g_autofree char *part = g_utf8_substring(text, 0, MIN(left, PART_CHARACTERS));
        set_numbered(table->parameters, SCHEMA ".part.", count++, part);
        text += strlen(part);
    }
    skep_params_set_integer(table->parameters, SCHEMA ".numParts", count);
}

void skep_spark_schema_set_keys(SkepTable *table, const json_t *schema)
{
    const json_t *fields = json_object_get(schema, "fields");
    const unsigned count = table->partition_keys->len;
    g_hash_table_foreach_remove(table->parameters, has_stem, SCHEMA ".partCol.");
    skep_params_set(table->parameters, SCHEMA ".numPartCols", NULL);
    for (unsigned i = 0; i < count; i++) {
        const json_t *field = json_array_get(fields, json_array_size(fields) - count + i);
        set_numbered(table->parameters, SCHEMA ".partCol.", i, skep_json_text(field, "name"));
    }
    if (count > 0) {
        skep_params_set_integer(table->parameters, SCHEMA ".numPartCols", count);
        skep_params_set(table->parameters, "spark.sql.partitionProvider", "catalog");
    }
}
