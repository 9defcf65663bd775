/* The little that GLib's strings lack. */
#pragma once

#include <glib.h>
#include <stdarg.h>

/* The length of the UTF-8 byte order mark that Windows editors put at the start of a file; 0 if there is none. */
size_t skep_bom_length(const char *text);

/* For sorting an array of strings by their bytes. */
int skep_compare_strings(gconstpointer a, gconstpointer b);

/* `format` with each %s replaced by what `append` makes of the next string, so that a value stays one value. */
char *skep_fill_slots(const char *format, void (*append)(GString *out, const char *value), va_list values);

/* "s" unless the count is one. */
static inline const char *skep_plural(gint64 count)
{
    return count == 1 ? "" : "s";
}
