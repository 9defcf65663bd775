/* A crawler's runs: starting, stopping, history and metrics. */
#include <string.h>

#include "common/clock.h"
#include "server/glue/crawlers.h"
#include "server/scheduler/scheduler.h"

#define DEFAULT_PAGE_SIZE 20
#define RUNS_PER_QUERY 200
#define RUNS_FOR_MEDIAN 100

static const SkepGlueWord crawler_states[] = {
    {"READY", "ready"}, {"RUNNING", "queued"}, {"RUNNING", "running"}, {"STOPPING", "stopping"}, {0},
};
static const SkepGlueWord last_crawl_states[] = {
    {"SUCCEEDED", "succeeded"},
    {"FAILED", "failed"},
    {"CANCELLED", "stopped"},
    {0},
};
static const SkepGlueWord history_states[] = {
    {"RUNNING", "queued"},
    {"RUNNING", "running"},
    {"RUNNING", "stopping"},
    {"COMPLETED", "succeeded"},
    {"FAILED", "failed"},
    {"STOPPED", "stopped"},
    {0},
};

static const char *state_of(const json_t *object, const SkepGlueWord *states)
{
    return skep_glue_word_from_skep(states, skep_json_text(object, "state"));
}

/* To Glue, a run that waits for a worker has started. */
static const char *start_key(const json_t *run)
{
    return json_object_get(run, "started_at") ? "started_at" : "queued_at";
}

/* In milliseconds, so far if it has not ended. 0 for no run. */
static gint64 duration_of(const json_t *run)
{
    const gint64 finished = skep_json_integer(run, "finished_at");
    const gint64 end = finished ? finished : skep_now_ms();
    return run ? MAX(end - skep_json_integer(run, start_key(run)), 0) : 0;
}

static json_t *run_to_json(const json_t *run, const char *state_member, const SkepGlueWord *states)
{
    g_autofree char *message = skep_glue_fit(skep_json_text(run, "error"), 2048, false);
    json_t *shown = json_pack("{s:s, s:s*}", state_member, state_of(run, states), "ErrorMessage", message);
    skep_glue_copy_time(shown, "StartTime", run, start_key(run));
    return shown;
}

void skep_glue_crawler_show_runs(const json_t *crawler, json_t *shown)
{
    const json_t *last = json_object_get(crawler, "last_run");
    skep_json_set_text(shown, "State", state_of(crawler, crawler_states));
    json_object_set_new(shown, "CrawlElapsedTime", json_integer(duration_of(json_object_get(crawler, "current_run"))));
    if (last)
        json_object_set_new(shown, "LastCrawl", run_to_json(last, "Status", last_crawl_states));
}

static bool start_crawler(SkepGlueCall *call, GError **error)
{
    g_autoptr(json_t) run =
        skep_crawler_start(call->services->scheduler, &call->actor, skep_json_text(call->input, "Name"), error);
    if (skep_error_is(*error, SKEP_ERROR_INVALID_OPERATION))
        call->error_type = "CrawlerRunningException";
    return run != NULL;
}

static bool stop_crawler(SkepGlueCall *call, GError **error)
{
    const char *name = skep_json_text(call->input, "Name");
    g_autoptr(json_t) run = skep_crawler_stop(call->services->scheduler, &call->actor, name, error);
    if (skep_error_is(*error, SKEP_ERROR_INVALID_OPERATION)) {
        g_autoptr(json_t) crawler = skep_crawler_get(call->services->scheduler, name, NULL);
        const bool is_stopping = g_strcmp0(skep_json_text(crawler, "state"), "stopping") == 0;
        call->error_type = is_stopping ? "CrawlerStoppingException" : "CrawlerNotRunningException";
    }
    return run != NULL;
}

static json_int_t count_of(const json_t *run, const char *key)
{
    return skep_json_integer(json_object_get(run, "counts"), key);
}

static int compare_durations(gconstpointer a, gconstpointer b)
{
    return (*(const gint64 *)a > *(const gint64 *)b) - (*(const gint64 *)a < *(const gint64 *)b);
}

