/* Column statistics. One handler serves a table and a partition alike. */
#include "server/catalog/statistics.h"

#include <math.h>

#include "common/partition_name.h"
#include "server/catalog/partitions.h"
#include "server/glue/call.h"
#include "server/glue/inputs.h"

#define DAY_SECONDS 86400

typedef struct {
    const char *type;
    const char *member;
    SkepStatisticsKind kind;
    bool has_distinct;
    bool has_lengths;
} Kind;

/* Glue has nothing for Hive 4's timestamp statistics. */
static const Kind kinds[] = {
    {"BOOLEAN", "BooleanColumnStatisticsData", SKEP_STATISTICS_BOOLEAN, false, false},
    {"DATE", "DateColumnStatisticsData", SKEP_STATISTICS_DATE, true, false},
    {"DECIMAL", "DecimalColumnStatisticsData", SKEP_STATISTICS_DECIMAL, true, false},
    {"DOUBLE", "DoubleColumnStatisticsData", SKEP_STATISTICS_DOUBLE, true, false},
    {"LONG", "LongColumnStatisticsData", SKEP_STATISTICS_LONG, true, false},
    {"STRING", "StringColumnStatisticsData", SKEP_STATISTICS_STRING, true, true},
    {"BINARY", "BinaryColumnStatisticsData", SKEP_STATISTICS_BINARY, false, true},
};

/* NULL for an unknown bound, and for an infinite one, which JSON cannot hold. */
static json_t *bound_to_json(SkepStatisticsKind kind, const char *bound)
{
    if (!bound)
        return NULL;
    if (kind == SKEP_STATISTICS_DOUBLE)
        return json_real(g_ascii_strtod(bound, NULL));
    if (kind == SKEP_STATISTICS_DATE)
        return json_real(g_ascii_strtod(bound, NULL) * DAY_SECONDS);
    if (kind != SKEP_STATISTICS_DECIMAL)
        return json_integer(g_ascii_strtoll(bound, NULL, 10));
    int scale = 0;
    g_autoptr(GByteArray) unscaled = skep_bound_to_decimal(bound, &scale);
    g_autofree char *encoded = g_base64_encode(unscaled->data, unscaled->len);
    return json_pack("{s:s, s:i}", "UnscaledValue", encoded, "Scale", scale);
}

static bool bound_from_json(SkepStatisticsKind kind, const json_t *json, char **out_bound, GError **error)
{
    if (!json)
        return true;
    if (kind == SKEP_STATISTICS_DECIMAL) {
        gsize size = 0;
        const char *encoded = skep_json_text(json, "UnscaledValue");
        g_autofree guchar *unscaled = g_base64_decode(encoded ? encoded : "", &size);
        *out_bound = skep_bound_from_decimal(unscaled, size, (int)skep_json_integer(json, "Scale"), error);
    } else if (kind == SKEP_STATISTICS_DOUBLE) {
        *out_bound = skep_bound_from_double(json_number_value(json));
    } else if (kind == SKEP_STATISTICS_DATE) {
        double days = floor(json_number_value(json) / DAY_SECONDS);
        *out_bound = g_strdup_printf("%d", (int)CLAMP(days, G_MININT, G_MAXINT));
    } else {
        *out_bound = g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(json));
    }
    return *out_bound != NULL;
}

/* Hive's clients write -1 for a count they do not know, which Glue's model forbids. */
static void set_count(json_t *data, const char *member, gint64 count)
{
    json_object_set_new(data, member, json_integer(MAX(count, 0)));
}

static json_t *statistics_to_json(const SkepColumnStatistics *column)
{
    const Kind *kind = kinds;
    while (kind < kinds + G_N_ELEMENTS(kinds) && kind->kind != column->kind)
        kind++;
    if (kind == kinds + G_N_ELEMENTS(kinds))
        return NULL;

    json_t *data = json_pack("{s:o*, s:o*}", "MinimumValue", bound_to_json(kind->kind, column->low), "MaximumValue",
                             bound_to_json(kind->kind, column->high));
    set_count(data, "NumberOfNulls", column->nulls);
    if (kind->has_distinct)
        set_count(data, "NumberOfDistinctValues", column->distinct);
    if (kind->has_lengths) {
        set_count(data, "MaximumLength", column->max_length);
        json_object_set_new(data, "AverageLength",
                            json_real(isfinite(column->average_length) ? MAX(column->average_length, 0) : 0));
    }
    if (kind->kind == SKEP_STATISTICS_BOOLEAN) {
        set_count(data, "NumberOfTrues", column->trues);
        set_count(data, "NumberOfFalses", column->falses);
    }
    return json_pack("{s:s, s:s, s:I, s:{s:s, s:o}}", "ColumnName", column->column, "ColumnType",
                     column->type ? column->type : "", "AnalyzedTime", (json_int_t)column->analyzed_time,
                     "StatisticsData", "Type", kind->type, kind->member, data);
}

