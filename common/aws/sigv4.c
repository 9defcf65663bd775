#include "common/aws/sigv4.h"

#include <stdlib.h>
#include <string.h>

#include "common/aws/reply.h"

#define SHA256_SIZE 32

typedef struct {
    const char *name;
    const char *value;
} Field;

/* Names are compared apart from values, so that a name sorts before a longer one that starts with it. */
static int compare_headers(const void *left, const void *right)
{
    return g_ascii_strcasecmp(((const Field *)left)->name, ((const Field *)right)->name);
}

static int compare_parameters(const void *left, const void *right)
{
    const Field *a = left, *b = right;
    const int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->value, b->value);
}

static void add_fields(GArray *fields, const char *const *pairs)
{
    for (; pairs && pairs[0]; pairs += 2)
        if (pairs[1])
            g_array_append_vals(fields, &(Field){pairs[0], pairs[1]}, 1);
}

static void append_query(GString *canonical, const char *query)
{
    g_auto(GStrv) parts = g_strsplit(query ? query : "", "&", -1);
    g_autoptr(GArray) parameters = g_array_new(false, false, sizeof(Field));
    for (char **part = parts; *part; part++) {
        char *value = *part;
        const char *name = strsep(&value, "=");
        g_array_append_vals(parameters, &(Field){name, value ? value : ""}, 1);
    }
    g_array_sort(parameters, compare_parameters);
    for (guint i = 0; i < parameters->len; i++) {
        const Field *parameter = &g_array_index(parameters, Field, i);
        g_string_append_printf(canonical, "%s%s=%s", i ? "&" : "", parameter->name, parameter->value);
    }
}

/* A value is signed trimmed, with each run of blanks as one space. */
static void append_header_value(GString *canonical, const char *value)
{
    for (const char *separator = ""; *(value += strspn(value, " \t")); separator = " ") {
        const size_t length = strcspn(value, " \t");
        g_string_append_len(g_string_append(canonical, separator), value, (gssize)length);
        value += length;
    }
}

static void append_headers(GString *canonical, GString *names, const GArray *headers)
{
    for (guint i = 0; i < headers->len; i++) {
        const Field *header = &g_array_index(headers, Field, i);
        g_autofree char *name = g_ascii_strdown(header->name, -1);
        g_string_append(g_string_append(names, i ? ";" : ""), name);
        g_string_append_c(g_string_append(canonical, name), ':');
        append_header_value(canonical, header->value);
        g_string_append_c(canonical, '\n');
    }
}

/* The signing key is the secret, hashed with each part of the scope in turn. */
static char *sign(const char *secret_key, const char *scope, const char *text)
{
    g_autofree char *first_key = g_strconcat("AWS4", secret_key, NULL);
    g_auto(GStrv) parts = g_strsplit(scope, "/", -1);
    guint8 digest[SHA256_SIZE];
    const guint8 *key = (const guint8 *)first_key;
    size_t size = strlen(first_key);
    for (char **part = parts; *part; part++) {
        g_autoptr(GHmac) hmac = g_hmac_new(G_CHECKSUM_SHA256, key, size);
        g_hmac_update(hmac, (const guint8 *)*part, -1);
        size = sizeof digest;
        g_hmac_get_digest(hmac, digest, &size);
        key = digest;
    }
    return g_compute_hmac_for_string(G_CHECKSUM_SHA256, key, size, text, -1);
}

