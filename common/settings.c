#include "common/settings.h"

#include <string.h>

#include "common/hash.h"
#include "common/suggest.h"
#include "common/text.h"

#define MAIN_SECTION "skep"
#define BUCKET_SECTION "bucket "
#define VARIABLE_PREFIX "SKEP_"
#define SYSTEM_CONFIG "/etc/skep/skep.conf"

typedef struct {
    GStrv items; /* exactly one, except in a list */
    const char *source;
} Value;

struct SkepSettings {
    GHashTable *values; /* a setting's name, or "BUCKET/KEY", to its Value */
    GPtrArray *buckets;
    GPtrArray *operands;
};

static const char *const no_strings[] = {NULL};

static void value_free(gpointer data)
{
    Value *value = data;
    g_strfreev(value->items);
    g_free(value);
}

void skep_settings_free(SkepSettings *settings)
{
    g_hash_table_unref(settings->values);
    g_ptr_array_unref(settings->buckets);
    g_ptr_array_unref(settings->operands);
    g_free(settings);
}

static const SkepSetting *find_row(const SkepSetting *table, const char *name)
{
    for (const SkepSetting *row = table; row->name; row++)
        if (g_str_equal(row->name, name))
            return row;
    return NULL;
}

/* `scopes` may be NULL, for all rows. */
static SkepSuggestion nearest_row(const SkepSetting *table, const char *scopes, const char *typed)
{
    SkepSuggestion suggestion = {.typed = typed};
    for (const SkepSetting *row = table; row->name; row++)
        if (!scopes || skep_setting_in_scope(row, scopes))
            skep_suggestion_offer(&suggestion, row->name);
    return suggestion;
}

/* Sources are read in order of precedence, so the first value for a key stays. Later ones are still checked. */
static bool store(SkepSettings *settings, const char *key, const SkepSetting *row, const char *const *items,
                  const char *source, GError **error)
{
    const char *last[] = {NULL, NULL};
    if (row->type != SKEP_SETTING_LIST) {
        last[0] = items[g_strv_length((GStrv)items) - 1];
        gint64 number = 0;
        if (!skep_setting_parse(row, last[0], &number, error))
            return false;
        if (row->type == SKEP_SETTING_SWITCH)
            last[0] = number ? "true" : "false";
        items = last;
    }
    if (!g_hash_table_contains(settings->values, key)) {
        Value value = {g_strdupv((GStrv)items), source};
        g_hash_table_insert(settings->values, g_strdup(key), g_memdup2(&value, sizeof value));
    }
    return true;
}

/* Stores the text of a variable or key. An empty one counts as not given. */
static bool store_text(SkepSettings *settings, const char *key, const SkepSetting *row, const char *text,
                       const char *source, GError **error)
{
    if (*text == '\0')
        return true;
    if (row->type != SKEP_SETTING_LIST)
        return store(settings, key, row, (const char *[]){text, NULL}, source, error);
    g_auto(GStrv) parts = g_strsplit(text, ";", -1);
    g_autoptr(GPtrArray) items = g_ptr_array_new_null_terminated(1, NULL, true);
    for (char **part = parts; *part; part++)
        if (*g_strstrip(*part))
            g_ptr_array_add(items, *part);
    return store(settings, key, row, (const char *const *)items->pdata, source, error);
}

/* Where GOption leaves what it finds for one row. */
typedef struct {
    const SkepSetting *row;
    GStrv values;
    int state; /* of a switch; negative until it is given */
    char *negation;
} Flag;

static void flag_free(gpointer data)
{
    Flag *flag = data;
    g_strfreev(flag->values);
    g_free(flag->negation);
    g_free(flag);
}

static Flag *add_flag(GOptionContext *context, const SkepSetting *row)
{
    Flag *flag = g_new(Flag, 1);
    *flag = (Flag){.row = row, .state = -1, .negation = g_strconcat("no-", row->name, NULL)};
    const GOptionEntry as_switch[] = {
        {.long_name = row->name, .arg_data = &flag->state},
        {.long_name = flag->negation, .flags = G_OPTION_FLAG_REVERSE, .arg_data = &flag->state},
        G_OPTION_ENTRY_NULL};
    /* File names are the one kind of text that GOption passes on unconverted, whatever the locale. */
    const GOptionEntry with_value[] = {
        {.long_name = row->name, .arg = G_OPTION_ARG_FILENAME_ARRAY, .arg_data = &flag->values}, G_OPTION_ENTRY_NULL};
    g_option_context_add_main_entries(context, row->type == SKEP_SETTING_SWITCH ? as_switch : with_value, NULL);
    return flag;
}