bool skep_glue_statistics_from_json(SkepStatistics *statistics, const char *partition, const json_t *json,
                                    GError **error)
{
    const json_t *choice = json_object_get(json, "StatisticsData");
    const Kind *kind = kinds;
    while (kind < kinds + G_N_ELEMENTS(kinds) && g_strcmp0(kind->type, skep_json_text(choice, "Type")) != 0)
        kind++;
    if (kind == kinds + G_N_ELEMENTS(kinds))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "the statistics are of no known type");
    const json_t *data = json_object_get(choice, kind->member);
    if (!data)
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "statistics of the type %s need %s", kind->type,
                         kind->member);

    SkepColumnStatistics *column = skep_statistics_add(statistics, partition, skep_json_text(json, "ColumnName"),
                                                       skep_json_text(json, "ColumnType"));
    column->kind = kind->kind;
    column->analyzed_time = skep_glue_time(json, "AnalyzedTime");
    column->nulls = skep_json_integer(data, "NumberOfNulls");
    column->distinct = skep_json_integer(data, "NumberOfDistinctValues");
    column->trues = skep_json_integer(data, "NumberOfTrues");
    column->falses = skep_json_integer(data, "NumberOfFalses");
    column->max_length = skep_json_integer(data, "MaximumLength");
    column->average_length = json_number_value(json_object_get(data, "AverageLength"));
    return bound_from_json(kind->kind, json_object_get(data, "MinimumValue"), &column->low, error) &&
           bound_from_json(kind->kind, json_object_get(data, "MaximumValue"), &column->high, error);
}

/* The table, or the partition of it, that the request is about. */
typedef struct {
    SkepTable *table;
    SkepNames *partitions; /* one name, or NULL for the table itself */
} Subject;

static void subject_clear(Subject *subject)
{
    skep_table_unref(subject->table);
    g_clear_pointer(&subject->partitions, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Subject, subject_clear)

static bool find_subject(const SkepGlueCall *call, Subject *out, GError **error)
{
    const json_t *given = json_object_get(call->input, "PartitionValues");
    if (!given) {
        out->table = skep_table_get(call->catalog, &call->name, error);
        return out->table != NULL;
    }
    g_auto(GStrv) values = skep_json_to_strv(given);
    g_autoptr(SkepPartition) partition =
        skep_partition_get(call->catalog, &call->name, &(SkepPartitionId){.values = values}, &out->table, error);
    if (!partition)
        return false;
    out->partitions = skep_names_new();
    g_ptr_array_add(out->partitions, skep_partition_name(out->table->partition_keys, values, NULL));
    return true;
}

static json_t *find_column(const SkepStatistics *statistics, const char *name)
{
    for (unsigned i = 0; i < statistics->len; i++) {
        if (g_ascii_strcasecmp(skep_statistics_at(statistics, i)->column, name) == 0)
            return statistics_to_json(skep_statistics_at(statistics, i));
    }
    return NULL;
}

static bool get_statistics(SkepGlueCall *call, GError **error)
{
    g_auto(Subject) subject = {0};
    if (!find_subject(call, &subject, error))
        return false;
    g_auto(GStrv) names = skep_json_to_strv(json_object_get(call->input, "ColumnNames"));
    const SkepNames columns = {(gpointer *)names, g_strv_length(names)};
    g_autoptr(SkepStatistics) statistics =
        skep_statistics_get(call->catalog, &call->name,
                            &(SkepStatisticsQuery){.partitions = subject.partitions, .columns = &columns}, error);
    if (!statistics)
        return false;

    skep_glue_output_add(call, "Errors", NULL);
    skep_glue_output_add(call, "ColumnStatisticsList", NULL);
    for (char **name = names; *name; name++) {
        json_t *found = find_column(statistics, *name);
        skep_glue_output_add(call, "ColumnStatisticsList", found);
        if (!found) {
            g_set_error(error, SKEP_ERROR, SKEP_ERROR_NOT_FOUND, "the column %s has no statistics", *name);
            skep_glue_item_failed(call, json_pack("{s:s}", "ColumnName", *name), "Error", error);
        }
    }
    return true;
}

static bool update_statistics(SkepGlueCall *call, GError **error)
{
    g_auto(Subject) subject = {0};
    if (!find_subject(call, &subject, error))
        return false;

    skep_glue_output_add(call, "Errors", NULL);
    g_autoptr(SkepStatistics) statistics = skep_statistics_new();
    size_t i;
    json_t *given;
    json_array_foreach (json_object_get(call->input, "ColumnStatisticsList"), i, given) {
        const char *column = skep_json_text(given, "ColumnName");
        if (skep_columns_find(subject.table->descriptor->columns, column) < 0) {
            g_set_error(error, SKEP_ERROR, SKEP_ERROR_NOT_FOUND, "the table has no column %s", column);
            skep_glue_item_failed(call, json_pack("{s:O}", "ColumnStatistics", given), "Error", error);
        } else if (!skep_glue_statistics_from_json(statistics, subject.partitions ? subject.partitions->pdata[0] : NULL,
                                                   given, error)) {
            return false;
        }
    }
    return statistics->len == 0 ||
           skep_statistics_put(call->catalog, &call->actor, &call->name, statistics, NULL, error);
}

static bool delete_statistics(SkepGlueCall *call, GError **error)
{
    g_auto(Subject) subject = {0};
    g_autoptr(SkepNames) columns = skep_names_new();
    g_ptr_array_add(columns, g_strdup(skep_json_text(call->input, "ColumnName")));
    return find_subject(call, &subject, error) &&
           skep_statistics_delete(call->catalog, &call->actor, &call->name,
                                  &(SkepStatisticsQuery){.partitions = subject.partitions, .columns = columns}, error);
}

const SkepGlueOperation skep_glue_statistics_operations[] = {
    {"GetColumnStatisticsForTable", SKEP_GLUE_READ, get_statistics},
    {"GetColumnStatisticsForPartition", SKEP_GLUE_READ, get_statistics},
    {"UpdateColumnStatisticsForTable", SKEP_GLUE_WRITE, update_statistics},
    {"UpdateColumnStatisticsForPartition", SKEP_GLUE_WRITE, update_statistics},
    {"DeleteColumnStatisticsForTable", SKEP_GLUE_WRITE, delete_statistics},
    {"DeleteColumnStatisticsForPartition", SKEP_GLUE_WRITE, delete_statistics},
    {0},
};
