/* Output for people, and for scripts. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "common/json.h"

typedef enum {
    SKEP_STYLE_PLAIN,
    SKEP_STYLE_BOLD,
    SKEP_STYLE_RED,
    SKEP_STYLE_GREEN,
    SKEP_STYLE_YELLOW,
} SkepStyle;

/* Whether `stream` is a terminal that knows escape sequences, such as those that redraw a line of progress. */
bool skep_is_terminal(FILE *stream);
#define SKEP_CLEAR_LINE "\r\033[K"

/* The escape sequence that starts a style; "" unless `stream` is a terminal and NO_COLOR is unset. */
const char *skep_style(FILE *stream, SkepStyle style);

/* Outside text as one line of valid UTF-8 that cannot steer a terminal. */
char *skep_printable(const char *text);

/* Seconds since 1970 as "2024-03-01 14:05:09" in the local time zone; "" for 0. */
char *skep_time_text(gint64 seconds);

/* Indented, on standard output. */
void skep_print_json(const json_t *value);

/* Cells in aligned columns. */
typedef struct SkepGrid SkepGrid;

/* The headings end with NULL, and there may be none. One that starts with '>' aligns its column to the right. */
SkepGrid *skep_grid_new(const char *heading, ...);
void skep_grid_free(SkepGrid *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepGrid, skep_grid_free)

/* Adds one more heading, before any row. */
void skep_grid_add_heading(SkepGrid *grid, const char *heading);

/* Adds a row, copying its cells through skep_printable(). They end with NULL, so an empty cell is "". */
void skep_grid_add(SkepGrid *grid, const char *cell, ...) G_GNUC_NULL_TERMINATED;

/* Adds one more cell to the last row. */
void skep_grid_append(SkepGrid *grid, const char *format, ...) G_GNUC_PRINTF(2, 3);

void skep_grid_print(const SkepGrid *grid, FILE *stream);
