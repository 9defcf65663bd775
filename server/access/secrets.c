#include "server/access/secrets.h"

#include <string.h>

#define SECRET_WORD                                                                                                    \
    "(?:secret|passw(?:or)?d|passphrase|pwd|token|credential|authorization|jaas|user\\.info|"                          \
    "(?:access|account|api|private|encryption)[._-]?key|(?<![a-z])(?:pass|sas|sig)(?![a-z]))"

/* Each alternative ends in the secret, and \K marks where that starts. */
static const char embedded_secret[] =
    "://[^\\s/:@]*+:\\K[^\\s/]+(?=@)"                                                    /* scheme://user:SECRET@host */
    "|:(?:thin|oci):[^\\s/:@]++/\\K[^\\s@]++(?=@)"                                       /* Oracle's user/SECRET@host */
    "|" SECRET_WORD "\\w{0,16}+ ?= ?\\K(?:\\{[^}]*+\\}|\"[^\"]*+\"|'[^']*+'|[^;&\\n]++)" /* password=SECRET */
    "|" SECRET_WORD "\\w{0,16}+\" ?: ?\"\\K(?:[^\"\\\\]++|\\\\.)++";                     /* "password": "SECRET" */

/* In a location `token=a` is a partition's folder. An S3 secret may hold slashes, so a port is told by its digits. */
static const char location_secret[] = "://[^\\s/:@]*+:(?!\\d++/)\\K[^\\s@]++(?=@)";

typedef struct {
    GRegex *key;
    GRegex *embedded;
    GRegex *location;
} Patterns;

static GRegex *compile(const char *pattern)
{
    return g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
}

static gpointer compile_patterns(void)
{
    Patterns *all = g_new(Patterns, 1);
    *all = (Patterns){compile(SECRET_WORD), compile(embedded_secret), compile(location_secret)};
    return all;
}

static const Patterns *patterns(void)
{
    static gpointer compiled;
    if (g_once_init_enter(&compiled))
        g_once_init_leave(&compiled, compile_patterns());
    return compiled;
}

/* Text too tangled to search is masked whole. */
static char *mask_matches(const GRegex *regex, const char *value)
{
    char *masked =
        strpbrk(value, ":=") ? g_regex_replace_literal(regex, value, -1, 0, SKEP_MASK, 0, NULL) : g_strdup(value);
    return masked ? masked : g_strdup(SKEP_MASK);
}

char *skep_secret_shown(const char *key, const char *value)
{
    /* A column's comment may speak of passwords, and a schema with a hole in it cannot be read. */
    if (g_str_has_prefix(key, "spark.sql.sources.schema") || g_str_equal(key, "avro.schema.literal"))
        return g_strdup(value);
    if (*value && g_regex_match(patterns()->key, key, 0, NULL))
        return g_strdup(SKEP_MASK);
    bool is_location = g_str_has_suffix(key, "location") || g_str_equal(key, "path");
    return mask_matches(is_location ? patterns()->location : patterns()->embedded, value);
}

/* Called for each string that may hold a secret. `twin` is the one at the same place in the other tree, or NULL. */
typedef bool (*Visit)(const char *key, json_t *value, const char *twin, GError **error);

/* Columns pair up by name, wherever they have moved. */
static json_t *index_by_name(const json_t *array)
{
    json_t *index = json_object();
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *name = skep_json_text(json_array_get(array, i), "name");
        if (name)
            json_object_set(index, name, json_array_get(array, i));
    }
    return index;
}

static bool walk(json_t *node, const json_t *twin, bool is_parameters, Visit visit, GError **error)
{
    g_autoptr(json_t) named = json_is_array(twin) ? index_by_name(twin) : NULL;
    size_t i = 0;
    json_t *child = NULL;
    json_array_foreach (node, i, child) {
        const char *name = skep_json_text(child, "name");
        if (!walk(child, name ? json_object_get(named, name) : json_array_get(twin, i), false, visit, error))
            return false;
    }
    const char *key = NULL;
    json_object_foreach (node, key, child) {
        if (!json_is_string(child)) {
            if (!walk(child, json_object_get(twin, key), g_str_has_suffix(key, "parameters"), visit, error))
                return false;
        } else if (is_parameters || g_str_has_suffix(key, "location")) {
            if (!visit(key, child, skep_json_text(twin, key), error))
                return false;
        }
    }
    return true;
}

static bool mask_value(const char *key, json_t *value, const char *twin G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    g_autofree char *shown = skep_secret_shown(key, json_string_value(value));
    if (json_string_set(value, shown) != 0)
        json_string_set(value, SKEP_MASK);
    return true;
}

json_t *skep_secrets_mask(json_t *json)
{
    walk(json, NULL, false, mask_value, NULL);
    return json;
}

static bool restore_value(const char *key, json_t *value, const char *stored, GError **error)
{
    const char *text = json_string_value(value);
    if (!strstr(text, SKEP_MASK))
        return true;
    g_autofree char *shown = stored ? skep_secret_shown(key, stored) : NULL;
    if (g_strcmp0(shown, text) != 0)
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT,
                         "'%s' holds the mask " SKEP_MASK " but is not as it was read; send the secret itself", key);
    json_string_set(value, stored);
    return true;
}

bool skep_secrets_restore(json_t *edited, const json_t *stored, GError **error)
{
    return walk(edited, stored, false, restore_value, error);
}
