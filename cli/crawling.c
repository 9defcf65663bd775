#include "cli/crawling.h"

#include <glib-unix.h>
#include <signal.h>
#include <string.h>

#include "cli/print.h"

#define MAX_WARNINGS_SHOWN 200
#define MAX_CHANGES_SHOWN 50

char *skep_cli_count(gint64 number)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%" G_GINT64_FORMAT, number);
    for (gssize at = (gssize)text->len - 3; at > 0; at -= 3)
        g_string_insert_c(text, at, ',');
    return g_string_free(text, false);
}

char *skep_cli_rows(const json_t *table)
{
    if (!json_object_get(table, "rows"))
        return g_strdup("");
    g_autofree char *count = skep_cli_count(skep_json_integer(table, "rows"));
    return g_strconcat(json_is_true(json_object_get(table, "rows_exact")) ? "" : "~", count, NULL);
}

typedef struct {
    GCancellable *cancellable;
    bool on_terminal;
} Watch;

/* The first signal asks the crawl to stop. The handler goes with it, so that a second ends the process. */
static gboolean stop_crawl(gpointer cancellable)
{
    g_cancellable_cancel(cancellable);
    return G_SOURCE_REMOVE;
}

char *skep_cli_progress(const SkepCrawlProgress *progress)
{
    g_autofree char *folders = skep_cli_count(progress->folders);
    g_autofree char *files = skep_cli_count(progress->files);
    g_autofree char *read = skep_cli_count(progress->files_read);
    g_autofree char *written = skep_cli_count(progress->partitions_written);
    if (progress->partitions_written > 0)
        return g_strdup_printf("%s: %s partitions", progress->phase, written);
    return g_strdup_printf("%s: %s folders, %s files, %s read", progress->phase, folders, files, read);
}

static void watch_progress(const SkepCrawlProgress *progress, gpointer data)
{
    const Watch *watch = data;
    g_main_context_iteration(NULL, false);
    if (!watch->on_terminal)
        return;
    g_autofree char *line = skep_cli_progress(progress);
    fprintf(stderr, SKEP_CLEAR_LINE "%s", line);
}

void skep_cli_print_warnings(const json_t *report)
{
    const json_t *warnings = json_object_get(report, "warnings");
    const size_t shown = MIN(json_array_size(warnings), MAX_WARNINGS_SHOWN);
    for (size_t i = 0; i < shown; i++) {
        g_autofree char *path = skep_printable(skep_json_text(json_array_get(warnings, i), "path"));
        g_autofree char *message = skep_printable(skep_json_text(json_array_get(warnings, i), "message"));
        fprintf(stderr, "%swarning:%s %s: %s\n", skep_style(stderr, SKEP_STYLE_YELLOW),
                skep_style(stderr, SKEP_STYLE_PLAIN), path, message);
    }
    const gint64 more = skep_json_integer(json_object_get(report, "counts"), "warnings") - (gint64)shown;
    if (more > 0)
        fprintf(stderr, "and %" G_GINT64_FORMAT " more warnings; --json lists them\n", more);
}

json_t *skep_cli_crawl(const SkepSettings *settings, const SkepCrawl *crawl, GError **error)
{
    g_autoptr(SkepStorage) storage = skep_storage_new(settings);
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_unix_signal_add_full(G_PRIORITY_DEFAULT, SIGINT, stop_crawl, g_object_ref(cancellable), g_object_unref);
    Watch watch = {cancellable, skep_is_terminal(stderr)};
    SkepCrawl run = *crawl;
    run.storage = storage;
    run.explain = skep_settings_switch(settings, "explain");
    run.cancellable = cancellable;
    run.progress = watch_progress;
    run.progress_data = &watch;

    json_t *report = skep_crawl_run(&run, error);
    if (watch.on_terminal)
        fputs(SKEP_CLEAR_LINE, stderr);
    if (report)
        skep_cli_print_warnings(report);
    return report;
}

void skep_cli_print_explanations(const json_t *report)
{
    const json_t *explanations = json_object_get(report, "explanations");
    const char *last_path = NULL;
    for (size_t i = 0; i < json_array_size(explanations); i++) {
        const json_t *explanation = json_array_get(explanations, i);
        g_autofree char *path = skep_printable(skep_json_text(explanation, "path"));
        g_autofree char *reason = skep_printable(skep_json_text(explanation, "reason"));
        if (g_strcmp0(last_path, skep_json_text(explanation, "path")) != 0)
            printf("%s%s%s\n", skep_style(stdout, SKEP_STYLE_BOLD), path, skep_style(stdout, SKEP_STYLE_PLAIN));
        printf("  %s: %s\n", skep_json_text(explanation, "decision"), reason);
        last_path = skep_json_text(explanation, "path");
    }
    if (last_path)
        putchar('\n');
}

