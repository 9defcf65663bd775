/* skep doctor */
#include "server/doctor/doctor.h"
#include "cli/command.h"
#include "cli/print.h"

typedef struct {
    json_t *findings; /* NULL to print them as they come */
    gint64 counts[SKEP_FINDING_PROBLEM + 1];
} Record;

static const struct {
    const char *name;
    SkepStyle style;
} levels[] = {
    [SKEP_FINDING_OK] = {"ok", SKEP_STYLE_GREEN},
    [SKEP_FINDING_WARNING] = {"warning", SKEP_STYLE_YELLOW},
    [SKEP_FINDING_PROBLEM] = {"problem", SKEP_STYLE_RED},
};

static void record_finding(const SkepFinding *finding, gpointer data)
{
    Record *record = data;
    record->counts[finding->level]++;
    g_autofree char *subject = skep_printable(finding->subject);
    g_autofree char *message = skep_printable(finding->message);
    if (record->findings) {
        json_array_append_new(record->findings,
                              json_pack("{s:s, s:s, s:s, s:s, s:s?}", "level", levels[finding->level].name, "kind",
                                        finding->kind, "subject", subject, "message", message, "fix", finding->fix));
        return;
    }
    printf("%s%-7s%s  %s: %s\n", skep_style(stdout, levels[finding->level].style), levels[finding->level].name,
           skep_style(stdout, SKEP_STYLE_PLAIN), subject, message);
    if (finding->fix)
        printf("         fix: %s\n", finding->fix);
    fflush(stdout);
}

static bool run(const SkepSettings *settings, const char *const *operands, GError **error)
{
    g_autoptr(json_t) findings = skep_settings_switch(settings, "json") ? json_array() : NULL;
    Record record = {.findings = findings};
    if (!skep_doctor_run(settings, operands, record_finding, &record, error))
        return false;
    const gint64 problems = record.counts[SKEP_FINDING_PROBLEM];
    const gint64 warnings = record.counts[SKEP_FINDING_WARNING];
    if (findings) {
        g_autoptr(json_t) report = json_pack("{s:I, s:I, s:O}", "problems", (json_int_t)problems, "warnings",
                                             (json_int_t)warnings, "findings", findings);
        skep_print_json(report);
    }
    return (problems == 0 && !(warnings > 0 && skep_settings_switch(settings, "strict"))) ||
           skep_fail(error, SKEP_ERROR_INVALID_OPERATION, "problems: %" G_GINT64_FORMAT ", warnings: %" G_GINT64_FORMAT,
                     problems, warnings);
}

const SkepCommand skep_command_doctor = {
    .name = "doctor",
    .operands = "[DATABASE[.TABLE]...]",
    .max_operands = G_MAXUINT,
    .scopes = "serve doctor",
    .summary = "Check settings, PostgreSQL, storage, ports and tables, and say how to fix them",
    .examples = "skep doctor\n"
                "skep doctor --no-tables --config /etc/skep/skep.conf\n"
                "skep doctor sales.orders --json\n",
    .run = run,
};
