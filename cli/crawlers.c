/* skep crawlers: list, create, describe, change and delete */
#include <string.h>

#include "cli/command.h"
#include "cli/listing.h"
#include "cli/print.h"
#include "cli/runs.h"
#include "crawler/options.h"

/* The flags that a saved crawler has beyond those of a crawl. Each is named as its member is. */
static const struct {
    const char *name;
    bool is_switch;
    bool in_events;
} own_flags[] = {
    {.name = "description"},
    {.name = "schedule"},
    {.name = "paused", .is_switch = true},
    {.name = "watch", .is_switch = true, .in_events = true},
    {.name = "queue", .in_events = true},
};

static char *schedule_of(const json_t *crawler)
{
    const char *words = skep_json_text(crawler, "schedule_text");
    if (!skep_json_text(crawler, "schedule"))
        return g_strdup("on demand");
    return g_strconcat(words, json_is_true(json_object_get(crawler, "paused")) ? " (paused)" : "", NULL);
}

static char *run_in_brief(const json_t *run)
{
    const json_t *ended = json_object_get(run, "finished_at");
    g_autofree char *time = skep_cell_milliseconds(ended ? ended : json_object_get(run, "queued_at"));
    return g_strdup_printf("%s %s", skep_json_text(run, "state"), time);
}

static char *run_in_full(const json_t *run)
{
    g_autofree char *brief = run_in_brief(run);
    g_autofree char *outcome = skep_cell_outcome(run);
    return g_strdup_printf("%" G_GINT64_FORMAT ", %s%s%s", skep_json_integer(run, "id"), brief, *outcome ? ": " : "",
                           outcome);
}

static char *events_of(const json_t *events)
{
    const char *queue = skep_json_text(events, "queue");
    const bool watch = json_is_true(json_object_get(events, "watch"));
    return g_strconcat(watch ? "watched" : "", watch && queue ? ", and " : "", queue ? "from " : NULL, queue, NULL);
}

static char *classifier_names(const json_t *classifiers)
{
    g_autoptr(json_t) names = json_array();
    for (size_t i = 0; i < json_array_size(classifiers); i++) {
        json_t *classifier = json_array_get(classifiers, i);
        json_array_append(names, json_is_string(classifier) ? classifier : json_object_get(classifier, "name"));
    }
    return skep_cell_plain(names);
}

static char *if_set(const json_t *flag)
{
    return g_strdup(json_is_true(flag) ? "yes" : "");
}

static void print_crawler(const json_t *crawler)
{
    static const SkepListColumn fields[] = {
        {"Crawler", "name", NULL},
        {"Description", "description", NULL},
        {"State", "state", NULL},
        {"Targets", "targets", NULL},
        {"Tables", "tables", NULL},
        {"Database", "database", NULL},
        {"Schedule", NULL, schedule_of},
        {"Next run", "next_run_at", skep_cell_milliseconds},
        {"Events", "events", events_of},
        {"Current run", "current_run", run_in_full},
        {"Last run", "last_run", run_in_full},
        {"Last success", "last_success_at", skep_cell_milliseconds},
        {"Include", "include", NULL},
        {"Exclude", "exclude", NULL},
        {"Target rules", "target_rules", NULL},
        {"Classifiers", "classifiers", classifier_names},
        {"Table prefix", "table_prefix", NULL},
        {"Table depth", "table_depth", NULL},
        {"Table level", "table_level", NULL},
        {"Combine", "combine", if_set},
        {"Partition names", "partition_names", NULL},
        {"Max tables", "max_tables", NULL},
        {"On change", "on_change", NULL},
        {"On delete", "on_delete", NULL},
        {"Allow misreads", "allow_misreads", if_set},
        {"Sample MB", "sample_mb", NULL},
        {"Read all", "read_all", if_set},
        {"Workers", "workers", NULL},
        {0},
    };
    skep_print_fields(crawler, fields);
}

static void set_member(json_t *definition, const char *key, json_t *value)
{
    json_t *owner = definition;
    for (size_t i = 0; i < G_N_ELEMENTS(own_flags); i++) {
        if (!own_flags[i].in_events || !g_str_equal(own_flags[i].name, key))
            continue;
        if (!json_object_get(definition, "events"))
            json_object_set_new(definition, "events", json_object());
        owner = json_object_get(definition, "events");
    }
    json_object_set_new(owner, key, value);
}

/* The members that the settings give; with `source`, only those that come from there. */
static json_t *read_definition(const SkepSettings *settings, const char *const *targets, const char *source,
                               GError **error)
{
    g_autoptr(json_t) definition = skep_crawl_options_given(settings, targets, source, error);
    if (!definition)
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(own_flags); i++) {
        const char *name = own_flags[i].name;
        if (!skep_settings_given(settings, name, source))
            continue;
        json_t *value = own_flags[i].is_switch ? json_boolean(skep_settings_switch(settings, name))
                                               : json_string(skep_settings_text(settings, name));
        if (!value)
            return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "--%s is not UTF-8", name);
        set_member(definition, name, value);
    }
    if (skep_settings_given(settings, "saved-classifier", source)) {
        json_t *all = skep_json_from_strv((char *const *)skep_settings_list(settings, "saved-classifier"));
        json_array_extend(all, json_object_get(definition, "classifiers"));
        json_object_set_new(definition, "classifiers", all);
    }
    return g_steal_pointer(&definition);
}

