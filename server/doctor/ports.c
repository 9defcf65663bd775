/* Whether each port is free, or is skep's already, and whether its TLS and credentials would let a server start. */
#include <glob.h>
#include <string.h>

#include "server/access/ports.h"
#include "server/doctor/checks.h"
#include "server/listener.h"

#define PORTS_TRIED 100

/* What a descriptor of the socket that listens on `port` links to, as proc(5) shows it; or NULL. */
static char *listening_socket(guint64 port)
{
    static const char *const tables[] = {"/proc/net/tcp", "/proc/net/tcp6"};
    g_autofree char *pattern = g_strdup_printf(":%04X [0:]+ 0A(?: +\\S+){5} +(\\d+)", (unsigned)port);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        g_autofree char *table = NULL;
        g_autoptr(GMatchInfo) match = NULL;
        if (g_file_get_contents(tables[i], &table, NULL, NULL) && g_regex_match(regex, table, 0, &match))
            return g_match_info_expand_references(match, "socket:[\\1]", NULL);
    }
    return NULL;
}

/* The name of the program that listens on `port`; NULL if this user may not see it. The kernel is asked, so that no
 * stranger is sent a request. */
static char *listening_program(guint64 port, gint64 *out_process)
{
    g_autofree char *socket = listening_socket(port);
    glob_t descriptors = {0};
    char *program = NULL;
    if (socket)
        glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, NULL, &descriptors);
    for (size_t i = 0; !program && i < descriptors.gl_pathc; i++) {
        g_autofree char *target = g_file_read_link(descriptors.gl_pathv[i], NULL);
        if (g_strcmp0(target, socket) != 0)
            continue;
        *out_process = g_ascii_strtoll(descriptors.gl_pathv[i] + strlen("/proc/"), NULL, 10);
        g_autofree char *path = g_strdup_printf("/proc/%" G_GINT64_FORMAT "/comm", *out_process);
        g_file_get_contents(path, &program, NULL, NULL);
    }
    globfree(&descriptors);
    return program ? g_strchomp(program) : NULL;
}

/* A command that moves the setting to the next port on which nothing listens. */
static char *port_mover(const char *setting, const char *address, const char *colon, guint64 port)
{
    g_autofree char *variable = g_ascii_strup(setting, -1);
    for (guint64 next = port + 1; next <= MIN(port + PORTS_TRIED, G_MAXUINT16); next++) {
        g_autofree char *socket = listening_socket(next);
        g_autofree char *other = g_strdup_printf("%.*s:%u", (int)(colon - address), address, (unsigned)next);
        if (!socket)
            return skep_doctor_command("export SKEP_%s=%s", variable, other);
    }
    return NULL;
}

static void check_busy_port(SkepDoctor *doctor, const char *setting, const char *address)
{
    const char *colon = strrchr(address, ':');
    const guint64 port = g_ascii_strtoull(colon + 1, NULL, 10);
    gint64 process = 0;
    g_autofree char *program = listening_program(port, &process);
    g_autofree char *fix = port_mover(setting, address, colon, port);
    if (!program)
        skep_doctor_report(doctor, SKEP_WARNING("port", setting, fix),
                           "%s is in use by another user's process, which may be skep", address);
    else if (g_str_equal(program, "skep"))
        skep_doctor_report(doctor, SKEP_OK("port", setting), "skep listens on %s (process %" G_GINT64_FORMAT ")",
                           address, process);
    else
        skep_doctor_report(doctor, SKEP_PROBLEM("port", setting, fix),
                           "%s is in use by %s (process %" G_GINT64_FORMAT ")", address, program, process);
}

static void check_port(SkepDoctor *doctor, const char *setting)
{
    const char *address = skep_settings_text(doctor->settings, setting);
    g_autoptr(GError) error = NULL;
    g_autoptr(GSocket) socket = skep_listener_bind(doctor->settings, setting, &error);
    g_autofree char *variable = g_ascii_strup(setting, -1);
    g_autofree char *fix = skep_doctor_command("export SKEP_%s=%s", variable, skep_settings_text(NULL, setting));
    if (socket)
        skep_doctor_report(doctor, SKEP_OK("port", setting), "%s is free", address);
    else if (skep_error_is(error, SKEP_ERROR_UNAVAILABLE))
        check_busy_port(doctor, setting, address);
    else
        skep_doctor_report(doctor, SKEP_PROBLEM("port", setting, fix), "%s", error->message);

    g_clear_error(&error);
    SkepTls *tls = NULL;
    if (!skep_port_load_tls(doctor->settings, setting, &tls, &error))
        skep_doctor_report(doctor, SKEP_PROBLEM("tls", setting, NULL), "%s", error->message);
    g_clear_pointer(&tls, skep_tls_free);
}

static void check_credentials(SkepDoctor *doctor)
{
    SkepGate *gate = skep_gate_new(doctor->catalog, doctor->settings);
    g_autoptr(GError) error = NULL;
    if (!skep_ports_review(doctor->settings, skep_listener_names_loopback(doctor->settings, "thrift"), gate, &error))
        skep_doctor_report(doctor, SKEP_PROBLEM("credentials", "thrift", "skep tokens create admin --admin"), "%s",
                           error->message);
    skep_gate_free(gate);
}

void skep_doctor_check_ports(SkepDoctor *doctor)
{
    check_port(doctor, "thrift");
    check_port(doctor, "http");
    if (doctor->catalog)
        check_credentials(doctor);
}
