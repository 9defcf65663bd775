#include "crawler/report.h"

#include "common/text.h"

#define MAX_ENTRIES 10000

struct SkepReport {
    json_t *json;
    bool explains;
};

SkepReport *skep_report_new(bool explains)
{
    static const char *const counters[] = {
        "warnings",           "tables_created",        "tables_updated",       "tables_deleted",
        "tables_deprecated",  "tables_held_back",      "partitions_added",     "partitions_updated",
        "partitions_deleted", "partitions_deprecated", "partitions_held_back",
    };
    json_t *counts = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(counters); i++)
        json_object_set_new(counts, counters[i], json_integer(0));

    SkepReport *report = g_new(SkepReport, 1);
    report->explains = explains;
    report->json =
        json_pack("{s:o, s:[], s:[], s:[], s:[]}", "counts", counts, "tables", "changes", "warnings", "explanations");
    return report;
}

void skep_report_free(SkepReport *report)
{
    json_decref(report->json);
    g_free(report);
}

bool skep_report_explains(const SkepReport *report)
{
    return report->explains;
}

json_t *skep_report_json(SkepReport *report)
{
    return report->json;
}

/* Does nothing for what has no counter. */
static void count(SkepReport *report, const char *stem, const char *ending, gint64 amount)
{
    g_autofree char *key = g_strconcat(stem, ending, NULL);
    json_t *counter = json_object_get(json_object_get(report->json, "counts"), key);
    json_integer_set(counter, json_integer_value(counter) + amount);
}

static json_t *text_of(const char *bytes)
{
    g_autofree char *valid = g_utf8_make_valid(bytes, -1);
    return json_string(valid);
}

G_GNUC_PRINTF(1, 0) static json_t *format_text(const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    return text_of(text);
}

static void append(SkepReport *report, const char *list, json_t *entry)
{
    json_t *entries = json_object_get(report->json, list);
    if (json_array_size(entries) < MAX_ENTRIES)
        json_array_append(entries, entry);
    json_decref(entry);
}

void skep_report_warn_at(SkepReport *report, const char *location, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append(report, "warnings",
           json_pack("{s:o, s:o}", "path", text_of(location), "message", format_text(format, arguments)));
    va_end(arguments);
    count(report, "warnings", "", 1);
}

void skep_report_warn(SkepReport *report, const SkepFolder *folder, const SkepFiles *files, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *location = skep_folder_location(folder, files ? files->name : NULL);
    gint64 others = files ? files->totals.files - 1 : 0;
    if (others > 0)
        skep_report_warn_at(report, location, "%s (likewise %" G_GINT64_FORMAT " more file%s)", message, others,
                            skep_plural(others));
    else
        skep_report_warn_at(report, location, "%s", message);
}

void skep_report_explain(SkepReport *report, const SkepFolder *folder, const char *name, const char *decision,
                         const char *format, ...)
{
    if (!report->explains)
        return;
    g_autofree char *location = skep_folder_location(folder, name);
    va_list arguments;
    va_start(arguments, format);
    append(report, "explanations",
           json_pack("{s:o, s:s, s:o}", "path", text_of(location), "decision", decision, "reason",
                     format_text(format, arguments)));
    va_end(arguments);
}

void skep_report_change(SkepReport *report, const char *table, const char *kind, bool applied, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append(report, "changes",
           json_pack("{s:s, s:s, s:o, s:b}", "table", table, "kind", kind, "message", format_text(format, arguments),
                     "applied", applied));
    va_end(arguments);
}

void skep_report_add_table(SkepReport *report, json_t *table)
{
    count(report, "tables_", skep_json_text(table, "action"), 1);
    const char *outcome;
    json_t *amount;
    json_object_foreach (json_object_get(table, "partitions"), outcome, amount)
        count(report, "partitions_", outcome, json_integer_value(amount));
    json_array_append_new(json_object_get(report->json, "tables"), table);
}
