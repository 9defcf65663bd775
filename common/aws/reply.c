#include "common/aws/reply.h"

#include <string.h>

#include "common/aws/xml.h"
#include "common/json.h"

typedef struct {
    const char *code;
    SkepErrorKind kind;
    const char *cause;
} KnownError;

static const char wrong_credentials[] = "wrong credentials";
static const char expired_credentials[] = "the credentials have expired";
static const char wrong_clock[] = "this machine's clock is wrong";
static const char denied[] = "access denied";
static const char throttled[] = "the service is throttling requests";
static const char failing[] = "the service is failing";

static const KnownError known_errors[] = {
    {"NoSuchBucket", SKEP_ERROR_NOT_FOUND, "the bucket does not exist"},
    {"NoSuchKey", SKEP_ERROR_NOT_FOUND, "the object does not exist"},
    {"EntityNotFoundException", SKEP_ERROR_NOT_FOUND, "not found"},
    {"InvalidObjectState", SKEP_ERROR_ARCHIVED, "the object is archived and must be restored first"},
    {"InvalidAccessKeyId", SKEP_ERROR_CREDENTIALS, wrong_credentials},
    {"InvalidClientTokenId", SKEP_ERROR_CREDENTIALS, wrong_credentials},
    {"InvalidSignatureException", SKEP_ERROR_CREDENTIALS, wrong_credentials},
    {"InvalidToken", SKEP_ERROR_CREDENTIALS, wrong_credentials},
    {"InvalidTokenId", SKEP_ERROR_CREDENTIALS, wrong_credentials},
    {"InvalidIdentityToken", SKEP_ERROR_CREDENTIALS, wrong_credentials},
    {"SignatureDoesNotMatch", SKEP_ERROR_CREDENTIALS, wrong_credentials},
    {"UnrecognizedClientException", SKEP_ERROR_CREDENTIALS, wrong_credentials},
    {"ExpiredToken", SKEP_ERROR_CREDENTIALS, expired_credentials},
    {"ExpiredTokenException", SKEP_ERROR_CREDENTIALS, expired_credentials},
    {"TokenRefreshRequired", SKEP_ERROR_CREDENTIALS, expired_credentials},
    {"RequestTimeTooSkewed", SKEP_ERROR_CREDENTIALS, wrong_clock},
    {"AccessDenied", SKEP_ERROR_DENIED, denied},
    {"AccessDeniedException", SKEP_ERROR_DENIED, denied},
    {"SlowDown", SKEP_ERROR_UNAVAILABLE, throttled},
    {"Throttling", SKEP_ERROR_UNAVAILABLE, throttled},
    {"ThrottlingException", SKEP_ERROR_UNAVAILABLE, throttled},
    {"RequestThrottled", SKEP_ERROR_UNAVAILABLE, throttled},
    {"RequestThrottledException", SKEP_ERROR_UNAVAILABLE, throttled},
    {"ThrottledException", SKEP_ERROR_UNAVAILABLE, throttled},
    {"TooManyRequestsException", SKEP_ERROR_UNAVAILABLE, throttled},
    {"RequestLimitExceeded", SKEP_ERROR_UNAVAILABLE, throttled},
    {"BandwidthLimitExceeded", SKEP_ERROR_UNAVAILABLE, throttled},
    {"PriorRequestNotComplete", SKEP_ERROR_UNAVAILABLE, throttled},
    {"IDPCommunicationError", SKEP_ERROR_UNAVAILABLE, failing},
    {"InternalError", SKEP_ERROR_UNAVAILABLE, failing},
    {"OperationAborted", SKEP_ERROR_UNAVAILABLE, failing},
    {"OperationTimeoutException", SKEP_ERROR_UNAVAILABLE, failing},
    {"RequestTimeout", SKEP_ERROR_UNAVAILABLE, failing},
    {"RequestTimeoutException", SKEP_ERROR_UNAVAILABLE, failing},
    {"ServiceUnavailable", SKEP_ERROR_UNAVAILABLE, failing},
};

