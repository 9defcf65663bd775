/* The small languages: filters, types, schedules, names, patterns and settings. */
#include "common/avro_schema.h"
#include "common/aws/config.h"
#include "common/location.h"
#include "common/partition_name.h"
#include "common/settings.h"
#include "crawler/glob.h"
#include "server/catalog/filter_sql.h"
#include "server/scheduler/schedule.h"
#include "tests/fuzz/harness.h"

/* A key of each type that compares in its own way. */
static SkepTable *partitioned_table(void)
{
    static const char *const keys[][2] = {
        {"s", "string"}, {"i", "int"},     {"d", "date"},         {"t", "timestamp"}, {"b", "boolean"},
        {"f", "double"}, {"c", "char(5)"}, {"n", "decimal(9,2)"}, {"z", "bigint"},
    };
    SkepTable *table = skep_table_new();
    table->database = g_strdup("sales");
    table->name = g_strdup("orders");
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        skep_columns_add(table->partition_keys, keys[i][0], keys[i][1], NULL);
    return table;
}

static bool read_filter(const GString *input, SkepFilterDialect dialect, GError **error)
{
    g_autoptr(SkepFilter) filter = fuzz_is_text(input) ? skep_filter_parse(input->str, dialect, error) : NULL;
    if (!filter)
        return false;
    g_autoptr(SkepTable) table = partitioned_table();
    g_autoptr(SkepSqlBuilder) sql = skep_builder_new("");
    bool fits = skep_partition_filter_sql(sql, table, filter, SKEP_FILTER_SEARCH, NULL) &&
                skep_partition_filter_sql(sql, table, filter, SKEP_FILTER_SIFT, NULL);
    fits |= skep_table_filter_sql(sql, filter, NULL);
    /* The seeds are full of this character, and what a user writes goes only into parameters. */
    g_assert(!strstr(sql->text->str, "é"));
    return fits;
}

bool fuzz_hive_filter(const GString *input, GError **error)
{
    return read_filter(input, SKEP_FILTER_HIVE, error);
}

bool fuzz_glue_filter(const GString *input, GError **error)
{
    return read_filter(input, SKEP_FILTER_GLUE, error);
}

/* Takes the type. */
static bool check_type(SkepType *taken)
{
    g_autoptr(SkepType) type = taken;
    if (!type)
        return false;
    g_autofree char *text = skep_type_to_string(type);
    g_assert(g_utf8_validate(text, -1, NULL));
    g_autoptr(json_t) spark = skep_type_to_spark(type);
    g_autoptr(json_t) json = skep_type_to_json(type);
    g_autoptr(SkepType) copy = skep_type_from_json(json);
    g_assert(spark && copy && skep_type_equal(type, copy) && !skep_type_merge(copy, type));
    return true;
}

bool fuzz_type(const GString *input, GError **error)
{
    SkepType *type = fuzz_is_text(input) ? skep_type_parse(input->str, error) : NULL;
    if (!type)
        return false;
    g_autofree char *text = skep_type_to_string(type);
    g_autoptr(SkepType) again = skep_type_parse(text, NULL);
    g_assert(again);
    g_autofree char *text_again = skep_type_to_string(again);
    g_assert(g_str_equal(text, text_again));
    return check_type(type);
}

bool fuzz_spark_type(const GString *input, GError **error)
{
    g_autoptr(json_t) json = json_loadb(input->str, input->len, JSON_DECODE_ANY, NULL);
    return json && check_type(skep_type_from_spark(json, error));
}

bool fuzz_avro_schema(const GString *input, GError **error)
{
    g_autoptr(json_t) schema = skep_avro_parse(input->str, input->len, error);
    if (!schema)
        return false;
    g_autoptr(SkepColumns) columns = skep_avro_columns(input->str, NULL);
    g_assert(columns);
    return check_type(skep_avro_to_type(schema));
}

