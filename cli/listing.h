/* Prints what the REST API answers: as columns for people, or with --json as it came. */
#pragma once

#include "cli/client.h"

/* A column of a list for people. An array of them ends with a NULL heading. */
typedef struct {
    const char *heading; /* as for skep_grid_new() */
    const char *key;     /* the item's member; NULL to hand the whole item to `format` */

    /* NULL shows text and numbers as they are, and an array with commas. Not called for an absent member. */
    char *(*format)(const json_t *value);
} SkepListColumn;

char *skep_cell_plain(const json_t *value);
char *skep_cell_time(const json_t *seconds);
char *skep_cell_milliseconds(const json_t *time);
char *skep_cell_bytes(const json_t *count);

/* Prints an array of objects under these columns. */
void skep_print_items(const json_t *items, const SkepListColumn *columns);

/* Prints the members of one object, a line each, with the headings as labels. Absent ones are left out. */
void skep_print_fields(const json_t *object, const SkepListColumn *fields);

/* Prints a paged list: as a table, or with --json as one array. It reads as many items as --limit says, or else
 * `usual_limit`; 0 is all of them. */
bool skep_client_list(const SkepSettings *settings, const char *path, const SkepListColumn *columns, gint64 usual_limit,
                      GError **error);

/* Gets one object and prints it: with --json as it came, and otherwise through `print`. */
bool skep_client_show(const SkepSettings *settings, const char *path, void (*print)(const json_t *object),
                      GError **error);

/* The same for the reply to any request. */
bool skep_client_send(const SkepSettings *settings, const char *method, const char *path, const json_t *body,
                      void (*print)(const json_t *object), GError **error);
