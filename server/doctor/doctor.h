/* Looks over all that a server with these settings depends on, running or not, and changes nothing. */
#pragma once

#include "common/settings.h"

/* From best to worst. */
typedef enum {
    SKEP_FINDING_OK,
    SKEP_FINDING_WARNING,
    SKEP_FINDING_PROBLEM,
} SkepFindingLevel;

/* Lent for one call. Its text may hold any bytes. */
typedef struct {
    SkepFindingLevel level;
    const char *kind;    /* one of those in docs/doctor.md */
    const char *subject; /* a setting, or DATABASE.TABLE */
    const char *message;
    const char *fix; /* a shell command; NULL where it takes a person, and the message says what to do */
} SkepFinding;

typedef void (*SkepFindingFunc)(const SkepFinding *finding, gpointer data);

/* `names` are databases and DATABASE.TABLE, and end with NULL; none means all. Whatever is wrong is a finding, but for
 * a name that does not exist. Call it from the main thread: it may run the private PostgreSQL. */
bool skep_doctor_run(const SkepSettings *settings, const char *const *names, SkepFindingFunc report, gpointer data,
                     GError **error);
