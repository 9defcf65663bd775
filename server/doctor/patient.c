/* The commands that mend a table. They lead to the server that the doctor's own settings describe. */
#include "server/doctor/patient.h"

#include "server/access/ports.h"
#include "server/listener.h"

/* Leaves the flag out where it would only repeat the default. */
static void add_address(GString *command, const SkepSettings *settings, const char *flag, const char *port,
                        const char *scheme)
{
    g_autofree char *uri = skep_listener_uri(settings, port, scheme, NULL, NULL);
    if (!uri || g_str_equal(uri, skep_settings_text(NULL, flag)))
        return;
    g_string_append_printf(command, " --%s", flag);
    skep_doctor_add_word(command, uri);
}

GString *skep_patient_drop_command(const SkepPatient *patient)
{
    const SkepSettings *settings = patient->doctor->settings;
    GString *command = g_string_new("skep drop");
    add_address(command, settings, "server", "http", skep_port_has_tls(settings, "http") ? "https" : "http");
    if (patient->name[0] == '-')
        g_string_append(command, " --");
    skep_doctor_add_word(command, patient->name);
    return command;
}

char *skep_patient_crawl_command(const SkepPatient *patient, const char *flags)
{
    const SkepSettings *settings = patient->doctor->settings;
    GString *command = g_string_new("skep crawl --table");
    skep_doctor_add_word(command, patient->name);
    g_string_append(command, flags);
    for (const char *const *classifier = skep_settings_list(settings, "classifier"); *classifier; classifier++)
        skep_doctor_add_word(g_string_append(command, " --classifier"), *classifier);
    if (skep_settings_switch(settings, "allow-misreads"))
        g_string_append(command, " --allow-misreads");
    add_address(command, settings, "metastore", "thrift", "thrift");
    if (skep_port_has_tls(settings, "thrift"))
        g_string_append(command, " --metastore-tls");
    return g_string_free(command, false);
}
