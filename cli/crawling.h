/* What the commands that crawl, or show a crawl, share. */
#pragma once

#include "common/settings.h"
#include "crawler/crawl.h"

/* Completes `crawl` from the settings and runs it, with progress on a terminal and a clean stop on SIGINT.
 * Prints the warnings, and returns the report. */
json_t *skep_cli_crawl(const SkepSettings *settings, const SkepCrawl *crawl, GError **error);

/* All of a report but its warnings, which go to standard error. */
void skep_cli_print_report(const json_t *report);
void skep_cli_print_warnings(const json_t *report);

/* Parts of that. The results are the tables and changes, which a saved run has too. */
void skep_cli_print_explanations(const json_t *report);
void skep_cli_print_results(const json_t *report);

/* One line, without its end. */
char *skep_cli_progress(const SkepCrawlProgress *progress);

/* "1,234", or "~1,234" for an estimate; "" if the table's rows are unknown. */
char *skep_cli_rows(const json_t *table);

/* With commas between the thousands. */
char *skep_cli_count(gint64 number);

/* Fails if --strict was given and there were warnings. */
bool skep_cli_check_strict(const SkepSettings *settings, const json_t *report, GError **error);
