/* The calls that doors make: checking definitions, and passing them to the catalog. */
#include <string.h>

#include "common/aws/web.h"
#include "common/clock.h"
#include "common/suggest.h"
#include "crawler/formats/classifier.h"
#include "server/catalog/crawlers.h"
#include "server/crawl_roots.h"
#include "server/scheduler/internal.h"
#include "server/scheduler/schedule.h"

enum {
    MAX_NAME_LENGTH = 255,
    MAX_DEFINITION_BYTES = 1 << 20,
};

typedef struct {
    const char *key;
    json_type type; /* JSON_TRUE stands for both truths */
    const char *expected;
} Member;

/* A crawler's members besides the options of its crawl. */
static const Member crawler_members[] = {
    {"name", JSON_STRING, "a string"},
    {"description", JSON_STRING, "a string"},
    {"schedule", JSON_STRING, "a string"},
    {"paused", JSON_TRUE, "true or false"},
    {"events", JSON_OBJECT, "an object"},
    {"extra", JSON_OBJECT, "an object"},
    {"classifiers", JSON_ARRAY, "a list of names and definitions"},
    {0},
};

static const Member event_members[] = {{"watch", JSON_TRUE, "true or false"}, {"queue", JSON_STRING, "a URL"}, {0}};
static const Member classifier_members[] = {{"extra", JSON_OBJECT, "an object"}, {0}};

static const char *const ignored_keys[] = {
    "version",         "created_at", "updated_at",  "schedule_text", "next_run_at",
    "last_success_at", "state",      "current_run", "last_run",      NULL};

/* A shallow copy without the members that reads add. */
static json_t *writable_part(const json_t *definition, GError **error)
{
    if (!json_is_object(definition))
        return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "a definition must be a JSON object");
    if (json_dumpb(definition, NULL, 0, JSON_COMPACT) > MAX_DEFINITION_BYTES)
        return skep_fail_null(error, SKEP_ERROR_LIMIT, "a definition may hold at most 1 MB");
    json_t *copy = json_copy((json_t *)definition);
    for (const char *const *key = ignored_keys; *key; key++)
        json_object_del(copy, *key);
    return copy;
}

/* Moves these members out of `from` into a new object, leaving out nulls. */
static json_t *take_members(json_t *from, const Member *members, GError **error)
{
    g_autoptr(json_t) taken = json_object();
    for (const Member *member = members; member->key; member++) {
        json_t *value = json_object_get(from, member->key);
        if (value && !json_is_null(value)) {
            if ((json_is_false(value) ? JSON_TRUE : json_typeof(value)) != member->type)
                return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "%s must be %s", member->key, member->expected);
            json_object_set(taken, member->key, value);
        }
        json_object_del(from, member->key);
    }
    return g_steal_pointer(&taken);
}

static json_t *read_events(json_t *given, GError **error)
{
    g_autoptr(json_t) rest = given ? json_copy(given) : json_object();
    g_autoptr(json_t) events = take_members(rest, event_members, error);
    if (!events)
        return NULL;
    if (json_object_size(rest) > 0)
        return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "unknown member '%s'; there are watch and queue",
                              json_object_iter_key(json_object_iter(rest)));
    const char *queue = skep_json_text(events, "queue");
    g_autoptr(GUri) url = queue ? skep_web_parse_url(queue, error) : NULL;
    if (queue && !url)
        return NULL;
    json_object_update_missing_new(events, json_pack("{s:b}", "watch", false));
    return g_steal_pointer(&events);
}

static bool check_triggers(json_t *crawler, GError **error)
{
    json_t *events = read_events(json_object_get(crawler, "events"), error);
    if (!events) {
        g_prefix_error(error, "events: ");
        return false;
    }
    json_object_set_new(crawler, "events", events);
    const char *text = skep_json_text(crawler, "schedule");
    g_autoptr(SkepSchedule) schedule = text ? skep_schedule_parse(text, error) : NULL;
    if (text && !schedule)
        g_prefix_error(error, "schedule: ");
    return !text || schedule;
}

static json_t *look_up_classifier(SkepScheduler *scheduler, const char *name, GError **error)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(json_t) saved = skep_saved_classifier_get(scheduler, name, &problem);
    if (!saved)
        return skep_fail_null(error,
                              skep_error_is(problem, SKEP_ERROR_NOT_FOUND) ? SKEP_ERROR_INVALID_INPUT : problem->code,
                              "classifiers: %s", problem->message);
    json_object_del(saved, "extra");
    return writable_part(saved, error);
}

static json_t *resolve_classifiers(SkepScheduler *scheduler, const json_t *given, GError **error)
{
    g_autoptr(json_t) resolved = json_array();
    for (size_t i = 0; i < json_array_size(given); i++) {
        json_t *item = json_array_get(given, i);
        json_t *definition =
            json_is_string(item) ? look_up_classifier(scheduler, json_string_value(item), error) : json_incref(item);
        if (!definition)
            return NULL;
        json_array_append_new(resolved, definition);
    }
    return g_steal_pointer(&resolved);
}

