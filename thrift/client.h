/* A client of skep or of a Java Hive Metastore (2.3 or later), as the crawler's metastore. */
#pragma once

#include "common/metastore.h"
#include "thrift/channel.h"

/* Connects to `thrift://HOST[:PORT]`, or to the first that answers of several with commas between them. `options` may
 * be NULL, and is copied. */
SkepMetastore *skep_thrift_metastore_connect(const char *uris, const SkepThriftOptions *options, GError **error);

/* Lends the connection of such a client, for calls that the crawler has no use for. */
SkepThriftChannel *skep_thrift_metastore_channel(SkepMetastore *metastore);
bool skep_thrift_metastore_is_skep(const SkepMetastore *metastore);

/* A request's ClientCapabilities. Without them, Hive 3 fails a whole request that meets an insert-only table. */
void skep_thrift_field_capabilities(GString *out, int id);
