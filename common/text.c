#include "common/text.h"

#include <string.h>

size_t skep_bom_length(const char *text)
{
    static const char mark[] = "\xEF\xBB\xBF";
    return g_str_has_prefix(text, mark) ? strlen(mark) : 0;
}

int skep_compare_strings(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char *skep_fill_slots(const char *format, void (*append)(GString *out, const char *value), va_list values)
{
    GString *out = g_string_new(NULL);
    for (const char *slot = strstr(format, "%s"); slot; format = slot + 2, slot = strstr(format, "%s"))
        append(g_string_append_len(out, format, slot - format), va_arg(values, const char *));
    return g_string_free(g_string_append(out, format), FALSE);
}
