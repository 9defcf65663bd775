/* The doctor's checks, a file each, and how they report. Private to server/doctor. */
#pragma once

#include "server/catalog/catalog.h"
#include "server/doctor/doctor.h"
#include "server/private_postgres.h"

typedef struct {
    const SkepSettings *settings;
    SkepFindingFunc report;
    gpointer data;
    SkepStorage *storage;
    SkepPrivatePostgres *postgres; /* NULL unless the catalog is in a private one */
    SkepCatalog *catalog;          /* NULL unless there is one that can be read */
    gint64 faults;                 /* warnings and problems so far */
} SkepDoctor;

/* `finding` gives all but the message. */
void skep_doctor_report(SkepDoctor *doctor, SkepFinding finding, const char *format, ...) G_GNUC_PRINTF(3, 4);

#define SKEP_OK(kind, subject) ((SkepFinding){SKEP_FINDING_OK, kind, subject, NULL, NULL})
#define SKEP_WARNING(kind, subject, fix) ((SkepFinding){SKEP_FINDING_WARNING, kind, subject, NULL, fix})
#define SKEP_PROBLEM(kind, subject, fix) ((SkepFinding){SKEP_FINDING_PROBLEM, kind, subject, NULL, fix})

/* A command line. Each %s takes a string, which stays one word to a shell whatever it holds. */
char *skep_doctor_command(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Adds one such word. */
void skep_doctor_add_word(GString *command, const char *word);

void skep_doctor_check_storage(SkepDoctor *doctor);

/* For a folder that a server makes and writes to. */
void skep_doctor_check_folder(SkepDoctor *doctor, const char *setting, const char *path);

/* Sets `postgres` and `catalog`. */
void skep_doctor_check_postgres(SkepDoctor *doctor);

void skep_doctor_check_ports(SkepDoctor *doctor);

/* Needs `catalog`. */
bool skep_doctor_check_tables(SkepDoctor *doctor, const char *const *names, GError **error);
