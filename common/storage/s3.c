/* The driver for `s3:`. A directory is a prefix that some key has. An empty one is kept by a marker, as Hadoop keeps
 * it: an empty object whose key ends in a slash. */
#include <curl/curl.h>
#include <string.h>

#include "common/location.h"
#include "common/log.h"
#include "common/storage/s3_objects.h"

#define MARKER_TYPE "application/x-directory"
#define OLD_MARKER_SUFFIX "_$folder$" /* written by EMR and s3n */
#define ERROR_REPLY_LIMIT (64 * 1024)
#define RANGE_UNIT "bytes "
#define COPY_THREADS 16

static bool fail_at(GError **error, const char *verb, const char *location)
{
    g_prefix_error(error, "cannot %s %s: ", verb, location);
    return false;
}

static char *prefix_of(const char *directory)
{
    const char *key = skep_location_s3_key(directory, NULL);
    return g_strconcat(key, *key ? "/" : "", NULL);
}

typedef struct {
    const SkepListing *listing;
    const char *directory;
    size_t prefix_length;
} Relay;

/* Hadoop's paths, and so ours, cannot name a key that has an empty part, `.` or `..`. */
static bool has_location(const char *path)
{
    g_autofree char *framed = g_strconcat("/", path, "/", NULL);
    return !strstr(framed, "//") && !strstr(framed, "/./") && !strstr(framed, "/../");
}

static bool relay_entry(const SkepEntry *object, gpointer data)
{
    const Relay *relay = data;
    const char *relative = object->path + relay->prefix_length;
    const bool slashed = g_str_has_suffix(relative, "/");
    const bool is_marker = slashed || (object->size == 0 && g_str_has_suffix(relative, OLD_MARKER_SUFFIX));
    if (!*relative || (object->kind == SKEP_ENTRY_FILE && is_marker))
        return true;
    g_autofree char *path = g_strndup(relative, strlen(relative) - slashed);
    if (!has_location(path)) {
        skep_log_warning("key skipped, since no path can name it", "directory", relay->directory, "key", relative);
        return true;
    }
    SkepEntry entry = *object;
    entry.path = path;
    return relay->listing->visit(&entry, relay->listing->data);
}

static bool s3_list(SkepStorage *storage, const char *directory, const SkepListing *listing, GError **error)
{
    SkepBucket *bucket = skep_bucket_of(storage->s3, directory, error);
    g_autofree char *prefix = prefix_of(directory);
    const SkepS3Query query = {.prefix = prefix, .delimiter = listing->depth == SKEP_LIST_FILES ? NULL : "/"};
    Relay relay = {.listing = listing, .directory = directory, .prefix_length = strlen(prefix)};
    const SkepListing objects = {.visit = relay_entry, .data = &relay, .cancellable = listing->cancellable};
    return (bucket && skep_s3_list(bucket, &query, &objects, error)) || fail_at(error, "list", directory);
}

/* What a directory holds, as far as one short listing tells. */
typedef struct {
    SkepBucket *bucket;
    char *prefix;
    bool exists;
    bool has_content;
    GCancellable *cancellable;
} Probe;

static void probe_clear(Probe *probe)
{
    g_free(probe->prefix);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Probe, probe_clear)

static bool note_entry(const SkepEntry *object, gpointer data)
{
    Probe *probe = data;
    probe->exists = true;
    probe->has_content = !g_str_equal(object->path, probe->prefix);
    return !probe->has_content;
}

static bool probe_directory(SkepStorage *storage, const char *directory, Probe *probe, GError **error)
{
    probe->bucket = skep_bucket_of(storage->s3, directory, error);
    probe->prefix = prefix_of(directory);
    probe->exists = !*probe->prefix;
    const SkepS3Query query = {.prefix = probe->prefix, .delimiter = "/", .page_size = "2"};
    return probe->bucket &&
           skep_s3_list(probe->bucket, &query,
                        &(SkepListing){.visit = note_entry, .data = probe, .cancellable = probe->cancellable}, error);
}

static const char *header_or_empty(const SkepWebReply *reply, const char *name)
{
    const char *value = skep_web_reply_header(reply, name);
    return value ? value : "";
}

static bool stat_object(SkepBucket *bucket, const char *key, SkepEntry *out_entry, GCancellable *cancellable,
                        GError **error)
{
    g_autoptr(SkepWebReply) reply = skep_bucket_send(
        bucket, &(SkepS3Request){.key = key, .web.method = "HEAD", .web.cancellable = cancellable}, error);
    if (!reply)
        return false;
    if (!skep_web_reply_succeeded(reply))
        return reply->status == 404 || skep_bucket_fail(bucket, reply, error);
    const char *storage_class = header_or_empty(reply, "x-amz-storage-class");
    const bool cold = skep_s3_class_is_cold(storage_class) || skep_web_reply_header(reply, "x-amz-archive-status");
    const gint64 size = g_ascii_strtoll(header_or_empty(reply, "content-length"), NULL, 10);
    const gint64 modified_s = curl_getdate(header_or_empty(reply, "last-modified"), NULL);
    const bool is_marker = size == 0 && g_str_has_prefix(header_or_empty(reply, "content-type"), MARKER_TYPE);
    *out_entry = (SkepEntry){
        .kind = is_marker ? SKEP_ENTRY_DIRECTORY : SKEP_ENTRY_FILE,
        .size = size,
        .modified_ns = CLAMP(modified_s, 0, G_MAXUINT32) * G_USEC_PER_SEC * 1000,
        .stamp = skep_s3_stamp(header_or_empty(reply, "etag")),
        .archived = cold && !strstr(header_or_empty(reply, "x-amz-restore"), "expiry-date"),
    };
    return true;
}

