/* Saved crawlers, their runs, and the workers that carry them out. All state is in PostgreSQL, so every server answers
 * alike. Any thread may call any function. README.md has the design. Times are milliseconds since 1970.
 *
 * A crawler's definition is one flat object. It has `name`, any key of crawler/options.h, and:
 *
 *   "description": text
 *   "classifiers": each the name of a saved classifier, or a definition (crawler/formats/classifier.h)
 *   "schedule":    text, as schedule.h reads it: "0 * * * *", "cron(0 12 ? * MON *)" or "every 15m"
 *   "paused":      true to hold the schedule; events and runs on demand go on
 *   "events":      {"watch": true to watch local targets and heed S3 webhooks, "queue": the URL of an SQS queue}
 *   "extra":       an object of sections that doors keep for themselves, such as "glue"
 *
 * A crawler as read is its definition, with defaults filled in, and these members, which writes ignore:
 *
 *   "version", "created_at", "updated_at", "schedule_text" (in words), "next_run_at", "last_success_at",
 *   "state": "ready" | "queued" | "running" | "stopping"    (of its full pass)
 *   "current_run", "last_run": the summaries of the full pass under way, and of the last that ended
 *
 * A run's summary is
 *
 *   {"id", "crawler", "trigger": "manual" | "schedule" | "event" | "startup", "kind": "full" | "folders",
 *    "state": "queued" | "running" | "stopping" | "succeeded" | "failed" | "stopped",
 *    "queued_at", "started_at", "finished_at", "attempts", "server", "error",
 *    "progress": {"phase", "folders", "files", "files_read", "bytes", "partitions_written"},    (while it runs)
 *    "counts": as in the report of crawler/crawl.h}                                             (once it succeeded)
 *
 * and a whole run adds "folders", and the report's "tables", "changes" and "warnings". Members with no value are left
 * out everywhere. A pass over folders that changed nothing and warned of nothing is not kept. */
#pragma once

#include "common/json.h"
#include "crawler/options.h"
#include "server/catalog/catalog.h"
#include "server/services.h"

/* Takes no work until skep_scheduler_start(). Doors reach it as `services->scheduler`. */
SkepScheduler *skep_scheduler_new(const SkepServices *services, GError **error);

/* Saves the crawlers of --crawl, and starts the workers. */
bool skep_scheduler_start(SkepScheduler *scheduler, GError **error);

/* Hands the runs under way back to the queue. */
void skep_scheduler_free(SkepScheduler *scheduler);

/* Checks a definition without saving it, and gives its options with saved classifiers looked up. `name` may be absent.
 * For previews, and for a door that must see the options first. Fails with INVALID_INPUT, naming the member. */
SkepCrawlOptions *skep_crawler_options(SkepScheduler *scheduler, const json_t *definition, GError **error);

/* Gives the crawler as read. ALREADY_EXISTS if the name is taken. With events on, a first full pass is queued. Here and
 * in an update, new targets are held to server/crawl_roots.h. */
json_t *skep_crawler_create(SkepScheduler *scheduler, const SkepActor *actor, const json_t *definition, GError **error);

/* Replaces the whole definition, `extra` too: to change a part, read, change and pass the version read. A `version`
 * other than 0 must be the current one, or it fails with CONFLICT. A run under way keeps the old definition. */
json_t *skep_crawler_update(SkepScheduler *scheduler, const SkepActor *actor, const char *name,
                            const json_t *definition, gint64 version, GError **error);

/* With its runs; one under way stops. Its tables stay. `version` is as above. */
bool skep_crawler_delete(SkepScheduler *scheduler, const SkepActor *actor, const char *name, gint64 version,
                         GError **error);

json_t *skep_crawler_get(SkepScheduler *scheduler, const char *name, GError **error);

/* An array, by name. */
json_t *skep_crawlers_list(SkepScheduler *scheduler, SkepPage page, GError **error);

/* Grows whenever this server learns that a crawler was made, changed or deleted: at once if that happened here, and
 * within a second otherwise. It costs nothing, so whoever keeps a list of crawlers can ask often. */
unsigned skep_crawlers_generation(SkepScheduler *scheduler);

/* Queues a full pass and gives its summary. INVALID_OPERATION if one is queued or under way. */
json_t *skep_crawler_start(SkepScheduler *scheduler, const SkepActor *actor, const char *name, GError **error);

/* Stops the full pass and gives its summary. INVALID_OPERATION if there is none, or it is stopping already. */
json_t *skep_crawler_stop(SkepScheduler *scheduler, const SkepActor *actor, const char *name, GError **error);

/* Says that files came, changed or went in these folders (normalised locations), or anywhere if `folders` is NULL. It
 * is one commit, after which the request cannot be lost, so an event may be acknowledged. Requests that wait are
 * merged. NOT_FOUND if the crawler is gone. */
bool skep_crawler_notify(SkepScheduler *scheduler, const char *name, char *const *folders, GError **error);

typedef struct {
    gint64 before;  /* only runs with a smaller id; 0 for all */
    gint64 limit;   /* 0 for all */
    bool full_only; /* leave out passes over folders */
} SkepRunQuery;

/* An array of summaries, newest first. */
json_t *skep_runs_list(SkepScheduler *scheduler, const char *crawler, SkepRunQuery query, GError **error);

json_t *skep_run_get(SkepScheduler *scheduler, const char *crawler, gint64 id, GError **error);

/* A saved classifier is a definition as in crawler/formats/classifier.h, with an optional "extra" as above. As read it
 * adds "version", "created_at" and "updated_at", which writes ignore. These work as the crawlers' calls do. */
json_t *skep_saved_classifier_create(SkepScheduler *scheduler, const SkepActor *actor, const json_t *definition,
                                     GError **error);
json_t *skep_saved_classifier_update(SkepScheduler *scheduler, const SkepActor *actor, const char *name,
                                     const json_t *definition, gint64 version, GError **error);

/* INVALID_OPERATION while a crawler names it. */
bool skep_saved_classifier_delete(SkepScheduler *scheduler, const SkepActor *actor, const char *name, gint64 version,
                                  GError **error);
json_t *skep_saved_classifier_get(SkepScheduler *scheduler, const char *name, GError **error);
json_t *skep_saved_classifiers_list(SkepScheduler *scheduler, SkepPage page, GError **error);
