#include "common/aws/credentials.h"

#define MAX_PROFILE_CHAIN 8

SkepCredentials *skep_credentials_new(const char *access_key, const char *secret_key, const char *session_token)
{
    SkepCredentials *credentials = g_atomic_rc_box_new0(SkepCredentials);
    credentials->access_key = g_strdup(access_key);
    credentials->secret_key = g_strdup(secret_key);
    credentials->session_token = session_token && *session_token ? g_strdup(session_token) : NULL;
    /* A key pasted, or read from a file, often brings a blank or a line break with it. */
    char *parts[] = {credentials->access_key, credentials->secret_key, credentials->session_token};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (parts[i])
            g_strstrip(parts[i]);
    return credentials;
}

SkepCredentials *skep_credentials_ref(SkepCredentials *credentials)
{
    return g_atomic_rc_box_acquire(credentials);
}

static void credentials_clear(gpointer data)
{
    SkepCredentials *credentials = data;
    g_free(credentials->access_key);
    g_free(credentials->secret_key);
    g_free(credentials->session_token);
}

void skep_credentials_unref(SkepCredentials *credentials)
{
    g_atomic_rc_box_release_full(credentials, credentials_clear);
}

static SkepCredentials *from_keys(const char *access_key, const char *secret_key, const char *session_token,
                                  const char *source, GError **error)
{
    if (!access_key || !secret_key)
        return skep_fail_null(error, SKEP_ERROR_CREDENTIALS, "incomplete credentials in %s: the %s key is missing",
                              source, access_key ? "secret" : "access");
    return skep_credentials_new(access_key, secret_key, session_token);
}

static SkepCredentials *from_environment(GError **error)
{
    return from_keys(skep_aws_variable("AWS_ACCESS_KEY_ID"), skep_aws_variable("AWS_SECRET_ACCESS_KEY"),
                     skep_aws_variable("AWS_SESSION_TOKEN"), "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY", error);
}

static SkepCredentials *from_profile_keys(const SkepAwsConfig *config, const char *profile, GError **error)
{
    g_autofree char *source = g_strdup_printf("the AWS profile '%s'", profile);
    return from_keys(skep_aws_config_get(config, profile, "aws_access_key_id"),
                     skep_aws_config_get(config, profile, "aws_secret_access_key"),
                     skep_aws_config_get(config, profile, "aws_session_token"), source, error);
}

