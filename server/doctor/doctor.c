#include <string.h>

#include "common/text.h"
#include "server/doctor/checks.h"
#include "server/scheduler/schedule.h"

void skep_doctor_report(SkepDoctor *doctor, SkepFinding finding, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *message = g_strdup_vprintf(format, values);
    va_end(values);
    finding.message = message;
    doctor->faults += finding.level != SKEP_FINDING_OK;
    doctor->report(&finding, doctor->data);
}

/* What cannot be shown is written as bash's $'\xNN', so that a command can be copied from a terminal. */
static void append_quoted(GString *command, const char *word)
{
    if (g_regex_match_simple("\\A[A-Za-z0-9_./:=@%+,-]+\\z", word, G_REGEX_RAW, 0)) {
        g_string_append(command, word);
    } else if (g_utf8_validate(word, -1, NULL) && !g_regex_match_simple("[\\p{C}\\p{Zl}\\p{Zp}]", word, 0, 0)) {
        g_autofree char *quoted = g_shell_quote(word);
        g_string_append(command, quoted);
    } else {
        g_string_append(command, "$'");
        for (const char *at = word; *at; at++)
            g_string_append_printf(command, g_ascii_isprint(*at) && !strchr("'\\", *at) ? "%c" : "\\x%02x",
                                   (guint8)*at);
        g_string_append_c(command, '\'');
    }
}

void skep_doctor_add_word(GString *command, const char *word)
{
    append_quoted(g_string_append_c(command, ' '), word);
}

char *skep_doctor_command(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *filled = skep_fill_slots(format, append_quoted, values);
    va_end(values);
    return filled;
}

/* Names and types were checked as the settings were loaded; places and ports have checks of their own. */
static void check_settings(SkepDoctor *doctor)
{
    const SkepSettings *settings = doctor->settings;
    g_autoptr(GError) error = NULL;
    g_autoptr(SkepSchedule) schedule = skep_schedule_parse(skep_settings_text(settings, "crawl-schedule"), &error);
    if (!schedule) {
        g_autofree char *fix =
            skep_doctor_command("export SKEP_CRAWL_SCHEDULE=%s", skep_settings_text(NULL, "crawl-schedule"));
        skep_doctor_report(doctor, SKEP_PROBLEM("setting", "crawl-schedule", fix), "%s", error->message);
        return;
    }
    unsigned given = 0;
    for (const SkepSetting *row = skep_setting_table; row->name; row++)
        given += skep_setting_in_scope(row, "serve") && skep_settings_source(settings, row->name);
    skep_doctor_report(doctor, SKEP_OK("setting", "settings"), "%u given; 'skep settings' shows them", given);
}

static void doctor_clear(SkepDoctor *doctor)
{
    g_clear_pointer(&doctor->catalog, skep_catalog_close);
    g_clear_pointer(&doctor->postgres, skep_private_postgres_free);
    g_clear_pointer(&doctor->storage, skep_storage_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SkepDoctor, doctor_clear)

bool skep_doctor_run(const SkepSettings *settings, const char *const *names, SkepFindingFunc report, gpointer data,
                     GError **error)
{
    g_auto(SkepDoctor) doctor = {
        .settings = settings, .report = report, .data = data, .storage = skep_storage_new(settings)};
    check_settings(&doctor);
    skep_doctor_check_storage(&doctor);
    skep_doctor_check_postgres(&doctor);
    skep_doctor_check_ports(&doctor);
    if (!skep_settings_switch(settings, "tables"))
        return true;
    if (doctor.catalog)
        return skep_doctor_check_tables(&doctor, names, error);
    return !names[0] ||
           skep_fail(error, SKEP_ERROR_UNAVAILABLE, "cannot check %s: there is no catalog to read", names[0]);
}
