#include "server/glue/crawler_settings.h"

#include "server/scheduler/scheduler.h"

typedef struct {
    const char *members[3]; /* Glue's */
    const char *keys[6];    /* skep's */

    /* NULL for one text that is the same in both. */
    void (*show)(const json_t *crawler, json_t *settings);
    bool (*apply)(const json_t *settings, json_t *crawler, GError **error);
} Part;

/* A classifier that was defined inside the crawler goes by its name, like a saved one. */
static const char *classifier_name(const json_t *item)
{
    return json_is_string(item) ? json_string_value(item) : skep_json_text(item, "name");
}

static void show_classifiers(const json_t *crawler, json_t *settings)
{
    json_t *names = json_array(), *item;
    size_t i;
    json_array_foreach (json_object_get(crawler, "classifiers"), i, item) {
        g_autofree char *name = skep_glue_fit(classifier_name(item), 255, true);
        json_array_append_new(names, json_string(name));
    }
    json_object_set_new(settings, "Classifiers", names);
}

static bool apply_classifiers(const json_t *settings, json_t *crawler, G_GNUC_UNUSED GError **error)
{
    g_autoptr(json_t) before = json_object();
    size_t i;
    json_t *item;
    json_array_foreach (json_object_get(crawler, "classifiers"), i, item)
        json_object_set(before, classifier_name(item), item);
    json_t *after = json_array();
    json_array_foreach (json_object_get(settings, "Classifiers"), i, item) {
        json_t *known = json_object_get(before, json_string_value(item));
        json_array_append(after, known ? known : item);
    }
    json_object_set_new(crawler, "classifiers", after);
    return true;
}

static const Part parts[] = {
    {.members = {"DatabaseName"}, .keys = {"database"}},
    {.members = {"TablePrefix"}, .keys = {"table_prefix"}},
    {.members = {"Description"}, .keys = {"description"}},
    {.members = {"Schedule"}, .keys = {"schedule"}},
    {{"Classifiers"}, {"classifiers"}, show_classifiers, apply_classifiers},
    {{"Targets", "RecrawlPolicy"},
     {"targets", "tables", "target_rules", "exclude", "queue"},
     skep_glue_targets_show,
     skep_glue_targets_apply},
    {{"SchemaChangePolicy", "Configuration"},
     {"on_change", "on_delete", "combine", "table_level", "max_tables"},
     skep_glue_policies_show,
     skep_glue_policies_apply},
};

/* These stand for nothing in skep, and are only kept. */
static const char *const kept_members[] = {"Role", "LineageConfiguration", "LakeFormationConfiguration", NULL};

static bool agree(const json_t *a, const json_t *b, const char *const *keys)
{
    for (; *keys; keys++) {
        const json_t *first = json_object_get(a, *keys), *second = json_object_get(b, *keys);
        if ((first || second) && !json_equal(first, second))
            return false;
    }
    return true;
}

static void copy_all(json_t *to, const json_t *from, const char *const *keys)
{
    for (; *keys; keys++)
        skep_glue_copy(to, from, *keys);
}

/* The crawler's values for the keys of all parts. */
static json_t *meaning_of(const json_t *crawler)
{
    json_t *meaning = json_object();
    for (const Part *part = parts; part < parts + G_N_ELEMENTS(parts); part++)
        copy_all(meaning, crawler, part->keys);
    skep_glue_copy(meaning, json_object_get(crawler, "events"), "queue");
    return meaning;
}

bool skep_glue_recrawls(const json_t *settings, const char *behavior)
{
    return g_strcmp0(skep_json_text(json_object_get(settings, "RecrawlPolicy"), "RecrawlBehavior"), behavior) == 0;
}

static bool breaks_new_folders_only(const json_t *settings, const json_t *crawler)
{
    return skep_glue_recrawls(settings, "CRAWL_NEW_FOLDERS_ONLY") &&
           (g_strcmp0(skep_json_text(crawler, "on_change"), "log") != 0 ||
            g_strcmp0(skep_json_text(crawler, "on_delete"), "log") != 0);
}

json_t *skep_glue_crawler_settings(const json_t *crawler)
{
    const json_t *section = json_object_get(json_object_get(crawler, "extra"), SKEP_GLUE_SECTION);
    const json_t *written = json_object_get(section, "written"), *meant = json_object_get(section, "meant");
    g_autoptr(json_t) meaning = meaning_of(crawler);
    json_t *settings = json_object();
    copy_all(settings, written, kept_members);
    for (const Part *part = parts; part < parts + G_N_ELEMENTS(parts); part++) {
        if (meant && agree(meaning, meant, part->keys))
            copy_all(settings, written, part->members);
        else if (part->show)
            part->show(crawler, settings);
        else
            skep_glue_set_text(settings, part->members[0], skep_json_text(crawler, part->keys[0]));
    }
    if (breaks_new_folders_only(settings, crawler))
        skep_json_set_text(json_object_get(settings, "RecrawlPolicy"), "RecrawlBehavior", "CRAWL_EVERYTHING");

    g_autofree char *description = skep_glue_fit(skep_json_text(settings, "Description"), 2048, false);
    skep_json_set_text(settings, "Description", description);
    return settings;
}

