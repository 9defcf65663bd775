/* SearchTables: the catalog's search, narrowed and sorted here. */
#include <string.h>

#include "server/access/withhold.h"
#include "server/catalog/search.h"
#include "server/glue/table_json.h"

/* Sorting needs every match in memory. */
#define MOST_SORTED 10000

static bool time_of(const SkepTable *table, const char *key, gint64 *out_time)
{
    const struct {
        const char *key;
        gint64 time;
    } times[] = {{"CreateTime", table->create_time},
                 {"UpdateTime", table->update_time},
                 {"LastAccessTime", table->last_access_time}};
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
        if (g_ascii_strcasecmp(key, times[i].key) == 0) {
            *out_time = times[i].time;
            return true;
        }
    }
    return false;
}

/* Any key but these names a parameter. */
static const char *text_of(const SkepTable *table, const char *key)
{
    const char *const fields[][2] = {
        {"Name", table->name},
        {"TableName", table->name},
        {"DatabaseName", table->database},
        {"Owner", table->owner},
        {"TableType", table->type},
        {"Description", skep_params_get(table->parameters, "comment")},
        {"Location", table->location},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        if (g_ascii_strcasecmp(key, fields[i][0]) == 0)
            return fields[i][1];
    }
    return skep_params_get(table->parameters, key);
}

static bool parse_time(const char *text, gint64 *out_time, GError **error)
{
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text, utc);
    if (time)
        *out_time = g_date_time_to_unix(time);
    return time || g_ascii_string_to_signed(text, 10, 0, G_MAXINT64, out_time, NULL) ||
           skep_fail(error, SKEP_ERROR_INVALID_INPUT,
                     "the filter's time '%s' is neither ISO 8601 nor seconds since 1970", text);
}

/* As in Glue, a value matches the whole text or a part of it between punctuation. */
static bool text_matches(const char *text, const char *value)
{
    if (!text)
        return false;
    g_autofree char *haystack = g_utf8_casefold(text, -1);
    g_autofree char *needle = g_utf8_casefold(value, -1);
    for (const char *at = haystack; (at = strstr(at, needle)); at++) {
        if ((at == haystack || !g_ascii_isalnum(at[-1])) && !g_ascii_isalnum(at[strlen(needle)]))
            return true;
    }
    return false;
}

static bool test_filter(const SkepTable *table, const json_t *filter, bool *out_passes, GError **error)
{
    const char *key = skep_json_text(filter, "Key");
    const char *value = skep_json_text(filter, "Value");
    gint64 time = 0;
    gint64 bound = 0;
    if (!time_of(table, key, &time)) {
        *out_passes = text_matches(text_of(table, key), value);
        return true;
    }
    if (!parse_time(value, &bound, error))
        return false;
    const char *comparator = skep_json_text(filter, "Comparator");
    comparator = comparator ? comparator : "EQUALS";
    *out_passes = time == bound ? g_str_has_suffix(comparator, "EQUALS")
                                : g_str_has_prefix(comparator, time > bound ? "GREATER" : "LESS");
    return true;
}

/* Adds to `matches` the tables of the search's next page that pass every filter. */
static bool search_once(const SkepGlueCall *call, const SkepSearch *search, SkepTables *matches, char **out_next,
                        GError **error)
{
    g_autoptr(SkepTables) found = skep_search_tables(call->catalog, search, out_next, error);
    const json_t *filters = json_object_get(call->input, "Filters");
    for (unsigned i = 0; found && i < found->len; i++) {
        bool passes = true;
        for (size_t j = 0; passes && j < json_array_size(filters); j++) {
            if (!test_filter(found->pdata[i], json_array_get(filters, j), &passes, error))
                return false;
        }
        if (passes)
            g_ptr_array_add(matches, skep_table_ref(found->pdata[i]));
    }
    return found != NULL;
}

