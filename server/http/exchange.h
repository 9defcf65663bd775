/* A request's way through this layer. Private to server/http. */
#pragma once

#include <microhttpd.h>

#include "server/http/http.h"

/* A route as it was added. */
typedef struct {
    SkepRoute route;
    GStrv pattern; /* the segments of its path */
    const SkepDoor *door;
    gpointer data;
    SkepMeter *meter; /* or NULL */
} SkepMount;

struct SkepRequest {
    const SkepServices *services;
    struct MHD_Connection *connection;
    char *target;
    const char *method; /* NULL until the headers have come */
    gint64 started;

    const SkepMount *mount; /* NULL if no route fits */
    SkepParams *path_values;
    SkepParams *queries;

    SkepActor actor;
    char *address; /* the caller's, if it has shown credentials */
    char *token_name;
    SkepAccessKey claimed_key;
    bool needs_credentials;

    GString *body;
    FILE *file;       /* takes the body's place on a route that spools it */
    guint64 received; /* counts bytes that were thrown away too */
    GError *failure;  /* once set, the rest of the body is thrown away */

    unsigned status;
    unsigned failure_status; /* 0 for the one that goes with the failure's kind */
    struct MHD_Response *response;
    SkepParams *reply_headers;
};

SkepRequest *skep_request_new(const SkepServices *services, struct MHD_Connection *connection, const char *target);
void skep_request_free(SkepRequest *request);

/* Decodes the target and finds its mount in an array of SkepMount. */
bool skep_request_route(SkepRequest *request, const GArray *mounts, GError **error);

/* Decides who is calling and whether they may. `on_loopback` is said of the listening address. */
bool skep_request_admit(SkepRequest *request, bool on_loopback, GError **error);

/* Queues the handler's reply, or one for `failure`. */
enum MHD_Result skep_request_answer(SkepRequest *request);
