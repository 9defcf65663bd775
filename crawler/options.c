#include "crawler/options.h"

#include <string.h>

#include "common/location.h"
#include "common/suggest.h"
#include "common/text.h"
#include "crawler/formats/classifier.h"
#include "crawler/glob.h"
#include "crawler/target_rules.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define MAX_NAME_LENGTH 128

/* Ties a member of the options to its key in JSON and its row of the settings table. */
typedef struct {
    const char *key;
    size_t offset;
    const char *setting;
    int unset; /* of an integer with no default */
} Option;

#define OPTION(member, setting, unset)                                                                                 \
    {                                                                                                                  \
#member, offsetof(SkepCrawlOptions, member), setting, unset                                                    \
    }

static const Option known_options[] = {
    OPTION(targets, NULL, 0),
    OPTION(tables, "table", 0),
    OPTION(database, "database", 0),
    OPTION(include, "include", 0),
    OPTION(exclude, "exclude", 0),
    OPTION(table_prefix, "table-prefix", 0),
    OPTION(table_depth, "table-depth", -1),
    OPTION(table_level, "table-level", -1),
    OPTION(combine, "combine", 0),
    OPTION(partition_names, "partition-names", 0),
    OPTION(max_tables, "max-tables", 0),
    OPTION(on_change, "on-change", 0),
    OPTION(on_delete, "on-delete", 0),
    OPTION(allow_misreads, "allow-misreads", 0),
    OPTION(sample_mb, "sample-mb", 0),
    OPTION(read_all, "read-all", 0),
    OPTION(workers, "workers", 0),
    {0},
};

/* Objects have no row in the settings table, where --classifier names files. */
#define CLASSIFIERS_KEY "classifiers"
#define RULES_KEY "target_rules"

static const SkepSetting *setting_of(const Option *option)
{
    static const SkepSetting arguments = {.name = "targets", .type = SKEP_SETTING_LIST};
    for (const SkepSetting *row = skep_setting_table; row->name; row++) {
        if (g_strcmp0(row->name, option->setting) == 0)
            return row;
    }
    return &arguments;
}

static void *member_of(const SkepCrawlOptions *options, const Option *option)
{
    return (char *)options + option->offset;
}

static bool is_list_of_text(const json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (json_string_length(json_array_get(value, i)) == 0)
            return false;
    }
    return json_is_array(value);
}

static bool read_number(const Option *option, const json_t *value, int *out, GError **error)
{
    const SkepSetting *row = setting_of(option);
    bool choice = row->type == SKEP_SETTING_CHOICE;
    if (value && !(choice ? json_is_string(value) : json_is_integer(value)))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "%s must be %s", option->key,
                         choice ? row->value_name : "a whole number");
    g_autofree char *text = !value   ? g_strdup(row->fallback)
                            : choice ? g_strdup(json_string_value(value))
                                     : g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    gint64 number = option->unset;
    if (text && !skep_setting_parse(row, text, &number, error)) {
        g_prefix_error(error, "%s: ", option->key);
        return false;
    }
    *out = (int)number;
    return true;
}

static bool read_option(SkepCrawlOptions *options, const Option *option, const json_t *value, GError **error)
{
    void *member = member_of(options, option);
    switch (setting_of(option)->type) {
    case SKEP_SETTING_SWITCH:
        *(bool *)member = json_is_true(value);
        return !value || json_is_boolean(value) ||
               skep_fail(error, SKEP_ERROR_INVALID_INPUT, "%s must be true or false", option->key);
    case SKEP_SETTING_TEXT:
        *(char **)member = g_strdup(json_string_value(value));
        return !value || json_is_string(value) ||
               skep_fail(error, SKEP_ERROR_INVALID_INPUT, "%s must be a string", option->key);
    case SKEP_SETTING_LIST:
        if (value && !is_list_of_text(value))
            return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "%s must be a list of strings, none empty", option->key);
        *(GStrv *)member = skep_json_to_strv(value);
        return true;
    default:
        return read_number(option, value, member, error);
    }
}