/* Searches from `*cursor` on until `wanted` tables match, leaving there where to go on, or NULL at the end. */
static SkepTables *collect(const SkepGlueCall *call, char *const *words, unsigned wanted, char **cursor, GError **error)
{
    g_autoptr(SkepTables) matches = skep_tables_new();
    do {
        g_autofree char *after = g_steal_pointer(cursor);
        const SkepSearch search = {call->name.catalog, words, after, MIN(wanted - matches->len, 1000)};
        if (!search_once(call, &search, matches, cursor, error))
            return NULL;
    } while (*cursor && matches->len < wanted);
    return g_steal_pointer(&matches);
}

static int compare_tables(gconstpointer first, gconstpointer second, gpointer criterion)
{
    const SkepTable *a = *(SkepTable *const *)first;
    const SkepTable *b = *(SkepTable *const *)second;
    const char *key = skep_json_text(criterion, "FieldName");
    gint64 a_time = 0;
    gint64 b_time = 0;
    int order = time_of(a, key, &a_time) && time_of(b, key, &b_time) ? (a_time > b_time) - (a_time < b_time)
                                                                     : g_strcmp0(text_of(a, key), text_of(b, key));
    return g_strcmp0(skep_json_text(criterion, "Sort"), "DESC") == 0 ? -order : order;
}

/* A token of a sorted search is a position. */
static bool reply_sorted(SkepGlueCall *call, char *const *words, const SkepGluePage *page, json_t *criterion,
                         GError **error)
{
    g_autofree char *cursor = NULL;
    g_autoptr(SkepTables) tables = collect(call, words, MOST_SORTED + 1, &cursor, error);
    if (!tables)
        return false;
    if (tables->len > MOST_SORTED)
        return skep_fail(error, SKEP_ERROR_LIMIT, "SortCriteria sorts at most %d tables; narrow the search",
                         MOST_SORTED);
    g_ptr_array_sort_with_data(tables, compare_tables, criterion);

    unsigned start = page->after ? MIN(g_ascii_strtoull(page->after, NULL, 10), MOST_SORTED) : 0;
    skep_glue_reply_tables(call, tables, start, page->size);
    g_autofree char *next = g_strdup_printf("%u", start + page->size);
    if (start + page->size < tables->len)
        skep_glue_page_continue(call, next);
    return true;
}

static bool reply_by_rank(SkepGlueCall *call, char *const *words, const SkepGluePage *page, GError **error)
{
    g_autofree char *cursor = g_strdup(page->after);
    g_autoptr(SkepTables) tables = collect(call, words, page->size, &cursor, error);
    if (!tables)
        return false;
    skep_glue_reply_tables(call, tables, 0, tables->len);
    if (cursor)
        skep_glue_page_continue(call, cursor);
    return true;
}

static bool check_filtered_keys(const SkepGlueCall *call, GError **error)
{
    const json_t *filters = json_object_get(call->input, "Filters");
    for (size_t i = 0; i < json_array_size(filters); i++)
        if (!skep_withhold_check_filter(skep_json_text(json_array_get(filters, i), "Key"), error))
            return false;
    return true;
}

static bool search_tables(SkepGlueCall *call, GError **error)
{
    if (skep_gate_withholds_from(call->services->gate, &call->actor) && !check_filtered_keys(call, error))
        return false;

    /* Every table is found by "database.name", so a dot finds them all. */
    const char *given = skep_json_text(call->input, "SearchText");
    g_autofree char *text = g_strdelimit(g_strdup(given ? given : "."), "\"", ' ');
    g_auto(GStrv) words = skep_search_words(text, error);
    g_auto(SkepGluePage) page = {0};
    if (!words || !skep_glue_page_read(call, 100, &page, error))
        return false;

    json_t *criterion = json_array_get(json_object_get(call->input, "SortCriteria"), 0);
    if (!(criterion ? reply_sorted(call, words, &page, criterion, error) : reply_by_rank(call, words, &page, error)))
        return false;
    g_string_append_c(call->text, '}');
    return true;
}

const SkepGlueOperation skep_glue_search_operations[] = {
    {"SearchTables", SKEP_GLUE_READ, search_tables},
    {0},
};
