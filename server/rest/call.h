/* One REST call, as its handler sees it: the arguments, and paging. Private to server/rest. */
#pragma once

#include "server/http/request.h"

typedef struct {
    const json_t *document; /* the merged openapi.json */
    SkepRequest *request;
    const SkepServices *services;
    SkepCatalog *catalog;
    const SkepActor *actor;
    gpointer data;     /* as given to skep_rest_add() */
    json_t *arguments; /* path and query parameters, typed and with defaults; "cursor" is decoded */
    json_t *body;      /* NULL if there is none */
    SkepName name;     /* from the arguments catalog, database and table */
} SkepRestCall;

/* The arguments. An absent one is NULL, 0 or false. */
const char *skep_rest_text(const SkepRestCall *call, const char *name);
gint64 skep_rest_integer(const SkepRestCall *call, const char *name);
bool skep_rest_flag(const SkepRestCall *call, const char *name);

/* The argument `contains` as a regular expression; NULL if it is absent. */
char *skep_rest_name_regex(const SkepRestCall *call);

/* Who drops. REST leaves files alone, unless the argument `delete_data` asks it to do as a metastore does. */
SkepActor skep_rest_dropper(const SkepRestCall *call);

/* Paging: fetch skep_rest_page(), which is one item more than was asked for, and reply with skep_rest_list(). */
SkepPage skep_rest_page(const SkepRestCall *call);

/* For a list sorted by a number. Leaves `*number` alone on the first page. */
bool skep_rest_cursor_number(const SkepRestCall *call, gint64 *number, GError **error);

/* Takes `items`. If there is one too many, the cursor is the member `key`, text or integer, of the last that stays. */
json_t *skep_rest_list(const SkepRestCall *call, json_t *items, const char *key);

/* Takes `items`. `cursor` is NULL on the last page. */
json_t *skep_rest_list_until(json_t *items, const char *cursor);

/* Turns the argument `cursor` back into the position that it stands for, before the handler runs. */
bool skep_rest_decode_cursor(json_t *arguments, GError **error);
