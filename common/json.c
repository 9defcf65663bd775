#include "common/json.h"

const char *skep_json_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

gint64 skep_json_integer(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

void skep_json_set_text(json_t *object, const char *key, const char *text)
{
    if (text)
        json_object_set_new_nocheck(object, key, json_string_nocheck(text));
}

json_t *skep_json_ensure_object(json_t *object, const char *key)
{
    if (!json_is_object(json_object_get(object, key)))
        json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

json_t *skep_json_from_strv(char *const *strings)
{
    json_t *array = json_array();
    for (size_t i = 0; strings && strings[i]; i++)
        json_array_append_new(array, json_string_nocheck(strings[i]));
    return array;
}

GStrv skep_json_to_strv(const json_t *array)
{
    GStrv strings = g_new0(char *, json_array_size(array) + 1);
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *text = json_string_value(json_array_get(array, i));
        if (text)
            strings[count++] = g_strdup(text);
    }
    return strings;
}

char *skep_json_dump(const json_t *value)
{
    /* GLib allocates with the system's malloc, as jansson does, so g_free() suits the result. */
    return json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);
}

void skep_json_append_string(GString *out, const char *text, size_t length)
{
    g_string_append_c(out, '"');
    size_t start = 0;
    for (size_t i = 0; i < length; i++) {
        unsigned char c = text[i];
        if (c >= 0x20 && c != '"' && c != '\\')
            continue;
        g_string_append_len(out, text + start, (gssize)(i - start));
        if (c < 0x20)
            g_string_append_printf(out, "\\u%04x", c);
        else
            g_string_append_c(g_string_append_c(out, '\\'), (char)c);
        start = i + 1;
    }
    g_string_append_len(out, text + start, (gssize)(length - start));
    g_string_append_c(out, '"');
}
