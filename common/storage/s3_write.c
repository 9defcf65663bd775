/* Copying and deleting objects. */
#include <string.h>

#include "common/aws/xml.h"
#include "common/storage/s3_objects.h"

#define GIB (G_GINT64_CONSTANT(1) << 30)
#define LARGEST_SINGLE_COPY (5 * GIB)
#define SMALLEST_PART GIB
#define MAX_PARTS 10000
#define COPY_TIMEOUT_S 900
#define KEYS_PER_DELETE 1000
#define MD5_SIZE 16

/* Gives the text of the reply's element `result`, whose presence alone proves that the work was done. */
static char *call_for(SkepBucket *bucket, SkepS3Request request, const char *result, GError **error)
{
    g_autoptr(SkepWebReply) reply = skep_bucket_call(bucket, &request, error);
    if (!reply)
        return NULL;
    char *text = skep_aws_xml_find(reply->body, result);
    return text ? text : skep_fail_null(error, SKEP_ERROR_IO, "the reply does not confirm the request");
}

bool skep_s3_delete(SkepBucket *bucket, const char *key, GError **error)
{
    g_autoptr(SkepWebReply) reply =
        skep_bucket_call(bucket, &(SkepS3Request){.key = key, .web.method = "DELETE"}, error);
    return reply != NULL;
}

static bool fits_xml(const char *key)
{
    for (const char *at = key; *at; at++)
        if (g_ascii_iscntrl(*at))
            return false;
    return g_utf8_validate(key, -1, NULL) && !strstr(key, "\uFFFE") && !strstr(key, "\uFFFF");
}

static bool delete_batch(SkepBucket *bucket, const char *objects, GError **error)
{
    g_autofree char *body = g_strconcat("<Delete><Quiet>true</Quiet>", objects, "</Delete>", NULL);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    guint8 digest[MD5_SIZE];
    gsize size = sizeof digest;
    g_checksum_update(checksum, (const guchar *)body, -1);
    g_checksum_get_digest(checksum, digest, &size);
    g_autofree char *md5 = g_base64_encode(digest, size);
    const SkepS3Request request = {
        .query = (const char *[]){"delete", "", NULL},
        .web = {.method = "POST", .headers = (const char *[]){"content-md5", md5, NULL}, .body = body},
    };
    g_autofree char *result = call_for(bucket, request, "/DeleteResult", error);
    return result != NULL;
}

bool skep_s3_delete_all(SkepBucket *bucket, const GPtrArray *keys, GError **error)
{
    for (guint first = 0; first < keys->len; first += KEYS_PER_DELETE) {
        g_autoptr(GString) objects = g_string_new(NULL);
        for (guint i = first; i < MIN(keys->len, first + KEYS_PER_DELETE); i++) {
            const char *key = keys->pdata[i];
            if (fits_xml(key)) {
                g_autofree char *object = g_markup_printf_escaped("<Object><Key>%s</Key></Object>", key);
                g_string_append(objects, object);
            } else if (!skep_s3_delete(bucket, key, error)) {
                return false;
            }
        }
        if (objects->len > 0 && !delete_batch(bucket, objects->str, error))
            return false;
    }
    return true;
}

typedef struct {
    SkepBucket *bucket; /* of the target, as is the key */
    const char *key;
    const char *source; /* "/bucket/key", encoded */
    const char *etag;
    gint64 size;
    GStrvBuilder *headers; /* that describe the new object */
} Copy;

/* A copy never inherits its storage class or encryption, and a copy in parts inherits nothing. */
static void carry_headers(const Copy *copy, const SkepWebReply *head)
{
    static const char *const always[] = {"x-amz-storage-class", "x-amz-server-side-encryption",
                                         "x-amz-server-side-encryption-aws-kms-key-id",
                                         "x-amz-server-side-encryption-bucket-key-enabled", NULL};
    static const char *const content[] = {"cache-control",
                                          "content-disposition",
                                          "content-encoding",
                                          "content-language",
                                          "content-type",
                                          "expires",
                                          NULL};
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, head->headers);
    for (gpointer name, value; g_hash_table_iter_next(&iterator, &name, &value);) {
        const bool is_metadata = g_strv_contains(content, name) || g_str_has_prefix(name, "x-amz-meta-");
        if (g_strv_contains(always, name) || (is_metadata && copy->size > LARGEST_SINGLE_COPY))
            g_strv_builder_add_many(copy->headers, name, value, NULL);
    }
}

