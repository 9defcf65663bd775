/* Temporary credentials: from STS, a container's agent, the instance metadata service, or a program. */
#include <string.h>

#include "common/aws/credentials.h"
#include "common/aws/reply.h"
#include "common/aws/sigv4.h"
#include "common/aws/xml.h"

#define CONTAINER_AGENT "http://169.254.170.2"
#define INSTANCE_SERVICE "http://169.254.169.254"
#define INSTANCE_ROLES "latest/meta-data/iam/security-credentials/"
#define LOCAL_TIMEOUT_S 2
#define LOCAL_ATTEMPTS 3

/* Whatever kind of failure it was, to the caller it is not the data that is missing or damaged. */
static SkepCredentials *fail_source(const GError *cause, const char *source, GError **error)
{
    const bool passing = skep_error_is(cause, SKEP_ERROR_UNAVAILABLE);
    return skep_fail_null(error, passing ? SKEP_ERROR_UNAVAILABLE : SKEP_ERROR_CREDENTIALS,
                          "cannot get credentials from %s: %s", source, cause->message);
}

static SkepCredentials *temporary(const char *access_key, const char *secret_key, const char *session_token,
                                  const char *expiration, GError **error)
{
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) expires = expiration ? g_date_time_new_from_iso8601(expiration, utc) : NULL;
    if (!access_key || !secret_key || (expiration && !expires))
        return skep_fail_null(error, SKEP_ERROR_DAMAGED, "the answer is not a set of credentials");
    SkepCredentials *credentials = skep_credentials_new(access_key, secret_key, session_token);
    credentials->expires_us = expires ? g_date_time_to_unix(expires) * G_USEC_PER_SEC : 0;
    return credentials;
}

static SkepCredentials *from_json(const char *text, const char *token_key, GError **error)
{
    g_autoptr(json_t) json = json_loads(text, 0, NULL);
    return temporary(skep_json_text(json, "AccessKeyId"), skep_json_text(json, "SecretAccessKey"),
                     skep_json_text(json, token_key), skep_json_text(json, "Expiration"), error);
}

/* Token files are replaced as their tokens age, so each use reads afresh. */
static char *read_token(const char *path, GError **error)
{
    char *token = NULL;
    return g_file_get_contents(path, &token, NULL, error) ? g_strstrip(token) : NULL;
}

static SkepCredentials *ask_sts(SkepWebClient *web, const SkepAwsConfig *config, const SkepRole *role,
                                const SkepCredentials *source, GError **error)
{
    const SkepAwsService sts = {.name = "sts", .region = skep_aws_config_region(config)};
    g_autofree char *url = skep_aws_endpoint(skep_aws_config_endpoint(config, sts.name), sts.name, sts.region, error);
    g_autofree char *token = url && role->token_file ? read_token(role->token_file, error) : NULL;
    if (!url || (role->token_file && !token))
        return NULL;
    if (!token && !source->access_key)
        return skep_fail_null(error, SKEP_ERROR_CREDENTIALS, "no credentials were found to assume it with");
    const char *const fields[][2] = {
        {"Action", token ? "AssumeRoleWithWebIdentity" : "AssumeRole"},
        {"Version", "2011-06-15"},
        {"RoleArn", role->arn},
        {"RoleSessionName", role->session_name ? role->session_name : "skep"},
        {"ExternalId", token ? NULL : role->external_id},
        {"DurationSeconds", role->duration_s},
        {"WebIdentityToken", token},
        {NULL, NULL},
    };
    g_autofree char *form = skep_web_encode_query((const char *const *)fields);
    const SkepWebRequest request = {
        .method = "POST",
        .url = url,
        .headers = (const char *[]){"content-type", "application/x-www-form-urlencoded", NULL},
        .body = form,
    };
    g_autoptr(SkepWebReply) reply = skep_sigv4_send(web, &request, sts, source, error);
    if (!reply || (!skep_web_reply_succeeded(reply) && !skep_aws_reply_fail(reply, error)))
        return NULL;
    g_autofree char *access_key = skep_aws_xml_find(reply->body, "/Credentials/AccessKeyId");
    g_autofree char *secret_key = skep_aws_xml_find(reply->body, "/Credentials/SecretAccessKey");
    g_autofree char *session_token = skep_aws_xml_find(reply->body, "/Credentials/SessionToken");
    g_autofree char *expiration = skep_aws_xml_find(reply->body, "/Credentials/Expiration");
    return temporary(access_key, secret_key, session_token, expiration, error);
}

SkepCredentials *skep_credentials_from_role(SkepWebClient *web, const SkepAwsConfig *config, const SkepRole *role,
                                            const SkepCredentials *source, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *name = g_strconcat("the role ", role->arn, NULL);
    SkepCredentials *credentials = ask_sts(web, config, role, source, &cause);
    return credentials ? credentials : fail_source(cause, name, error);
}

/* The body of a successful GET from a service on this machine. */
static char *get_nearby(SkepWebClient *web, const char *url, const char *header, const char *token, GError **error)
{
    const SkepWebRequest request = {
        .url = url,
        .headers = (const char *[]){header, token, NULL},
        .attempts = LOCAL_ATTEMPTS,
        .timeout_s = LOCAL_TIMEOUT_S,
        .direct = true,
    };
    g_autoptr(SkepWebReply) reply = skep_web_send(web, &request, error);
    if (!reply || (!skep_web_reply_succeeded(reply) && !skep_aws_reply_fail(reply, error)))
        return NULL;
    return g_strdup(reply->body->str);
}

