/* The admin REST API. openapi.json is the one description of its routes, parameters and bodies: the server mounts
 * what it says and checks each request against it, so a handler sees only input of the right shape.
 *
 * A part of the API brings a file openapi-PART.json in this directory, with its "paths" and "components", which are
 * merged in, and a table of operations, which it passes to skep_rest_add(). GET needs any token and the other
 * methods an admin's, unless the operation says `"x-access": "read"` or `"x-access": "admin"`. */
#pragma once

#include "server/http/http.h"
#include "server/scheduler/events/intake.h"

typedef struct SkepRest SkepRest;

typedef struct {
    SkepRest *rest;
    SkepRequest *request;
    const SkepServices *services;
    SkepCatalog *catalog;
    const SkepActor *actor;
    gpointer data;     /* as given to skep_rest_add() */
    json_t *arguments; /* path and query parameters, typed and with defaults; "cursor" is decoded */
    json_t *body;      /* NULL if there is none */
    SkepName name;     /* from the arguments catalog, database and table */
} SkepRestCall;

typedef struct {
    const char *id; /* its operationId */

    /* Returns the reply's body, which is sent with the operation's first status. For 204, or after replying
     * with something other than JSON, return json_null(). */
    json_t *(*handle)(SkepRestCall *call, GError **error);
} SkepOperation;

/* Mounts the catalog's operations. Free it after the HTTP server has stopped. */
SkepRest *skep_rest_new(SkepHttp *http, SkepIntake *intake);
void skep_rest_free(SkepRest *rest);

/* `operations` ends with a NULL id. Of two paths that fit a request, the one added first wins. */
void skep_rest_add(SkepRest *rest, const SkepOperation *operations, gpointer data);

/* Lends the merged description. */
const json_t *skep_rest_document(const SkepRest *rest);

/* The arguments. An absent one is NULL, 0 or false. */
const char *skep_rest_text(const SkepRestCall *call, const char *name);
gint64 skep_rest_integer(const SkepRestCall *call, const char *name);
bool skep_rest_flag(const SkepRestCall *call, const char *name);

/* Paging: fetch skep_rest_page(), which is one item more than was asked for, and reply with skep_rest_list(). */
SkepPage skep_rest_page(const SkepRestCall *call);

/* For a list sorted by a number. Leaves `*number` alone on the first page. */
bool skep_rest_cursor_number(const SkepRestCall *call, gint64 *number, GError **error);

/* Takes `items`. If there is one too many, the cursor is the member `key`, text or integer, of the last that stays. */
json_t *skep_rest_list(const SkepRestCall *call, json_t *items, const char *key);

/* Takes `items`. `cursor` is NULL on the last page. */
json_t *skep_rest_list_until(json_t *items, const char *cursor);
