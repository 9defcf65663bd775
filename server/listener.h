/* The sockets that a server listens on. */
#pragma once

#include <gio/gio.h>

#include "common/settings.h"

/* Binds the HOST:PORT of a setting. Clients are refused until skep_listener_open(). */
GSocket *skep_listener_bind(const SkepSettings *settings, const char *setting, GError **error);
bool skep_listener_open(GSocket *listener, const char *setting, GError **error);

bool skep_listener_is_loopback(GSocket *listener);

/* The same of the address in a setting; false if it is no address. */
bool skep_listener_names_loopback(const SkepSettings *settings, const char *setting);

/* "SCHEME://HOST:PORT" for the address of a setting, as a client should write it: this machine's name stands in for
 * a wildcard. A `listener`, which may be NULL, gives the port that the system chose for port 0. */
char *skep_listener_uri(const SkepSettings *settings, const char *setting, const char *scheme, GSocket *listener,
                        GError **error);
