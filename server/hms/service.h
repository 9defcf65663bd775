/* The Hive Metastore API, apart from any transport: a message goes in and its reply comes out. Any thread may call. */
#pragma once

#include "server/catalog/catalog.h"
#include "server/hms/spool.h"
#include "server/metrics.h"
#include "thrift/message.h"

#define SKEP_HMS_MAX_MESSAGE (256 * 1024 * 1024)

/* Hive's clients POST each message here, with their user's name in this header. */
#define SKEP_HMS_HTTP_PATH "/metastore"
#define SKEP_HMS_HTTP_USER_HEADER "x-actor-username"
#define SKEP_HMS_HTTP_CONTENT_TYPE "application/x-thrift"

typedef struct SkepHms SkepHms;

/* Both must outlive it, and it must outlive any reading of the metrics. */
SkepHms *skep_hms_new(SkepCatalog *catalog, SkepMetrics *metrics);
void skep_hms_free(SkepHms *hms);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepHms, skep_hms_free)

/* What a connection remembers between calls. It starts zeroed. */
typedef struct {
    char *user;  /* as the client says */
    char *login; /* the name of its token, which goes before that; NULL for none */
    bool read_only;
    bool withheld;        /* the secrets in parameters are kept from it */
    SkepParams *settings; /* from setMetaConf; NULL for none */
} SkepHmsPeer;

void skep_hms_peer_clear(SkepHmsPeer *peer);

/* Answers a message that `scanner` has found whole, in its protocol and framing. A one-way call's reply is empty. */
SkepSpool *skep_hms_answer(SkepHms *hms, SkepHmsPeer *peer, const SkepThriftScanner *scanner, const char *message);

/* The same for the body of an HTTP request. A call that fails still has a reply; this fails only for a body that is no
 * Thrift message (DAMAGED, LIMIT or UNSUPPORTED). */
SkepSpool *skep_hms_answer_http(SkepHms *hms, SkepHmsPeer *peer, const void *body, size_t size, GError **error);

/* A TApplicationException in answer to the message with this header. */
SkepSpool *skep_hms_failure(const SkepThriftHeader *request, SkepThriftFailure failure, const char *text);

/* Keeps the gauge of open connections. */
void skep_hms_count_connections(SkepHms *hms, int change);

/* In seconds since 1970. */
gint64 skep_hms_start_time(const SkepHms *hms);
SkepMetrics *skep_hms_metrics(const SkepHms *hms);
