/* What comes over HTTP: requests to skep, and AWS's replies and notifications. Nothing here opens a socket. */
#include "common/aws/reply.h"
#include "common/storage/s3_objects.h"
#include "server/glue/shapes.h"
#include "server/glue/signature.h"
#include "server/http/exchange.h"
#include "server/scheduler/events/notification.h"
#include "tests/fuzz/harness.h"

#define LISTED_PREFIX "lake/"

/* The linker sends calls of the real functions here. In place of a connection, a request has its header lines. */
const char *__wrap_MHD_lookup_connection_value(char **lines, enum MHD_ValueKind kind, const char *name);

const char *__wrap_MHD_lookup_connection_value(char **lines, G_GNUC_UNUSED enum MHD_ValueKind kind, const char *name)
{
    size_t length = strlen(name);
    for (; *lines; lines++) {
        if (g_ascii_strncasecmp(*lines, name, length) == 0 && (*lines)[length] == ':')
            return *lines + length + 1;
    }
    return NULL;
}

/* A target, then headers, a line each. NOW and TODAY stand for the time, without which nothing is signed. Nobody has
 * the key, so an input counts as taken if it gets as far as the comparison. */
bool fuzz_signature(const GString *input, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *today = g_date_time_format(now, "%Y%m%d");
    g_autofree char *time = g_date_time_format(now, "%Y%m%dT%H%M%SZ");
    g_autoptr(GString) text = g_string_new(input->str);
    g_string_replace(text, "NOW", time, 0);
    g_string_replace(text, "TODAY", today, 0);
    g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
    if (!lines[0])
        return false;

    SkepRequest *request = skep_request_new(NULL, (struct MHD_Connection *)(lines + 1), lines[0]);
    request->method = "POST";
    request->needs_credentials = true;
    request->claimed_key = (SkepAccessKey){.name = g_strdup("etl"), .secret = g_strdup("unknown")};
    g_auto(GStrv) pattern = g_strsplit("/{path+}", "/", -1);
    g_autoptr(GArray) mounts = g_array_new(false, false, sizeof(SkepMount));
    g_array_append_vals(mounts, &(SkepMount){.route.method = "POST", .pattern = pattern}, 1);
    skep_request_route(request, mounts, NULL);

    g_autoptr(GError) refusal = NULL;
    bool admitted = skep_glue_authenticate(request, &(SkepGlueCall){0}, &refusal);
    g_assert(!admitted && refusal);
    skep_request_free(request);
    return strstr(refusal->message, "does not match");
}

/* An operation's name on one line, then its JSON. */
bool fuzz_glue_request(const GString *input, GError **error)
{
    static json_t *shapes;
    if (!shapes)
        shapes = skep_glue_shapes_load();
    static const char *const operations[] = {"CreateTable",   "BatchCreatePartition",           "GetPartitions",
                                             "CreateCrawler", "UpdateColumnStatisticsForTable", NULL};
    g_auto(GStrv) parts = g_strsplit(input->str, "\n", 2);
    g_autoptr(json_t) json = parts[0] && parts[1] && g_strv_contains(operations, parts[0])
                                 ? json_loads(parts[1], JSON_DECODE_ANY, NULL)
                                 : NULL;
    return json && skep_glue_shape_check(shapes, parts[0], json, error);
}

static SkepWebReply *reply_of(int status, const GString *body)
{
    SkepWebReply *reply = g_new(SkepWebReply, 1);
    *reply = (SkepWebReply){.status = status,
                            .body = g_string_new_len(body->str, (gssize)body->len),
                            .headers = g_hash_table_new(g_str_hash, g_str_equal)};
    return reply;
}

/* In place of a bucket, a listing has the body of every reply. */
SkepWebReply *__wrap_skep_bucket_call(const GString *body, const SkepS3Request *request, GError **error);

SkepWebReply *__wrap_skep_bucket_call(const GString *body, G_GNUC_UNUSED const SkepS3Request *request,
                                      G_GNUC_UNUSED GError **error)
{
    return reply_of(200, body);
}

static bool check_entry(const SkepEntry *entry, G_GNUC_UNUSED gpointer data)
{
    g_assert(g_str_has_prefix(entry->path, LISTED_PREFIX) && entry->size >= 0);
    return true;
}

bool fuzz_s3_listing(const GString *input, GError **error)
{
    return skep_s3_list((SkepBucket *)input, &(SkepS3Query){.prefix = LISTED_PREFIX},
                        &(SkepListing){.visit = check_entry}, error);
}

bool fuzz_aws_error(const GString *input, G_GNUC_UNUSED GError **error)
{
    g_autoptr(SkepWebReply) reply = reply_of(400, input);
    skep_aws_reply_is_transient(reply);
    skep_aws_reply_wants_credentials(reply);
    g_autoptr(GError) failure = NULL;
    skep_aws_reply_fail(reply, &failure);
    g_assert(failure && g_utf8_validate(failure->message, -1, NULL));
    g_autofree char *code = skep_aws_reply_code(reply);
    return *code;
}

bool fuzz_notification(const GString *input, GError **error)
{
    g_autoptr(SkepChanges) changes = skep_changes_new();
    return skep_notification_parse(input->str, changes, error);
}
