/* What helps to write a crawler before it is saved: /preview, /schedule and /crawl-roots */
#include "common/clock.h"
#include "crawler/crawl.h"
#include "server/catalog/metastore.h"
#include "server/crawl_roots.h"
#include "server/rest/operations.h"
#include "server/scheduler/schedule.h"
#include "server/scheduler/scheduler.h"

enum {
    /* Each has a pool of readers, and they bypass the scheduler's queue. */
    MOST_PREVIEWS = 4,
    NEXT_RUNS = 5,
};

typedef struct {
    gint64 time; /* on the monotonic clock */
    GCancellable *cancellable;
} Deadline;

static void heed_deadline(const SkepCrawlProgress *progress G_GNUC_UNUSED, gpointer data)
{
    const Deadline *deadline = data;
    if (g_get_monotonic_time() >= deadline->time)
        g_cancellable_cancel(deadline->cancellable);
}

static json_t *run_dry(const SkepRestCall *call, const SkepCrawlOptions *options, GError **error)
{
    g_autoptr(SkepStorage) storage = skep_crawl_roots_storage(call->services, error);
    if (!storage)
        return NULL;
    const char *name = skep_json_text(call->body, "name");
    g_autoptr(SkepMetastore) metastore =
        options->database || options->tables[0] ? skep_catalog_metastore_new(call->catalog, name) : NULL;
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    const gint64 timeout = skep_settings_number(call->services->settings, "preview-timeout") * G_TIME_SPAN_MILLISECOND;
    Deadline deadline = {g_get_monotonic_time() + timeout, cancellable};
    const SkepCrawl crawl = {
        .options = options,
        .storage = storage,
        .metastore = metastore,
        .name = name,
        .dry_run = true,
        .explain = true,
        .progress = heed_deadline,
        .progress_data = &deadline,
        .cancellable = cancellable,
    };
    json_t *report = skep_crawl_run(&crawl, error);
    if (report || !g_cancellable_is_cancelled(cancellable))
        return report;
    g_clear_error(error);
    return skep_fail_null(error, SKEP_ERROR_LIMIT,
                          "the preview took longer than the server's --preview-timeout of %s; preview a smaller "
                          "folder, or save the crawler and run it",
                          skep_settings_text(call->services->settings, "preview-timeout"));
}

static json_t *preview(SkepRestCall *call, GError **error)
{
    g_autoptr(SkepCrawlOptions) options = skep_crawler_options(call->services->scheduler, call->body, error);
    if (!options || !skep_crawl_roots_check(call->services, options, error))
        return NULL;
    gint *under_way = call->data;
    json_t *report = g_atomic_int_add(under_way, 1) < MOST_PREVIEWS
                         ? run_dry(call, options, error)
                         : skep_fail_null(error, SKEP_ERROR_UNAVAILABLE,
                                          "%d previews are under way; try again when one has ended", MOST_PREVIEWS);
    g_atomic_int_add(under_way, -1);
    return report;
}

static json_t *explain_schedule(SkepRestCall *call, GError **error)
{
    g_autoptr(SkepSchedule) schedule = skep_schedule_parse(skep_rest_text(call, "schedule"), error);
    if (!schedule)
        return NULL;
    json_t *times = json_array();
    for (gint64 time = skep_schedule_next(schedule, skep_now_ms()); time && json_array_size(times) < NEXT_RUNS;
         time = skep_schedule_next(schedule, time))
        json_array_append_new(times, json_integer(time));
    g_autofree char *words = skep_schedule_describe(schedule);
    return json_pack("{s:s, s:o}", "schedule_text", words, "next_runs", times);
}

static json_t *list_roots(SkepRestCall *call, GError **error)
{
    g_auto(GStrv) roots = skep_crawl_roots(call->services->settings, error);
    return roots ? skep_rest_list_until(skep_json_from_strv(roots), NULL) : NULL;
}

const SkepOperation skep_preview_operations[] = {
    {"previewCrawl", preview},
    {"explainSchedule", explain_schedule},
    {"listCrawlRoots", list_roots},
    {NULL, NULL},
};