/* The listing comes first, since its errors have a body that names the cause. */
static bool s3_stat(SkepStorage *storage, const char *location, SkepEntry *out_entry, GCancellable *cancellable,
                    GError **error)
{
    g_auto(Probe) probe = {.cancellable = cancellable};
    if (!probe_directory(storage, location, &probe, error))
        return fail_at(error, "examine", location);
    out_entry->kind = probe.exists ? SKEP_ENTRY_DIRECTORY : SKEP_ENTRY_ABSENT;
    return probe.exists ||
           stat_object(probe.bucket, skep_location_s3_key(location, NULL), out_entry, cancellable, error) ||
           fail_at(error, "examine", location);
}

/* A reply that does not state its length ends with its connection, so only its range shows that it was cut. */
static bool is_cut(const SkepWebReply *reply)
{
    const char *range = header_or_empty(reply, "content-range");
    if (reply->status != 206 || !g_str_has_prefix(range, RANGE_UNIT))
        return false;
    char *dash;
    const guint64 first = g_ascii_strtoull(range + strlen(RANGE_UNIT), &dash, 10);
    return *dash == '-' && first + reply->body->len <= g_ascii_strtoull(dash + 1, NULL, 10);
}

static bool is_transient_read(const SkepWebReply *reply)
{
    return is_cut(reply) || skep_aws_reply_is_transient(reply);
}

static bool fail_read(SkepBucket *bucket, const SkepWebReply *reply, GError **error)
{
    g_autoptr(GError) cause = NULL;
    skep_bucket_fail(bucket, reply, &cause);
    /* Any other 404, from a deleted bucket or a gateway, does not show that this file has vanished. */
    g_autofree char *code = skep_aws_reply_code(reply);
    const bool misleads = skep_error_is(cause, SKEP_ERROR_NOT_FOUND) && !g_str_equal(code, "NoSuchKey");
    return skep_fail(error, misleads ? SKEP_ERROR_IO : cause->code, "%s", cause->message);
}

/* Gives a reply that holds the range, or says that the object has changed. */
static SkepWebReply *get_range(SkepFile *file, const char *range, size_t length, GError **error)
{
    SkepBucket *bucket = skep_bucket_of(file->storage->s3, file->location, error);
    if (!bucket)
        return NULL;
    const SkepS3Request request = {
        .key = skep_location_s3_key(file->location, NULL),
        .web.headers = (const char *[]){"range", range, "if-match", file->etag, NULL},
        .web.reply_limit = MAX(length, ERROR_REPLY_LIMIT),
        .web.is_transient = is_transient_read,
        .web.cancellable = file->cancellable,
    };
    g_autoptr(GError) cause = NULL;
    g_autoptr(SkepWebReply) reply = skep_bucket_send(bucket, &request, &cause);
    if (skep_error_is(cause, SKEP_ERROR_LIMIT) || (reply && reply->status == 200 && (gint64)length != file->size))
        return skep_fail_null(error, SKEP_ERROR_IO, "the service ignores ranges");
    if (!reply)
        g_propagate_error(error, g_steal_pointer(&cause));
    else if (is_cut(reply))
        return skep_fail_null(error, SKEP_ERROR_UNAVAILABLE, "the reply was cut short");
    else if (!skep_web_reply_succeeded(reply) && reply->status != 412 && reply->status != 416 &&
             !fail_read(bucket, reply, error))
        return NULL;
    return g_steal_pointer(&reply);
}

static bool s3_read(SkepFile *file, gint64 offset, size_t length, void *buffer, GError **error)
{
    g_autofree char *range =
        g_strdup_printf("bytes=%" G_GINT64_FORMAT "-%" G_GINT64_FORMAT, offset, offset + (gint64)length - 1);
    g_autoptr(SkepWebReply) reply = get_range(file, range, length, error);
    if (!reply)
        return fail_at(error, "read", file->location);
    g_autofree char *expected = g_strdup_printf(RANGE_UNIT "%s/%" G_GINT64_FORMAT, strchr(range, '=') + 1, file->size);
    if (!skep_web_reply_succeeded(reply) || reply->body->len != length ||
        (reply->status == 206 && !g_str_equal(header_or_empty(reply, "content-range"), expected)))
        return skep_storage_fail_changed(file->location, error);
    if (!file->etag)
        file->etag = g_strdup(skep_web_reply_header(reply, "etag"));
    memcpy(buffer, reply->body->str, length);
    return true;
}

