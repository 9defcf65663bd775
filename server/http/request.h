/* One HTTP request, as a route's handler sees it. Everything it lends lasts until the handler returns. */
#pragma once

#include "common/scratch_file.h"
#include "server/catalog/access_keys.h"
#include "server/services.h"

typedef struct SkepRequest SkepRequest;

const SkepServices *skep_request_services(const SkepRequest *request);

/* The `data` of the route that matched. */
gpointer skep_request_data(const SkepRequest *request);

const char *skep_request_method(const SkepRequest *request);

/* The path and query exactly as they were sent. */
const char *skep_request_target(const SkepRequest *request);

/* These three give NULL for what is absent. The first two are decoded, and are valid UTF-8. */
const char *skep_request_path_value(const SkepRequest *request, const char *name);
const char *skep_request_query(const SkepRequest *request, const char *name);
const char *skep_request_header(const SkepRequest *request, const char *name);

/* The whole query, name to value. A name that is sent twice is refused before any handler runs. */
const SkepParams *skep_request_queries(const SkepRequest *request);

/* Never NULL. A NUL follows the last byte. */
const GString *skep_request_body(const SkepRequest *request);

/* The body, from its start, on a route that spools it. */
FILE *skep_request_file(const SkepRequest *request, GError **error);

/* Parses the body, refusing repeated keys and NULs. Fails with INVALID_INPUT, saying where. */
json_t *skep_request_parse_json(const SkepRequest *request, GError **error);

/* Who is calling: the token's name and rights, and the door as `via`. Pass it to the catalog's writes. */
const SkepActor *skep_request_actor(const SkepRequest *request);

/* Whether this request may not go on without credentials: the address is not loopback, the request was forwarded, or
 * a token or a key has been made. Only a route with SKEP_ACCESS_OWN needs to act on it. */
bool skep_request_needs_credentials(const SkepRequest *request);

/* Whether a valid bearer token came with it. */
bool skep_request_has_token(const SkepRequest *request);

/* The stored key that the request says it is signed with, or NULL. It proves nothing until the signature is checked. */
const SkepAccessKey *skep_request_claimed_key(const SkepRequest *request);

/* For a signature that the claimed key did not make. Too many have the caller refused for a while. */
void skep_request_count_forgery(const SkepRequest *request);

/* A handler that succeeds calls one of these. Each takes over its body; `type` is copied. */
void skep_reply_json(SkepRequest *request, unsigned status, json_t *body);
void skep_reply_string(SkepRequest *request, unsigned status, const char *type, GString *body);
void skep_reply_bytes(SkepRequest *request, unsigned status, const char *type, GBytes *body);
void skep_reply_empty(SkepRequest *request, unsigned status);

/* For a body too large to hold: `read` fills a buffer with the next bytes and returns how many, or 0 if it cannot. */
typedef struct {
    guint64 size;
    size_t (*read)(gpointer data, char *buffer, size_t capacity);
    gpointer data;
    GDestroyNotify free;
} SkepReplyStream;

void skep_reply_stream(SkepRequest *request, unsigned status, const char *type, const SkepReplyStream *stream);

/* Adds a header to the reply, or replaces one of the defaults, which forbid caching, framing and scripts. */
void skep_reply_header(SkepRequest *request, const char *name, const char *value);

/* For a handler about to fail: the status to send in place of the one that goes with the error's kind. */
void skep_reply_fail_as(SkepRequest *request, unsigned status);

/* Sets `error` as skep_fail() does, to be sent with this status. */
#define skep_request_fail(request, status, error, ...)                                                                 \
    (skep_reply_fail_as((request), (status)), skep_fail((error), SKEP_ERROR_INVALID_INPUT, __VA_ARGS__))
