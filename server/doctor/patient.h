/* One table under examination. Private to server/doctor. */
#pragma once

#include "server/doctor/checks.h"

typedef struct {
    SkepDoctor *doctor;
    const SkepTable *table;
    char *name;     /* DATABASE.TABLE */
    char *location; /* normalised */
} SkepPatient;

/* The start of a command line that calls the server about the table: "skep drop ... DATABASE.TABLE". */
GString *skep_patient_drop_command(const SkepPatient *patient);

/* A crawl of the table. `flags` is "", or starts with a space. */
char *skep_patient_crawl_command(const SkepPatient *patient, const char *flags);

/* Crawls the table without writing, and reports what does not fit. `out_has_files` says whether the listing showed any,
 * in which case it has also reported the partitions that are gone from below the table's location. */
bool skep_patient_check_files(const SkepPatient *patient, bool *out_has_files, GError **error);
