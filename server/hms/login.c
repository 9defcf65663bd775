#include "server/hms/login.h"

#include "server/access/socket_peer.h"
#include "thrift/channel.h"

void skep_hms_login_clear(SkepHmsLogin *login)
{
    g_free(login->token);
    g_free(login->certificate);
    g_free(login->address);
}

static bool admit_unnamed(SkepHmsLogin *login, const SkepHmsPolicy *policy, int socket, GError **error)
{
    if (policy->trust == SKEP_TRUST_ALL)
        return true;
    if (policy->trust == SKEP_TRUST_LOCAL) {
        if (!skep_gate_is_closed(policy->gate) || login->is_own_user)
            return true;
        /* That user can make a token at will. */
        login->is_own_user = skep_socket_peer_is_own_user(socket);
        if (login->is_own_user)
            return true;
    }
    return skep_fail(error, SKEP_ERROR_DENIED,
                     SKEP_THRIFT_NEEDS_CREDENTIALS
                     ": a token as the password of a SASL PLAIN login (metastore.client.auth.mode=PLAIN, or "
                     "--metastore-password for skep), or a client certificate; see --thrift-auth");
}

bool skep_hms_login_admit(SkepHmsLogin *login, const SkepHmsPolicy *policy, int socket, SkepHmsPeer *peer,
                          GError **error)
{
    if (login->lacks_tls)
        return skep_fail(error, SKEP_ERROR_DENIED,
                         "this port speaks TLS only; turn on hive.metastore.use.SSL, or give skep --metastore-tls");
    if (!login->token && !login->certificate)
        return admit_unnamed(login, policy, socket, error);

    if (!login->address)
        login->address = skep_socket_peer_address(socket);
    const SkepCaller caller = {login->address,
                               {.token = login->token, .name = login->token ? NULL : login->certificate}};
    g_auto(SkepTokenCheck) check = {0};
    if (!skep_gate_check(policy->gate, &caller, &check, error))
        return false;
    if (!check.name && login->token)
        return skep_fail(error, SKEP_ERROR_DENIED, "the token is unknown or has been revoked");
    if (!check.name)
        return skep_fail(error, SKEP_ERROR_DENIED,
                         "a certificate has the rights of the token with its common name, and no token is named '%s'; "
                         "see 'skep tokens create'",
                         login->certificate);
    g_free(peer->login);
    peer->login = g_steal_pointer(&check.name);
    peer->read_only = !check.admin;
    peer->withheld = skep_gate_withholds_from(policy->gate, &(SkepActor){peer->login, .read_only = peer->read_only});
    return true;
}
