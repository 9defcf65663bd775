/* skep crawlers run, stop and runs */
#include "cli/runs.h"

#include <string.h>

#include "cli/command.h"
#include "cli/crawling.h"
#include "cli/listing.h"
#include "cli/print.h"

enum {
    USUAL_RUNS = 20,
    FIRST_PAUSE_US = 20 * 1000,
    LONGEST_PAUSE_US = 500 * 1000,
};

static char *describe_progress(const json_t *progress)
{
    const SkepCrawlProgress so_far = {
        .phase = skep_json_text(progress, "phase"),
        .folders = skep_json_integer(progress, "folders"),
        .files = skep_json_integer(progress, "files"),
        .files_read = skep_json_integer(progress, "files_read"),
        .partitions_written = skep_json_integer(progress, "partitions_written"),
    };
    return skep_cli_progress(&so_far);
}

static char *describe_counts(const json_t *counts)
{
    GString *text = g_string_new(NULL);
    const char *key = NULL;
    const json_t *count = NULL;
    json_object_foreach ((json_t *)counts, key, count) {
        const bool of_work = g_str_equal(key, "folders") || g_str_has_prefix(key, "files") || g_str_equal(key, "bytes");
        if (of_work || json_integer_value(count) == 0)
            continue;
        g_autofree char *number = skep_cli_count(json_integer_value(count));
        g_string_append_printf(text, "%s%s %s", text->len ? ", " : "", number, key);
        if (json_integer_value(count) == 1) /* each key starts with a plural */
            g_string_erase(text, (gssize)(text->len - strlen(key) + strcspn(key, "_") - 1), 1);
    }
    return g_strdelimit(g_string_free(g_string_append(text, text->len ? "" : "no changes"), false), "_", ' ');
}

char *skep_cell_outcome(const json_t *run)
{
    if (skep_json_text(run, "error"))
        return g_strdup(skep_json_text(run, "error"));
    if (json_object_get(run, "counts"))
        return describe_counts(json_object_get(run, "counts"));
    return json_object_get(run, "progress") ? describe_progress(json_object_get(run, "progress")) : g_strdup("");
}

static char *duration_of(const json_t *run)
{
    const gint64 start = skep_json_integer(run, "started_at");
    const gint64 end = skep_json_integer(run, "finished_at");
    return start && end ? g_strdup_printf("%.2f s", (double)(end - start) / 1000) : g_strdup("");
}

static void print_run(const json_t *run)
{
    static const SkepListColumn fields[] = {
        {"Run", "id", NULL},
        {"State", "state", NULL},
        {"Trigger", "trigger", NULL},
        {"Folders", "folders", NULL},
        {"Started", "started_at", skep_cell_milliseconds},
        {"Took", NULL, duration_of},
        {"Outcome", NULL, skep_cell_outcome},
        {0},
    };
    skep_cli_print_warnings(run);
    skep_print_fields(run, fields);
    if (json_object_get(run, "tables")) {
        putchar('\n');
        skep_cli_print_results(run);
    }
}

static void show_run(const SkepSettings *settings, const json_t *run)
{
    (skep_settings_switch(settings, "json") ? skep_print_json : print_run)(run);
}

bool skep_cli_preview(const SkepSettings *settings, const json_t *definition, GError **error)
{
    g_autoptr(json_t) report = skep_client_call(settings, "POST", "/preview", definition, error);
    if (!report)
        return false;
    if (!skep_settings_switch(settings, "explain"))
        json_array_clear(json_object_get(report, "explanations"));
    skep_cli_print_warnings(report);
    (skep_settings_switch(settings, "json") ? skep_print_json : skep_cli_print_report)(report);
    return skep_cli_check_strict(settings, report, error);
}

