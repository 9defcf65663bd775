#include "server/listener.h"

#include <netdb.h>
#include <string.h>

/* Returns the host, without the brackets of an IPv6 address. */
static char *split_address(const SkepSettings *settings, const char *setting, guint16 *out_port, GError **error)
{
    const char *text = skep_settings_text(settings, setting);
    const char *colon = strrchr(text, ':');
    guint64 port = 0;
    if (!colon || colon == text || strchr(text, '/') ||
        !g_ascii_string_to_unsigned(colon + 1, 10, 0, G_MAXUINT16, &port, NULL))
        return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "--%s must be HOST:PORT, such as %s, not '%s'", setting,
                              skep_settings_text(NULL, setting), text);
    *out_port = port;
    bool bracketed = text[0] == '[' && colon[-1] == ']';
    return g_strndup(text + bracketed, colon - text - 2 * bracketed);
}

/* Of a name with both kinds of address, such as localhost, the IPv4 one: Java clients try no other. */
static GSocketAddress *resolve(const char *host, guint16 port, const char *setting, GError **error)
{
    g_autofree char *service = g_strdup_printf("%u", port);
    struct addrinfo *found = NULL;
    int failure = getaddrinfo(host, service, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (failure != 0 || !found)
        return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "--%s: cannot resolve '%s': %s", setting, host,
                              gai_strerror(failure));
    const struct addrinfo *chosen = found;
    for (const struct addrinfo *other = found; other && chosen->ai_family != AF_INET; other = other->ai_next)
        if (other->ai_family == AF_INET)
            chosen = other;
    GSocketAddress *address = g_socket_address_new_from_native(chosen->ai_addr, chosen->ai_addrlen);
    freeaddrinfo(found);
    return address;
}

static bool fail_to_listen(GSocketAddress *address, const char *setting, const GError *cause, GError **error)
{
    g_autofree char *text = g_socket_connectable_to_string(G_SOCKET_CONNECTABLE(address));
    if (g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_ADDRESS_IN_USE))
        return skep_fail(error, SKEP_ERROR_UNAVAILABLE,
                         "%s is already in use; stop what listens there, or choose another port with --%s HOST:PORT",
                         text, setting);
    return skep_fail(error, SKEP_ERROR_IO, "cannot listen on %s (%s); choose another address with --%s HOST:PORT", text,
                     cause->message, setting);
}

GSocket *skep_listener_bind(const SkepSettings *settings, const char *setting, GError **error)
{
    guint16 port = 0;
    g_autofree char *host = split_address(settings, setting, &port, error);
    g_autoptr(GSocketAddress) address = host ? resolve(host, port, setting, error) : NULL;
    if (!address)
        return NULL;
    g_autoptr(GError) cause = NULL;
    g_autoptr(GSocket) listener =
        g_socket_new(g_socket_address_get_family(address), G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, &cause);
    if (listener && g_socket_bind(listener, address, true, &cause))
        return g_steal_pointer(&listener);
    fail_to_listen(address, setting, cause, error);
    return NULL;
}

bool skep_listener_open(GSocket *listener, const char *setting, GError **error)
{
    g_socket_set_listen_backlog(listener, SOMAXCONN);
    g_autoptr(GError) cause = NULL;
    if (g_socket_listen(listener, &cause))
        return true;
    g_autoptr(GSocketAddress) address = g_socket_get_local_address(listener, NULL);
    return fail_to_listen(address, setting, cause, error);
}

static bool is_loopback(GSocketAddress *address)
{
    return g_inet_address_get_is_loopback(g_inet_socket_address_get_address(G_INET_SOCKET_ADDRESS(address)));
}

bool skep_listener_is_loopback(GSocket *listener)
{
    g_autoptr(GSocketAddress) address = g_socket_get_local_address(listener, NULL);
    return is_loopback(address);
}

bool skep_listener_names_loopback(const SkepSettings *settings, const char *setting)
{
    guint16 port = 0;
    g_autofree char *host = split_address(settings, setting, &port, NULL);
    g_autoptr(GSocketAddress) address = host ? resolve(host, port, setting, NULL) : NULL;
    return address && is_loopback(address);
}

char *skep_listener_uri(const SkepSettings *settings, const char *setting, const char *scheme, GSocket *listener,
                        GError **error)
{
    guint16 port = 0;
    g_autofree char *host = split_address(settings, setting, &port, error);
    if (!host)
        return NULL;
    if (listener) {
        g_autoptr(GSocketAddress) bound = g_socket_get_local_address(listener, NULL);
        port = g_inet_socket_address_get_port(G_INET_SOCKET_ADDRESS(bound));
    }
    bool wildcard = g_str_equal(host, "0.0.0.0") || g_str_equal(host, "::");
    return g_uri_join(G_URI_FLAGS_NONE, scheme, NULL, wildcard ? g_get_host_name() : host, port, "", NULL, NULL);
}
