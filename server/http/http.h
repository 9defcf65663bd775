/* The HTTP port. Doors add their routes as data; this layer finds the route, applies the limits and the checks of
 * docs/security.md, reads the body, calls the handler, reports its error and records the call.
 *
 * Each connection has a thread, so a handler may block. Doors are added in server/server.c. */
#pragma once

#include <gio/gio.h>

#include "common/tls.h"
#include "server/http/request.h"

typedef enum {
    SKEP_ACCESS_ADMIN, /* an admin token, wherever tokens are needed */
    SKEP_ACCESS_READ,  /* any token; the actor of a read-only one cannot write to the catalog */
    SKEP_ACCESS_OPEN,  /* none: for /health and the console's files */
    SKEP_ACCESS_OWN,   /* the handler checks its own kind of credentials: see skep_request_needs_credentials() */
} SkepAccess;

/* Replies, or fails with an error. */
typedef bool (*SkepHandler)(SkepRequest *request, GError **error);

typedef struct {
    const char *method; /* a GET route also answers HEAD */
    const char *path;   /* "/a/{name}" takes one segment, "/a/{name+}" all the rest; the first route that fits wins */
    const char *name;   /* the method in metrics; NULL if the handler records its own calls, or none */
    SkepAccess access;
    SkepHandler handle;
    const char *accepts;    /* the media types of its body, parted by spaces; NULL if it takes none. Never one that a
                               web form can send. */
    size_t body_limit;      /* 0 for the setting max-body */
    bool spools_body;       /* it may be of any size, and goes to skep_request_file(); for admins' routes only */
    bool outlasts_database; /* it answers without one: see skep_gate_check_or_recall() */
} SkepRoute;

typedef struct {
    const char *name; /* "rest", "glue": the door in metrics, and the actor's `via` */

    /* Writes the reply for a failure, the handler's or this layer's. NULL for application/problem+json. */
    void (*reply_error)(SkepRequest *request, unsigned status, const GError *error);
} SkepDoor;

typedef struct SkepHttp SkepHttp;

SkepHttp *skep_http_new(const SkepServices *services);

/* Adds routes before the start. They are copied; their strings, `door` and `data` must outlive `http`. */
void skep_http_add(SkepHttp *http, const SkepDoor *door, const SkepRoute *routes, size_t count, gpointer data);

/* Answers on a socket that is already listening, and closes it when it stops. `tls` may be NULL. */
bool skep_http_start(SkepHttp *http, GSocket *listener, SkepTls *tls, GError **error);

/* Closes the port at once, and returns when the requests in flight have been answered, or at the `deadline` (a
 * g_get_monotonic_time()) when their handlers have returned. */
void skep_http_stop(SkepHttp *http, gint64 deadline);

void skep_http_free(SkepHttp *http);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepHttp, skep_http_free)
