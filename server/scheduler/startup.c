/* `skep serve --crawl URI` */
#include <string.h>

#include "common/location.h"
#include "common/log.h"
#include "server/scheduler/internal.h"

enum {
    MAX_NAME_LENGTH = 100,
};

static const SkepActor operator_actor = {.via = "serve"};

GStrv skep_startup_targets(const SkepSettings *settings, GError **error)
{
    g_autoptr(GStrvBuilder) targets = g_strv_builder_new();
    for (const char *const *given = skep_settings_list(settings, "crawl"); *given; given++) {
        g_autofree char *target = skep_location_from_argument(*given, error);
        if (!target) {
            g_prefix_error(error, "--crawl: ");
            return NULL;
        }
        const char *path = skep_location_local_path(target);
        if (path && !g_file_test(path, G_FILE_TEST_EXISTS))
            return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "--crawl: %s does not exist", path);
        if (!g_utf8_validate(target, -1, NULL) || !skep_storage_supports(target))
            return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "--crawl: give a path or an s3: URI, in UTF-8");
        g_strv_builder_add(targets, target);
    }
    return g_strv_builder_end(targets);
}

/* The last folder or the bucket, as a database may be named. */
static char *name_after(const char *target)
{
    g_autofree char *last = g_path_get_basename(target);
    g_autofree char *plain = g_str_to_ascii(last, "C");
    char *name = g_ascii_strdown(plain, (gssize)MIN(strlen(plain), MAX_NAME_LENGTH));
    return g_strcanon(name, G_CSET_a_2_z G_CSET_DIGITS, '_');
}

static const char *target_of(const json_t *crawler)
{
    return skep_json_text(json_object_get(json_object_get(crawler, "extra"), "serve"), "target");
}

/* What the flags say overrides a crawler's own settings; what they leave out stays as it was edited. */
static void apply_flags(const SkepSettings *settings, json_t *crawler)
{
    if (skep_settings_source(settings, "crawl-database"))
        skep_json_set_text(crawler, "database", skep_settings_text(settings, "crawl-database"));
    if (skep_settings_source(settings, "crawl-schedule"))
        skep_json_set_text(crawler, "schedule", skep_settings_text(settings, "crawl-schedule"));
}

static json_t *create(SkepScheduler *scheduler, const char *name, const char *target, GError **error)
{
    const SkepSettings *settings = scheduler->services->settings;
    g_autoptr(json_t) definition = json_pack(
        "{s:s, s:s, s:[s], s:s, s:s, s:{s:b}, s:{s:{s:s}}}", "name", name, "database", name, "targets", target,
        "description", "Made by skep serve --crawl", "schedule", skep_settings_text(settings, "crawl-schedule"),
        "events", "watch", true, "extra", "serve", "target", target);
    apply_flags(settings, definition);
    return skep_crawler_create(scheduler, &operator_actor, definition, error);
}

static json_t *resume(SkepScheduler *scheduler, json_t *saved, GError **error)
{
    const char *name = skep_json_text(saved, "name");
    g_autoptr(json_t) wanted = json_copy(saved);
    apply_flags(scheduler->services->settings, wanted);
    g_autoptr(json_t) crawler = json_equal(wanted, saved)
                                    ? json_incref(saved)
                                    : skep_crawler_update(scheduler, &operator_actor, name, wanted, 0, error);
    return crawler && skep_crawl_queue_add(scheduler->catalog, name, "startup", NULL, error) ? g_steal_pointer(&crawler)
                                                                                             : NULL;
}

/* Under the first of name, name_2, ... that no other crawler has. */
static json_t *save(SkepScheduler *scheduler, const char *target, GError **error)
{
    g_autofree char *stem = name_after(target);
    for (unsigned number = 1;; number++) {
        g_autofree char *name = number == 1 ? g_strdup(stem) : g_strdup_printf("%s_%u", stem, number);
        g_autoptr(GError) problem = NULL;
        json_t *created = create(scheduler, name, target, &problem);
        if (created)
            return created;
        if (!skep_error_is(problem, SKEP_ERROR_ALREADY_EXISTS))
            return skep_fail_null(error, problem->code, "%s", problem->message);
        g_autoptr(json_t) saved = skep_crawler_get(scheduler, name, error);
        if (!saved)
            return NULL;
        if (g_strcmp0(target_of(saved), target) == 0)
            return resume(scheduler, saved, error);
    }
}

bool skep_startup_save_crawlers(SkepScheduler *scheduler, GError **error)
{
    for (char **target = scheduler->operator_targets; *target; target++) {
        g_autoptr(json_t) crawler = save(scheduler, *target, error);
        if (!crawler) {
            g_prefix_error(error, "--crawl %s: ", *target);
            return false;
        }
        skep_log_info("crawling", "target", *target, "crawler", skep_json_text(crawler, "name"), "database",
                      skep_json_text(crawler, "database"));
    }
    return true;
}
