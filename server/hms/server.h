/* The Thrift port: binary and compact, framed and unframed. */
#pragma once

#include <gio/gio.h>

#include "common/settings.h"
#include "server/hms/login.h"

typedef struct SkepHmsServer SkepHmsServer;

/* Serves `socket`, which is listening already, and takes a reference to it. `hms`, and what `policy` points to, must
 * outlive the server. */
SkepHmsServer *skep_hms_server_start(SkepHms *hms, GSocket *socket, const SkepHmsPolicy *policy,
                                     const SkepSettings *settings, GError **error);

/* Closes the port, finishes the calls in flight, gives their clients a few seconds to read the replies, and frees. */
void skep_hms_server_stop(SkepHmsServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepHmsServer, skep_hms_server_stop)
