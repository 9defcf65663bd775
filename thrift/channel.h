/* A connection to a Hive Metastore, in the unframed binary protocol that every one of them speaks by default. */
#pragma once

#include "common/settings.h"
#include "common/tls.h"
#include "thrift/protocol.h"

/* skep's refusal of a caller without credentials starts with these words. */
#define SKEP_THRIFT_NEEDS_CREDENTIALS "this skep server needs credentials"

/* All zero is plain Thrift with no login. */
typedef struct {
    unsigned timeout_seconds; /* of silence, after which a call fails with UNAVAILABLE; 0 for ten minutes */
    bool tls;                 /* the server's certificate is always checked; a client certificate implies it */
    SkepTlsFiles files;
    const char *user;     /* for the login; the name of this process's user if NULL */
    const char *password; /* logs in with SASL PLAIN */
    const char *token;    /* the same, but only if the server asks as skep does, so that no other metastore sees it */
} SkepThriftOptions;

/* From the settings of the scope "metastore", whose strings it borrows. */
SkepThriftOptions skep_thrift_options(const SkepSettings *settings);

typedef struct SkepThriftChannel SkepThriftChannel;

/* Takes the arguments of skep_thrift_metastore_connect(). */
SkepThriftChannel *skep_thrift_channel_open(const char *uris, const SkepThriftOptions *options, GError **error);
void skep_thrift_channel_free(SkepThriftChannel *channel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepThriftChannel, skep_thrift_channel_free)

/* Starts a call, and lends the string to append its arguments' fields to. */
GString *skep_thrift_channel_begin(SkepThriftChannel *channel, const char *method);

/* Sends the call, connecting again first if the server has hung up since the last one. No call is ever run twice.
 * Returns a new `result_type`, which must be the method's. An exception becomes the closest kind of error, with the
 * server's words; MetaException is INVALID_INPUT. Refused credentials are DENIED. */
gpointer skep_thrift_channel_call(SkepThriftChannel *channel, GType result_type, GError **error);

/* The same, for a caller that needs no result. */
bool skep_thrift_channel_run(SkepThriftChannel *channel, GType result_type, GError **error);
