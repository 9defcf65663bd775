/* Outgoing HTTP on kept-alive connections, with timeouts and retries. One client serves any number of threads, and
 * starts libcurl and TLS only for its first request. Redirects are never followed. */
#pragma once

#include <gio/gio.h>
#include <stdio.h>

#include "common/error.h"

typedef struct SkepWebClient SkepWebClient;

SkepWebClient *skep_web_client_new(void);
void skep_web_client_free(SkepWebClient *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepWebClient, skep_web_client_free)

typedef struct {
    int status;
    GString *body;
    GHashTable *headers; /* lower-case name to value */
} SkepWebReply;

void skep_web_reply_free(SkepWebReply *reply);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepWebReply, skep_web_reply_free)

/* `name` is in lower case. NULL if the reply has no such header. */
const char *skep_web_reply_header(const SkepWebReply *reply, const char *name);

/* Whether the status is 2xx. */
bool skep_web_reply_succeeded(const SkepWebReply *reply);

/* Fields left zero take the default named beside them. */
typedef struct {
    const char *method;         /* GET */
    const char *url;            /* http or https, percent-encoded, and sent exactly as given */
    const char *const *headers; /* names and values in turn, then NULL; one whose value is NULL is left out */
    const char *body;           /* none */
    FILE *upload;               /* none; a body of any size, which allows one attempt only */
    FILE *download;             /* none; takes the body of a 2xx reply, of any size; one attempt only */
    size_t reply_limit;         /* 32 MiB; a longer reply fails with LIMIT */
    int attempts;               /* 10; at most 4 go to a host that cannot be reached or stays silent */
    int timeout_s;              /* 30, without a byte moving */
    const char *authorities;    /* a PEM file of those to trust; AWS_CA_BUNDLE, or else the system's */
    bool direct;                /* go past any proxy that the environment names */
    bool (*is_transient)(const SkepWebReply *reply); /* replies to retry besides 408, 429, 500, 502, 503 and 504 */
    GCancellable *cancellable;
} SkepWebRequest;

/* Gives the last reply, whatever its status. With no reply it fails, as a rule with UNAVAILABLE. Messages show only
 * the URL's host, since a webhook's path is a secret. */
SkepWebReply *skep_web_send(SkepWebClient *client, const SkepWebRequest *request, GError **error);

/* Percent-encodes names and values given in turn, then NULL, as a query or form. A NULL value drops its name. */
char *skep_web_encode_query(const char *const *fields);

/* NULL, with INVALID_INPUT, unless `url` is http or https with a host. Its parts stay percent-encoded. */
GUri *skep_web_parse_url(const char *url, GError **error);

/* The host, with the port unless that is the scheme's own. */
char *skep_web_authority(GUri *url);
