/* What generated code is mended to call. It is apart from protocol.h so that a change there does not rebuild
 * the generated code. */
#pragma once

#include <thrift/c_glib/protocol/thrift_protocol.h>

#include "common/hash.h"

gint32 skep_thrift_protocol_skip(ThriftProtocol *protocol, ThriftType type, GError **error);

/* A new struct to read into, whose memory counts against the message's. */
gpointer skep_thrift_protocol_new_struct(ThriftProtocol *protocol, GType type);