static bool refuse_flag(const char *argument, const char *scopes, GError **error)
{
    const char *start = argument + strspn(argument, "-");
    g_autofree char *name = g_strndup(start, strcspn(start, "="));
    const SkepSetting *row = find_row(skep_setting_table, name);
    if (row && !skep_setting_in_scope(row, scopes))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "--%s belongs to another command", name);
    SkepSuggestion suggestion = nearest_row(skep_setting_table, scopes, name);
    g_autofree char *hint = skep_suggestion_text(&suggestion, "--");
    return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "unknown flag %.*s%s", (int)strcspn(argument, "="), argument,
                     hint);
}

/* GOption would read --admin=false as --admin. */
static bool refuse_switch_values(const char *const *arguments, GError **error)
{
    for (; *arguments && !g_str_equal(*arguments, "--"); arguments++) {
        if (!g_str_has_prefix(*arguments, "--") || !strchr(*arguments, '='))
            continue;
        const char *start = *arguments + strlen(g_str_has_prefix(*arguments, "--no-") ? "--no-" : "--");
        g_autofree char *name = g_strndup(start, strcspn(start, "="));
        const SkepSetting *row = find_row(skep_setting_table, name);
        if (row && row->type == SKEP_SETTING_SWITCH)
            return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "--%s takes no value; --no-%s turns it off", name, name);
    }
    return true;
}

static bool read_operands(SkepSettings *settings, const char *scopes, char *const *rest, GError **error)
{
    bool literal = false;
    for (; *rest; rest++) {
        if (!literal && g_str_equal(*rest, "--"))
            literal = true;
        else if (!literal && (*rest)[0] == '-' && (*rest)[1] != '\0')
            return refuse_flag(*rest, scopes, error);
        else
            g_ptr_array_add(settings->operands, g_strdup(*rest));
    }
    return true;
}

static bool read_flags(SkepSettings *settings, const char *scopes, const char *const *arguments, GError **error)
{
    g_autoptr(GPtrArray) flags = g_ptr_array_new_with_free_func(flag_free);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, false);
    g_option_context_set_ignore_unknown_options(context, true);
    for (const SkepSetting *row = skep_setting_table; row->name; row++)
        if (skep_setting_in_scope(row, scopes))
            g_ptr_array_add(flags, add_flag(context, row));

    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "skep");
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) line = g_strv_builder_end(builder);
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse_strv(context, &line, &cause))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "%s", cause->message);
    if (!refuse_switch_values(arguments, error) || !read_operands(settings, scopes, line + 1, error))
        return false;

    for (unsigned i = 0; i < flags->len; i++) {
        const Flag *flag = flags->pdata[i];
        const char *state[] = {flag->state ? "true" : "false", NULL};
        const char *const *items = flag->state >= 0 ? state : (const char *const *)flag->values;
        if (items && !store(settings, flag->row->name, flag->row, items, "flag", error)) {
            g_prefix_error(error, "--%s ", flag->row->name);
            return false;
        }
    }
    return true;
}

/* Other programs set SKEP_ variables too (Kubernetes, for a service named skep), so only a near miss is a mistake. */
static bool read_variable(SkepSettings *settings, const char *variable, const char *text, GError **error)
{
    SkepSuggestion nearest = nearest_row(skep_setting_table, NULL, variable + strlen(VARIABLE_PREFIX));
    if (!nearest.best)
        return true;
    const SkepSetting *row = find_row(skep_setting_table, nearest.best);
    g_autofree char *expected = skep_setting_variable(row);
    if (!g_str_equal(variable, expected))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "unknown variable %s; did you mean %s?", variable, expected);
    if (store_text(settings, row->name, row, text, "environment", error))
        return true;
    g_prefix_error(error, "%s ", variable);
    return false;
}