static bool run_list(const SkepSettings *settings, const char *const *operands G_GNUC_UNUSED, GError **error)
{
    static const SkepListColumn columns[] = {
        {"CRAWLER", "name", NULL},
        {"STATE", "state", NULL},
        {"DATABASE", "database", NULL},
        {"SCHEDULE", NULL, schedule_of},
        {"NEXT RUN", "next_run_at", skep_cell_milliseconds},
        {"LAST RUN", "last_run", run_in_brief},
        {0},
    };
    return skep_client_list(settings, "/crawlers", columns, 0, error);
}

static bool run_create(const SkepSettings *settings, const char *const *operands, GError **error)
{
    g_autoptr(json_t) definition = read_definition(settings, operands + 1, NULL, error);
    if (!definition)
        return false;
    skep_json_set_text(definition, "name", operands[0]);
    if (skep_settings_switch(settings, "dry-run"))
        return skep_cli_preview(settings, definition, error);
    return skep_client_send(settings, "POST", "/crawlers", definition, print_crawler, error);
}

static bool run_describe(const SkepSettings *settings, const char *const *operands, GError **error)
{
    g_autofree char *path = skep_client_path("/crawlers/%s", operands[0]);
    return skep_client_show(settings, path, print_crawler, error);
}

static char *member_of_flag(const char *flag)
{
    if (g_str_equal(flag, "classifier") || g_str_equal(flag, "saved-classifier"))
        return g_strdup("classifiers");
    return g_strdelimit(g_strdup(g_str_equal(flag, "table") ? "tables" : flag), "-", '_');
}

/* Only flags count: a variable or config file meant for other commands must not rewrite a crawler. */
static bool run_change(const SkepSettings *settings, const char *const *operands, GError **error)
{
    g_autoptr(json_t) patch = read_definition(settings, operands + 1, "flag", error);
    if (!patch)
        return false;
    const char *const *unset = skep_settings_list(settings, "unset");
    for (; *unset && skep_settings_given(settings, "unset", "flag"); unset++) {
        g_autofree char *key = member_of_flag(*unset);
        set_member(patch, key, json_null());
    }
    if (json_object_size(patch) == 0)
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "say what to change; --help lists the flags");
    g_autofree char *path = skep_client_path("/crawlers/%s", operands[0]);
    return skep_client_send(settings, "PATCH", path, patch, print_crawler, error);
}

static bool run_delete(const SkepSettings *settings, const char *const *operands, GError **error)
{
    g_autofree char *path = skep_client_path("/crawlers/%s", operands[0]);
    return skep_client_delete(settings, path, error);
}

const SkepCommand skep_command_crawlers = {
    .name = "crawlers",
    .scopes = "client list",
    .summary = "List the saved crawlers",
    .examples = "skep crawlers\n",
    .run = run_list,
};

const SkepCommand skep_command_crawlers_create = {
    .name = "crawlers create",
    .operands = "NAME [URI...]",
    .min_operands = 1,
    .max_operands = G_MAXUINT,
    .scopes = "client crawler preview",
    .summary = "Save a crawler, which the server runs",
    .examples = "skep crawlers create lake /data/lake --database lake --watch\n"
                "skep crawlers create raw s3://bucket/raw --database raw --schedule '0 * * * *'\n"
                "skep crawlers create raw s3://bucket/raw --database raw --dry-run --explain\n",
    .run = run_create,
};

const SkepCommand skep_command_crawlers_describe = {
    .name = "crawlers describe",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .scopes = "client",
    .summary = "Show a crawler's options, schedule and last run",
    .examples = "skep crawlers describe lake\n",
    .run = run_describe,
};

const SkepCommand skep_command_crawlers_change = {
    .name = "crawlers change",
    .operands = "NAME [URI...]",
    .min_operands = 1,
    .max_operands = G_MAXUINT,
    .scopes = "client crawler change",
    .summary = "Change the options that are given, and keep the rest",
    .examples = "skep crawlers change lake --schedule 'every 15m' --exclude 'tmp/**'\n"
                "skep crawlers change lake --paused\n"
                "skep crawlers change lake --unset schedule --no-watch\n",
    .run = run_change,
};

const SkepCommand skep_command_crawlers_delete = {
    .name = "crawlers delete",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .scopes = "client",
    .summary = "Delete a crawler and its runs; its tables and files stay",
    .examples = "skep crawlers delete lake\n",
    .run = run_delete,
};
