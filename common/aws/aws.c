#include "common/aws/aws.h"

#include "common/aws/credentials.h"
#include "common/aws/sigv4.h"

#define RENEW_AHEAD_US (5 * G_TIME_SPAN_MINUTE)
#define RECHECK_US (5 * G_TIME_SPAN_MINUTE) /* keys that never expire may still be replaced in their file */
#define RETRY_US (2 * G_TIME_SPAN_SECOND)

struct SkepAws {
    SkepWebClient *web;
    SkepAwsIdentity identity;
    GStringChunk *strings; /* of the identity */

    GMutex lock; /* for the rest */
    SkepCredentials *credentials;
    GError *failure; /* of the last search, kept so that waiting threads do not each repeat it */
    gint64 searched_us;
    gint64 renew_us;
    bool refused; /* the last search was brought on by a refusal */
};

SkepAws *skep_aws_new(const SkepAwsIdentity *identity)
{
    SkepAws *aws = g_new0(SkepAws, 1);
    aws->web = skep_web_client_new();
    aws->strings = g_string_chunk_new(256);
    g_mutex_init(&aws->lock);
    if (identity)
        aws->identity = *identity;
    SkepAwsIdentity *own = &aws->identity;
    const char **texts[] = {&own->profile,       &own->access_key, &own->secret_key,
                            &own->session_token, &own->role_arn,   &own->external_id};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        if (*texts[i])
            *texts[i] = g_string_chunk_insert(aws->strings, *texts[i]);
    return aws;
}

void skep_aws_free(SkepAws *aws)
{
    if (!aws)
        return;
    skep_web_client_free(aws->web);
    g_string_chunk_free(aws->strings);
    g_mutex_clear(&aws->lock);
    g_clear_pointer(&aws->credentials, skep_credentials_unref);
    g_clear_error(&aws->failure);
    g_free(aws);
}

static bool has_keys(const SkepCredentials *credentials)
{
    return credentials && credentials->access_key;
}

static bool same_keys(const SkepCredentials *a, const SkepCredentials *b)
{
    return g_strcmp0(a->access_key, b->access_key) == 0 && g_strcmp0(a->secret_key, b->secret_key) == 0 &&
           g_strcmp0(a->session_token, b->session_token) == 0;
}

static void search(SkepAws *aws)
{
    g_clear_error(&aws->failure);
    g_autoptr(SkepCredentials) found = skep_credentials_find(aws->web, &aws->identity, &aws->failure);
    aws->searched_us = g_get_real_time();
    aws->renew_us = aws->searched_us + RETRY_US;
    /* A source that falls silent does not turn us anonymous. */
    if (found && !has_keys(found) && has_keys(aws->credentials))
        g_set_error(&aws->failure, SKEP_ERROR, SKEP_ERROR_CREDENTIALS,
                    "the credentials have expired, and none follow them");
    if (!found || aws->failure)
        return;
    const gint64 life_us = found->expires_us - aws->searched_us;
    if (life_us > 0)
        aws->renew_us = found->expires_us - MIN(RENEW_AHEAD_US, life_us / 2);
    else if (!found->expires_us)
        aws->renew_us = aws->searched_us + RECHECK_US;
    g_clear_pointer(&aws->credentials, skep_credentials_unref);
    aws->credentials = g_steal_pointer(&found);
}

/* `refused` are credentials that a service would not take, or NULL. */
static SkepCredentials *current_credentials(SkepAws *aws, const SkepCredentials *refused, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&aws->lock);
    const gint64 now_us = g_get_real_time();
    const bool may_help =
        refused && refused == aws->credentials && (!aws->refused || now_us >= aws->searched_us + RETRY_US);
    if (may_help || now_us >= aws->renew_us) {
        aws->refused = may_help;
        search(aws);
    }
    /* While a renewal fails, the old credentials serve for as long as they last. */
    SkepCredentials *held = aws->credentials;
    if (!aws->failure || (has_keys(held) && (!held->expires_us || g_get_real_time() < held->expires_us)))
        return skep_credentials_ref(held);
    g_propagate_error(error, g_error_copy(aws->failure));
    return NULL;
}

SkepWebReply *skep_aws_send(SkepAws *aws, SkepAwsService service, const SkepWebRequest *request, GError **error)
{
    g_autoptr(SkepCredentials) credentials = current_credentials(aws, NULL, error);
    g_autoptr(SkepWebReply) reply =
        credentials ? skep_sigv4_send(aws->web, request, service, credentials, error) : NULL;
    if (!reply || !skep_aws_reply_wants_credentials(reply))
        return g_steal_pointer(&reply);
    g_autoptr(SkepCredentials) fresh = current_credentials(aws, credentials, NULL);
    if (!fresh || same_keys(fresh, credentials))
        return g_steal_pointer(&reply);
    return skep_sigv4_send(aws->web, request, service, fresh, error);
}

bool skep_aws_fail(SkepAws *aws, const SkepWebReply *reply, GError **error)
{
    g_autoptr(GError) cause = NULL;
    skep_aws_reply_fail(reply, &cause);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&aws->lock);
    const char *hint = "";
    if (skep_error_is(cause, SKEP_ERROR_DENIED) && !has_keys(aws->credentials))
        hint = aws->identity.anonymous
                   ? "; the settings ask for anonymous access"
                   : "; no credentials were found, so set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE";
    return skep_fail(error, cause->code, "%s%s", cause->message, hint);
}

static json_t *call_json(SkepAws *aws, const SkepAwsCall *call, const json_t *input, GError **error)
{
    g_autoptr(SkepAwsConfig) config = skep_aws_config_load(aws->identity.profile, error);
    if (!config)
        return NULL;
    const SkepAwsService service = {
        .name = call->service.name,
        .region = call->service.region ? call->service.region : skep_aws_config_region(config),
    };
    const char *endpoint = call->endpoint ? call->endpoint : skep_aws_config_endpoint(config, service.name);
    g_autofree char *url = skep_aws_endpoint(endpoint, service.name, service.region, error);
    g_autofree char *type = g_strconcat("application/x-amz-json-", call->version, NULL);
    g_autofree char *body = skep_json_dump(input);
    const SkepWebRequest request = {
        .method = "POST",
        .url = url,
        .headers = (const char *[]){"content-type", type, "x-amz-target", call->target, NULL},
        .body = body,
        .cancellable = call->cancellable,
    };
    g_autoptr(SkepWebReply) reply = url ? skep_aws_send(aws, service, &request, error) : NULL;
    if (!reply || (!skep_web_reply_succeeded(reply) && !skep_aws_fail(aws, reply, error)))
        return NULL;
    json_t *output = reply->body->len ? json_loadb(reply->body->str, reply->body->len, 0, NULL) : json_object();
    return output ? output : skep_fail_null(error, SKEP_ERROR_DAMAGED, "the reply from %s is not JSON", url);
}

json_t *skep_aws_call(SkepAws *aws, const SkepAwsCall *call, const json_t *input, GError **error)
{
    json_t *output = call_json(aws, call, input, error);
    if (!output)
        g_prefix_error(error, "%s failed: ", call->target);
    return output;
}