/* Of the runs that succeeded; negative if none did. */
static double median_seconds(const json_t *runs)
{
    g_autoptr(GArray) durations = g_array_new(false, false, sizeof(gint64));
    size_t i;
    json_t *run;
    json_array_foreach (runs, i, run) {
        if (g_str_equal(skep_json_text(run, "state"), "succeeded"))
            g_array_append_vals(durations, &(gint64){duration_of(run)}, 1);
    }
    if (durations->len == 0)
        return -1;
    g_array_sort(durations, compare_durations);
    const gint64 both = g_array_index(durations, gint64, (durations->len - 1) / 2) +
                        g_array_index(durations, gint64, durations->len / 2);
    return (double)both / 2 / 1000;
}

static json_t *metrics_to_json(const json_t *crawler, const json_t *runs)
{
    const json_t *current = json_object_get(crawler, "current_run"), *last = json_object_get(crawler, "last_run");
    const double median = median_seconds(runs);
    const double left = current ? median - (double)duration_of(current) / 1000 : 0;
    return json_pack("{s:s, s:f, s:b, s:f, s:f, s:I, s:I, s:I}", "CrawlerName", skep_json_text(crawler, "name"),
                     "TimeLeftSeconds", MAX(left, 0.0), "StillEstimating", left < 0, "LastRuntimeSeconds",
                     (double)duration_of(last) / 1000, "MedianRuntimeSeconds", MAX(median, 0.0), "TablesCreated",
                     count_of(last, "tables_created"), "TablesUpdated", count_of(last, "tables_updated"),
                     "TablesDeleted", count_of(last, "tables_deleted"));
}

static bool is_named(const SkepGlueCall *call, const json_t *crawler)
{
    g_auto(GStrv) names = skep_json_to_strv(json_object_get(call->input, "CrawlerNameList"));
    return g_strv_contains((const char *const *)names, skep_json_text(crawler, "name"));
}

static bool get_metrics(SkepGlueCall *call, GError **error)
{
    const bool has_names = json_array_size(json_object_get(call->input, "CrawlerNameList"));
    g_autoptr(json_t) crawlers = skep_glue_crawlers_page(call, has_names ? is_named : NULL, error);
    skep_glue_output_add(call, "CrawlerMetricsList", NULL);
    size_t i;
    json_t *crawler;
    json_array_foreach (crawlers, i, crawler) {
        g_autoptr(json_t) runs = skep_runs_list(call->services->scheduler, skep_json_text(crawler, "name"),
                                                (SkepRunQuery){.limit = RUNS_FOR_MEDIAN, .full_only = true}, error);
        if (runs)
            skep_glue_output_add(call, "CrawlerMetricsList", metrics_to_json(crawler, runs));
        else if (skep_error_is(*error, SKEP_ERROR_NOT_FOUND))
            g_clear_error(error); /* deleted since it was listed */
        else
            return false;
    }
    return crawlers != NULL;
}

/* JSON as text, in which each count is JSON as text again. */
static char *summary_of(const json_t *run)
{
    static const char *const counts[][3] = {
        {"TABLE", "ADD", "tables_created"},
        {"TABLE", "UPDATE", "tables_updated"},
        {"TABLE", "DELETE", "tables_deleted"},
        {"PARTITION", "ADD", "partitions_added"},
        {"PARTITION", "UPDATE", "partitions_updated"},
        {"PARTITION", "DELETE", "partitions_deleted"},
    };
    g_autoptr(json_t) summary = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        const json_int_t count = count_of(run, counts[i][2]);
        if (count)
            json_object_set_new(skep_json_ensure_object(summary, counts[i][0]), counts[i][1],
                                json_sprintf("{\"Count\":%" JSON_INTEGER_FORMAT "}", count));
    }
    return skep_json_dump(summary);
}

static json_t *crawl_to_json(const json_t *run)
{
    json_t *crawl = run_to_json(run, "State", history_states);
    json_object_set_new(crawl, "CrawlId", json_sprintf("%" G_GINT64_FORMAT, skep_json_integer(run, "id")));
    skep_glue_copy_time(crawl, "EndTime", run, "finished_at");
    g_autofree char *summary = json_object_get(run, "counts") ? summary_of(run) : NULL;
    skep_json_set_text(crawl, "Summary", summary);
    return crawl;
}

