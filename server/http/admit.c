/* Who may call. docs/security.md gives these rules in prose. */
#include "server/http/exchange.h"

#include <string.h>

#include "server/access/socket_peer.h"

static bool is_forwarded(const SkepRequest *request)
{
    static const char *const signs[] = {
        "Forwarded",          "X-Forwarded-For",  "X-Forwarded-Host", "X-Forwarded-Proto",
        "X-Forwarded-Server", "X-Forwarded-Port", "X-Real-IP",        "Via"};
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (skep_request_header(request, signs[i]))
            return true;
    return false;
}

/* What follows the scheme, if the Authorization header has this one. */
static const char *authorization_by(const SkepRequest *request, const char *scheme)
{
    const char *value = skep_request_header(request, MHD_HTTP_HEADER_AUTHORIZATION);
    size_t length = strlen(scheme);
    if (!value || g_ascii_strncasecmp(value, scheme, length) != 0 || value[length] != ' ')
        return NULL;
    return value + length + strspn(value + length, " ");
}

/* A bearer token, or the password of any user. skep never asks for the second, so no browser keeps and resends it. */
static char *shown_token(const SkepRequest *request)
{
    const char *basic = authorization_by(request, "Basic");
    if (!basic)
        return g_strdup(authorization_by(request, "Bearer"));
    gsize size = 0;
    g_autofree char *pair = (char *)g_base64_decode(basic, &size);
    const char *colon = size ? memchr(pair, ':', size) : NULL;
    return colon ? g_strndup(colon + 1, pair + size - (colon + 1)) : NULL;
}

/* AWS4-HMAC-SHA256 Credential=KEY/SCOPE, ... */
static char *claimed_access_key(const SkepRequest *request)
{
    static const char label[] = "Credential=";
    const char *value = skep_request_header(request, MHD_HTTP_HEADER_AUTHORIZATION);
    const char *start = value && g_str_is_ascii(value) ? strstr(value, label) : NULL;
    return start ? g_strndup(start + strlen(label), strcspn(start + strlen(label), "/")) : NULL;
}

static bool names_loopback(const char *authority)
{
    bool bracketed = authority[0] == '[';
    g_autofree char *host = g_strndup(authority + bracketed, strcspn(authority + bracketed, bracketed ? "]" : ":"));
    g_autoptr(GInetAddress) address = g_inet_address_new_from_string(host);
    return address ? g_inet_address_get_is_loopback(address) : g_ascii_strcasecmp(host, "localhost") == 0;
}

/* A web page can reach a loopback port through its visitor's browser: from its own origin, or under its own host
 * name once that resolves to 127.0.0.1. It cannot choose either header. */
static bool refuse_web_pages(const SkepRequest *request, GError **error)
{
    const char *host = skep_request_header(request, MHD_HTTP_HEADER_HOST);
    if (host && !names_loopback(host))
        return skep_fail(error, SKEP_ERROR_DENIED,
                         "the Host header must be localhost or a loopback address, not '%s'; a proxy must add "
                         "X-Forwarded-For, and its clients need tokens",
                         host);
    const char *origin = skep_request_header(request, "Origin");
    bool has_tls = MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_GNUTLS_SESSION) != NULL;
    g_autofree char *own = origin && host ? g_strconcat(has_tls ? "https://" : "http://", host, NULL) : NULL;
    if (origin && !(own && g_ascii_strcasecmp(origin, own) == 0))
        return skep_fail(error, SKEP_ERROR_DENIED, "requests from the Origin '%s' are not allowed", origin);
    return true;
}

static bool ask_for_token(SkepRequest *request, const char *why, GError **error)
{
    skep_reply_header(request, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer realm=\"skep\"");
    skep_reply_fail_as(request, MHD_HTTP_UNAUTHORIZED);
    return skep_fail(error, SKEP_ERROR_DENIED,
                     "%s; send 'Authorization: Bearer TOKEN' with a token from 'skep tokens create'", why);
}

static bool identify(SkepRequest *request, GError **error)
{
    g_autofree char *token = shown_token(request);
    g_autofree char *access_key = token ? NULL : claimed_access_key(request);
    if (token || access_key)
        request->address = skep_socket_peer_address(
            MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    const SkepCaller caller = {request->address, {.token = token, .access_key = access_key}};
    g_auto(SkepTokenCheck) check = {0};
    SkepGate *gate = request->services->gate;
    if (!(request->mount->route.outlasts_database ? skep_gate_check_or_recall(gate, &caller, &check, error)
                                                  : skep_gate_check(gate, &caller, &check, error))) {
        if (skep_error_is(*error, SKEP_ERROR_LIMIT))
            skep_reply_fail_as(request, MHD_HTTP_TOO_MANY_REQUESTS);
        return false;
    }
    request->needs_credentials |= check.required;
    request->claimed_key = check.key;
    check.key = (SkepAccessKey){0};
    request->actor.read_only = check.name ? !check.admin : request->needs_credentials;
    request->actor.name = request->token_name = g_steal_pointer(&check.name);
    return !token || request->token_name || ask_for_token(request, "the token is unknown or has been revoked", error);
}

bool skep_request_admit(SkepRequest *request, bool on_loopback, GError **error)
{
    SkepAccess access = request->mount->route.access;
    request->needs_credentials = !on_loopback || is_forwarded(request);
    request->actor.via = request->mount->door->name;
    if (access != SKEP_ACCESS_OPEN && !identify(request, error))
        return false;
    if (!request->needs_credentials && !refuse_web_pages(request, error))
        return false;
    if (access == SKEP_ACCESS_OPEN || access == SKEP_ACCESS_OWN)
        return true;
    bool wants_kerberos = authorization_by(request, "Negotiate") != NULL;
    if (request->needs_credentials && !request->token_name)
        return ask_for_token(request, wants_kerberos ? "skep does not support Kerberos" : "this server needs a token",
                             error);
    if (access == SKEP_ACCESS_ADMIN && request->actor.read_only)
        return skep_fail(error, SKEP_ERROR_DENIED, "the token %s is read-only, and this needs an admin token",
                         request->token_name);
    return true;
}
