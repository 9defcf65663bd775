#include "cli/listing.h"

#include "cli/print.h"

enum {
    PAGE_ITEMS = 1000
};

char *skep_cell_plain(const json_t *value)
{
    if (json_is_string(value))
        return g_strdup(json_string_value(value));
    if (json_is_integer(value))
        return g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    if (json_is_boolean(value))
        return g_strdup(json_is_true(value) ? "yes" : "no");
    if (json_is_real(value))
        return g_strdup_printf("%g", json_real_value(value));
    if (!json_is_array(value))
        return skep_json_dump(value);
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(value); i++) {
        g_autofree char *item = skep_cell_plain(json_array_get(value, i));
        g_string_append_printf(list, "%s%s", i ? ", " : "", item);
    }
    return g_string_free(list, false);
}

char *skep_cell_time(const json_t *seconds)
{
    return skep_time_text(json_integer_value(seconds));
}

char *skep_cell_milliseconds(const json_t *time)
{
    return skep_time_text(json_integer_value(time) / 1000);
}

char *skep_cell_bytes(const json_t *count)
{
    g_autofree char *size = g_format_size(json_integer_value(count));
    return g_str_to_ascii(size, "C"); /* its space is a non-breaking one */
}

static char *cell_of(const json_t *item, const SkepListColumn *column)
{
    const json_t *value = column->key ? json_object_get(item, column->key) : item;
    return value ? (column->format ? column->format : skep_cell_plain)(value) : g_strdup("");
}

static SkepGrid *start_grid(const SkepListColumn *columns)
{
    SkepGrid *grid = skep_grid_new(NULL);
    for (; columns->heading; columns++)
        skep_grid_add_heading(grid, columns->heading);
    return grid;
}

static void add_rows(SkepGrid *grid, const json_t *items, const SkepListColumn *columns)
{
    for (size_t i = 0; i < json_array_size(items); i++) {
        for (const SkepListColumn *column = columns; column->heading; column++) {
            g_autofree char *cell = cell_of(json_array_get(items, i), column);
            if (column == columns)
                skep_grid_add(grid, cell, NULL);
            else
                skep_grid_append(grid, "%s", cell);
        }
    }
}

void skep_print_items(const json_t *items, const SkepListColumn *columns)
{
    g_autoptr(SkepGrid) grid = start_grid(columns);
    add_rows(grid, items, columns);
    skep_grid_print(grid, stdout);
}

void skep_print_fields(const json_t *object, const SkepListColumn *fields)
{
    g_autoptr(SkepGrid) grid = skep_grid_new(NULL);
    for (; fields->heading; fields++) {
        g_autofree char *cell = cell_of(object, fields);
        if (*cell)
            skep_grid_add(grid, fields->heading, cell, NULL);
    }
    skep_grid_print(grid, stdout);
}

/* As they come, so that a million partitions are never in memory together. */
static void print_array_items(const json_t *items, gint64 already)
{
    for (size_t i = 0; i < json_array_size(items); i++) {
        fputs(already + i == 0 ? "[\n  " : ",\n  ", stdout);
        json_dumpf(json_array_get(items, i), stdout, 0);
    }
}

bool skep_client_list(const SkepSettings *settings, const char *path, const SkepListColumn *columns, gint64 usual_limit,
                      GError **error)
{
    bool as_json = skep_settings_switch(settings, "json");
    gint64 limit = skep_settings_text(settings, "limit") ? skep_settings_number(settings, "limit") : usual_limit;
    limit = limit ? limit : G_MAXINT64;
    g_autoptr(SkepWebClient) client = skep_web_client_new();
    g_autoptr(SkepGrid) grid = start_grid(columns);
    g_autofree char *cursor = NULL;
    gint64 count = 0;
    do {
        g_autofree char *page_path = g_strdup(path);
        g_autofree char *page_size = g_strdup_printf("%d", (int)MIN(limit - count, PAGE_ITEMS));
        skep_client_add_query(&page_path, "limit", page_size);
        skep_client_add_query(&page_path, "cursor", cursor);
        g_autoptr(json_t) page = skep_client_call_on(client, settings, "GET", page_path, NULL, error);
        if (!page)
            return false;
        const json_t *items = json_object_get(page, "items");
        if (as_json)
            print_array_items(items, count);
        else
            add_rows(grid, items, columns);
        count += json_array_size(items);
        g_free(cursor);
        cursor = g_strdup(skep_json_text(page, "next_cursor"));
    } while (cursor && count < limit && !ferror(stdout));

    if (as_json)
        puts(count ? "\n]" : "[]");
    else
        skep_grid_print(grid, stdout);
    if (cursor && !skep_settings_text(settings, "limit") && fflush(stdout) == 0 && !ferror(stdout))
        fputs("There are more; --limit 0 shows them all.\n", stderr);
    return true;
}

bool skep_client_show(const SkepSettings *settings, const char *path, void (*print)(const json_t *object),
                      GError **error)
{
    return skep_client_send(settings, "GET", path, NULL, print, error);
}

bool skep_client_send(const SkepSettings *settings, const char *method, const char *path, const json_t *body,
                      void (*print)(const json_t *object), GError **error)
{
    g_autoptr(json_t) object = skep_client_call(settings, method, path, body, error);
    if (object)
        (skep_settings_switch(settings, "json") ? skep_print_json : print)(object);
    return object != NULL;
}
