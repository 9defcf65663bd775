#include "common/storage/s3_bucket.h"

#include <string.h>

#include "common/aws/config.h"
#include "common/aws/xml.h"
#include "common/hash.h"
#include "common/location.h"
#include "common/settings.h"

struct SkepBucket {
    char *name;
    SkepAws *aws;
    bool owns_aws;
    bool anonymous;
    int timeout_s;

    /* The settings give some of these, and the first use fills in the rest. */
    bool ready;
    char *profile;
    char *endpoint;
    char *addressing;

    GMutex lock; /* for the region, which a reply may correct */
    char *region;
};

struct SkepS3 {
    SkepAws *aws; /* for every bucket that has no identity of its own */
    GMutex lock;
    GHashTable *buckets;
};

static void bucket_free(gpointer data)
{
    SkepBucket *bucket = data;
    if (bucket->owns_aws)
        skep_aws_free(bucket->aws);
    g_mutex_clear(&bucket->lock);
    g_free(bucket->name);
    g_free(bucket->profile);
    g_free(bucket->endpoint);
    g_free(bucket->addressing);
    g_free(bucket->region);
    g_free(bucket);
}

static SkepBucket *add_bucket(SkepS3 *s3, const SkepSettings *settings, const char *name)
{
    const SkepAwsIdentity identity = {
        .profile = skep_settings_bucket(settings, name, "profile"),
        .access_key = skep_settings_bucket(settings, name, "access-key"),
        .secret_key = skep_settings_bucket(settings, name, "secret-key"),
        .session_token = skep_settings_bucket(settings, name, "session-token"),
        .role_arn = skep_settings_bucket(settings, name, "role-arn"),
        .external_id = skep_settings_bucket(settings, name, "external-id"),
        .anonymous = skep_settings_bucket_number(settings, name, "anonymous", 0),
    };
    const bool own =
        identity.profile || identity.access_key || identity.secret_key || identity.role_arn || identity.anonymous;
    const gint64 timeout_ms = MIN(skep_settings_bucket_number(settings, name, "timeout", 0), G_MAXINT);
    SkepBucket *bucket = g_new(SkepBucket, 1);
    *bucket = (SkepBucket){
        .name = g_strdup(name),
        .aws = own ? skep_aws_new(&identity) : s3->aws,
        .owns_aws = own,
        .anonymous = identity.anonymous,
        .timeout_s = (int)((timeout_ms + 999) / 1000),
        .profile = g_strdup(identity.profile),
        .endpoint = g_strdup(skep_settings_bucket(settings, name, "endpoint")),
        .addressing = g_strdup(skep_settings_bucket(settings, name, "addressing")),
        .region = g_strdup(skep_settings_bucket(settings, name, "region")),
    };
    g_mutex_init(&bucket->lock);
    g_hash_table_replace(s3->buckets, bucket->name, bucket);
    return bucket;
}

SkepS3 *skep_s3_new(const SkepSettings *settings)
{
    SkepS3 *s3 = g_new(SkepS3, 1);
    s3->aws = skep_aws_new(NULL);
    s3->buckets = g_hash_table_new_full(skep_hash_text, g_str_equal, NULL, bucket_free);
    g_mutex_init(&s3->lock);
    for (const char *const *name = skep_settings_buckets(settings); *name; name++)
        add_bucket(s3, settings, *name);
    return s3;
}

void skep_s3_free(SkepS3 *s3)
{
    g_hash_table_unref(s3->buckets);
    skep_aws_free(s3->aws);
    g_mutex_clear(&s3->lock);
    g_free(s3);
}

static bool fill_in(SkepBucket *bucket, GError **error)
{
    g_autoptr(SkepAwsConfig) config = skep_aws_config_load(bucket->profile, error);
    if (!config)
        return false;
    if (!bucket->region)
        bucket->region = g_strdup(skep_aws_config_region(config));
    if (!bucket->addressing)
        bucket->addressing =
            g_strdup(skep_aws_config_get(config, skep_aws_config_profile(config), "s3.addressing_style"));
    const char *configured = bucket->endpoint ? bucket->endpoint : skep_aws_config_endpoint(config, "s3");
    g_autofree char *endpoint = skep_aws_endpoint(configured, "s3", bucket->region, error);
    if (!endpoint)
        return false;
    if (configured) {
        g_free(bucket->endpoint);
        bucket->endpoint = g_steal_pointer(&endpoint);
    }
    bucket->ready = true;
    return true;
}