bool fuzz_schedule(const GString *input, GError **error)
{
    g_autoptr(SkepSchedule) schedule = fuzz_is_text(input) ? skep_schedule_parse(input->str, error) : NULL;
    if (!schedule)
        return false;
    g_autofree char *words = skep_schedule_describe(schedule);
    g_assert(*words && g_utf8_validate(words, -1, NULL));
    const gint64 leap_day = 1709164800000;
    gint64 next = skep_schedule_next(schedule, leap_day);
    g_assert(next == 0 || next > leap_day);
    return true;
}

bool fuzz_partition_name(const GString *input, GError **error)
{
    g_auto(GStrv) parts = fuzz_is_text(input) ? skep_partition_name_split(input->str, error) : NULL;
    if (!parts)
        return false;
    g_autoptr(SkepTable) table = partitioned_table();
    for (char **part = parts; *part; part++) {
        g_assert(g_utf8_validate(*part, -1, NULL));
        g_autoptr(GString) escaped = g_string_new(NULL);
        skep_partition_escape(escaped, *part);
        g_autofree char *plain = skep_partition_unescape(escaped->str, escaped->len);
        g_assert(!strchr(escaped->str, '/') && g_str_equal(plain, *part));

        g_autoptr(GByteArray) sort_key = g_byte_array_new();
        for (SkepKeyType type = SKEP_KEY_TEXT; type <= SKEP_KEY_TIMESTAMP; type++)
            skep_sort_value_append(sort_key, type, *part);
    }
    g_strfreev(skep_partition_name_values(table->partition_keys, input->str, NULL));
    return true;
}

bool fuzz_location(const GString *input, GError **error)
{
    g_autofree char *location = skep_location_normalise(input->str, error);
    if (!location)
        return false;
    g_autofree char *again = skep_location_normalise(location, NULL);
    g_assert(g_strcmp0(location, again) == 0);
    g_autofree char *bucket = NULL;
    const char *key = skep_location_s3_key(location, &bucket);
    g_autofree char *parent = skep_location_parent(location);
    if (key || skep_location_local_path(location)) {
        g_assert(!strstr(location, "/../") && !g_str_has_suffix(location, "/.."));
        g_assert(!parent || *skep_location_below(location, parent));
    }
    return true;
}

/* A path, then a pattern on each line. */
bool fuzz_glob(const GString *input, GError **error)
{
    g_auto(GStrv) lines = g_strsplit(input->str, "\n", -1);
    g_autoptr(SkepGlobs) globs = lines[0] ? skep_globs_new(lines + 1, lines + 1, error) : NULL;
    if (!globs)
        return false;
    /* What is both included and excluded is never admitted. */
    g_assert(skep_globs_admit_file(globs, lines[0]) == !lines[1]);
    skep_globs_admit_folder(globs, lines[0]);
    return true;
}

bool fuzz_config(const GString *input, GError **error)
{
    fuzz_write("skep.conf", input->str, input->len);
    g_autoptr(SkepSettings) settings =
        skep_settings_load("serve crawl", (const char *[]){"--config", "skep.conf", NULL}, NULL, error);
    return settings;
}

bool fuzz_aws_config(const GString *input, GError **error)
{
    fuzz_write("aws.conf", input->str, input->len);
    g_setenv("AWS_CONFIG_FILE", "aws.conf", true);
    g_setenv("AWS_SHARED_CREDENTIALS_FILE", "aws.conf", true);
    g_unsetenv("AWS_ENDPOINT_URL");
    g_unsetenv("AWS_REGION");
    g_unsetenv("AWS_DEFAULT_REGION");
    g_autoptr(SkepAwsConfig) config = skep_aws_config_load("lake", error);
    if (!config)
        return false;
    g_autofree char *endpoint =
        skep_aws_endpoint(skep_aws_config_endpoint(config, "s3"), "s3", skep_aws_config_region(config), error);
    return endpoint;
}
