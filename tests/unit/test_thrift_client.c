/* How the client fails to connect. tests/e2e/hms_api/test_hms_client.py has it talk to servers. */
#include <gio/gio.h>

#include "tests/unit/unit.h"
#include "thrift/client.h"

static void assert_fails(const char *uris, SkepErrorKind kind, const char *words)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(SkepMetastore) metastore =
        skep_thrift_metastore_connect(uris, &(SkepThriftOptions){.timeout_seconds = 1}, &error);
    CU_ASSERT(!metastore && error && skep_error_is(error, kind) && strstr(error->message, words));
}

static void test_bad_addresses(void)
{
    assert_fails("", SKEP_ERROR_INVALID_INPUT, "empty");
    assert_fails("127.0.0.1:1", SKEP_ERROR_INVALID_INPUT, "like thrift://HOST:PORT");
    assert_fails("thrift://", SKEP_ERROR_INVALID_INPUT, "like thrift://HOST:PORT");
    assert_fails("thrift://127.0.0.1:port", SKEP_ERROR_INVALID_INPUT, "like thrift://HOST:PORT");
}

static void test_a_closed_port_and_a_silent_one(void)
{
    g_autoptr(GSocket) socket = g_socket_new(G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, NULL);
    g_autoptr(GSocketAddress) any_port = g_inet_socket_address_new_from_string("127.0.0.1", 0);
    CU_ASSERT_FATAL(g_socket_bind(socket, any_port, FALSE, NULL));
    g_autoptr(GSocketAddress) bound = g_socket_get_local_address(socket, NULL);
    g_autofree char *uri =
        g_strdup_printf("thrift://127.0.0.1:%u", g_inet_socket_address_get_port(G_INET_SOCKET_ADDRESS(bound)));

    assert_fails(uri, SKEP_ERROR_UNAVAILABLE, "cannot reach the metastore at thrift://127.0.0.1:");
    CU_ASSERT_FATAL(g_socket_listen(socket, NULL));
    assert_fails(uri, SKEP_ERROR_UNAVAILABLE, "did not answer");
}

CU_TestInfo unit_tests[] = {
    {"bad addresses", test_bad_addresses},
    {"a closed port and a silent one", test_a_closed_port_and_a_silent_one},
    CU_TEST_INFO_NULL,
};
