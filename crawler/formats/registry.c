/* The formats, and how a file finds its own. */
#include <string.h>

#include "crawler/formats/format.h"

#define LONGEST_MAGIC 8

/* Folder formats and text formats are tried in this order. CSV is the least particular, so it goes last and its refusal
 * is the one that the user sees. */
const SkepFormat *const skep_formats[] = {
    &skep_format_parquet, &skep_format_orc,  &skep_format_avro,         &skep_format_delta,
    &skep_format_iceberg, &skep_format_hudi, &skep_format_spark_stream, &skep_format_json,
    &skep_format_xml,     &skep_format_log,  &skep_format_csv,          NULL,
};
G_STATIC_ASSERT(G_N_ELEMENTS(skep_formats) - 1 <= 32); /* a scan keeps one bit for each */

const SkepFormat *skep_format_find(const char *name)
{
    for (const SkepFormat *const *format = skep_formats; *format; format++) {
        if (g_str_equal((*format)->name, name))
            return *format;
    }
    return NULL;
}

const SkepFormat *skep_format_by_name(const char *file_name)
{
    for (const SkepFormat *const *format = skep_formats; *format; format++) {
        if ((*format)->extension && g_str_has_suffix(file_name, (*format)->extension))
            return *format;
    }
    return NULL;
}

static const SkepFormat *format_by_magic(const guint8 *head, size_t length)
{
    for (const SkepFormat *const *format = skep_formats; *format; format++) {
        const char *magic = (*format)->magic;
        if (magic && strlen(magic) <= length && memcmp(head, magic, strlen(magic)) == 0)
            return *format;
    }
    return NULL;
}

bool skep_format_read(SkepSource *source, SkepReading *out, GError **error)
{
    /* The name only saves reading the head of a file whose footer speaks for itself. Content has the last word. */
    g_autoptr(GError) problem = NULL;
    const SkepFormat *named = skep_format_by_name(skep_source_name(source));
    if (named && named->read(source, out, &problem))
        return true;

    if (!problem || skep_error_is(problem, SKEP_ERROR_UNSUPPORTED) || skep_error_is(problem, SKEP_ERROR_DAMAGED)) {
        size_t length = (size_t)MIN(skep_source_size(source), LONGEST_MAGIC);
        const guint8 *head = skep_source_view(source, 0, length, error);
        if (!head)
            return false;
        const SkepFormat *format = format_by_magic(head, length);
        if (format != named)
            g_clear_error(&problem);
        if (format && format != named && format->read(source, out, &problem))
            return true;
        if (!problem || skep_error_is(problem, SKEP_ERROR_UNSUPPORTED))
            return skep_text_read(source, out, error);
    }
    g_propagate_error(error, g_steal_pointer(&problem));
    return false;
}