static bool profile_gives_credentials(const SkepAwsConfig *config, const char *profile)
{
    static const char *const keys[] = {"aws_access_key_id",  "aws_secret_access_key", "role_arn",
                                       "credential_process", "sso_session",           "sso_start_url"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (skep_aws_config_get(config, profile, keys[i]))
            return true;
    return false;
}

static SkepCredentials *from_profile(SkepWebClient *web, const SkepAwsConfig *config, const char *profile, int depth,
                                     GError **error);

/* The credentials that a profile's role is assumed with. */
static SkepCredentials *role_source(SkepWebClient *web, const SkepAwsConfig *config, const char *profile, int depth,
                                    GError **error)
{
    const char *source_profile = skep_aws_config_get(config, profile, "source_profile");
    if (source_profile && skep_aws_config_get(config, source_profile, "aws_access_key_id"))
        return from_profile_keys(config, source_profile, error);
    if (source_profile)
        return from_profile(web, config, source_profile, depth + 1, error);
    const char *source = skep_aws_config_get(config, profile, "credential_source");
    if (g_strcmp0(source, "Environment") == 0)
        return from_environment(error);
    if (g_strcmp0(source, "EcsContainer") == 0)
        return skep_credentials_from_container(web, error);
    if (g_strcmp0(source, "Ec2InstanceMetadata") == 0)
        return skep_credentials_from_instance(web, error);
    return skep_fail_null(error, SKEP_ERROR_CREDENTIALS,
                          "the AWS profile '%s' has a role_arn, so it needs a source_profile, a "
                          "web_identity_token_file, or a credential_source of Environment, EcsContainer or "
                          "Ec2InstanceMetadata",
                          profile);
}

static SkepCredentials *from_profile(SkepWebClient *web, const SkepAwsConfig *config, const char *profile, int depth,
                                     GError **error)
{
    if (depth > MAX_PROFILE_CHAIN)
        return skep_fail_null(error, SKEP_ERROR_CREDENTIALS,
                              "the source_profile chain through '%s' is a loop, or longer than %d", profile,
                              MAX_PROFILE_CHAIN);
    const SkepRole role = {
        .arn = skep_aws_config_get(config, profile, "role_arn"),
        .session_name = skep_aws_config_get(config, profile, "role_session_name"),
        .external_id = skep_aws_config_get(config, profile, "external_id"),
        .duration_s = skep_aws_config_get(config, profile, "duration_seconds"),
        .token_file = skep_aws_config_get(config, profile, "web_identity_token_file"),
    };
    if (role.arn) {
        g_autoptr(SkepCredentials) source = role.token_file ? NULL : role_source(web, config, profile, depth, error);
        return source || role.token_file ? skep_credentials_from_role(web, config, &role, source, error) : NULL;
    }
    if (skep_aws_config_get(config, profile, "aws_access_key_id"))
        return from_profile_keys(config, profile, error);
    const char *command = skep_aws_config_get(config, profile, "credential_process");
    if (command)
        return skep_credentials_from_process(command, error);
    if (skep_aws_config_get(config, profile, "sso_session") || skep_aws_config_get(config, profile, "sso_start_url"))
        return skep_fail_null(error, SKEP_ERROR_CREDENTIALS,
                              "the AWS profile '%s' uses single sign-on; use one with `credential_process = aws "
                              "configure export-credentials --profile %s`",
                              profile, profile);
    return from_profile_keys(config, profile, error);
}

static SkepCredentials *from_first_source(SkepWebClient *web, const SkepAwsConfig *config,
                                          const SkepAwsIdentity *identity, GError **error)
{
    if (identity->access_key || identity->secret_key)
        return from_keys(identity->access_key, identity->secret_key, identity->session_token, "the settings", error);
    if (!identity->profile && (skep_aws_variable("AWS_ACCESS_KEY_ID") || skep_aws_variable("AWS_SECRET_ACCESS_KEY")))
        return from_environment(error);
    const SkepRole web_identity = {
        .arn = skep_aws_variable("AWS_ROLE_ARN"),
        .session_name = skep_aws_variable("AWS_ROLE_SESSION_NAME"),
        .token_file = skep_aws_variable("AWS_WEB_IDENTITY_TOKEN_FILE"),
    };
    const char *profile = skep_aws_config_profile(config);
    if (!identity->profile && web_identity.token_file && !skep_aws_config_get(config, profile, "role_arn")) {
        if (!web_identity.arn)
            return skep_fail_null(error, SKEP_ERROR_CREDENTIALS,
                                  "AWS_WEB_IDENTITY_TOKEN_FILE is set without AWS_ROLE_ARN");
        return skep_credentials_from_role(web, config, &web_identity, NULL, error);
    }
    if (profile_gives_credentials(config, profile))
        return from_profile(web, config, profile, 0, error);
    if (skep_credentials_in_container())
        return skep_credentials_from_container(web, error);
    g_autoptr(GError) cause = NULL;
    SkepCredentials *credentials = skep_credentials_from_instance(web, &cause);
    if (skep_error_is(cause, SKEP_ERROR_NOT_FOUND))
        return skep_credentials_new(NULL, NULL, NULL);
    if (cause)
        g_propagate_error(error, g_steal_pointer(&cause));
    return credentials;
}

SkepCredentials *skep_credentials_find(SkepWebClient *web, const SkepAwsIdentity *identity, GError **error)
{
    if (identity->anonymous)
        return skep_credentials_new(NULL, NULL, NULL);
    g_autoptr(SkepAwsConfig) config = skep_aws_config_load(identity->profile, error);
    g_autoptr(SkepCredentials) found = config ? from_first_source(web, config, identity, error) : NULL;
    if (!found || !identity->role_arn)
        return g_steal_pointer(&found);
    const SkepRole role = {.arn = identity->role_arn, .external_id = identity->external_id};
    return skep_credentials_from_role(web, config, &role, found, error);
}