static bool read_environment(SkepSettings *settings, const char *const *environment, GError **error)
{
    for (; *environment; environment++) {
        const char *equals = strchr(*environment, '=');
        if (!equals || !g_str_has_prefix(*environment, VARIABLE_PREFIX))
            continue;
        g_autofree char *variable = g_strndup(*environment, equals - *environment);
        if (!read_variable(settings, variable, equals + 1, error))
            return false;
    }
    return true;
}

static char *unquote(char *text)
{
    size_t length = strlen(g_strstrip(text));
    if (length < 2 || (text[0] != '"' && text[0] != '\'') || text[length - 1] != text[0])
        return text;
    text[length - 1] = '\0';
    return text + 1;
}

static bool read_section(SkepSettings *settings, GKeyFile *file, const char *section, GError **error)
{
    const SkepSetting *table = skep_setting_table;
    const char *bucket = NULL;
    if (g_str_has_prefix(section, BUCKET_SECTION)) {
        table = skep_bucket_setting_table;
        g_autofree char *name = g_strdup(section + strlen(BUCKET_SECTION));
        g_ptr_array_add(settings->buckets, g_strdup(unquote(name)));
        bucket = settings->buckets->pdata[settings->buckets->len - 1];
    } else if (!g_str_equal(section, MAIN_SECTION)) {
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "unknown section [%s]; there are only [bucket NAME] sections",
                         section);
    }

    g_auto(GStrv) names = g_key_file_get_keys(file, section, NULL, NULL);
    for (char **name = names; *name; name++) {
        const SkepSetting *row = find_row(table, *name);
        if (!row && bucket && find_row(skep_setting_table, *name))
            return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "%s must come before the first [bucket] section", *name);
        if (!row) {
            SkepSuggestion suggestion = nearest_row(table, NULL, *name);
            g_autofree char *hint = skep_suggestion_text(&suggestion, "");
            return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "unknown key %s%s", *name, hint);
        }
        if (g_strv_contains((const char *const *)name + 1, *name))
            return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "%s is given twice%s", *name,
                             row->type == SKEP_SETTING_LIST ? "; part its items with ';'" : "");
        g_autofree char *key = bucket ? g_strconcat(bucket, "/", *name, NULL) : g_strdup(*name);
        g_autofree char *text = g_key_file_get_value(file, section, *name, NULL);
        if (!store_text(settings, key, row, unquote(text), "file", error)) {
            g_prefix_error(error, "%s ", *name);
            return false;
        }
    }
    return true;
}

static bool read_config_text(SkepSettings *settings, const char *text, gsize length, GError **error)
{
    if (!g_utf8_validate_len(text, length, NULL))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "not UTF-8 text; save it as UTF-8");
    text += skep_bom_length(text);

    /* GKeyFile wants every key in a section. Its own message would quote the line, which may hold a secret. */
    g_autofree char *sectioned = g_strconcat("[" MAIN_SECTION "]\n", text, NULL);
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (!g_key_file_load_from_data(file, sectioned, -1, G_KEY_FILE_KEEP_TRANSLATIONS, NULL))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT,
                         "each line must be 'key = value', '[bucket NAME]' or a comment that starts with #");
    g_auto(GStrv) sections = g_key_file_get_groups(file, NULL);
    for (char **section = sections; *section; section++)
        if (!read_section(settings, file, *section, error))
            return false;
    return true;
}

