#include "server/glue/signature.h"

#include <string.h>

#include "common/aws/sigv4.h"
#include "common/clock.h"

#define MOST_SKEW_MINUTES 15
#define MOST_SIGNED_HEADERS 64

typedef struct {
    char *scope;
    GStrv headers;
    char *signature;
} Authorization;

static void authorization_clear(Authorization *authorization)
{
    g_free(authorization->scope);
    g_strfreev(authorization->headers);
    g_free(authorization->signature);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Authorization, authorization_clear)

static char *field(const char *header, const char *name)
{
    const char *start = strstr(header, name);
    return start ? g_strndup(start + strlen(name), strcspn(start + strlen(name), ", ")) : NULL;
}

/* AWS4-HMAC-SHA256 Credential=KEY/SCOPE, SignedHeaders=a;b, Signature=HEX */
static bool parse(const char *header, Authorization *out)
{
    if (!g_str_has_prefix(header, SKEP_SIGV4_ALGORITHM " ") || !g_str_is_ascii(header))
        return false;
    g_autofree char *names = field(header, "SignedHeaders=");
    g_autofree char *credential = field(header, "Credential=");
    out->signature = field(header, "Signature=");
    const char *slash = credential ? strchr(credential, '/') : NULL;
    if (!slash || !names || !out->signature)
        return false;
    out->scope = g_strdup(slash + 1);
    out->headers = g_strsplit(names, ";", MOST_SIGNED_HEADERS);
    return true;
}

static bool refuse(SkepGlueCall *call, const char *type, const char *why, GError **error)
{
    call->error_type = type;
    return skep_fail(error, SKEP_ERROR_DENIED, "%s", why);
}

/* Why the signature cannot count, whatever its key; or NULL. */
static const char *flaw_of(const Authorization *authorization, const char *time)
{
    const char *const *names = (const char *const *)authorization->headers;
    if (!time || !g_strv_contains(names, "host") || !g_strv_contains(names, "x-amz-date") ||
        !g_strv_contains(names, "x-amz-target"))
        return "the signature must cover the headers Host, X-Amz-Date and X-Amz-Target";

    /* The same key may sign for S3, and a signature made for it must be of no use here. */
    if (!g_str_has_suffix(authorization->scope, "/glue/aws4_request") || strncmp(authorization->scope, time, 8) != 0)
        return "the credential's scope must be DATE/REGION/glue/aws4_request, with the date of X-Amz-Date";

    g_autoptr(GDateTime) signed_at = g_date_time_new_from_iso8601(time, NULL);
    if (!signed_at || ABS(g_date_time_to_unix(signed_at) - skep_now()) > MOST_SKEW_MINUTES * 60)
        return "Signature expired: X-Amz-Date is more than " G_STRINGIFY(
            MOST_SKEW_MINUTES) " minutes from the server's clock";
    return NULL;
}

/* Takes as long wherever the two differ. */
static bool equal_in_constant_time(const char *a, const char *b)
{
    if (strlen(a) != strlen(b))
        return false;
    unsigned difference = 0;
    for (size_t i = 0; a[i]; i++)
        difference |= (unsigned char)(a[i] ^ b[i]);
    return difference == 0;
}

static bool is_signed_by(const SkepRequest *request, const Authorization *authorization, const char *time,
                         const char *secret)
{
    const char *headers[2 * MOST_SIGNED_HEADERS + 1] = {0};
    for (size_t i = 0; authorization->headers[i]; i++) {
        headers[2 * i] = authorization->headers[i];
        headers[2 * i + 1] = skep_request_header(request, authorization->headers[i]);
    }
    const GString *body = skep_request_body(request);
    g_autofree char *hash = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)body->str, body->len);
    const SkepSigned parts = {skep_request_method(request), skep_request_target(request), headers, hash, time,
                              authorization->scope};
    g_autofree char *expected = skep_sigv4_signature(&parts, secret, NULL);
    return equal_in_constant_time(expected, authorization->signature);
}

bool skep_glue_authenticate(const SkepRequest *request, SkepGlueCall *call, GError **error)
{
    if (!skep_request_needs_credentials(request) || skep_request_has_token(request))
        return true;
    const char *header = skep_request_header(request, "Authorization");
    if (!header)
        return refuse(call, "MissingAuthenticationTokenException",
                      "this server needs signed requests; make a key with 'skep keys create'", error);

    g_auto(Authorization) authorization = {0};
    if (!parse(header, &authorization))
        return refuse(call, "IncompleteSignatureException", "the Authorization header is no Signature Version 4",
                      error);
    const char *time = skep_request_header(request, "X-Amz-Date");
    const char *flaw = flaw_of(&authorization, time);
    if (flaw)
        return refuse(call, "InvalidSignatureException", flaw, error);

    const SkepAccessKey *key = skep_request_claimed_key(request);
    if (!key)
        return refuse(call, "UnrecognizedClientException", "the access key is unknown or has been revoked", error);
    if (!is_signed_by(request, &authorization, time, key->secret)) {
        skep_request_count_forgery(request);
        return refuse(call, "InvalidSignatureException",
                      "the signature does not match: check the secret key, and that no proxy changes the Host header",
                      error);
    }
    call->actor.name = key->name;
    call->actor.read_only = !key->admin;
    return true;
}
