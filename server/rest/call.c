#include "server/rest/call.h"

#include <string.h>

const char *skep_rest_text(const SkepRestCall *call, const char *name)
{
    return skep_json_text(call->arguments, name);
}

gint64 skep_rest_integer(const SkepRestCall *call, const char *name)
{
    return skep_json_integer(call->arguments, name);
}

bool skep_rest_flag(const SkepRestCall *call, const char *name)
{
    return json_is_true(json_object_get(call->arguments, name));
}

char *skep_rest_name_regex(const SkepRestCall *call)
{
    /* After this prefix PostgreSQL takes the rest literally. */
    const char *text = skep_rest_text(call, "contains");
    return text ? g_strconcat("***=", text, NULL) : NULL;
}

SkepActor skep_rest_dropper(const SkepRestCall *call)
{
    SkepActor actor = *call->actor;
    actor.hive_rules = skep_rest_flag(call, "delete_data");
    return actor;
}

static bool refuse_cursor(GError **error)
{
    return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "the cursor must be a next_cursor that this list gave");
}

/* Base64 in its URL alphabet, unpadded, so that a cursor can be pasted into a URL as it is. */
static char *encode_cursor(const char *text)
{
    char *encoded = g_base64_encode((const guchar *)text, strlen(text));
    return g_strdelimit(g_strdelimit(g_strdelimit(encoded, "+", '-'), "/", '_'), "=", '\0');
}

bool skep_rest_decode_cursor(json_t *arguments, GError **error)
{
    const char *cursor = skep_json_text(arguments, "cursor");
    if (!cursor || !*cursor) {
        json_object_del(arguments, "cursor");
        return true;
    }
    g_autofree char *padded = g_strdup_printf("%s%.*s", cursor, (int)(-strlen(cursor) % 4), "===");
    gsize length = 0;
    g_autofree char *bytes = (char *)g_base64_decode(g_strdelimit(g_strdelimit(padded, "-", '+'), "_", '/'), &length);
    g_autofree char *text = g_strndup(bytes, length);
    /* GLib's decoder passes over what it does not know. */
    g_autofree char *again = encode_cursor(text);
    return (g_str_equal(again, cursor) && json_object_set_new(arguments, "cursor", json_string(text)) == 0) ||
           refuse_cursor(error);
}

SkepPage skep_rest_page(const SkepRestCall *call)
{
    return (SkepPage){skep_rest_text(call, "cursor"), true, skep_rest_integer(call, "limit") + 1};
}

bool skep_rest_cursor_number(const SkepRestCall *call, gint64 *number, GError **error)
{
    const char *cursor = skep_rest_text(call, "cursor");
    return !cursor || g_ascii_string_to_signed(cursor, 10, 0, G_MAXINT64, number, NULL) || refuse_cursor(error);
}

json_t *skep_rest_list_until(json_t *items, const char *cursor)
{
    g_autofree char *encoded = cursor ? encode_cursor(cursor) : NULL;
    return json_pack("{s:o, s:s*}", "items", items, "next_cursor", encoded);
}

json_t *skep_rest_list(const SkepRestCall *call, json_t *items, const char *key)
{
    size_t limit = skep_rest_integer(call, "limit");
    if (json_array_size(items) <= limit)
        return skep_rest_list_until(items, NULL);
    json_array_remove(items, limit);
    const json_t *last = json_object_get(json_array_get(items, limit - 1), key);
    g_autofree char *cursor = json_is_string(last) ? g_strdup(json_string_value(last))
                                                   : g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(last));
    return skep_rest_list_until(items, cursor);
}