/* The crawl's options would call a slip in one of a crawler's own members an unknown option. */
static bool check_slips(json_t *options, GError **error)
{
    for (void *at = json_object_iter(options); at; at = json_object_iter_next(options, at)) {
        SkepSuggestion suggestion = {.typed = json_object_iter_key(at)};
        for (const Member *member = crawler_members; member->key; member++)
            skep_suggestion_offer(&suggestion, member->key);
        if (suggestion.best)
            return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "unknown member '%s'; did you mean %s?", suggestion.typed,
                             suggestion.best);
    }
    return true;
}

/* Also gives the definition as it is stored, if `out_stored` is not NULL. */
static SkepCrawlOptions *read_crawler(SkepScheduler *scheduler, const json_t *definition, json_t **out_stored,
                                      GError **error)
{
    g_autoptr(json_t) rest = writable_part(definition, error);
    g_autoptr(json_t) own = rest ? take_members(rest, crawler_members, error) : NULL;
    if (!own || !check_slips(rest, error) || !check_triggers(own, error))
        return NULL;
    json_t *classifiers = resolve_classifiers(scheduler, json_object_get(own, "classifiers"), error);
    if (!classifiers)
        return NULL;
    json_object_set_new(rest, "classifiers", classifiers);
    SkepCrawlOptions *options = skep_crawl_options_from_json(rest, error);
    if (options && out_stored) {
        *out_stored = skep_crawl_options_to_json(options);
        json_object_set_new(*out_stored, "paused", json_false());
        json_object_update(*out_stored, own);
    }
    return options;
}

SkepCrawlOptions *skep_crawler_options(SkepScheduler *scheduler, const json_t *definition, GError **error)
{
    return read_crawler(scheduler, definition, NULL, error);
}

/* Gives the name that `definition` is saved under, which is `existing` unless that is NULL. */
static const char *settle_name(json_t *definition, const char *existing, GError **error)
{
    if (existing && !json_object_get(definition, "name"))
        json_object_set_new(definition, "name", json_string(existing));
    const char *name = skep_json_text(definition, "name");
    if (!name || !*name || g_utf8_strlen(name, -1) > MAX_NAME_LENGTH || g_regex_match_simple("\\p{Cc}", name, 0, 0))
        return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "name must be 1 to %d characters on one line",
                              MAX_NAME_LENGTH);
    if (existing && strcmp(name, existing) != 0)
        return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "%s cannot be renamed", existing);
    return name;
}

static SkepSchedule *schedule_of(const json_t *crawler)
{
    const char *text = skep_json_text(crawler, "schedule");
    return text ? skep_schedule_parse(text, NULL) : NULL;
}

static json_t *with_schedule_text(json_t *crawler)
{
    g_autoptr(SkepSchedule) schedule = schedule_of(crawler);
    g_autofree char *words = schedule ? skep_schedule_describe(schedule) : NULL;
    if (words)
        skep_json_set_text(crawler, "schedule_text", words);
    return crawler;
}

/* Targets that stay as they are pass, so that a crawler whose root was taken away can still be paused. */
static bool check_targets(SkepScheduler *scheduler, const SkepSavedChange *change, const SkepCrawlOptions *options,
                          GError **error)
{
    g_autoptr(GError) refusal = NULL;
    if (skep_crawl_roots_check(scheduler->services, options, &refusal))
        return true;
    g_autoptr(json_t) before =
        change->is_new ? NULL : skep_saved_get(scheduler->catalog, SKEP_SAVED_CRAWLER, change->name, NULL);
    if (json_equal(json_object_get(before, "targets"), json_object_get(change->definition, "targets")))
        return true;
    g_propagate_error(error, g_steal_pointer(&refusal));
    return false;
}

static json_t *save_crawler(SkepScheduler *scheduler, const SkepActor *actor, const json_t *definition,
                            SkepSavedChange change, GError **error)
{
    g_autoptr(json_t) stored = NULL;
    g_autoptr(SkepCrawlOptions) options = read_crawler(scheduler, definition, &stored, error);
    if (!options || !(change.name = settle_name(stored, change.name, error)))
        return NULL;
    change.kind = SKEP_SAVED_CRAWLER;
    change.definition = stored;
    if (!check_targets(scheduler, &change, options, error))
        return NULL;
    if (options->targets[0] && !options->database)
        return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "database: say which database the tables are for");
    g_autoptr(SkepSchedule) schedule = schedule_of(stored);
    if (schedule && !json_is_true(json_object_get(stored, "paused")))
        change.next_run_at = skep_schedule_next(schedule, skep_now_ms());
    json_t *saved = skep_saved_write(scheduler->catalog, actor, &change, error);
    scheduler->generation += saved != NULL;
    return with_schedule_text(saved);
}

json_t *skep_crawler_create(SkepScheduler *scheduler, const SkepActor *actor, const json_t *definition, GError **error)
{
    g_autoptr(json_t) crawler = save_crawler(scheduler, actor, definition, (SkepSavedChange){.is_new = true}, error);
    const json_t *events = json_object_get(crawler, "events");
    if (!json_is_true(json_object_get(events, "watch")) && !json_object_get(events, "queue"))
        return g_steal_pointer(&crawler);
    const char *name = skep_json_text(crawler, "name");
    if (!skep_crawl_queue_add(scheduler->catalog, name, "startup", NULL, error))
        return NULL;
    skep_scheduler_wake(scheduler);
    return skep_crawler_get(scheduler, name, error);
}

