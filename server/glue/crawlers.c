#include "server/glue/crawlers.h"

#include "server/catalog/conflict.h"
#include "server/glue/crawler_settings.h"
#include "server/glue/tags.h"
#include "server/scheduler/scheduler.h"

#define DEFAULT_PAGE_SIZE 100

void skep_glue_copy_time(json_t *to, const char *member, const json_t *from, const char *key)
{
    const gint64 milliseconds = skep_json_integer(from, key);
    if (milliseconds)
        json_object_set_new(to, member, json_real((double)milliseconds / 1000));
}

void skep_glue_show_saved(const json_t *saved, json_t *shown)
{
    json_object_set(shown, "Name", json_object_get(saved, "name"));
    json_object_set(shown, "Version", json_object_get(saved, "version"));
    skep_glue_copy_time(shown, "CreationTime", saved, "created_at");
    skep_glue_copy_time(shown, "LastUpdated", saved, "updated_at");
}

static bool is_scheduled(const json_t *crawler)
{
    return skep_json_text(crawler, "schedule") && !json_is_true(json_object_get(crawler, "paused"));
}

static json_t *crawler_to_json(const json_t *crawler)
{
    json_t *shown = skep_glue_crawler_settings(crawler);
    skep_glue_show_saved(crawler, shown);
    skep_glue_crawler_show_runs(crawler, shown);
    const char *schedule = skep_json_text(shown, "Schedule");
    if (schedule)
        json_object_set_new(shown, "Schedule",
                            json_pack("{s:s, s:s}", "ScheduleExpression", schedule, "State",
                                      is_scheduled(crawler) ? "SCHEDULED" : "NOT_SCHEDULED"));
    return shown;
}

static bool create_crawler(SkepGlueCall *call, GError **error)
{
    g_autoptr(json_t) crawler = json_pack("{s:s}", "name", skep_json_text(call->input, "Name"));
    if (!skep_glue_crawler_configure(call, crawler, error))
        return false;
    json_object_set(json_object_get(crawler, "extra"), SKEP_GLUE_TAGS, json_object_get(call->input, "Tags"));
    g_autoptr(json_t) saved = skep_crawler_create(call->services->scheduler, &call->actor, crawler, error);
    return saved != NULL;
}

static bool get_crawler(SkepGlueCall *call, GError **error)
{
    g_autoptr(json_t) crawler = skep_crawler_get(call->services->scheduler, skep_json_text(call->input, "Name"), error);
    if (crawler)
        json_object_set_new(call->output, "Crawler", crawler_to_json(crawler));
    return crawler != NULL;
}

static bool batch_get_crawlers(SkepGlueCall *call, GError **error)
{
    skep_glue_output_add(call, "Crawlers", NULL);
    skep_glue_output_add(call, "CrawlersNotFound", NULL);
    size_t i;
    json_t *name;
    json_array_foreach (json_object_get(call->input, "CrawlerNames"), i, name) {
        g_autoptr(json_t) crawler = skep_crawler_get(call->services->scheduler, json_string_value(name), error);
        if (!crawler && !skep_error_is(*error, SKEP_ERROR_NOT_FOUND))
            return false;
        g_clear_error(error);
        skep_glue_output_add(call, crawler ? "Crawlers" : "CrawlersNotFound",
                             crawler ? crawler_to_json(crawler) : json_incref(name));
    }
    return true;
}

json_t *skep_glue_crawlers_page(SkepGlueCall *call, bool (*wanted)(const SkepGlueCall *call, const json_t *crawler),
                                GError **error)
{
    g_auto(SkepGluePage) page = {0};
    if (!skep_glue_page_read(call, DEFAULT_PAGE_SIZE, &page, error))
        return NULL;
    /* Nothing says how far away the next wanted one is. */
    const SkepPage query = wanted ? (SkepPage){.after = page.after} : page.query;
    g_autoptr(json_t) all = skep_crawlers_list(call->services->scheduler, query, error);
    if (!all)
        return NULL;
    json_t *crawlers = json_array(), *crawler;
    size_t i;
    json_array_foreach (all, i, crawler) {
        if (wanted && !wanted(call, crawler))
            continue;
        if (json_array_size(crawlers) == page.size) {
            skep_glue_page_continue(call, skep_json_text(json_array_get(crawlers, page.size - 1), "name"));
            break;
        }
        json_array_append(crawlers, crawler);
    }
    return crawlers;
}

static bool get_crawlers(SkepGlueCall *call, GError **error)
{
    g_autoptr(json_t) crawlers = skep_glue_crawlers_page(call, NULL, error);
    skep_glue_output_add(call, "Crawlers", NULL);
    for (size_t i = 0; i < json_array_size(crawlers); i++)
        skep_glue_output_add(call, "Crawlers", crawler_to_json(json_array_get(crawlers, i)));
    return crawlers != NULL;
}

static bool has_tags(const SkepGlueCall *call, const json_t *crawler)
{
    const json_t *tags = json_object_get(json_object_get(crawler, "extra"), SKEP_GLUE_TAGS);
    const char *key;
    json_t *value;
    json_object_foreach (json_object_get(call->input, "Tags"), key, value) {
        if (!json_equal(json_object_get(tags, key), value))
            return false;
    }
    return true;
}