static char *describe_outcome(const json_t *table)
{
    static const char *const outcomes[] = {"added", "updated", "deleted", "deprecated", "held_back"};
    const char *action = skep_json_text(table, "action");
    GString *text = g_string_new(action);
    const char *noun = " partition";
    for (size_t i = g_str_equal(action, "created"); i < G_N_ELEMENTS(outcomes); i++) {
        gint64 count = skep_json_integer(json_object_get(table, "partitions"), outcomes[i]);
        if (count == 0 || g_str_equal(action, "held_back"))
            continue;
        g_string_append_printf(text, ", %" G_GINT64_FORMAT "%s%s %s", count, noun, *noun && count > 1 ? "s" : "",
                               outcomes[i]);
        noun = "";
    }
    const json_t *engines = json_object_get(table, "readable_by");
    if (json_array_size(engines) == 1)
        g_string_append_printf(text, " (%s only)", json_string_value(json_array_get(engines, 0)));
    return g_strdelimit(g_string_free(text, false), "_", ' ');
}

static void print_tables(const json_t *tables)
{
    g_autoptr(SkepGrid) grid =
        skep_grid_new("TABLE", "FORMAT", ">COLUMNS", ">PARTITIONS", ">FILES", ">SIZE", ">ROWS", "OUTCOME", NULL);
    for (size_t i = 0; i < json_array_size(tables); i++) {
        const json_t *table = json_array_get(tables, i);
        const char *format = skep_json_text(table, "format");
        const gint64 file_count = skep_json_integer(table, "files");
        const bool partitioned = json_array_size(json_object_get(table, "partition_keys")) > 0;
        const char *database = skep_json_text(table, "database");
        g_autofree char *name =
            g_strconcat(database ? database : "", database ? "." : "", skep_json_text(table, "name"), NULL);
        g_autofree char *columns = skep_cli_count((gint64)json_array_size(json_object_get(table, "columns")));
        g_autofree char *partitions = skep_cli_count(skep_json_integer(json_object_get(table, "partitions"), "found"));
        g_autofree char *files = skep_cli_count(file_count);
        g_autofree char *size = g_format_size(skep_json_integer(table, "bytes"));
        g_autofree char *rows = skep_cli_rows(table);
        g_autofree char *outcome = describe_outcome(table);
        skep_grid_add(grid, name, format ? format : "", columns, partitioned ? partitions : "", file_count ? files : "",
                      file_count ? size : "", rows, outcome, NULL);
    }
    skep_grid_print(grid, stdout);
}

/* The table above has said which tables and how many partitions are new. */
static void print_changes(const json_t *changes)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(changes); i++) {
        const json_t *change = json_array_get(changes, i);
        const char *kind = skep_json_text(change, "kind");
        if (g_str_equal(kind, "table_created") || g_str_equal(kind, "partitions_added") || count++ >= MAX_CHANGES_SHOWN)
            continue;
        g_autofree char *message = skep_printable(skep_json_text(change, "message"));
        g_autofree char *table = skep_printable(skep_json_text(change, "table"));
        printf("%s%s: %s%s\n", count == 1 ? "\n" : "", table, message,
               json_is_true(json_object_get(change, "applied")) ? "" : " (not applied)");
    }
    if (count > MAX_CHANGES_SHOWN)
        printf("and %zu more changes; --json lists them\n", count - MAX_CHANGES_SHOWN);
}

void skep_cli_print_results(const json_t *report)
{
    const json_t *tables = json_object_get(report, "tables");
    if (json_array_size(tables) > 0)
        print_tables(tables);
    else
        puts("No tables found.");
    print_changes(json_object_get(report, "changes"));
}

void skep_cli_print_report(const json_t *report)
{
    const json_t *counts = json_object_get(report, "counts");
    skep_cli_print_explanations(report);
    skep_cli_print_results(report);

    g_autofree char *files = skep_cli_count(skep_json_integer(counts, "files"));
    g_autofree char *read = skep_cli_count(skep_json_integer(counts, "files_read"));
    printf("\nFiles: %s, of which %s read, in %.2f s.%s\n", files, read,
           json_real_value(json_object_get(report, "seconds")),
           json_is_true(json_object_get(report, "dry_run")) ? " This was a dry run: nothing was changed." : "");
}

bool skep_cli_check_strict(const SkepSettings *settings, const json_t *report, GError **error)
{
    return !skep_settings_switch(settings, "strict") || json_array_size(json_object_get(report, "warnings")) == 0 ||
           skep_fail(error, SKEP_ERROR_INVALID_OPERATION, "there were warnings, and --strict was given");
}