/* Gives the whole run once it has ended, with progress on a terminal meanwhile. */
static json_t *await_end(const SkepSettings *settings, const json_t *summary, GError **error)
{
    g_autofree char *id = skep_cell_plain(json_object_get(summary, "id"));
    g_autofree char *path = skep_client_path("/crawlers/%s/runs/%s", skep_json_text(summary, "crawler"), id);
    const bool on_terminal = skep_is_terminal(stderr);
    for (gulong pause = FIRST_PAUSE_US;; pause = MIN(2 * pause, LONGEST_PAUSE_US)) {
        g_autoptr(json_t) run = skep_client_call(settings, "GET", path, NULL, error);
        if (on_terminal)
            fputs(SKEP_CLEAR_LINE, stderr);
        if (!run || json_object_get(run, "finished_at"))
            return g_steal_pointer(&run);
        g_autofree char *progress = skep_cell_outcome(run);
        g_autofree char *line = skep_printable(*progress ? progress : skep_json_text(run, "state"));
        if (on_terminal)
            fputs(line, stderr);
        g_usleep(pause);
    }
}

/* Posts to `action` below the crawler, and prints and gives the run that it concerns. */
static json_t *act(const SkepSettings *settings, const char *crawler, const char *action, GError **error)
{
    g_autofree char *path = skep_client_path("/crawlers/%s/%s", crawler, action);
    g_autoptr(json_t) summary = skep_client_call(settings, "POST", path, NULL, error);
    if (!summary)
        return NULL;
    json_t *run = skep_settings_switch(settings, "wait") ? await_end(settings, summary, error) : json_incref(summary);
    if (run)
        show_run(settings, run);
    return run;
}

static bool run_start(const SkepSettings *settings, const char *const *operands, GError **error)
{
    if (skep_settings_switch(settings, "dry-run")) {
        g_autofree char *path = skep_client_path("/crawlers/%s", operands[0]);
        g_autoptr(json_t) crawler = skep_client_call(settings, "GET", path, NULL, error);
        return crawler && skep_cli_preview(settings, crawler, error);
    }
    if (skep_settings_switch(settings, "strict") && !skep_settings_switch(settings, "wait"))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "--strict needs --wait or --dry-run");
    g_autoptr(json_t) run = act(settings, operands[0], "runs", error);
    if (!run || !skep_settings_switch(settings, "wait"))
        return run != NULL;
    if (g_strcmp0(skep_json_text(run, "state"), "succeeded") == 0)
        return skep_cli_check_strict(settings, run, error);
    const char *cause = skep_json_text(run, "error");
    return skep_fail(error, SKEP_ERROR_INVALID_OPERATION, "the run %s%s", cause ? "failed: " : "was stopped",
                     cause ? cause : "");
}

static bool run_stop(const SkepSettings *settings, const char *const *operands, GError **error)
{
    g_autoptr(json_t) run = act(settings, operands[0], "stop", error);
    return run != NULL;
}

static bool run_runs(const SkepSettings *settings, const char *const *operands, GError **error)
{
    static const SkepListColumn columns[] = {
        {">RUN", "id", NULL},
        {"STATE", "state", NULL},
        {"TRIGGER", "trigger", NULL},
        {"STARTED", "started_at", skep_cell_milliseconds},
        {">TOOK", NULL, duration_of},
        {"OUTCOME", NULL, skep_cell_outcome},
        {0},
    };
    if (operands[1]) {
        g_autofree char *path = skep_client_path("/crawlers/%s/runs/%s", operands[0], operands[1]);
        return skep_client_show(settings, path, print_run, error);
    }
    g_autofree char *path = skep_client_path("/crawlers/%s/runs", operands[0]);
    return skep_client_list(settings, path, columns, USUAL_RUNS, error);
}

const SkepCommand skep_command_crawlers_run = {
    .name = "crawlers run",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .scopes = "client wait preview",
    .summary = "Run a crawler now",
    .examples = "skep crawlers run lake --wait\n"
                "skep crawlers run lake --dry-run --explain\n",
    .run = run_start,
};

const SkepCommand skep_command_crawlers_stop = {
    .name = "crawlers stop",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .scopes = "client wait",
    .summary = "Stop a crawler's run",
    .examples = "skep crawlers stop lake --wait\n",
    .run = run_stop,
};

const SkepCommand skep_command_crawlers_runs = {
    .name = "crawlers runs",
    .operands = "NAME [RUN]",
    .min_operands = 1,
    .max_operands = 2,
    .scopes = "client list",
    .summary = "List a crawler's runs, or show one's tables, changes and warnings",
    .examples = "skep crawlers runs lake\n"
                "skep crawlers runs lake 42\n",
    .run = run_runs,
};