static bool list_crawlers(SkepGlueCall *call, GError **error)
{
    g_autoptr(json_t) crawlers =
        skep_glue_crawlers_page(call, json_object_get(call->input, "Tags") ? has_tags : NULL, error);
    skep_glue_output_add(call, "CrawlerNames", NULL);
    for (size_t i = 0; i < json_array_size(crawlers); i++)
        skep_glue_output_add(call, "CrawlerNames", json_incref(json_object_get(json_array_get(crawlers, i), "name")));
    return crawlers != NULL;
}

bool skep_glue_crawler_edit(SkepGlueCall *call, const char *name, SkepGlueCrawlerEdit edit, GError **error)
{
    SkepScheduler *scheduler = call->services->scheduler;
    for (int attempt = 1;; attempt++) {
        g_autoptr(json_t) crawler = skep_crawler_get(scheduler, name, error);
        if (!crawler || !edit(call, crawler, error))
            return false;
        g_autoptr(json_t) saved =
            skep_crawler_update(scheduler, &call->actor, name, crawler, skep_json_integer(crawler, "version"), error);
        if (saved || !skep_conflict_try_again(attempt, error))
            return saved != NULL;
    }
}

static bool refuse(SkepGlueCall *call, const char *type, const json_t *crawler, const char *problem, GError **error)
{
    call->error_type = type;
    return skep_fail(error, SKEP_ERROR_INVALID_OPERATION, "crawler %s %s", skep_json_text(crawler, "name"), problem);
}

static bool check_ready(SkepGlueCall *call, const json_t *crawler, GError **error)
{
    return g_str_equal(skep_json_text(crawler, "state"), "ready") ||
           refuse(call, "CrawlerRunningException", crawler, "is running; wait for it, or stop it", error);
}

static bool reconfigure(SkepGlueCall *call, json_t *crawler, GError **error)
{
    if (!skep_glue_crawler_configure(call, crawler, error))
        return false;
    /* A schedule that is given later starts out running. */
    if (!json_object_get(crawler, "schedule"))
        json_object_del(crawler, "paused");
    return true;
}

static bool reconfigure_if_ready(SkepGlueCall *call, json_t *crawler, GError **error)
{
    return check_ready(call, crawler, error) && reconfigure(call, crawler, error);
}

static bool update_crawler(SkepGlueCall *call, GError **error)
{
    return skep_glue_crawler_edit(call, skep_json_text(call->input, "Name"), reconfigure_if_ready, error);
}

static bool delete_crawler(SkepGlueCall *call, GError **error)
{
    const char *name = skep_json_text(call->input, "Name");
    g_autoptr(json_t) crawler = skep_crawler_get(call->services->scheduler, name, error);
    return crawler && check_ready(call, crawler, error) &&
           skep_crawler_delete(call->services->scheduler, &call->actor, name, 0, error);
}

static bool update_schedule(SkepGlueCall *call, GError **error)
{
    const char *schedule = skep_json_text(call->input, "Schedule");
    g_autoptr(json_t) change = json_pack("{s:s}", "Schedule", schedule ? schedule : "");
    SkepGlueCall update = *call;
    update.input = change;
    return skep_glue_crawler_edit(&update, skep_json_text(call->input, "CrawlerName"), reconfigure, error);
}

static bool resume(SkepGlueCall *call, json_t *crawler, GError **error)
{
    if (!skep_json_text(crawler, "schedule"))
        return refuse(call, "NoScheduleException", crawler, "has no schedule", error);
    if (is_scheduled(crawler))
        return refuse(call, "SchedulerRunningException", crawler, "is scheduled already", error);
    json_object_del(crawler, "paused");
    return true;
}

static bool hold(SkepGlueCall *call, json_t *crawler, GError **error)
{
    if (!is_scheduled(crawler))
        return refuse(call, "SchedulerNotRunningException", crawler, "is not scheduled", error);
    json_object_set_new(crawler, "paused", json_true());
    return true;
}

static bool start_schedule(SkepGlueCall *call, GError **error)
{
    return skep_glue_crawler_edit(call, skep_json_text(call->input, "CrawlerName"), resume, error);
}

static bool stop_schedule(SkepGlueCall *call, GError **error)
{
    return skep_glue_crawler_edit(call, skep_json_text(call->input, "CrawlerName"), hold, error);
}

const SkepGlueOperation skep_glue_crawler_operations[] = {
    {"CreateCrawler", SKEP_GLUE_WRITE, create_crawler},
    {"GetCrawler", SKEP_GLUE_READ, get_crawler},
    {"GetCrawlers", SKEP_GLUE_READ, get_crawlers},
    {"BatchGetCrawlers", SKEP_GLUE_READ, batch_get_crawlers},
    {"ListCrawlers", SKEP_GLUE_READ, list_crawlers},
    {"UpdateCrawler", SKEP_GLUE_WRITE, update_crawler},
    {"DeleteCrawler", SKEP_GLUE_WRITE, delete_crawler},
    {"UpdateCrawlerSchedule", SKEP_GLUE_WRITE, update_schedule},
    {"StartCrawlerSchedule", SKEP_GLUE_WRITE, start_schedule},
    {"StopCrawlerSchedule", SKEP_GLUE_WRITE, stop_schedule},
    {0},
};
