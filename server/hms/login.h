/* Who may call on the Thrift port. docs/security.md gives these rules in prose. */
#pragma once

#include "server/access/ports.h"
#include "server/hms/service.h"

typedef struct {
    SkepGate *gate;
    SkepTls *tls; /* NULL for plain Thrift */
    SkepTrust trust;
} SkepHmsPolicy;

/* What a connection has shown. It starts zeroed. */
typedef struct {
    char *token;
    char *certificate; /* the name in one that the authority has signed */
    char *address;     /* once it has been needed */
    bool lacks_tls;    /* on a port that speaks it */
    bool is_own_user;
} SkepHmsLogin;

void skep_hms_login_clear(SkepHmsLogin *login);

/* Decides for one call, and sets the peer's name and rights. Credentials are checked every time, so that a revocation
 * holds on open connections. A caller who needs none and has shown none costs no system call. Fails with DENIED, or as
 * skep_gate_check() does. */
bool skep_hms_login_admit(SkepHmsLogin *login, const SkepHmsPolicy *policy, int socket, SkepHmsPeer *peer,
                          GError **error);
