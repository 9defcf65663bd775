/* TLS 1.2 and later over non-blocking sockets, for both ends of a connection. */
#pragma once

#include <gnutls/gnutls.h>

#include "common/error.h"

/* Paths of PEM files. Any may be NULL, but a certificate and its key go together. */
typedef struct {
    const char *certificate; /* followed by its chain */
    const char *key;
    const char *authorities; /* that may sign the peer's certificate */
} SkepTlsFiles;

/* What those files held. Any thread may use it. */
typedef struct SkepTls SkepTls;

/* Fails, naming the file and what is wrong with it. Without authorities a client trusts the system's, and a server
 * asks for no certificate. */
SkepTls *skep_tls_new_server(const SkepTlsFiles *files, GError **error);
SkepTls *skep_tls_new_client(const SkepTlsFiles *files, GError **error);
void skep_tls_free(SkepTls *tls);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepTls, skep_tls_free)

/* Makes a session use the files as they are now: they are read again if they have changed, and while the new ones are
 * unusable the old ones stay. Pass the result to skep_tls_release() when the session has ended. */
gpointer skep_tls_equip(SkepTls *tls, gnutls_session_t session);
void skep_tls_release(gpointer equipment);

typedef struct SkepTlsStream SkepTlsStream;

/* The socket stays the caller's. A client gives the `host` that the server's certificate must name, a server NULL. */
SkepTlsStream *skep_tls_stream_new(SkepTls *tls, int socket, const char *host);

/* Says goodbye if the socket has room for it. */
void skep_tls_stream_free(SkepTlsStream *stream);

/* Goes as far as it can. `out_wait` gets G_IO_IN or G_IO_OUT if it must be called again when the socket is ready for
 * that, and 0 when it is done. It fails if the peer's certificate is not to be trusted; a client may send none. */
bool skep_tls_handshake(SkepTlsStream *stream, GIOCondition *out_wait, GError **error);

/* The common name in the peer's certificate, "" if it has none; NULL if the peer sent no certificate. */
char *skep_tls_peer_name(const SkepTlsStream *stream);

/* As recv() and send(), errno included, and the same as those if `stream` is NULL. After EAGAIN, send the same bytes
 * again. */
ssize_t skep_tls_receive(SkepTlsStream *stream, int socket, void *buffer, size_t size);
ssize_t skep_tls_send(SkepTlsStream *stream, int socket, const void *bytes, size_t size);

/* Whether bytes are waiting that the socket no longer shows. `stream` may be NULL. */
bool skep_tls_has_pending(const SkepTlsStream *stream);