SkepBucket *skep_bucket_of(SkepS3 *s3, const char *location, GError **error)
{
    g_autofree char *name = NULL;
    if (!skep_location_s3_key(location, &name))
        return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "%s is not in a bucket", location);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&s3->lock);
    SkepBucket *bucket = g_hash_table_lookup(s3->buckets, name);
    bucket = bucket ? bucket : add_bucket(s3, NULL, name);
    return bucket->ready || fill_in(bucket, error) ? bucket : NULL;
}

const char *skep_bucket_name(const SkepBucket *bucket)
{
    return bucket->name;
}

bool skep_bucket_shares_service(const SkepBucket *bucket, const SkepBucket *other)
{
    return g_strcmp0(bucket->endpoint, other->endpoint) == 0;
}

static bool uses_path_style(const SkepBucket *bucket)
{
    if (g_strcmp0(bucket->addressing, "virtual") == 0)
        return false;
    /* AWS's certificates cover one label, so a name with a dot cannot go in the host. */
    const bool fits_host = !bucket->name[strspn(bucket->name, G_CSET_a_2_z G_CSET_DIGITS "-")];
    return g_strcmp0(bucket->addressing, "path") == 0 || bucket->endpoint || !fits_host;
}

SkepBucketAccess *skep_bucket_access(SkepBucket *bucket)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&bucket->lock);
    SkepBucketAccess *access = g_new(SkepBucketAccess, 1);
    *access = (SkepBucketAccess){
        .endpoint = g_strdup(bucket->endpoint),
        .region = g_strdup(bucket->region),
        .path_style = uses_path_style(bucket),
        .anonymous = bucket->anonymous,
    };
    return access;
}

void skep_bucket_access_free(SkepBucketAccess *access)
{
    if (!access)
        return;
    g_free(access->endpoint);
    g_free(access->region);
    g_free(access);
}

static char *url_of(const SkepBucket *bucket, const SkepBucketAccess *access, const SkepS3Request *request,
                    GError **error)
{
    g_autofree char *endpoint = skep_aws_endpoint(access->endpoint, "s3", access->region, error);
    if (!endpoint)
        return NULL;
    GString *url = g_string_new(endpoint);
    if (access->path_style) {
        g_string_append_printf(url, "/%s", bucket->name);
    } else {
        g_autofree char *label = g_strconcat("://", bucket->name, ".", NULL);
        g_string_replace(url, "://", label, 1);
    }
    if (request->key || !access->path_style)
        g_string_append_uri_escaped(g_string_append_c(url, '/'), request->key ? request->key : "", "/", false);
    g_autofree char *query = skep_web_encode_query(request->query);
    if (*query)
        g_string_append_printf(url, "?%s", query);
    return g_string_free(url, false);
}

/* Takes on the region that a refusal names, if it is not the one just tried. */
static bool follow_region(SkepBucket *bucket, const SkepWebReply *reply, const char *tried)
{
    if (reply->status != 301 && reply->status != 307 && reply->status != 400)
        return false;
    const char *header = skep_web_reply_header(reply, "x-amz-bucket-region");
    g_autofree char *region = header ? g_strdup(header) : skep_aws_xml_find(reply->body, "/Error/Region");
    if (!region || g_str_equal(region, tried) || !skep_aws_check_region(region, NULL))
        return false;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&bucket->lock);
    g_free(bucket->region);
    bucket->region = g_steal_pointer(&region);
    return true;
}

SkepWebReply *skep_bucket_send(SkepBucket *bucket, const SkepS3Request *request, GError **error)
{
    for (bool redirected = false;; redirected = true) {
        g_autoptr(SkepBucketAccess) access = skep_bucket_access(bucket);
        g_autofree char *url = url_of(bucket, access, request, error);
        SkepWebRequest web = request->web;
        web.url = url;
        web.timeout_s = MAX(web.timeout_s, bucket->timeout_s);
        const SkepAwsService service = {.name = "s3", .region = access->region};
        g_autoptr(SkepWebReply) reply = url ? skep_aws_send(bucket->aws, service, &web, error) : NULL;
        if (!reply || redirected || !follow_region(bucket, reply, access->region))
            return g_steal_pointer(&reply);
    }
}

bool skep_bucket_fail(SkepBucket *bucket, const SkepWebReply *reply, GError **error)
{
    return skep_aws_fail(bucket->aws, reply, error);
}

SkepWebReply *skep_bucket_call(SkepBucket *bucket, const SkepS3Request *request, GError **error)
{
    SkepS3Request patient = *request;
    patient.web.is_transient = skep_aws_xml_reply_is_transient;
    g_autoptr(SkepWebReply) reply = skep_bucket_send(bucket, &patient, error);
    if (!reply || (skep_aws_xml_reply_failed(reply) && !skep_bucket_fail(bucket, reply, error)))
        return NULL;
    return g_steal_pointer(&reply);
}
