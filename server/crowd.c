#include "server/crowd.h"

#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "common/log.h"

#define MOST_HTTP_CONNECTIONS 8192
#define SPARE_FILES 512 /* for PostgreSQL, storage and spooled replies */

/* A client is slow if it takes longer than this over its next stride. */
#define PATIENCE_US (2 * G_USEC_PER_SEC)
#define STRIDE_BYTES (1024 * 1024)

#define RESTING G_MAXINT64

struct SkepCrowd {
    unsigned most_clients;
    size_t most_bytes;

    GMutex lock;
    GQueue seats;
    size_t bytes;
};

struct SkepSeat {
    SkepCrowd *crowd;
    int socket;
    _Atomic gint64 awaited_since; /* or RESTING */
    guint64 stride_start;
    size_t asked; /* as `held`, but for its own thread to read without the lock */

    /* Under the crowd's lock. A seat that was taken away is in no queue, and holds nothing. */
    GList link;
    bool seated;
    size_t held;
};

SkepConnectionLimits skep_connection_limits(const SkepSettings *settings)
{
    rlim_t thrift = (rlim_t)skep_settings_number(settings, "max-connections");
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max; /* each connection is a file, and the usual soft limit is 1,024 */
    setrlimit(RLIMIT_NOFILE, &files);

    rlim_t room = files.rlim_cur - MIN(SPARE_FILES, files.rlim_cur / 2);
    rlim_t http = MIN(MOST_HTTP_CONNECTIONS, MAX(room / 4, room - MIN(room, thrift)));
    return (SkepConnectionLimits){.thrift = (unsigned)MIN(thrift, room - http), .http = (unsigned)http};
}

SkepCrowd *skep_crowd_new(unsigned most_clients, size_t most_bytes)
{
    SkepCrowd *crowd = g_new(SkepCrowd, 1);
    *crowd = (SkepCrowd){.most_clients = most_clients, .most_bytes = most_bytes};
    g_mutex_init(&crowd->lock);
    return crowd;
}

void skep_crowd_free(SkepCrowd *crowd)
{
    g_mutex_clear(&crowd->lock);
    g_free(crowd);
}

static void unseat(SkepSeat *seat)
{
    if (seat->seated)
        g_queue_unlink(&seat->crowd->seats, &seat->link);
    seat->crowd->bytes -= seat->held;
    seat->held = 0;
    seat->seated = false;
}

/* Shutting a socket down wakes its owner, who frees it a moment later. Its room is given away at once. */
static bool shut_out_slowest(SkepCrowd *crowd, const SkepSeat *spared, size_t least_held)
{
    SkepSeat *slowest = NULL;
    gint64 earliest = g_get_monotonic_time() - PATIENCE_US;
    for (const GList *link = crowd->seats.head; link; link = link->next) {
        SkepSeat *seat = link->data;
        gint64 since = seat->awaited_since;
        if (since < earliest && seat != spared && seat->held >= least_held) {
            slowest = seat;
            earliest = since;
        }
    }
    if (!slowest)
        return false;
    skep_log_debug("closing a slow client's connection to make room", "bytes", SKEP_LOG_NUMBER(slowest->held));
    shutdown(slowest->socket, SHUT_RDWR);
    unseat(slowest);
    return true;
}

SkepSeat *skep_crowd_enter(SkepCrowd *crowd, int socket)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&crowd->lock);
    if (crowd->seats.length >= crowd->most_clients && !shut_out_slowest(crowd, NULL, 0))
        return NULL;
    SkepSeat *seat = g_new(SkepSeat, 1);
    *seat = (SkepSeat){crowd, socket, g_get_monotonic_time(), .link.data = seat, .seated = true};
    g_queue_push_tail_link(&crowd->seats, &seat->link);
    return seat;
}

void skep_seat_leave(SkepSeat *seat)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&seat->crowd->lock);
    unseat(seat);
    g_free(seat);
}

void skep_seat_await(SkepSeat *seat, guint64 progress)
{
    if (seat->awaited_since == RESTING || progress >= seat->stride_start + STRIDE_BYTES) {
        seat->awaited_since = g_get_monotonic_time();
        seat->stride_start = progress;
    }
}

void skep_seat_rest(SkepSeat *seat)
{
    seat->awaited_since = RESTING;
}

bool skep_seat_hold(SkepSeat *seat, size_t size)
{
    size -= MIN(size, SKEP_CROWD_FREE_BYTES);
    if (size == seat->asked)
        return true;
    SkepCrowd *crowd = seat->crowd;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&crowd->lock);
    if (!seat->seated)
        return false;
    while (crowd->bytes - seat->held + size > crowd->most_bytes) {
        if (!shut_out_slowest(crowd, seat, 1))
            return false;
    }
    crowd->bytes += size - seat->held;
    seat->held = seat->asked = size;
    return true;
}
