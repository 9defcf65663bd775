/* /crawlers and /classifiers, which are saved and edited alike, and a crawler's /runs */
#include "server/rest/operations.h"
#include "server/rest/resource.h"
#include "server/scheduler/scheduler.h"

/* What other doors keep with a definition. REST neither shows nor loses it. */
#define EXTRA_KEY "extra"

/* The `data` of the operations. */
typedef struct {
    const char *noun; /* also the name of its path parameter */
    SkepResource resource;
    json_t *(*list)(SkepScheduler *scheduler, SkepPage page, GError **error);
    json_t *(*get)(SkepScheduler *scheduler, const char *name, GError **error);
    json_t *(*create)(SkepScheduler *scheduler, const SkepActor *actor, const json_t *definition, GError **error);
    json_t *(*update)(SkepScheduler *scheduler, const SkepActor *actor, const char *name, const json_t *definition,
                      gint64 version, GError **error);
    bool (*drop)(SkepScheduler *scheduler, const SkepActor *actor, const char *name, gint64 version, GError **error);
} Kind;

static gpointer load(SkepRestCall *call, GError **error)
{
    const Kind *kind = call->data;
    return kind->get(call->services->scheduler, skep_rest_text(call, kind->noun), error);
}

static void release(gpointer object)
{
    json_decref(object);
}

static json_t *to_json(gconstpointer object)
{
    json_t *json = json_deep_copy(object);
    json_object_del(json, EXTRA_KEY);
    return json;
}

static char *tag(gconstpointer object)
{
    return g_strdup_printf("%" G_GINT64_FORMAT "-%" G_GINT64_FORMAT, skep_json_integer(object, "created_at"),
                           skep_json_integer(object, "version"));
}

static gpointer replace(SkepRestCall *call, gconstpointer stored, json_t *json, GError **error)
{
    const Kind *kind = call->data;
    const char *name = skep_json_text(stored, "name");
    if (json_object_get(stored, EXTRA_KEY))
        json_object_set(json, EXTRA_KEY, json_object_get(stored, EXTRA_KEY));
    return kind->update(call->services->scheduler, call->actor, name, json, skep_json_integer(stored, "version"),
                        error);
}

static json_t *list_saved(SkepRestCall *call, GError **error)
{
    const Kind *kind = call->data;
    json_t *items = kind->list(call->services->scheduler, skep_rest_page(call), error);
    for (size_t i = 0; i < json_array_size(items); i++)
        json_object_del(json_array_get(items, i), EXTRA_KEY);
    return items ? skep_rest_list(call, items, "name") : NULL;
}

static json_t *create_saved(SkepRestCall *call, GError **error)
{
    const Kind *kind = call->data;
    if (!json_object_get(call->body, "name"))
        return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "the body lacks the field 'name'");
    json_t *saved = kind->create(call->services->scheduler, call->actor, call->body, error);
    return saved ? skep_resource_created(call, &kind->resource, saved, skep_json_text(saved, "name")) : NULL;
}

static json_t *get_saved(SkepRestCall *call, GError **error)
{
    const Kind *kind = call->data;
    return skep_resource_get(call, &kind->resource, error);
}

static json_t *edit_saved(SkepRestCall *call, GError **error)
{
    const Kind *kind = call->data;
    return skep_resource_edit(call, &kind->resource, error);
}

static json_t *drop_stored(SkepRestCall *call, const SkepResource *resource G_GNUC_UNUSED, gconstpointer stored,
                           GError **error)
{
    const Kind *kind = call->data;
    const bool dropped = kind->drop(call->services->scheduler, call->actor, skep_json_text(stored, "name"),
                                    skep_json_integer(stored, "version"), error);
    return dropped ? json_null() : NULL;
}

static json_t *drop_saved(SkepRestCall *call, GError **error)
{
    const Kind *kind = call->data;
    return skep_resource_change(call, &kind->resource, drop_stored, error);
}

static json_t *list_runs(SkepRestCall *call, GError **error)
{
    SkepRunQuery query = {.limit = skep_rest_page(call).limit, .full_only = skep_rest_flag(call, "full_only")};
    if (!skep_rest_cursor_number(call, &query.before, error))
        return NULL;
    json_t *items = skep_runs_list(call->services->scheduler, skep_rest_text(call, "crawler"), query, error);
    return items ? skep_rest_list(call, items, "id") : NULL;
}

static json_t *start_run(SkepRestCall *call, GError **error)
{
    const char *crawler = skep_rest_text(call, "crawler");
    json_t *run = skep_crawler_start(call->services->scheduler, call->actor, crawler, error);
    if (!run)
        return NULL;
    g_autofree char *segment = g_uri_escape_string(crawler, NULL, false);
    g_autofree char *location =
        g_strdup_printf("/api/v1/crawlers/%s/runs/%" G_GINT64_FORMAT, segment, skep_json_integer(run, "id"));
    skep_reply_header(call->request, "Location", location);
    return run;
}

static json_t *get_run(SkepRestCall *call, GError **error)
{
    return skep_run_get(call->services->scheduler, skep_rest_text(call, "crawler"), skep_rest_integer(call, "run"),
                        error);
}

static json_t *stop_run(SkepRestCall *call, GError **error)
{
    return skep_crawler_stop(call->services->scheduler, call->actor, skep_rest_text(call, "crawler"), error);
}

void skep_rest_add_crawlers(SkepRest *rest)
{
    static const Kind crawlers = {
        .noun = "crawler",
        .resource = {"Crawler", load, release, to_json, tag, replace},
        .list = skep_crawlers_list,
        .get = skep_crawler_get,
        .create = skep_crawler_create,
        .update = skep_crawler_update,
        .drop = skep_crawler_delete,
    };
    static const SkepOperation crawler_operations[] = {
        {"listCrawlers", list_saved},
        {"createCrawler", create_saved},
        {"getCrawler", get_saved},
        {"replaceCrawler", edit_saved},
        {"patchCrawler", edit_saved},
        {"deleteCrawler", drop_saved},
        {"listRuns", list_runs},
        {"startRun", start_run},
        {"getRun", get_run},
        {"stopRun", stop_run},
        {NULL, NULL},
    };
    static const Kind classifiers = {
        .noun = "classifier",
        .resource = {"Classifier", load, release, to_json, tag, replace},
        .list = skep_saved_classifiers_list,
        .get = skep_saved_classifier_get,
        .create = skep_saved_classifier_create,
        .update = skep_saved_classifier_update,
        .drop = skep_saved_classifier_delete,
    };
    static const SkepOperation classifier_operations[] = {
        {"listClassifiers", list_saved},
        {"createClassifier", create_saved},
        {"getClassifier", get_saved},
        {"replaceClassifier", edit_saved},
        {"patchClassifier", edit_saved},
        {"deleteClassifier", drop_saved},
        {NULL, NULL},
    };
    skep_rest_add(rest, crawler_operations, (gpointer)&crawlers);
    skep_rest_add(rest, classifier_operations, (gpointer)&classifiers);
}
