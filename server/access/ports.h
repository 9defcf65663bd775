/* What the settings say about TLS and credentials on the two ports. */
#pragma once

#include "common/settings.h"
#include "common/tls.h"
#include "server/access/gate.h"

/* `port` is "thrift" or "http". */
bool skep_port_has_tls(const SkepSettings *settings, const char *port);

/* Reads the port's TLS files. `out_tls` gets NULL if it has none. */
bool skep_port_load_tls(const SkepSettings *settings, const char *port, SkepTls **out_tls, GError **error);

/* Whom the Thrift port serves without credentials. */
typedef enum {
    SKEP_TRUST_NOBODY,
    SKEP_TRUST_LOCAL, /* anyone until a token or key is made, and after that the server's own user */
    SKEP_TRUST_ALL,
} SkepTrust;

SkepTrust skep_port_thrift_trust(const SkepSettings *settings, bool on_loopback);

/* Fails if nobody could use the Thrift port and that may come as a surprise, and warns of what is left exposed. */
bool skep_ports_review(const SkepSettings *settings, bool thrift_on_loopback, SkepGate *gate, GError **error);
