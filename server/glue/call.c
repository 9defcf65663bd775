#include "server/glue/call.h"

#include <string.h>

const char *skep_glue_catalog_name(const char *id)
{
    return id && id[strspn(id, "0123456789")] ? id : NULL;
}

const char *skep_glue_catalog_id(const char *catalog)
{
    return g_str_equal(catalog, SKEP_DEFAULT_CATALOG) ? SKEP_GLUE_ACCOUNT : catalog;
}

const char *skep_glue_error_type(const GError *error)
{
    switch (error->domain == SKEP_ERROR ? (SkepErrorKind)error->code : SKEP_ERROR_INTERNAL) {
    case SKEP_ERROR_NOT_FOUND:
        return "EntityNotFoundException";
    case SKEP_ERROR_ALREADY_EXISTS:
        return "AlreadyExistsException";
    case SKEP_ERROR_CONFLICT:
        return "ConcurrentModificationException";
    case SKEP_ERROR_DENIED:
    case SKEP_ERROR_CREDENTIALS:
        return "AccessDeniedException";
    case SKEP_ERROR_UNAVAILABLE:
    case SKEP_ERROR_IO:
    case SKEP_ERROR_CANCELLED:
    case SKEP_ERROR_INTERNAL:
        return "InternalServiceException";
    default:
        return "InvalidInputException";
    }
}

bool skep_glue_item_failed(SkepGlueCall *call, json_t *item, const char *detail, GError **error)
{
    const char *type = skep_glue_error_type(*error);
    if (g_str_equal(type, "InternalServiceException")) {
        json_decref(item);
        return false;
    }
    g_autofree char *valid = g_utf8_make_valid((*error)->message, -1);
    g_autofree char *message = skep_glue_fit(valid, 2048, false);
    json_object_set_new(item, detail, json_pack("{s:s, s:s}", "ErrorCode", type, "ErrorMessage", message));
    skep_glue_output_add(call, "Errors", item);
    g_clear_error(error);
    return true;
}

void skep_glue_output_add(SkepGlueCall *call, const char *member, json_t *item)
{
    if (!json_object_get(call->output, member))
        json_object_set_new(call->output, member, json_array());
    if (item)
        json_array_append_new(json_object_get(call->output, member), item);
}

/* A token is this mark and the last key, in base64. */
#define TOKEN_MARK "after:"

bool skep_glue_page_read(const SkepGlueCall *call, unsigned default_size, SkepGluePage *out_page, GError **error)
{
    const char *token = skep_json_text(call->input, "NextToken");
    if (token && *token) {
        gsize length = 0;
        g_autofree char *text = (char *)g_base64_decode(token, &length);
        const size_t mark = strlen(TOKEN_MARK);
        if (length < mark || memcmp(text, TOKEN_MARK, mark) != 0 || !g_utf8_validate_len(text, length, NULL))
            return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "NextToken is not one that skep gave out");
        out_page->after = g_strndup(text + mark, length - mark);
    }
    gint64 size = skep_json_integer(call->input, "MaxResults");
    out_page->size = size ? size : default_size;
    out_page->query = (SkepPage){out_page->after, true, out_page->size + 1};
    return true;
}

void skep_glue_page_clear(SkepGluePage *page)
{
    g_free(page->after);
}

void skep_glue_page_continue(SkepGlueCall *call, const char *last)
{
    g_autofree char *text = g_strconcat(TOKEN_MARK, last, NULL);
    g_autofree char *token = g_base64_encode((const guchar *)text, strlen(text));
    if (call->text)
        g_string_append_printf(call->text, ",\"NextToken\":\"%s\"", token);
    else
        skep_json_set_text(call->output, "NextToken", token);
}

char *skep_glue_pattern_to_regex(const char *pattern)
{
    if (!pattern || !*pattern)
        return NULL;
    GString *regex = g_string_new("^(?:");
    for (const char *c = pattern; *c; c++) {
        bool repeats = c > pattern && (strchr(".])\\", c[-1]) || (c > pattern + 1 && c[-2] == '\\'));
        if (*c == '*' && !repeats)
            g_string_append_c(regex, '.');
        g_string_append_c(regex, *c);
    }
    return g_string_free(g_string_append(regex, ")$"), FALSE);
}

const char *skep_glue_word_to_skep(const SkepGlueWord *words, const char *glue)
{
    while (words->glue && g_strcmp0(words->glue, glue) != 0)
        words++;
    return words->skep;
}

const char *skep_glue_word_from_skep(const SkepGlueWord *words, const char *skep)
{
    while (words->skep && g_strcmp0(words->skep, skep) != 0)
        words++;
    return words->glue;
}

gint64 skep_glue_time(const json_t *object, const char *member)
{
    double seconds = json_number_value(json_object_get(object, member));
    return (gint64)CLAMP(seconds, -1e15, 1e15);
}

void skep_glue_set_text(json_t *object, const char *member, const char *text)
{
    if (text && *text)
        skep_json_set_text(object, member, text);
}

void skep_glue_set_time(json_t *object, const char *member, gint64 seconds)
{
    if (seconds)
        json_object_set_new(object, member, json_integer(seconds));
}

void skep_glue_copy(json_t *to, const json_t *from, const char *member)
{
    const json_t *value = json_object_get(from, member);
    if (value)
        json_object_set_new(to, member, json_deep_copy(value));
}

char *skep_glue_fit(const char *text, long characters, bool one_line)
{
    if (!text)
        return NULL;
    char *fitted = g_utf8_substring(text, 0, MIN(characters, g_utf8_strlen(text, -1)));
    return one_line ? g_strdelimit(fitted, "\r\n", ' ') : fitted;
}