static bool copy_whole(const Copy *copy, GError **error)
{
    g_strv_builder_add_many(copy->headers, "x-amz-copy-source", copy->source, "x-amz-copy-source-if-match", copy->etag,
                            NULL);
    g_auto(GStrv) headers = g_strv_builder_end(copy->headers);
    const SkepS3Request request = {
        .key = copy->key,
        .web = {.method = "PUT", .headers = (const char *const *)headers, .body = "", .timeout_s = COPY_TIMEOUT_S},
    };
    g_autofree char *result = call_for(copy->bucket, request, "/CopyObjectResult", error);
    return result != NULL;
}

static bool fill_upload(const Copy *copy, const char *upload, GError **error)
{
    const gint64 part_size = MAX(SMALLEST_PART, copy->size / MAX_PARTS + 1);
    g_autoptr(GString) parts = g_string_new("<CompleteMultipartUpload>");
    for (gint64 start = 0, end; start < copy->size; start = end) {
        end = start + MIN(part_size, copy->size - start);
        g_autofree char *number = g_strdup_printf("%" G_GINT64_FORMAT, start / part_size + 1);
        g_autofree char *range = g_strdup_printf("bytes=%" G_GINT64_FORMAT "-%" G_GINT64_FORMAT, start, end - 1);
        const char *headers[] = {"x-amz-copy-source",
                                 copy->source,
                                 "x-amz-copy-source-if-match",
                                 copy->etag,
                                 "x-amz-copy-source-range",
                                 range,
                                 NULL};
        const SkepS3Request request = {
            .key = copy->key,
            .query = (const char *[]){"uploadId", upload, "partNumber", number, NULL},
            .web = {.method = "PUT", .headers = headers, .body = "", .timeout_s = COPY_TIMEOUT_S},
        };
        g_autofree char *etag = call_for(copy->bucket, request, "/ETag", error);
        if (!etag)
            return false;
        g_autofree char *part =
            g_markup_printf_escaped("<Part><PartNumber>%s</PartNumber><ETag>%s</ETag></Part>", number, etag);
        g_string_append(parts, part);
    }
    g_string_append(parts, "</CompleteMultipartUpload>");
    const SkepS3Request request = {
        .key = copy->key,
        .query = (const char *[]){"uploadId", upload, NULL},
        .web = {.method = "POST", .body = parts->str, .timeout_s = COPY_TIMEOUT_S},
    };
    g_autofree char *result = call_for(copy->bucket, request, "/CompleteMultipartUploadResult", error);
    return result != NULL;
}

static bool copy_in_parts(const Copy *copy, GError **error)
{
    g_auto(GStrv) headers = g_strv_builder_end(copy->headers);
    const SkepS3Request start = {
        .key = copy->key,
        .query = (const char *[]){"uploads", "", NULL},
        .web = {.method = "POST", .headers = (const char *const *)headers, .body = ""},
    };
    g_autofree char *upload = call_for(copy->bucket, start, "/UploadId", error);
    if (!upload)
        return false;
    if (fill_upload(copy, upload, error))
        return true;
    /* Parts left behind would be paid for. */
    const SkepS3Request abandon = {
        .key = copy->key,
        .query = (const char *[]){"uploadId", upload, NULL},
        .web.method = "DELETE",
    };
    skep_web_reply_free(skep_bucket_send(copy->bucket, &abandon, NULL));
    return false;
}

bool skep_s3_copy(SkepBucket *source, const char *source_key, SkepBucket *target, const char *target_key,
                  GError **error)
{
    g_autoptr(SkepWebReply) head =
        skep_bucket_call(source, &(SkepS3Request){.key = source_key, .web.method = "HEAD"}, error);
    if (!head)
        return false;
    g_autofree char *escaped = g_uri_escape_string(source_key, "/", false);
    g_autofree char *path = g_strconcat("/", skep_bucket_name(source), "/", escaped, NULL);
    g_autoptr(GStrvBuilder) headers = g_strv_builder_new();
    const char *length = skep_web_reply_header(head, "content-length");
    const Copy copy = {
        .bucket = target,
        .key = target_key,
        .source = path,
        .etag = skep_web_reply_header(head, "etag"),
        .size = length ? g_ascii_strtoll(length, NULL, 10) : 0,
        .headers = headers,
    };
    if (!copy.etag)
        return skep_fail(error, SKEP_ERROR_IO, "the service gave the object no ETag");
    carry_headers(&copy, head);
    return copy.size > LARGEST_SINGLE_COPY ? copy_in_parts(&copy, error) : copy_whole(&copy, error);
}
