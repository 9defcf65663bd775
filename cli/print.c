#include "cli/print.h"

#include <unistd.h>

enum {
    COLUMN_GAP = 2,
    /* A cell wider than this pushes its own row out, and leaves the others as they are. */
    WIDEST_COLUMN = 72,
};

struct SkepGrid {
    GPtrArray *rows; /* each a GPtrArray of strings */
    bool has_headings;
    guint64 right_aligned; /* a bit for each column */
};

bool skep_is_terminal(FILE *stream)
{
    return g_strcmp0(g_getenv("TERM"), "dumb") != 0 && isatty(fileno(stream));
}

const char *skep_style(FILE *stream, SkepStyle style)
{
    static const char *const sequences[] = {"\033[0m", "\033[1m", "\033[31m", "\033[32m", "\033[33m"};
    const char *refusal = g_getenv("NO_COLOR");
    return !(refusal && *refusal) && skep_is_terminal(stream) ? sequences[style] : "";
}

char *skep_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *line = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (c == '\n' || c == '\r' || c == '\t')
            g_string_append_c(line, ' ');
        else if (g_unichar_iscntrl(c))
            g_string_append_printf(line, "\\x%02x", c);
        else
            g_string_append_unichar(line, c);
    }
    return g_string_free(line, false);
}

char *skep_time_text(gint64 seconds)
{
    g_autoptr(GDateTime) time = seconds ? g_date_time_new_from_unix_local(seconds) : NULL;
    return time ? g_date_time_format(time, "%F %T") : g_strdup("");
}

void skep_print_json(const json_t *value)
{
    json_dumpf(value, stdout, JSON_INDENT(2) | JSON_ENCODE_ANY);
    putchar('\n');
}

static GPtrArray *start_row(SkepGrid *grid)
{
    GPtrArray *row = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(grid->rows, row);
    return row;
}

void skep_grid_add_heading(SkepGrid *grid, const char *heading)
{
    GPtrArray *row = grid->has_headings ? grid->rows->pdata[0] : start_row(grid);
    bool right = heading[0] == '>';
    grid->has_headings = true;
    grid->right_aligned |= (guint64)right << row->len;
    g_ptr_array_add(row, g_strdup(heading + right));
}

SkepGrid *skep_grid_new(const char *heading, ...)
{
    SkepGrid *grid = g_new0(SkepGrid, 1);
    grid->rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    va_list rest;
    va_start(rest, heading);
    for (; heading; heading = va_arg(rest, const char *))
        skep_grid_add_heading(grid, heading);
    va_end(rest);
    return grid;
}

void skep_grid_free(SkepGrid *grid)
{
    g_ptr_array_unref(grid->rows);
    g_free(grid);
}

void skep_grid_add(SkepGrid *grid, const char *cell, ...)
{
    GPtrArray *row = start_row(grid);
    va_list rest;
    va_start(rest, cell);
    for (; cell; cell = va_arg(rest, const char *))
        g_ptr_array_add(row, skep_printable(cell));
    va_end(rest);
}

void skep_grid_append(SkepGrid *grid, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cell = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(grid->rows->pdata[grid->rows->len - 1], skep_printable(cell));
}

static int display_width(const char *text)
{
    int width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar c = g_utf8_get_char(text);
        width += g_unichar_iszerowidth(c) ? 0 : 1 + g_unichar_iswide(c);
    }
    return width;
}

static GArray *measure_columns(const SkepGrid *grid)
{
    GArray *widths = g_array_new(false, true, sizeof(int));
    for (unsigned i = 0; i < grid->rows->len; i++) {
        const GPtrArray *row = grid->rows->pdata[i];
        g_array_set_size(widths, MAX(widths->len, row->len));
        for (unsigned column = 0; column < row->len; column++) {
            int width = display_width(row->pdata[column]);
            if (width <= WIDEST_COLUMN && width > g_array_index(widths, int, column))
                g_array_index(widths, int, column) = width;
        }
    }
    return widths;
}

void skep_grid_print(const SkepGrid *grid, FILE *stream)
{
    g_autoptr(GArray) widths = measure_columns(grid);
    for (unsigned i = 0; i < grid->rows->len; i++) {
        const GPtrArray *row = grid->rows->pdata[i];
        g_autoptr(GString) line = g_string_new(NULL);
        for (unsigned column = 0; column < row->len; column++) {
            const char *cell = row->pdata[column];
            int padding = MAX(0, g_array_index(widths, int, column) - display_width(cell));
            int before = grid->right_aligned >> column & 1 ? padding : 0;
            g_string_append_printf(line, "%*s%s%*s", before, "", cell, padding - before + COLUMN_GAP, "");
        }
        bool heading = i == 0 && grid->has_headings;
        fprintf(stream, "%s%s%s\n", heading ? skep_style(stream, SKEP_STYLE_BOLD) : "", g_strchomp(line->str),
                heading ? skep_style(stream, SKEP_STYLE_PLAIN) : "");
    }
}
