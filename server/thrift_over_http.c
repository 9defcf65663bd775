#include "server/thrift_over_http.h"

#include <string.h>

static size_t read_spool(gpointer spool, char *buffer, size_t capacity)
{
    size_t size = 0;
    const char *bytes = skep_spool_peek(spool, &size, NULL);
    if (!bytes)
        return 0;
    size = MIN(size, capacity);
    memcpy(buffer, bytes, size);
    skep_spool_consume(spool, size);
    return size;
}

static bool answer(SkepRequest *request, GError **error)
{
    /* A token says who is calling. Without one the client's word is taken, as on the Thrift port. */
    const SkepActor *actor = skep_request_actor(request);
    const char *claimed = skep_request_header(request, SKEP_HMS_HTTP_USER_HEADER);
    SkepHmsPeer peer = {.user = claimed && *claimed ? g_utf8_make_valid(claimed, -1) : NULL,
                        .login = g_strdup(actor->name),
                        .read_only = actor->read_only,
                        .withheld = skep_gate_withholds_from(skep_request_services(request)->gate, actor)};
    const GString *body = skep_request_body(request);
    SkepSpool *reply = skep_hms_answer_http(skep_request_data(request), &peer, body->str, body->len, error);
    skep_hms_peer_clear(&peer);
    if (!reply)
        return false;
    SkepReplyStream stream = {skep_spool_size(reply), read_spool, reply, (GDestroyNotify)skep_spool_free};
    skep_reply_stream(request, 200, SKEP_HMS_HTTP_CONTENT_TYPE, &stream);
    return true;
}

void skep_thrift_over_http_add(SkepHttp *http, SkepHms *hms)
{
    static const SkepDoor door = {.name = "thrift"};
    SkepRoute route = {
        .method = "POST",
        .path = SKEP_HMS_HTTP_PATH,
        .access = SKEP_ACCESS_READ,
        .handle = answer,
        .accepts = SKEP_HMS_HTTP_CONTENT_TYPE,
        .body_limit = SKEP_HMS_MAX_MESSAGE,
    };
    skep_http_add(http, &door, &route, 1, hms);
    /* Hive 4's client appends a servlet's wildcard to the path. */
    route.path = SKEP_HMS_HTTP_PATH "/*";
    skep_http_add(http, &door, &route, 1, hms);
}
