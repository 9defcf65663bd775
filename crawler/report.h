/* Builds the report that crawl.h describes. Paths and messages may hold any bytes. */
#pragma once

#include "crawler/folder.h"

typedef struct SkepReport SkepReport;

SkepReport *skep_report_new(bool explains);
void skep_report_free(SkepReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepReport, skep_report_free)

bool skep_report_explains(const SkepReport *report);

/* About a folder, or about some of its files if `files` is not NULL. */
void skep_report_warn(SkepReport *report, const SkepFolder *folder, const SkepFiles *files, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
void skep_report_warn_at(SkepReport *report, const char *location, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* About a folder, or its file `name`. Does nothing unless explanations were asked for. */
void skep_report_explain(SkepReport *report, const SkepFolder *folder, const char *name, const char *decision,
                         const char *format, ...) G_GNUC_PRINTF(5, 6);

void skep_report_change(SkepReport *report, const char *table, const char *kind, bool applied, const char *format, ...)
    G_GNUC_PRINTF(5, 6);

/* Takes a member of "tables", and adds it to the counts. */
void skep_report_add_table(SkepReport *report, json_t *table);

/* Lends the whole. */
json_t *skep_report_json(SkepReport *report);
