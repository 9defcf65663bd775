/* Reading and editing one object, with ETags, If-Match, merge patches and masked secrets, for any kind of object. */
#pragma once

#include "server/rest/call.h"

typedef struct {
    const char *schema; /* its name in openapi.json */
    gpointer (*load)(SkepRestCall *call, GError **error);
    GDestroyNotify free;
    json_t *(*to_json)(gconstpointer object); /* with its secrets */
    char *(*tag)(gconstpointer object);       /* changes with every write */

    /* Writes `json` in place of `stored`, and returns the object as it now is. Fails with CONFLICT if `stored` is no
     * longer current. */
    gpointer (*replace)(SkepRestCall *call, gconstpointer stored, json_t *json, GError **error);
} SkepResource;

/* Takes an object, and gives it as a reply with its ETag. Passes NULL through. */
json_t *skep_resource_reply(SkepRestCall *call, const SkepResource *kind, gpointer object);

/* The same for one just made by a POST to its collection, under `name`. */
json_t *skep_resource_created(SkepRestCall *call, const SkepResource *kind, gpointer object, const char *name);

json_t *skep_resource_get(SkepRestCall *call, const SkepResource *kind, GError **error);

/* PUT and PATCH. */
json_t *skep_resource_edit(SkepRestCall *call, const SkepResource *kind, GError **error);

/* Returns a reply's body, or fails with CONFLICT if `stored` is no longer current. */
typedef json_t *(*SkepResourceChange)(SkepRestCall *call, const SkepResource *kind, gconstpointer stored,
                                      GError **error);

/* Loads the object, tests If-Match and makes the change, starting again whenever another writer came between. */
json_t *skep_resource_change(SkepRestCall *call, const SkepResource *kind, SkepResourceChange change, GError **error);

/* A tag for an object that has no id: a hash of what is shown of it, which this takes. */
char *skep_resource_hash(json_t *shown);
