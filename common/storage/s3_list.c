/* ListObjectsV2, a page at a time. */
#include <string.h>
#include <xxhash.h>

#include "common/aws/xml.h"
#include "common/storage/s3_objects.h"

#define RESULT "/ListBucketResult/"

typedef struct {
    GArray *entries; /* of SkepEntry */
    GStringChunk *strings;
    GTimeZone *utc;
    SkepEntry current;
    bool restored;
    bool encoded; /* said anywhere in the page, so keys are decoded after it */
    const char *truncated;
    const char *token;
} Page;

static void page_clear(Page *page)
{
    g_array_unref(page->entries);
    g_string_chunk_free(page->strings);
    g_time_zone_unref(page->utc);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Page, page_clear)

guint64 skep_s3_stamp(const char *etag)
{
    etag += *etag == '"';
    return XXH3_64bits(etag, strcspn(etag, "\""));
}

bool skep_s3_class_is_cold(const char *storage_class)
{
    return g_str_equal(storage_class, "GLACIER") || g_str_equal(storage_class, "DEEP_ARCHIVE");
}

static gint64 parse_time(const Page *page, const char *text)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text, page->utc);
    if (!time)
        return 0;
    const gint64 seconds = CLAMP(g_date_time_to_unix(time), 0, G_MAXUINT32);
    return (seconds * G_USEC_PER_SEC + g_date_time_get_microsecond(time)) * 1000;
}

static void take_element(const char *path, const char *text, gpointer data)
{
    if (!g_str_has_prefix(path, RESULT))
        return;
    const char *name = path + strlen(RESULT);
    Page *page = data;
    SkepEntry *entry = &page->current;
    if (g_str_equal(name, "Contents/Key") || g_str_equal(name, "CommonPrefixes/Prefix")) {
        entry->path = g_string_chunk_insert(page->strings, text);
    } else if (g_str_equal(name, "Contents/Size")) {
        entry->size = g_ascii_strtoll(text, NULL, 10);
    } else if (g_str_equal(name, "Contents/ETag")) {
        entry->stamp = skep_s3_stamp(text);
    } else if (g_str_equal(name, "Contents/LastModified")) {
        entry->modified_ns = parse_time(page, text);
    } else if (g_str_equal(name, "Contents/StorageClass")) {
        entry->archived = skep_s3_class_is_cold(text);
    } else if (g_str_equal(name, "Contents/RestoreStatus/RestoreExpiryDate")) {
        page->restored = true;
    } else if (g_str_equal(name, "Contents") || g_str_equal(name, "CommonPrefixes")) {
        entry->kind = g_str_equal(name, "Contents") ? SKEP_ENTRY_FILE : SKEP_ENTRY_DIRECTORY;
        entry->archived = entry->archived && !page->restored;
        entry->stamp = entry->stamp ? entry->stamp : (guint64)entry->modified_ns;
        g_array_append_vals(page->entries, entry, 1);
        *entry = (SkepEntry){0};
        page->restored = false;
    } else if (g_str_equal(name, "EncodingType")) {
        page->encoded = g_str_equal(text, "url");
    } else if (g_str_equal(name, "IsTruncated")) {
        page->truncated = g_string_chunk_insert(page->strings, text);
    } else if (g_str_equal(name, "NextContinuationToken") && *text) {
        page->token = g_string_chunk_insert(page->strings, text);
    }
}

/* Deletes act on these keys, so each must lie under the prefix that was asked for. */
static bool decode_keys(Page *page, const char *prefix)
{
    for (guint i = 0; i < page->entries->len; i++) {
        SkepEntry *entry = &g_array_index(page->entries, SkepEntry, i);
        if (entry->path && page->encoded && strpbrk(entry->path, "%+")) {
            /* As in a form, a plus sign stands for a space. */
            g_autofree char *spaced = g_strdelimit(g_strdup(entry->path), "+", ' ');
            g_autofree char *key = g_uri_unescape_string(spaced, NULL);
            entry->path = key ? g_string_chunk_insert(page->strings, key) : NULL;
        }
        if (!entry->path || !g_str_has_prefix(entry->path, prefix) || entry->size < 0)
            return false;
    }
    return true;
}

static bool fetch_page(SkepBucket *bucket, const SkepS3Query *query, const char *token, GCancellable *cancellable,
                       Page *page, GError **error)
{
    const SkepS3Request request = {
        .query = (const char *[]){"list-type", "2", "encoding-type", "url", "prefix", query->prefix, "delimiter",
                                  query->delimiter, "max-keys", query->page_size, "continuation-token", token, NULL},
        .web.headers = (const char *[]){"x-amz-optional-object-attributes", "RestoreStatus", NULL},
        .web.cancellable = cancellable,
    };
    g_autoptr(SkepWebReply) reply = skep_bucket_call(bucket, &request, error);
    if (!reply)
        return false;
    if (!skep_aws_xml_walk(reply->body, take_element, page) || !page->truncated || !decode_keys(page, query->prefix))
        return skep_fail(error, SKEP_ERROR_IO, "the reply is not an S3 listing; check the endpoint");
    if (g_str_equal(page->truncated, "false"))
        page->token = NULL;
    else if (!page->token || g_strcmp0(page->token, token) == 0)
        return skep_fail(error, SKEP_ERROR_IO, "the service cut the listing short and gave no way to go on");
    return true;
}

bool skep_s3_list(SkepBucket *bucket, const SkepS3Query *query, const SkepListing *listing, GError **error)
{
    g_autofree char *token = NULL;
    do {
        g_auto(Page) page = {
            .entries = g_array_new(false, false, sizeof(SkepEntry)),
            .strings = g_string_chunk_new(4096),
            .utc = g_time_zone_new_utc(),
        };
        if (!fetch_page(bucket, query, token, listing->cancellable, &page, error))
            return false;
        for (guint i = 0; i < page.entries->len; i++)
            if (!listing->visit(&g_array_index(page.entries, SkepEntry, i), listing->data))
                return true;
        g_free(token);
        token = g_strdup(page.token);
    } while (token);
    return true;
}