bool skep_credentials_in_container(void)
{
    return skep_aws_variable("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI") ||
           skep_aws_variable("AWS_CONTAINER_CREDENTIALS_FULL_URI");
}

/* A token and keys cross this connection, so in the clear it may lead only to this machine or to ECS's or EKS's
 * agent. */
static bool check_container_url(const char *url, GError **error)
{
    static const char *const agents[] = {"localhost", "169.254.170.2", "169.254.170.23", "fd00:ec2::23", NULL};
    g_autoptr(GUri) parsed = skep_web_parse_url(url, error);
    if (!parsed)
        return false;
    g_autoptr(GInetAddress) address = g_inet_address_new_from_string(g_uri_get_host(parsed));
    if (g_str_equal(g_uri_get_scheme(parsed), "https") || g_strv_contains(agents, g_uri_get_host(parsed)) ||
        (address && g_inet_address_get_is_loopback(address)))
        return true;
    return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "%s is not on this machine, so it must use https",
                     g_uri_get_host(parsed));
}

static SkepCredentials *ask_container(SkepWebClient *web, GError **error)
{
    if (!skep_credentials_in_container())
        return skep_fail_null(error, SKEP_ERROR_NOT_FOUND, "no AWS_CONTAINER_CREDENTIALS_* variable is set");
    const char *relative = skep_aws_variable("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
    g_autofree char *url = relative ? g_strconcat(CONTAINER_AGENT, relative, NULL)
                                    : g_strdup(skep_aws_variable("AWS_CONTAINER_CREDENTIALS_FULL_URI"));
    if (!check_container_url(url, error))
        return NULL;
    const char *token_file = skep_aws_variable("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE");
    g_autofree char *token =
        token_file ? read_token(token_file, error) : g_strdup(skep_aws_variable("AWS_CONTAINER_AUTHORIZATION_TOKEN"));
    if (token_file && !token)
        return NULL;
    g_autofree char *answer = get_nearby(web, url, "authorization", token, error);
    return answer ? from_json(answer, "Token", error) : NULL;
}

SkepCredentials *skep_credentials_from_container(SkepWebClient *web, GError **error)
{
    g_autoptr(GError) cause = NULL;
    SkepCredentials *credentials = ask_container(web, &cause);
    return credentials ? credentials : fail_source(cause, "the container's agent", error);
}

/* Away from EC2 nothing answers, so this first request is tried once, and briefly. */
static SkepWebReply *open_instance_session(SkepWebClient *web, const char *service)
{
    g_autofree char *url = g_build_path("/", service, "latest/api/token", NULL);
    const SkepWebRequest request = {
        .method = "PUT",
        .url = url,
        .headers = (const char *[]){"x-aws-ec2-metadata-token-ttl-seconds", "60", NULL},
        .body = "",
        .attempts = 1,
        .timeout_s = 1,
        .direct = true,
    };
    return skep_web_send(web, &request, NULL);
}

SkepCredentials *skep_credentials_from_instance(SkepWebClient *web, GError **error)
{
    const char *disabled = skep_aws_variable("AWS_EC2_METADATA_DISABLED");
    if (disabled && g_ascii_strcasecmp(disabled, "true") == 0)
        return skep_fail_null(error, SKEP_ERROR_NOT_FOUND, "AWS_EC2_METADATA_DISABLED rules out the instance's role");
    const char *service = skep_aws_variable("AWS_EC2_METADATA_SERVICE_ENDPOINT");
    service = service ? service : INSTANCE_SERVICE;
    g_autoptr(SkepWebReply) session = open_instance_session(web, service);
    if (!session)
        return skep_fail_null(error, SKEP_ERROR_NOT_FOUND, "the instance metadata service does not answer");

    g_autoptr(GError) cause = NULL;
    if (skep_aws_reply_is_transient(session) && !skep_aws_reply_fail(session, &cause))
        return fail_source(cause, "the instance's role", error);

    /* The first version of the service has no sessions. */
    const char *token = skep_web_reply_succeeded(session) ? session->body->str : NULL;
    g_autofree char *roles_url = g_build_path("/", service, INSTANCE_ROLES, NULL);
    g_autofree char *role = get_nearby(web, roles_url, "x-aws-ec2-metadata-token", token, &cause);
    if (!role && !skep_error_is(cause, SKEP_ERROR_UNAVAILABLE))
        return skep_fail_null(error, SKEP_ERROR_NOT_FOUND, "the instance has no role");
    if (!role)
        return fail_source(cause, "the instance's role", error);
    g_autofree char *escaped = g_uri_escape_string(g_strstrip(role), "+=,@", false);
    g_autofree char *url = g_strconcat(roles_url, escaped, NULL);
    g_autofree char *answer = get_nearby(web, url, "x-aws-ec2-metadata-token", token, &cause);
    SkepCredentials *credentials = answer ? from_json(answer, "Token", &cause) : NULL;
    return credentials ? credentials : fail_source(cause, "the instance's role", error);
}

SkepCredentials *skep_credentials_from_process(const char *command, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *output = NULL;
    int status;
    const bool ran =
        g_spawn_command_line_sync(command, &output, NULL, &status, &cause) && g_spawn_check_wait_status(status, &cause);
    SkepCredentials *credentials = ran ? from_json(output, "SessionToken", &cause) : NULL;
    return credentials ? credentials : fail_source(cause, "the profile's credential_process", error);
}
