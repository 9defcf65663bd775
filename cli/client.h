/* Calls a server's REST API, for the commands whose scopes include "client". */
#pragma once

#include <stdio.h>

#include "common/aws/web.h"
#include "common/json.h"
#include "common/settings.h"

/* Builds a path below /api/v1. Each %s takes a string, which is percent-encoded. */
char *skep_client_path(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The path of the table that a person named as DATABASE.TABLE, followed by `below`. */
char *skep_client_table_path(const char *name, const char *below, GError **error);

/* Appends NAME=VALUE to the query of `*path`, unless `value` is NULL. */
void skep_client_add_query(char **path, const char *name, const char *value);

/* Returns the reply, json_null() if it has no body. A refusal is an error in the server's words. `body` may be NULL. */
json_t *skep_client_call(const SkepSettings *settings, const char *method, const char *path, const json_t *body,
                         GError **error);

/* The same on a client that keeps its connection between calls. */
json_t *skep_client_call_on(SkepWebClient *client, const SkepSettings *settings, const char *method, const char *path,
                            const json_t *body, GError **error);

/* The same for a backup, which the server may take hours over. It is sent from `upload`, or the reply is
 * written to `download` and json_null() returned; the other is NULL. */
json_t *skep_client_transfer(const SkepSettings *settings, const char *method, const char *path, FILE *upload,
                             FILE *download, GError **error);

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