static bool check_key(const char *key, GError **error)
{
    SkepSuggestion suggestion = {.typed = key};
    for (const Option *option = known_options; option->key; option++) {
        if (g_str_equal(option->key, key))
            return true;
        skep_suggestion_offer(&suggestion, option->key);
    }
    skep_suggestion_offer(&suggestion, CLASSIFIERS_KEY);
    skep_suggestion_offer(&suggestion, RULES_KEY);
    g_autofree char *hint = skep_suggestion_text(&suggestion, "");
    return g_str_equal(key, CLASSIFIERS_KEY) || g_str_equal(key, RULES_KEY) ||
           skep_fail(error, SKEP_ERROR_INVALID_INPUT, "unknown crawl option '%s'%s", key, hint);
}

/* Also puts the name in lower case, as the catalog will. */
static bool check_name(const char *key, char *name, GError **error)
{
    if (!*name || name[strspn(name, NAME_CHARACTERS)] || strlen(name) > MAX_NAME_LENGTH)
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "%s: '%s' must be 1 to %d letters, digits or underscores",
                         key, name, MAX_NAME_LENGTH);
    for (char *letter = name; *letter; letter++)
        *letter = g_ascii_tolower(*letter);
    return true;
}

static bool check_places(SkepCrawlOptions *options, GError **error)
{
    if (!options->targets[0] && !options->tables[0])
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "nothing to crawl: give targets, or registered tables");
    for (char **target = options->targets; *target; target++) {
        char *location = skep_location_normalise(*target, error);
        if (!location) {
            g_prefix_error(error, "targets: ");
            return false;
        }
        g_free(*target);
        *target = location;
    }
    for (char **table = options->tables; *table; table++) {
        const char *dot = strchr(*table, '.');
        if (dot ? dot == *table || !dot[1] : !options->database)
            return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "tables: write '%s' as DATABASE.TABLE", *table);
    }
    if (options->table_depth >= 0 && options->table_level >= 0)
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "give table_depth or table_level, not both");
    return true;
}

static bool check_names(SkepCrawlOptions *options, GError **error)
{
    /* One item may hold several names, as the flag does. */
    g_autofree char *joined = g_strjoinv(",", options->partition_names);
    g_strfreev(options->partition_names);
    options->partition_names = g_strsplit(joined, ",", -1);
    for (char **name = options->partition_names; *name; name++) {
        if (!check_name("partition_names", g_strstrip(*name), error))
            return false;
    }
    if (options->table_prefix && !*options->table_prefix)
        g_clear_pointer(&options->table_prefix, g_free);
    return (!options->database || check_name("database", options->database, error)) &&
           (!options->table_prefix || check_name("table_prefix", options->table_prefix, error));
}

static bool check_patterns(const SkepCrawlOptions *options, GError **error)
{
    g_autoptr(SkepGlobs) globs = skep_globs_new(options->include, options->exclude, error);
    g_autoptr(SkepClassifiers) classifiers = globs ? skep_classifiers_from_json(options->classifiers, error) : NULL;
    return classifiers != NULL;
}

static json_t *member_or_null(const json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

SkepCrawlOptions *skep_crawl_options_from_json(const json_t *json, GError **error)
{
    if (!json_is_object(json))
        return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "the crawl's options must be a JSON object");
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)json, key, value) {
        if (!check_key(key, error))
            return NULL;
    }
    g_autoptr(SkepCrawlOptions) options = g_new0(SkepCrawlOptions, 1);
    for (const Option *option = known_options; option->key; option++) {
        if (!read_option(options, option, member_or_null(json, option->key), error))
            return NULL;
    }
    g_assert(options->targets && options->tables);
    options->classifiers = json_deep_copy(member_or_null(json, CLASSIFIERS_KEY));
    if (!check_places(options, error) || !check_names(options, error) || !check_patterns(options, error))
        return NULL;
    options->target_rules = skep_target_rules_normalise(member_or_null(json, RULES_KEY), options->targets, error);
    return options->target_rules ? g_steal_pointer(&options) : NULL;
}

static json_t *option_to_json(const SkepCrawlOptions *options, const Option *option)
{
    const SkepSetting *row = setting_of(option);
    const void *member = member_of(options, option);
    switch (row->type) {
    case SKEP_SETTING_SWITCH:
        return json_boolean(*(const bool *)member);
    case SKEP_SETTING_TEXT:
        return json_string(*(char *const *)member);
    case SKEP_SETTING_LIST:
        return skep_json_from_strv(*(const GStrv *)member);
    case SKEP_SETTING_CHOICE: {
        g_auto(GStrv) choices = g_strsplit(row->value_name, "|", -1);
        return json_string(choices[*(const int *)member]);
    }
    default:
        return row->fallback || *(const int *)member != option->unset ? json_integer(*(const int *)member) : NULL;
    }
}