/* The user's own file, or else the machine's, so that commands find the data of a server that a package set up. */
static char *usual_config_path(const SkepSettings *settings, const char *const *environment)
{
    const char *directory = g_environ_getenv((GStrv)environment, "XDG_CONFIG_HOME");
    const char *home = g_environ_getenv((GStrv)environment, "HOME");
    g_autofree char *own = NULL;
    if (directory && *directory)
        own = g_build_filename(directory, "skep", "skep.conf", NULL);
    else if (home)
        own = g_build_filename(home, ".config", "skep", "skep.conf", NULL);
    if (own && g_file_test(own, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&own);
    /* Another catalog must not inherit that server's warehouse. */
    bool elsewhere = skep_settings_given(settings, "data-dir", NULL) || skep_settings_given(settings, "postgres", NULL);
    return !elsewhere && g_file_test(SYSTEM_CONFIG, G_FILE_TEST_EXISTS) ? g_strdup(SYSTEM_CONFIG) : NULL;
}

static bool read_config_file(SkepSettings *settings, const char *const *environment, GError **error)
{
    const char *named = skep_settings_text(settings, "config");
    g_autofree char *path = named || !environment ? g_strdup(named) : usual_config_path(settings, environment);
    if (!path)
        return true;
    g_autofree char *text = NULL;
    gsize length = 0;
    g_autoptr(GError) cause = NULL;
    if (!g_file_get_contents(path, &text, &length, &cause))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "cannot read the config file: %s", cause->message);
    if (read_config_text(settings, text, length, error))
        return true;
    g_prefix_error(error, "%s: ", path);
    return false;
}

SkepSettings *skep_settings_load(const char *scopes, const char *const *arguments, const char *const *environment,
                                 GError **error)
{
    g_autoptr(SkepSettings) settings = g_new(SkepSettings, 1);
    *settings = (SkepSettings){
        .values = g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, value_free),
        .buckets = g_ptr_array_new_null_terminated(1, g_free, true),
        .operands = g_ptr_array_new_null_terminated(1, g_free, true),
    };
    if (!read_flags(settings, scopes, arguments ? arguments : no_strings, error) ||
        !read_environment(settings, environment ? environment : no_strings, error) ||
        !read_config_file(settings, environment, error))
        return NULL;
    return g_steal_pointer(&settings);
}

static const SkepSetting *require_row(const SkepSetting *table, const char *name)
{
    const SkepSetting *row = find_row(table, name);
    if (!row)
        g_error("there is no setting %s", name);
    return row;
}

static const Value *find_value(const SkepSettings *settings, const char *name)
{
    return settings ? g_hash_table_lookup(settings->values, name) : NULL;
}

const char *const *skep_settings_operands(const SkepSettings *settings)
{
    return (const char *const *)settings->operands->pdata;
}

const char *skep_settings_text(const SkepSettings *settings, const char *name)
{
    const Value *value = find_value(settings, name);
    return value ? value->items[0] : require_row(skep_setting_table, name)->fallback;
}

gint64 skep_settings_number(const SkepSettings *settings, const char *name)
{
    const char *text = skep_settings_text(settings, name);
    gint64 number = 0;
    if (text && !skep_setting_parse(require_row(skep_setting_table, name), text, &number, NULL))
        g_error("the default of %s breaks its own rule", name);
    return number;
}

bool skep_settings_switch(const SkepSettings *settings, const char *name)
{
    return skep_settings_number(settings, name) != 0;
}

const char *const *skep_settings_list(const SkepSettings *settings, const char *name)
{
    const Value *value = find_value(settings, require_row(skep_setting_table, name)->name);
    return value ? (const char *const *)value->items : no_strings;
}

const char *skep_settings_source(const SkepSettings *settings, const char *name)
{
    const Value *value = find_value(settings, require_row(skep_setting_table, name)->name);
    return value ? value->source : NULL;
}

bool skep_settings_given(const SkepSettings *settings, const char *name, const char *source)
{
    const char *actual = skep_settings_source(settings, name);
    return actual && (!source || g_str_equal(actual, source));
}

const char *skep_settings_bucket(const SkepSettings *settings, const char *bucket, const char *key)
{
    g_autofree char *name = g_strconcat(bucket, "/", require_row(skep_bucket_setting_table, key)->name, NULL);
    const Value *value = find_value(settings, name);
    return value ? value->items[0] : NULL;
}

gint64 skep_settings_bucket_number(const SkepSettings *settings, const char *bucket, const char *key, gint64 fallback)
{
    const char *text = skep_settings_bucket(settings, bucket, key);
    gint64 number = 0;
    return text && skep_setting_parse(require_row(skep_bucket_setting_table, key), text, &number, NULL) ? number
                                                                                                        : fallback;
}

const char *const *skep_settings_buckets(const SkepSettings *settings)
{
    return settings ? (const char *const *)settings->buckets->pdata : no_strings;
}