char *skep_aws_reply_code(const SkepWebReply *reply)
{
    g_autoptr(json_t) json = json_loadb(reply->body->str, reply->body->len, 0, NULL);
    const char *type = skep_json_text(json, "__type");
    if (type) /* which may follow a namespace and a # */
        return g_strdup(strchr(type, '#') ? strchr(type, '#') + 1 : type);
    char *code = skep_aws_xml_find(reply->body, "/Error/Code");
    return code ? code : g_strdup("");
}

static char *message_of(const SkepWebReply *reply)
{
    g_autoptr(json_t) json = json_loadb(reply->body->str, reply->body->len, 0, NULL);
    if (json)
        return g_strdup(skep_json_text(json, json_object_get(json, "message") ? "message" : "Message"));
    return skep_aws_xml_find(reply->body, "/Error/Message");
}

static KnownError classify(const SkepWebReply *reply)
{
    g_autofree char *code = skep_aws_reply_code(reply);
    for (size_t i = 0; i < G_N_ELEMENTS(known_errors); i++)
        if (g_str_equal(code, known_errors[i].code))
            return known_errors[i];
    if (reply->status == 401 || reply->status == 403)
        return (KnownError){.kind = SKEP_ERROR_DENIED, .cause = denied};
    if (reply->status == 404)
        return (KnownError){.kind = SKEP_ERROR_NOT_FOUND, .cause = "not found"};
    if (reply->status == 412)
        return (KnownError){.kind = SKEP_ERROR_CONFLICT, .cause = "the object changed meanwhile"};
    if (reply->status == 429)
        return (KnownError){.kind = SKEP_ERROR_UNAVAILABLE, .cause = throttled};
    if (reply->status == 501)
        return (KnownError){.kind = SKEP_ERROR_UNSUPPORTED, .cause = "the service does not offer this"};
    if (reply->status >= 500)
        return (KnownError){.kind = SKEP_ERROR_UNAVAILABLE, .cause = failing};
    return (KnownError){.kind = SKEP_ERROR_IO, .cause = "the request was refused"};
}

bool skep_aws_reply_is_transient(const SkepWebReply *reply)
{
    return !skep_web_reply_succeeded(reply) && classify(reply).kind == SKEP_ERROR_UNAVAILABLE;
}

bool skep_aws_reply_wants_credentials(const SkepWebReply *reply)
{
    if (skep_web_reply_succeeded(reply))
        return false;
    if (reply->body->len == 0) /* as after HEAD, so the cause is unknown */
        return reply->status == 400 || reply->status == 403;
    const char *cause = classify(reply).cause;
    return cause == expired_credentials || cause == wrong_credentials;
}

bool skep_aws_reply_wants_new_signature(const SkepWebReply *reply)
{
    return reply->status == 403 && classify(reply).cause == wrong_clock;
}

/* Text in XML cannot hold the tag, so a search is enough, and spares parsing every listing twice. */
bool skep_aws_xml_reply_failed(const SkepWebReply *reply)
{
    return !skep_web_reply_succeeded(reply) || strstr(reply->body->str, "<Error>");
}

bool skep_aws_xml_reply_is_transient(const SkepWebReply *reply)
{
    if (skep_aws_xml_reply_failed(reply))
        return classify(reply).kind == SKEP_ERROR_UNAVAILABLE;
    return reply->body->len > 0 && !skep_aws_xml_is_whole(reply->body);
}

bool skep_aws_reply_fail(const SkepWebReply *reply, GError **error)
{
    const KnownError known = classify(reply);
    g_autofree char *code = skep_aws_reply_code(reply);
    g_autofree char *message = message_of(reply);
    if (!*code)
        return skep_fail(error, known.kind, "%s (HTTP status %d)", known.cause, reply->status);
    return skep_fail(error, known.kind, "%s (%s%s%s)", known.cause, code, message ? ": " : "",
                     message ? g_strdelimit(message, "\r\n", ' ') : "");
}