static bool check_unsupported(const SkepGlueCall *call, GError **error)
{
    const json_t *lake_formation = json_object_get(call->input, "LakeFormationConfiguration");
    if (call->name.catalog && !g_str_equal(call->name.catalog, SKEP_DEFAULT_CATALOG))
        return skep_fail(error, SKEP_ERROR_UNSUPPORTED, "CatalogId: crawlers write only to the default catalog");
    if (json_string_length(json_object_get(call->input, "CrawlerSecurityConfiguration")))
        return skep_fail(error, SKEP_ERROR_UNSUPPORTED, "CrawlerSecurityConfiguration is not supported by skep");
    return !json_is_true(json_object_get(lake_formation, "UseLakeFormationCredentials")) ||
           skep_fail(error, SKEP_ERROR_UNSUPPORTED,
                     "LakeFormationConfiguration.UseLakeFormationCredentials is not supported by skep");
}

/* Glue's defaults, which differ from skep's. */
static json_t *default_settings(const json_t *input)
{
    const bool only_logs = skep_glue_recrawls(input, "CRAWL_NEW_FOLDERS_ONLY");
    const bool has_tables = json_array_size(json_object_get(json_object_get(input, "Targets"), "CatalogTargets"));
    return json_pack("{s:[], s:{s:s}, s:{s:s, s:s}}", "Classifiers", "RecrawlPolicy", "RecrawlBehavior",
                     "CRAWL_EVERYTHING", "SchemaChangePolicy", "UpdateBehavior",
                     only_logs ? "LOG" : "UPDATE_IN_DATABASE", "DeleteBehavior",
                     only_logs || has_tables ? "LOG" : "DEPRECATE_IN_DATABASE");
}

/* A policy that is given in part keeps its other member. An empty text removes its setting. */
static void overlay(json_t *settings, const json_t *input, const char *const *members)
{
    for (; *members; members++) {
        json_t *given = json_object_get(input, *members);
        if (json_is_string(given) && json_string_length(given) == 0)
            json_object_del(settings, *members);
        else if (g_str_has_suffix(*members, "Policy"))
            json_object_update(json_object_get(settings, *members), given);
        else
            skep_glue_copy(settings, input, *members);
    }
}

static bool apply_part(const Part *part, const json_t *settings, json_t *crawler, GError **error)
{
    if (part->apply)
        return part->apply(settings, crawler, error);
    json_object_del(crawler, part->keys[0]);
    skep_json_set_text(crawler, part->keys[0], skep_json_text(settings, part->members[0]));
    return true;
}

/* An error about one of skep's keys starts with it. The caller knows it by Glue's name. */
static void name_member(GError **error)
{
    for (const Part *part = parts; part < parts + G_N_ELEMENTS(parts); part++) {
        for (const char *const *key = part->keys; *key; key++) {
            if (g_str_has_prefix((*error)->message, *key)) {
                g_prefix_error(error, "%s: ", part->members[0]);
                return;
            }
        }
    }
}

/* Also spells the options as they will be read, so that they can be compared then. */
static bool check_crawler(const SkepGlueCall *call, json_t *crawler, GError **error)
{
    if (json_array_size(json_object_get(crawler, "targets")) && !json_object_get(crawler, "database"))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "DatabaseName is required, except with CatalogTargets alone");
    g_autoptr(SkepCrawlOptions) options = skep_crawler_options(call->services->scheduler, crawler, error);
    if (!options) {
        name_member(error);
        return false;
    }
    g_autoptr(json_t) spelled = skep_crawl_options_to_json(options);
    json_object_del(spelled, "classifiers");
    json_object_update(crawler, spelled);
    return true;
}

static void remember(json_t *crawler, json_t *settings)
{
    json_object_set_new(skep_json_ensure_object(crawler, "extra"), SKEP_GLUE_SECTION,
                        json_pack("{s:O, s:o}", "written", settings, "meant", meaning_of(crawler)));
}

bool skep_glue_crawler_configure(const SkepGlueCall *call, json_t *crawler, GError **error)
{
    if (!check_unsupported(call, error) || !skep_glue_configuration_check(call->shapes, call->input, error))
        return false;
    const bool is_new = !json_object_get(crawler, "version");
    g_autoptr(json_t) before = is_new ? default_settings(call->input) : skep_glue_crawler_settings(crawler);
    g_autoptr(json_t) settings = json_deep_copy(before);
    overlay(settings, call->input, kept_members);
    for (const Part *part = parts; part < parts + G_N_ELEMENTS(parts); part++)
        overlay(settings, call->input, part->members);
    for (const Part *part = parts; part < parts + G_N_ELEMENTS(parts); part++) {
        if ((is_new || !agree(before, settings, part->members)) && !apply_part(part, settings, crawler, error))
            return false;
    }
    if (breaks_new_folders_only(settings, crawler))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT,
                         "CRAWL_NEW_FOLDERS_ONLY needs LOG for both behaviors of SchemaChangePolicy");
    if (!check_crawler(call, crawler, error))
        return false;
    remember(crawler, settings);
    return true;
}
