#include "common/json.h"

bool skep_json_check_size(const char *text, size_t length, GError **error)
{
    if (length <= SKEP_JSON_MAX_CONTAINERS)
        return true;
    size_t containers = 0;
    size_t commas = 0;
    bool quoted = false;
    for (size_t i = 0; i < length; i++) {
        if (quoted && text[i] == '\\')
            i++;
        else if (text[i] == '"')
            quoted = !quoted;
        else if (quoted)
            continue;
        else if (text[i] == ',')
            commas++;
        else if (text[i] == '{' || text[i] == '[')
            containers++;
        if (containers > SKEP_JSON_MAX_CONTAINERS || containers + commas > SKEP_JSON_MAX_VALUES)
            return skep_fail(error, SKEP_ERROR_LIMIT,
                             "the JSON holds more than %d objects and arrays or %d values in all",
                             SKEP_JSON_MAX_CONTAINERS, SKEP_JSON_MAX_VALUES);
    }
    return true;
}

char *skep_json_dup_text(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_string(value) ? g_utf8_make_valid(json_string_value(value), (gssize)json_string_length(value))
                                 : NULL;
}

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

json_t *skep_json_from_strings(const GPtrArray *strings)
{
    json_t *array = json_array();
    for (unsigned i = 0; i < strings->len; i++)
        json_array_append_new(array, json_string(strings->pdata[i]));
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
    for (size_t i = 0; i < length;) {
        /* A block at a time, since JSON inside JSON has a quote every few bytes. */
        char block[1024];
        size_t used = 0;
        for (; i < length && used < sizeof block - sizeof "\\u0000"; i++) {
            unsigned char c = text[i];
            if (c < 0x20 && c != '\n') {
                used += g_snprintf(block + used, sizeof block - used, "\\u%04x", c);
                continue;
            }
            if (c == '"' || c == '\\' || c == '\n')
                block[used++] = '\\';
            block[used++] = (char)(c == '\n' ? 'n' : c);
        }
        g_string_append_len(out, block, (gssize)used);
    }
    g_string_append_c(out, '"');
}