static char *sha256(const char *text)
{
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

char *skep_sigv4_signature(const SkepSigned *request, const char *secret_key, char **out_names)
{
    g_autoptr(GArray) headers = g_array_new(false, false, sizeof(Field));
    add_fields(headers, request->headers);
    g_array_sort(headers, compare_headers);

    const char *target = request->target;
    const size_t path_length = strcspn(target, "?");
    g_autoptr(GString) canonical = g_string_new(request->method);
    g_autoptr(GString) names = g_string_new(NULL);
    g_string_append_printf(canonical, "\n%s%.*s\n", *target == '/' ? "" : "/", (int)path_length, target);
    append_query(canonical, target[path_length] ? target + path_length + 1 : NULL);
    append_headers(g_string_append_c(canonical, '\n'), names, headers);
    g_string_append_printf(canonical, "\n%s\n%s", names->str, request->body_hash);

    g_autofree char *canonical_hash = sha256(canonical->str);
    g_autofree char *text = g_strjoin("\n", SKEP_SIGV4_ALGORITHM, request->time, request->scope, canonical_hash, NULL);
    if (out_names)
        *out_names = g_strdup(names->str);
    return sign(secret_key, request->scope, text);
}

/* The request's headers and those that sign it, in the form of SkepWebRequest.headers. The path is signed as it
 * stands, which is S3's rule and the same as the others' for a plain path. */
static GStrv signed_headers(const SkepWebRequest *request, SkepAwsService service, const SkepCredentials *credentials,
                            GDateTime *now, GError **error)
{
    g_autoptr(GUri) url = skep_web_parse_url(request->url, error);
    if (!url)
        return NULL;
    g_autofree char *host = skep_web_authority(url);
    g_autofree char *time = g_date_time_format(now, "%Y%m%dT%H%M%SZ");
    g_autofree char *body_hash = sha256(request->body ? request->body : "");
    g_autoptr(GArray) headers = g_array_new(true, false, sizeof(Field));
    add_fields(headers, request->headers);
    add_fields(headers, (const char *[]){"host", host, "x-amz-date", time, "x-amz-content-sha256", body_hash,
                                         "x-amz-security-token", credentials->session_token, NULL});

    /* GUri drops `.` and `..` from a path, but in a key they are names like any other. */
    const char *path = strstr(request->url, "://") + strlen("://");
    path += strcspn(path, "/?#");
    g_autofree char *target = g_strndup(path, strcspn(path, "#"));
    g_autofree char *scope = g_strdup_printf("%.8s/%s/%s/aws4_request", time, service.region, service.name);
    const SkepSigned parts = {request->method ? request->method : "GET",
                              target,
                              &g_array_index(headers, Field, 0).name,
                              body_hash,
                              time,
                              scope};
    g_autofree char *names = NULL;
    g_autofree char *signature = skep_sigv4_signature(&parts, credentials->secret_key, &names);
    g_autofree char *authorization =
        g_strdup_printf(SKEP_SIGV4_ALGORITHM " Credential=%s/%s, SignedHeaders=%s, Signature=%s",
                        credentials->access_key, scope, names, signature);

    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    for (guint i = 0; i < headers->len; i++)
        g_strv_builder_add_many(all, g_array_index(headers, Field, i).name, g_array_index(headers, Field, i).value,
                                NULL);
    g_strv_builder_add_many(all, "authorization", authorization, NULL);
    return g_strv_builder_end(all);
}

static SkepWebReply *sign_and_send(SkepWebClient *web, SkepWebRequest request, SkepAwsService service,
                                   const SkepCredentials *credentials, GError **error)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_auto(GStrv) headers = signed_headers(&request, service, credentials, now, error);
    request.headers = (const char *const *)headers;
    return headers ? skep_web_send(web, &request, error) : NULL;
}

SkepWebReply *skep_sigv4_send(SkepWebClient *web, const SkepWebRequest *request, SkepAwsService service,
                              const SkepCredentials *credentials, GError **error)
{
    SkepWebRequest outgoing = *request;
    outgoing.is_transient = request->is_transient ? request->is_transient : skep_aws_reply_is_transient;
    const char *attempts = g_getenv("AWS_MAX_ATTEMPTS");
    gint64 count;
    if (!outgoing.attempts && attempts && g_ascii_string_to_signed(attempts, 10, 1, G_MAXINT, &count, NULL))
        outgoing.attempts = (int)count;
    if (!credentials || !credentials->access_key)
        return skep_web_send(web, &outgoing, error);
    g_autoptr(SkepWebReply) reply = sign_and_send(web, outgoing, service, credentials, error);
    /* A signature lasts 15 minutes, which the attempts at a long copy can outlast. */
    if (reply && skep_aws_reply_wants_new_signature(reply))
        return sign_and_send(web, outgoing, service, credentials, error);
    return g_steal_pointer(&reply);
}