json_t *skep_crawl_options_to_json(const SkepCrawlOptions *options)
{
    json_t *json = json_object();
    for (const Option *option = known_options; option->key; option++) {
        json_t *value = option_to_json(options, option);
        if (value)
            json_object_set_new(json, option->key, value);
    }
    json_object_set_new(json, CLASSIFIERS_KEY,
                        options->classifiers ? json_deep_copy(options->classifiers) : json_array());
    if (json_array_size(options->target_rules))
        json_object_set_new(json, RULES_KEY, json_deep_copy(options->target_rules));
    return json;
}

static json_t *setting_to_json(const SkepSettings *settings, const SkepSetting *row)
{
    switch (row->type) {
    case SKEP_SETTING_SWITCH:
        return json_boolean(skep_settings_switch(settings, row->name));
    case SKEP_SETTING_LIST:
        return skep_json_from_strv((char *const *)skep_settings_list(settings, row->name));
    case SKEP_SETTING_INTEGER:
        return json_integer(skep_settings_number(settings, row->name));
    default:
        return json_string(skep_settings_text(settings, row->name));
    }
}

json_t *skep_classifier_argument_load(const char *argument, GError **error)
{
    g_autofree char *saved = NULL;
    g_autoptr(GError) cause = NULL;
    bool is_text = *argument == '{' || *argument == '[';
    if (!is_text && !g_file_get_contents(argument, &saved, NULL, &cause))
        return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "classifier %s: %s", argument, cause->message);
    json_error_t problem;
    json_t *json = json_loads(is_text ? argument : saved + skep_bom_length(saved), 0, &problem);
    return json ? json : skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "classifier %s: %s", argument, problem.text);
}

static json_t *load_classifiers(const char *const *arguments, GError **error)
{
    g_autoptr(json_t) all = json_array();
    for (const char *const *argument = arguments; *argument; argument++) {
        g_autoptr(json_t) json = skep_classifier_argument_load(*argument, error);
        if (!json)
            return NULL;
        if (json_is_array(json))
            json_array_extend(all, json);
        else
            json_array_append(all, json);
    }
    return g_steal_pointer(&all);
}

static json_t *read_targets(const char *const *targets, GError **error)
{
    g_autoptr(json_t) all = json_array();
    for (const char *const *target = targets; *target; target++) {
        g_autofree char *location = skep_location_from_argument(*target, error);
        if (!location)
            return NULL;
        if (json_array_append_new(all, json_string(location)) != 0)
            return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "the path %s is not UTF-8; rename it", location);
    }
    return g_steal_pointer(&all);
}

json_t *skep_crawl_options_given(const SkepSettings *settings, const char *const *targets, const char *source,
                                 GError **error)
{
    g_autoptr(json_t) json = json_object();
    if (skep_settings_given(settings, "classifier", source) &&
        json_object_set_new(json, CLASSIFIERS_KEY,
                            load_classifiers(skep_settings_list(settings, "classifier"), error)) != 0)
        return NULL;
    if (*targets && json_object_set_new(json, "targets", read_targets(targets, error)) != 0)
        return NULL;
    for (const Option *option = known_options; option->key; option++) {
        if (option->setting && skep_settings_given(settings, option->setting, source))
            json_object_set_new(json, option->key, setting_to_json(settings, setting_of(option)));
    }
    return g_steal_pointer(&json);
}

SkepCrawlOptions *skep_crawl_options_from_settings(const SkepSettings *settings, const char *const *targets,
                                                   GError **error)
{
    g_autoptr(json_t) json = skep_crawl_options_given(settings, targets, NULL, error);
    return json ? skep_crawl_options_from_json(json, error) : NULL;
}

void skep_crawl_options_free(SkepCrawlOptions *options)
{
    for (const Option *option = known_options; option->key; option++) {
        SkepSettingType type = setting_of(option)->type;
        if (type == SKEP_SETTING_LIST)
            g_strfreev(*(GStrv *)member_of(options, option));
        else if (type == SKEP_SETTING_TEXT)
            g_free(*(char **)member_of(options, option));
    }
    json_decref(options->classifiers);
    json_decref(options->target_rules);
    g_free(options);
}
