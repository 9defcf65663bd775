#include "crawler/target_rules.h"

#include "common/hash.h"
#include "common/location.h"
#include "crawler/glob.h"

typedef struct {
    const char *target;
    SkepGlobs *globs;   /* NULL to exclude nothing */
    const char *format; /* NULL for any */
    gint64 max_depth;
} Rule;

struct SkepTargetRules {
    GArray *rules; /* at least one for each target */
};

static SkepGlobs *globs_of(const json_t *rule, GError **error)
{
    g_auto(GStrv) exclude = skep_json_to_strv(json_object_get(rule, "exclude"));
    return skep_globs_new((char *const[]){NULL}, exclude, error);
}

static bool check_exclude(const json_t *rule, GError **error)
{
    const json_t *exclude = json_object_get(rule, "exclude");
    bool is_list = !exclude || json_is_array(exclude);
    for (size_t i = 0; i < json_array_size(exclude); i++)
        is_list &= json_string_length(json_array_get(exclude, i)) > 0;
    if (!is_list)
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "exclude must be a list of strings, none empty");
    g_autoptr(SkepGlobs) globs = globs_of(rule, error);
    return globs != NULL;
}

static bool normalise_rule(json_t *rule, GError **error)
{
    static const char *const formats[] = {"delta", "iceberg", "hudi", NULL};
    const char *target = NULL, *format = NULL;
    json_t *exclude = NULL;
    json_int_t max_depth = 0;
    json_error_t problem;
    if (json_unpack_ex(rule, &problem, JSON_STRICT, "{s:s, s?o, s?s, s?I}", "target", &target, "exclude", &exclude,
                       "format", &format, "max_depth", &max_depth) != 0)
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "%s", problem.text);
    if (format && !g_strv_contains(formats, format))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "format must be delta, iceberg or hudi");
    if (max_depth < 0)
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "max_depth must not be negative");
    g_autofree char *location = skep_location_normalise(target, error);
    skep_json_set_text(rule, "target", location);
    return location && check_exclude(rule, error);
}

json_t *skep_target_rules_normalise(const json_t *rules, char *const *targets, GError **error)
{
    if (rules && !json_is_array(rules))
        return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "target_rules must be a list");
    g_autoptr(json_t) kept = json_array();
    for (size_t i = 0; i < json_array_size(rules); i++) {
        g_autoptr(json_t) rule = json_deep_copy(json_array_get(rules, i));
        if (!normalise_rule(rule, error)) {
            g_prefix_error(error, "target_rules: ");
            return NULL;
        }
        if (g_strv_contains((const char *const *)targets, skep_json_text(rule, "target")))
            json_array_append(kept, rule);
    }
    return g_steal_pointer(&kept);
}

static void clear_rule(gpointer data)
{
    g_clear_pointer(&((Rule *)data)->globs, skep_globs_free);
}

SkepTargetRules *skep_target_rules_new(const SkepCrawlOptions *options)
{
    GArray *rules = g_array_new(false, false, sizeof(Rule));
    g_array_set_clear_func(rules, clear_rule);
    g_autoptr(GHashTable) ruled = g_hash_table_new(skep_hash_text, g_str_equal);
    size_t i;
    json_t *json;
    json_array_foreach (options->target_rules, i, json) {
        const json_t *depth = json_object_get(json, "max_depth");
        const Rule rule = {skep_json_text(json, "target"), globs_of(json, NULL), skep_json_text(json, "format"),
                           depth ? json_integer_value(depth) : G_MAXINT64};
        g_array_append_val(rules, rule);
        g_hash_table_add(ruled, (char *)rule.target);
    }
    for (char **target = options->targets; *target; target++) {
        if (!g_hash_table_contains(ruled, *target))
            g_array_append_vals(rules, &(Rule){.target = *target, .max_depth = G_MAXINT64}, 1);
    }
    return g_memdup2(&(SkepTargetRules){rules}, sizeof(SkepTargetRules));
}

void skep_target_rules_free(SkepTargetRules *rules)
{
    g_array_unref(rules->rules);
    g_free(rules);
}

typedef enum {
    FOLDER,
    PLAIN_FILE,
    TABLE,
} Kind;

static bool rule_admits(const Rule *rule, const char *path, Kind kind, const char *format)
{
    gint64 depth = *path && kind != PLAIN_FILE;
    for (const char *at = path; *at; at++)
        depth += *at == '/';
    if (depth > rule->max_depth || (kind != FOLDER && rule->format && g_strcmp0(rule->format, format) != 0))
        return false;
    if (!rule->globs || !*path)
        return true;
    g_autofree char *valid = g_utf8_make_valid(path, -1);
    return kind == PLAIN_FILE ? skep_globs_admit_file(rule->globs, valid) : skep_globs_admit_folder(rule->globs, valid);
}

static bool admit(const SkepTargetRules *rules, const char *location, Kind kind, const char *format)
{
    bool in_a_target = false;
    for (unsigned i = 0; i < rules->rules->len; i++) {
        const Rule *rule = &g_array_index(rules->rules, Rule, i);
        const char *path = skep_location_below(location, rule->target);
        const bool leads_to_target = kind == FOLDER && skep_location_below(rule->target, location);
        if (leads_to_target || (path && rule_admits(rule, path, kind, format)))
            return true;
        in_a_target |= path != NULL;
    }
    /* The rest belongs to registered tables, which have no rules. */
    return !in_a_target;
}

bool skep_target_rules_admit_folder(const SkepTargetRules *rules, const char *location)
{
    return admit(rules, location, FOLDER, NULL);
}

bool skep_target_rules_admit_file(const SkepTargetRules *rules, const char *location)
{
    return admit(rules, location, PLAIN_FILE, NULL);
}

bool skep_target_rules_admit_table(const SkepTargetRules *rules, const char *location, const char *format)
{
    return admit(rules, location, TABLE, format);
}
