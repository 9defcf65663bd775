#include "common/aws/config.h"

#include <string.h>

#include "common/aws/web.h"
#include "common/hash.h"
#include "common/text.h"

struct SkepAwsConfig {
    char *profile;
    GHashTable *sections; /* "profile NAME" or "services NAME", to a table of its keys and values */
};

const char *skep_aws_variable(const char *name)
{
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}

/* The credentials file heads every profile with its bare name; the config file does so only for the default. */
static GHashTable *open_section(SkepAwsConfig *config, char *heading, bool bare_names)
{
    g_strstrip(heading);
    char *name;
    if (bare_names || g_str_equal(heading, "default")) {
        name = g_strconcat("profile ", heading, NULL);
    } else {
        const char *kind = strsep(&heading, " \t");
        name = g_strconcat(kind, " ", heading ? g_strchug(heading) : "", NULL);
    }
    GHashTable *section = g_hash_table_lookup(config->sections, name);
    section = section ? g_hash_table_ref(section) : g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, g_free);
    g_hash_table_insert(config->sections, name, section);
    return section;
}

/* GKeyFile cannot read these files: they have `;` comments, and keys nested by indentation under an empty one. */
static void parse(SkepAwsConfig *config, char *text, bool bare_names)
{
    GHashTable *section = NULL;
    const char *parent = NULL;
    size_t parent_indent = 0;
    for (char *line; (line = strsep(&text, "\n"));) {
        const size_t indent = strspn(line, " \t");
        g_strstrip(line);
        if (*line == '[') {
            line[strcspn(line, "]")] = '\0';
            section = open_section(config, line + 1, bare_names);
            parent = NULL;
        } else if (section && *line != '#' && *line != ';' && strchr(line, '=')) {
            const char *key = g_strchomp(strsep(&line, "="));
            const char *value = g_strchug(line);
            const bool nested = parent && indent > parent_indent;
            g_autofree char *name = nested ? g_strconcat(parent, ".", key, NULL) : g_strdup(key);
            if (*value)
                g_hash_table_insert(section, g_ascii_strdown(name, -1), g_strdup(value));
            if (!nested) {
                parent = *value ? NULL : key;
                parent_indent = indent;
            }
        }
    }
}

static bool load_file(SkepAwsConfig *config, const char *variable, const char *name, GError **error)
{
    const char *given = skep_aws_variable(variable);
    g_autofree char *path = !given                          ? g_build_filename(g_get_home_dir(), ".aws", name, NULL)
                            : g_str_has_prefix(given, "~/") ? g_build_filename(g_get_home_dir(), given + 2, NULL)
                                                            : g_strdup(given);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;
    g_autofree char *text = NULL;
    g_autoptr(GError) cause = NULL;
    if (!g_file_get_contents(path, &text, NULL, &cause))
        return skep_fail(error, SKEP_ERROR_IO, "%s", cause->message);
    parse(config, text + skep_bom_length(text), g_str_equal(name, "credentials"));
    return true;
}

static GHashTable *find_section(const SkepAwsConfig *config, const char *kind, const char *name)
{
    g_autofree char *heading = g_strconcat(kind, " ", name, NULL);
    return g_hash_table_lookup(config->sections, heading);
}

SkepAwsConfig *skep_aws_config_load(const char *profile, GError **error)
{
    profile = profile ? profile : skep_aws_variable("AWS_PROFILE");
    g_autoptr(SkepAwsConfig) config = g_new(SkepAwsConfig, 1);
    config->profile = g_strdup(profile ? profile : "default");
    config->sections = g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    if (!load_file(config, "AWS_CONFIG_FILE", "config", error) ||
        !load_file(config, "AWS_SHARED_CREDENTIALS_FILE", "credentials", error))
        return NULL;
    if (!g_str_equal(config->profile, "default") && !find_section(config, "profile", config->profile))
        return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT,
                              "the profile '%s' is in neither the AWS config file nor the credentials file",
                              config->profile);
    return g_steal_pointer(&config);
}

void skep_aws_config_free(SkepAwsConfig *config)
{
    if (!config)
        return;
    g_free(config->profile);
    g_hash_table_unref(config->sections);
    g_free(config);
}

const char *skep_aws_config_profile(const SkepAwsConfig *config)
{
    return config->profile;
}

const char *skep_aws_config_get(const SkepAwsConfig *config, const char *profile, const char *key)
{
    GHashTable *section = find_section(config, "profile", profile);
    return section ? g_hash_table_lookup(section, key) : NULL;
}

static const char *first_given(const char *const *choices, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (choices[i])
            return choices[i];
    return NULL;
}

const char *skep_aws_config_region(const SkepAwsConfig *config)
{
    const char *choices[] = {skep_aws_variable("AWS_REGION"), skep_aws_variable("AWS_DEFAULT_REGION"),
                             skep_aws_config_get(config, config->profile, "region"), "us-east-1"};
    return first_given(choices, G_N_ELEMENTS(choices));
}

const char *skep_aws_config_endpoint(const SkepAwsConfig *config, const char *service)
{
    g_autofree char *upper = g_ascii_strup(service, -1);
    g_autofree char *variable = g_strconcat("AWS_ENDPOINT_URL_", upper, NULL);
    g_autofree char *key = g_strconcat(service, ".endpoint_url", NULL);
    const char *services_name = skep_aws_config_get(config, config->profile, "services");
    GHashTable *services = services_name ? find_section(config, "services", services_name) : NULL;
    const char *choices[] = {skep_aws_variable(variable), skep_aws_variable("AWS_ENDPOINT_URL"),
                             services ? g_hash_table_lookup(services, key) : NULL,
                             skep_aws_config_get(config, config->profile, "endpoint_url")};
    return first_given(choices, G_N_ELEMENTS(choices));
}

bool skep_aws_check_region(const char *region, GError **error)
{
    if (!*region || region[strspn(region, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_")])
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "'%s' is not the name of a region", region);
    return true;
}

static const char *domain_of(const char *region)
{
    static const char *const domains[][2] = {
        {"cn-", "amazonaws.com.cn"},   {"eusc-", "amazonaws.eu"},      {"us-iso-", "c2s.ic.gov"},
        {"us-isob-", "sc2s.sgov.gov"}, {"eu-isoe-", "cloud.adc-e.uk"}, {"us-isof-", "csp.hci.ic.gov"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(domains); i++)
        if (g_str_has_prefix(region, domains[i][0]))
            return domains[i][1];
    return "amazonaws.com";
}

char *skep_aws_endpoint(const char *configured, const char *service, const char *region, GError **error)
{
    if (!skep_aws_check_region(region, error))
        return NULL;
    if (!configured)
        return g_strdup_printf("https://%s.%s.%s", service, region, domain_of(region));
    g_autoptr(GUri) url = skep_web_parse_url(configured, error);
    if (!url) {
        g_prefix_error(error, "the %s endpoint '%s' is ", service, configured);
        return NULL;
    }
    g_autofree char *authority = skep_web_authority(url);
    char *endpoint = g_strconcat(g_uri_get_scheme(url), "://", authority, g_uri_get_path(url), NULL);
    while (g_str_has_suffix(endpoint, "/"))
        endpoint[strlen(endpoint) - 1] = '\0';
    return endpoint;
}