static bool check_filters(const json_t *filters, GError **error)
{
    size_t i;
    json_t *filter;
    json_array_foreach (filters, i, filter) {
        const char *field = skep_json_text(filter, "FieldName"), *value = skep_json_text(filter, "FieldValue");
        if (!field || !value || !skep_json_text(filter, "FilterOperator"))
            return skep_fail(error, SKEP_ERROR_INVALID_INPUT,
                             "Filters[%zu] needs FieldName, FilterOperator and FieldValue", i);
        if (g_str_equal(field, "STATE") && !skep_glue_word_to_skep(history_states, value))
            return skep_fail(error, SKEP_ERROR_INVALID_INPUT,
                             "Filters[%zu]: STATE is RUNNING, COMPLETED, FAILED or STOPPED", i);
        if (!g_str_equal(field, "STATE") && !g_ascii_string_to_signed(value, 10, 0, G_MAXINT64, NULL, NULL))
            return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "Filters[%zu]: %s takes a whole number", i, field);
    }
    return true;
}

/* `order` is as from strcmp(). */
static bool satisfies(int order, const char *comparison)
{
    if (g_str_equal(comparison, "NE"))
        return order != 0;
    if (order == 0)
        return strchr(comparison, 'E') != NULL;
    return *comparison == (order < 0 ? 'L' : 'G');
}

static bool passes(const json_t *run, const json_t *filter)
{
    const char *field = skep_json_text(filter, "FieldName"), *value = skep_json_text(filter, "FieldValue");
    const char *comparison = skep_json_text(filter, "FilterOperator");
    if (g_str_equal(field, "STATE"))
        return satisfies(strcmp(state_of(run, history_states), value), comparison);
    const char *time_key = g_str_equal(field, "END_TIME") ? "finished_at" : start_key(run);
    const gint64 actual = skep_json_integer(run, g_str_equal(field, "CRAWL_ID") ? "id" : time_key);
    const gint64 wanted = g_ascii_strtoll(value, NULL, 10);
    return actual && satisfies((actual > wanted) - (actual < wanted), comparison);
}

static bool passes_all(const json_t *run, const json_t *filters)
{
    for (size_t i = 0; i < json_array_size(filters); i++) {
        if (!passes(run, json_array_get(filters, i)))
            return false;
    }
    return true;
}

static bool list_crawls(SkepGlueCall *call, GError **error)
{
    const json_t *filters = json_object_get(call->input, "Filters");
    g_auto(SkepGluePage) page = {0};
    if (!check_filters(filters, error) || !skep_glue_page_read(call, DEFAULT_PAGE_SIZE, &page, error))
        return false;
    SkepRunQuery query = {.limit = RUNS_PER_QUERY};
    if (page.after && !g_ascii_string_to_signed(page.after, 10, 1, G_MAXINT64, &query.before, NULL))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "NextToken is not one that ListCrawls gave out");

    skep_glue_output_add(call, "Crawls", NULL);
    json_t *crawls = json_object_get(call->output, "Crawls");
    for (;;) {
        g_autoptr(json_t) runs =
            skep_runs_list(call->services->scheduler, skep_json_text(call->input, "CrawlerName"), query, error);
        size_t i;
        json_t *run;
        json_array_foreach (runs, i, run) {
            query.before = skep_json_integer(run, "id");
            if (!passes_all(run, filters))
                continue;
            if (json_array_size(crawls) == page.size) {
                skep_glue_page_continue(call, skep_json_text(json_array_get(crawls, page.size - 1), "CrawlId"));
                return true;
            }
            json_array_append_new(crawls, crawl_to_json(run));
        }
        if (json_array_size(runs) < RUNS_PER_QUERY)
            return runs != NULL;
    }
}

const SkepGlueOperation skep_glue_crawl_operations[] = {
    {"StartCrawler", SKEP_GLUE_WRITE, start_crawler},
    {"StopCrawler", SKEP_GLUE_WRITE, stop_crawler},
    {"GetCrawlerMetrics", SKEP_GLUE_READ, get_metrics},
    {"ListCrawls", SKEP_GLUE_READ, list_crawls},
    {0},
};
