#include "server/access/ports.h"

#include <sys/stat.h>

#include "common/log.h"

static bool thrift_auth_is(const SkepSettings *settings, const char *choice)
{
    return g_str_equal(skep_settings_text(settings, "thrift-auth"), choice);
}

bool skep_port_has_tls(const SkepSettings *settings, const char *port)
{
    g_autofree char *wanted = g_strconcat(port, "-tls", NULL);
    return (skep_settings_text(settings, "tls-cert") || skep_settings_text(settings, "tls-key")) &&
           skep_settings_switch(settings, wanted);
}

bool skep_port_load_tls(const SkepSettings *settings, const char *port, SkepTls **out_tls, GError **error)
{
    const SkepTlsFiles files = {
        .certificate = skep_settings_text(settings, "tls-cert"),
        .key = skep_settings_text(settings, "tls-key"),
        .authorities = g_str_equal(port, "thrift") ? skep_settings_text(settings, "thrift-client-ca") : NULL,
    };
    bool wanted = skep_port_has_tls(settings, port);
    if (files.authorities && !wanted)
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT,
                         "--thrift-client-ca needs TLS on the Thrift port; give --tls-cert and --tls-key");
    if (files.authorities && thrift_auth_is(settings, "none"))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT,
                         "--thrift-auth none would let in clients without the certificate of --thrift-client-ca; "
                         "give only one of the two");
    *out_tls = wanted ? skep_tls_new_server(&files, error) : NULL;
    return *out_tls || !wanted;
}

SkepTrust skep_port_thrift_trust(const SkepSettings *settings, bool on_loopback)
{
    if (thrift_auth_is(settings, "none"))
        return SKEP_TRUST_ALL;
    bool is_local =
        thrift_auth_is(settings, "auto") && !skep_settings_text(settings, "thrift-client-ca") && on_loopback;
    return is_local ? SKEP_TRUST_LOCAL : SKEP_TRUST_NOBODY;
}

/* A warning only, since container platforms mount secrets so. */
static void warn_if_public(const char *path)
{
    struct stat file;
    if (path && stat(path, &file) == 0 && file.st_mode & S_IROTH)
        skep_log_warning("every user may read a file with a secret; run chmod o-r on it", "file", path);
}

bool skep_ports_review(const SkepSettings *settings, bool thrift_on_loopback, SkepGate *gate, GError **error)
{
    if (!skep_gate_refresh(gate, error))
        return false;
    const char *address = skep_settings_text(settings, "thrift");
    bool is_exposed = !thrift_on_loopback;
    if (is_exposed && thrift_auth_is(settings, "auto") && !skep_settings_text(settings, "thrift-client-ca") &&
        !skep_gate_is_closed(gate))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT,
                         "Thrift on %s needs credentials, since whoever reaches it could delete managed data, and "
                         "there are none yet. Make one with 'skep tokens create', or, if only trusted hosts reach the "
                         "port, give --thrift-auth none",
                         address);
    if (is_exposed && thrift_auth_is(settings, "none"))
        skep_log_warning("Thrift has no authentication; let only trusted hosts reach it", "thrift", address);
    else if (is_exposed && !skep_port_has_tls(settings, "thrift"))
        skep_log_warning("Thrift has no TLS, so tokens cross the network in the clear", "thrift", address);
    warn_if_public(skep_settings_text(settings, "tls-key"));
    return true;
}
