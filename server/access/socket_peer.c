#include "server/access/socket_peer.h"

#include <glib.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} Address;

char *skep_socket_peer_address(int socket)
{
    Address address;
    socklen_t size = sizeof address;
    char host[NI_MAXHOST] = "";
    if (getpeername(socket, &address.any, &size) == 0)
        getnameinfo(&address.any, size, host, sizeof host, NULL, 0, NI_NUMERICHOST);
    return g_strdup(host);
}

static void describe_end(const Address *address, __be16 *out_port, __be32 out_host[4])
{
    if (address->any.sa_family == AF_INET) {
        *out_port = address->v4.sin_port;
        out_host[0] = address->v4.sin_addr.s_addr;
    } else {
        *out_port = address->v6.sin6_port;
        memcpy(out_host, &address->v6.sin6_addr, sizeof address->v6.sin6_addr);
    }
}

/* Asks as `ss` does: see sock_diag(7). */
static bool find_socket(const Address *source, const Address *destination, struct inet_diag_msg *out_found)
{
    struct {
        struct nlmsghdr header;
        struct inet_diag_req_v2 body;
    } question = {
        {.nlmsg_len = sizeof question, .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST},
        {.sdiag_family = source->any.sa_family,
         .sdiag_protocol = IPPROTO_TCP,
         .idiag_states = ~0U,
         .id.idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}},
    };
    describe_end(source, &question.body.id.idiag_sport, question.body.id.idiag_src);
    describe_end(destination, &question.body.id.idiag_dport, question.body.id.idiag_dst);

    int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (kernel < 0)
        return false;
    struct {
        struct nlmsghdr header;
        struct inet_diag_msg body;
    } answer = {0};
    bool found = send(kernel, &question, sizeof question, 0) == sizeof question &&
                 recv(kernel, &answer, sizeof answer, MSG_DONTWAIT) == sizeof answer &&
                 answer.header.nlmsg_type == SOCK_DIAG_BY_FAMILY;
    close(kernel);
    *out_found = answer.body;
    return found;
}

bool skep_socket_peer_is_own_user(int socket)
{
    Address own = {0};
    Address peer = {0};
    socklen_t own_size = sizeof own;
    socklen_t peer_size = sizeof peer;
    struct inet_diag_msg found;
    if (getsockname(socket, &own.any, &own_size) != 0 || getpeername(socket, &peer.any, &peer_size) != 0 ||
        !find_socket(&peer, &own, &found))
        return false;
    /* A socket that has been closed has no inode and shows user 0, and for one that is gone a listener may stand in. */
    return found.idiag_inode != 0 && found.idiag_state != TCP_LISTEN && found.idiag_uid == geteuid();
}