json_t *skep_crawler_update(SkepScheduler *scheduler, const SkepActor *actor, const char *name,
                            const json_t *definition, gint64 version, GError **error)
{
    return save_crawler(scheduler, actor, definition, (SkepSavedChange){.name = name, .version = version}, error);
}

bool skep_crawler_delete(SkepScheduler *scheduler, const SkepActor *actor, const char *name, gint64 version,
                         GError **error)
{
    const SkepSavedChange change = {.kind = SKEP_SAVED_CRAWLER, .name = name, .version = version};
    g_autoptr(json_t) deleted = skep_saved_write(scheduler->catalog, actor, &change, error);
    scheduler->generation += deleted != NULL;
    return deleted != NULL;
}

json_t *skep_crawler_get(SkepScheduler *scheduler, const char *name, GError **error)
{
    return with_schedule_text(skep_saved_get(scheduler->catalog, SKEP_SAVED_CRAWLER, name, error));
}

json_t *skep_crawlers_list(SkepScheduler *scheduler, SkepPage page, GError **error)
{
    json_t *crawlers = skep_saved_list(scheduler->catalog, SKEP_SAVED_CRAWLER, page, error);
    for (size_t i = 0; i < json_array_size(crawlers); i++)
        with_schedule_text(json_array_get(crawlers, i));
    return crawlers;
}

unsigned skep_crawlers_generation(SkepScheduler *scheduler)
{
    return scheduler->generation;
}

json_t *skep_crawler_start(SkepScheduler *scheduler, const SkepActor *actor, const char *name, GError **error)
{
    json_t *run = skep_crawl_queue_start(scheduler->catalog, actor, name, error);
    if (run)
        skep_scheduler_wake(scheduler);
    return run;
}

json_t *skep_crawler_stop(SkepScheduler *scheduler, const SkepActor *actor, const char *name, GError **error)
{
    return skep_crawl_queue_stop(scheduler->catalog, actor, name, error);
}

bool skep_crawler_notify(SkepScheduler *scheduler, const char *name, char *const *folders, GError **error)
{
    if (!skep_crawl_queue_add(scheduler->catalog, name, "event", folders, error))
        return false;
    skep_scheduler_wake(scheduler);
    return true;
}

json_t *skep_runs_list(SkepScheduler *scheduler, const char *crawler, SkepRunQuery query, GError **error)
{
    return skep_run_history(scheduler->catalog, crawler, query.before, query.limit, query.full_only, error);
}

json_t *skep_run_get(SkepScheduler *scheduler, const char *crawler, gint64 id, GError **error)
{
    return skep_run_details(scheduler->catalog, crawler, id, error);
}

static json_t *save_classifier(SkepScheduler *scheduler, const SkepActor *actor, const json_t *definition,
                               SkepSavedChange change, GError **error)
{
    g_autoptr(json_t) rest = writable_part(definition, error);
    g_autoptr(json_t) stored = rest ? take_members(rest, classifier_members, error) : NULL;
    if (!stored || !(change.name = settle_name(rest, change.name, error)))
        return NULL;
    g_autoptr(SkepClassifier) checked = skep_classifier_from_json(rest, error);
    if (!checked)
        return NULL;
    json_object_update(stored, rest);
    change.kind = SKEP_SAVED_CLASSIFIER;
    change.definition = stored;
    return skep_saved_write(scheduler->catalog, actor, &change, error);
}

json_t *skep_saved_classifier_create(SkepScheduler *scheduler, const SkepActor *actor, const json_t *definition,
                                     GError **error)
{
    return save_classifier(scheduler, actor, definition, (SkepSavedChange){.is_new = true}, error);
}

json_t *skep_saved_classifier_update(SkepScheduler *scheduler, const SkepActor *actor, const char *name,
                                     const json_t *definition, gint64 version, GError **error)
{
    return save_classifier(scheduler, actor, definition, (SkepSavedChange){.name = name, .version = version}, error);
}

bool skep_saved_classifier_delete(SkepScheduler *scheduler, const SkepActor *actor, const char *name, gint64 version,
                                  GError **error)
{
    const SkepSavedChange change = {.kind = SKEP_SAVED_CLASSIFIER, .name = name, .version = version};
    g_autoptr(json_t) deleted = skep_saved_write(scheduler->catalog, actor, &change, error);
    return deleted != NULL;
}

json_t *skep_saved_classifier_get(SkepScheduler *scheduler, const char *name, GError **error)
{
    return skep_saved_get(scheduler->catalog, SKEP_SAVED_CLASSIFIER, name, error);
}

json_t *skep_saved_classifiers_list(SkepScheduler *scheduler, SkepPage page, GError **error)
{
    return skep_saved_list(scheduler->catalog, SKEP_SAVED_CLASSIFIER, page, error);
}
