/* A bare libpq client, which shows what a statement costs with no server in front of it.
 *
 *     skep-floor URI CONNECTIONS SQL ARGUMENTS
 *
 * It prepares the statement, and runs it for each line of the file ARGUMENTS, whose fields are separated by tabs. For
 * each it prints the nanoseconds of the sending and of the answer, and the number of rows read or written. The first
 * line only warms up each connection, in a transaction that is rolled back. */
#include <err.h>
#include <libpq-fe.h>
#include <poll.h>
#include <stdio.h>

#include "bench/clock.h"

#define BINARY 1
#define STATEMENT "timed"

typedef struct {
    PGconn *link;
    gint64 sent;
} Connection;

static void expect_success(const PGresult *result)
{
    if (PQresultStatus(result) != PGRES_COMMAND_OK && PQresultStatus(result) != PGRES_TUPLES_OK)
        errx(1, "PostgreSQL: %s", PQresultErrorMessage(result));
}

static void discard(PGresult *result)
{
    expect_success(result);
    PQclear(result);
}

static void send_line(Connection *connection, const char *line)
{
    g_auto(GStrv) fields = g_strsplit(line, "\t", -1);
    connection->sent = now();
    if (!PQsendQueryPrepared(connection->link, STATEMENT, (int)g_strv_length(fields), (const char **)fields, NULL, NULL,
                             BINARY))
        errx(1, "%s", PQerrorMessage(connection->link));
}

/* Waits for the answer, and for the commit that follows it. */
static PGresult *receive(const Connection *connection)
{
    PGresult *result = PQgetResult(connection->link);
    expect_success(result);
    PQclear(PQgetResult(connection->link));
    return result;
}

static Connection open_connection(const char *uri, const char *sql, const char *first_line)
{
    Connection connection = {.link = PQconnectdb(uri)};
    if (PQstatus(connection.link) != CONNECTION_OK)
        errx(1, "%s", PQerrorMessage(connection.link));
    discard(PQexec(connection.link, "SET plan_cache_mode = force_generic_plan; SET jit = off; BEGIN"));
    discard(PQprepare(connection.link, STATEMENT, sql, 0, NULL));
    send_line(&connection, first_line);
    PQclear(receive(&connection));
    discard(PQexec(connection.link, "ROLLBACK"));
    return connection;
}

static void run(Connection *connections, int count, char **lines)
{
    g_autofree struct pollfd *watched = g_new(struct pollfd, count);
    int busy = 0;
    for (; busy < count && *lines; busy++) {
        watched[busy] = (struct pollfd){.fd = PQsocket(connections[busy].link), .events = POLLIN};
        send_line(&connections[busy], *lines++);
    }
    for (int used = busy; busy > 0;) {
        if (poll(watched, used, -1) < 0)
            err(1, "poll");
        for (int i = 0; i < used; i++) {
            if (!watched[i].revents)
                continue;
            PGresult *result = receive(&connections[i]);
            printf("%" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %s\n", connections[i].sent, now(), PQcmdTuples(result));
            PQclear(result);
            if (*lines)
                send_line(&connections[i], *lines++);
            else
                busy--;
        }
    }
}

int main(int argc, char **argv)
{
    g_autofree char *text = NULL;
    if (argc != 5 || !g_file_get_contents(argv[4], &text, NULL, NULL) || !*text)
        errx(2, "usage: skep-floor URI CONNECTIONS SQL ARGUMENTS");
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    int count = (int)g_ascii_strtoll(argv[2], NULL, 10);
    g_autofree Connection *connections = g_new(Connection, count);
    for (int i = 0; i < count; i++)
        connections[i] = open_connection(argv[1], argv[3], lines[0]);
    run(connections, count, lines + 1);
    for (int i = 0; i < count; i++)
        PQfinish(connections[i].link);
    return 0;
}