static bool s3_make_directory(SkepStorage *storage, const char *directory, bool *out_created, GError **error)
{
    g_auto(Probe) probe = {0};
    if (!probe_directory(storage, directory, &probe, error))
        return fail_at(error, "make the directory", directory);
    if (probe.exists)
        return true;
    const SkepS3Request request = {
        .key = probe.prefix,
        .web = {.method = "PUT", .headers = (const char *[]){"content-type", MARKER_TYPE, NULL}, .body = ""},
    };
    g_autoptr(SkepWebReply) reply = skep_bucket_call(probe.bucket, &request, error);
    *out_created = reply != NULL;
    return *out_created || fail_at(error, "make the directory", directory);
}

static bool s3_remove_if_empty(SkepStorage *storage, const char *directory, bool *out_removed, GError **error)
{
    g_auto(Probe) probe = {0};
    if (!probe_directory(storage, directory, &probe, error) ||
        (probe.exists && !probe.has_content && !skep_s3_delete(probe.bucket, probe.prefix, error)))
        return fail_at(error, "remove", directory);
    *out_removed = !probe.has_content;
    return true;
}

static bool collect_key(const SkepEntry *object, gpointer keys)
{
    g_ptr_array_add(keys, g_strdup(object->path));
    return true;
}

/* Every key below a directory, markers included. */
static GPtrArray *keys_below(SkepBucket *bucket, const char *directory, GError **error)
{
    g_autofree char *prefix = prefix_of(directory);
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    const SkepListing listing = {.visit = collect_key, .data = keys};
    return skep_s3_list(bucket, &(SkepS3Query){.prefix = prefix}, &listing, error) ? g_steal_pointer(&keys) : NULL;
}

static bool s3_delete(SkepStorage *storage, const char *location, GError **error)
{
    SkepBucket *bucket = skep_bucket_of(storage->s3, location, error);
    g_autoptr(GPtrArray) keys = bucket ? keys_below(bucket, location, error) : NULL;
    if (!keys)
        return fail_at(error, "delete", location);
    /* An object of the same name as a directory is not in it. */
    if (keys->len == 0)
        g_ptr_array_add(keys, g_strdup(skep_location_s3_key(location, NULL)));
    return skep_s3_delete_all(bucket, keys, error) || fail_at(error, "delete", location);
}

typedef struct {
    SkepBucket *source;
    SkepBucket *target;
    const char *from; /* keys of the two directories */
    const char *to;
    GError *failure; /* the first, set atomically */
} Move;

static void copy_key(gpointer key, gpointer data)
{
    Move *move = data;
    g_autofree char *target_key = g_strconcat(move->to, (char *)key + strlen(move->from), NULL);
    GError *error = NULL;
    if (g_atomic_pointer_get(&move->failure) || skep_s3_copy(move->source, key, move->target, target_key, &error))
        return;
    g_prefix_error(&error, "copying %s: ", (char *)key);
    if (!g_atomic_pointer_compare_and_exchange(&move->failure, NULL, error))
        g_error_free(error);
}

static bool copy_all(Move *move, const GPtrArray *keys, GError **error)
{
    GThreadPool *pool = g_thread_pool_new(copy_key, move, COPY_THREADS, false, NULL);
    for (guint i = 0; i < keys->len; i++)
        g_thread_pool_push(pool, keys->pdata[i], NULL);
    g_thread_pool_free(pool, false, true);
    if (move->failure)
        g_propagate_error(error, move->failure);
    return !move->failure;
}

static bool s3_move(SkepStorage *storage, const char *from, const char *to, GError **error)
{
    g_autofree char *both = g_strconcat(from, " to ", to, NULL);
    g_autofree char *from_prefix = prefix_of(from);
    g_autofree char *to_prefix = prefix_of(to);
    Move move = {.source = skep_bucket_of(storage->s3, from, error), .from = from_prefix, .to = to_prefix};
    if (!move.source || !(move.target = skep_bucket_of(storage->s3, to, error)))
        return fail_at(error, "move", both);
    if (!skep_bucket_shares_service(move.source, move.target))
        return skep_fail(error, SKEP_ERROR_UNSUPPORTED, "cannot move %s: their endpoints differ", both);
    g_autoptr(GPtrArray) keys = keys_below(move.source, from, error);
    return (keys && copy_all(&move, keys, error)) || fail_at(error, "move", both);
}

static bool serves(const char *location)
{
    return skep_location_s3_key(location, NULL) != NULL;
}

const SkepDriver skep_s3_driver = {
    .serves = serves,
    .remote = true,
    .move_copies = true,
    .list = s3_list,
    .stat = s3_stat,
    .read = s3_read,
    .make_directory = s3_make_directory,
    .remove_if_empty = s3_remove_if_empty,
    .delete_tree = s3_delete,
    .move = s3_move,
};
