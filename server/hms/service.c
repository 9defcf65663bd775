/* Finds a message's method, runs it, and wraps its result. Everything inside is binary; compact is rewritten here. */
#include "server/hms/service.h"

#include "common/clock.h"
#include "common/hash.h"
#include "common/log.h"
#include "server/access/withhold.h"
#include "server/hms/exceptions.h"

/* Once decoded. Such a call is served whatever others hold. */
#define SMALL_CALL ((size_t)1 << 20)

typedef struct {
    const SkepHmsMethod *method; /* NULL if refused */
    const char *refused_feature;
    SkepMeter *meter;
} Route;

struct SkepHms {
    SkepCatalog *catalog;
    SkepMetrics *metrics;
    GHashTable *routes; /* of Route, by method name */
    Route unknown;
    gint64 start_time;
    int connections;
    SkepThriftRoom room;
};

void skep_hms_count_connections(SkepHms *hms, int change)
{
    g_atomic_int_add(&hms->connections, change);
}

static void collect_metrics(SkepMetricsPage *page, gpointer data)
{
    SkepHms *hms = data;
    skep_metrics_family(page, "skep_thrift_connections", "gauge", "Open connections to the Thrift port.");
    skep_metrics_sample(page, g_atomic_int_get(&hms->connections), NULL);
}

static void add_route(SkepHms *hms, const char *name, Route route)
{
    route.meter = skep_metrics_meter(hms->metrics, "thrift", name);
    bool is_new = g_hash_table_insert(hms->routes, g_strdup(name), g_memdup2(&route, sizeof route));
    g_assert(is_new);
}

SkepHms *skep_hms_new(SkepCatalog *catalog, SkepMetrics *metrics)
{
    SkepHms *hms = g_new(SkepHms, 1);
    *hms = (SkepHms){.catalog = catalog,
                     .metrics = metrics,
                     .routes = g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, g_free),
                     .unknown.meter = skep_metrics_meter(metrics, "thrift", "unknown"),
                     .start_time = skep_now(),
                     .room = {.most_each = SKEP_THRIFT_MAX_DECODED,
                              .free_each = SMALL_CALL,
                              .most_lent = 2 * SKEP_THRIFT_MAX_DECODED}};
    for (const SkepHmsArea *const *area = skep_hms_areas; *area; area++)
        for (const SkepHmsMethod *method = (*area)->methods; method->name; method++)
            add_route(hms, method->name, (Route){.method = method});
    for (const SkepHmsRefusal *refusal = skep_hms_refusals; refusal->feature; refusal++) {
        g_auto(GStrv) names = g_strsplit(refusal->methods, " ", -1);
        for (char **name = names; *name; name++)
            add_route(hms, *name, (Route){.refused_feature = refusal->feature});
    }
    skep_metrics_add_collector(metrics, collect_metrics, hms);
    return hms;
}

void skep_hms_free(SkepHms *hms)
{
    g_hash_table_unref(hms->routes);
    g_free(hms);
}

gint64 skep_hms_start_time(const SkepHms *hms)
{
    return hms->start_time;
}

SkepMetrics *skep_hms_metrics(const SkepHms *hms)
{
    return hms->metrics;
}

void skep_hms_peer_clear(SkepHmsPeer *peer)
{
    g_clear_pointer(&peer->user, g_free);
    g_clear_pointer(&peer->login, g_free);
    g_clear_pointer(&peer->settings, g_hash_table_unref);
}

static SkepSpool *begin_reply(const SkepThriftHeader *request, SkepThriftMessageKind kind)
{
    SkepSpool *reply = skep_spool_new();
    SkepThriftHeader header = *request;
    header.kind = kind;
    if (header.framed)
        skep_spool_reserve_i32(reply);
    skep_thrift_put_header(skep_spool_out(reply), &header);
    return reply;
}

static bool end_reply(SkepSpool *reply, const SkepThriftHeader *request, GError **error)
{
    if (request->framed) {
        guint64 size = skep_spool_size(reply) - SKEP_THRIFT_FRAME_HEADER;
        if (size > G_MAXINT32)
            return skep_fail(error, SKEP_ERROR_LIMIT,
                             "the reply is too large for a Thrift frame; ask for less at once");
        skep_spool_fill_i32(reply, 0, (guint32)size);
    }
    return skep_spool_finish(reply, error);
}

static const SkepThriftEncoding *encoding_of(const SkepThriftHeader *request)
{
    return request->protocol == SKEP_THRIFT_COMPACT ? &skep_thrift_compact_encoding : &skep_thrift_binary_encoding;
}

/* For a binary struct too small for anything to go wrong. */
static SkepSpool *small_reply(const SkepThriftHeader *request, SkepThriftMessageKind kind, const GString *body)
{
    SkepSpool *reply = begin_reply(request, kind);
    skep_thrift_transcode(skep_thrift_cursor(SKEP_THRIFT_BINARY, body->str, body->len), encoding_of(request),
                          skep_spool_out(reply), NULL);
    end_reply(reply, request, NULL);
    return reply;
}

SkepSpool *skep_hms_failure(const SkepThriftHeader *request, SkepThriftFailure failure, const char *text)
{
    g_autoptr(GString) body = g_string_new(NULL);
    skep_thrift_put_failure(body, failure, text);
    return small_reply(request, SKEP_THRIFT_EXCEPTION, body);
}

static bool append_rewritten(SkepSpool *reply, SkepSpool *binary, const SkepThriftHeader *request, bool withheld,
                             GError **error)
{
    SkepThriftWalker walker = {.encoding = encoding_of(request), .out = skep_spool_out(reply)};
    g_autoptr(SkepWithholder) withholder = withheld ? skep_withholder_new() : NULL;
    if (withholder)
        skep_withhold_in_walk(withholder, &walker);
    g_autoptr(GString) pending = g_string_new(NULL);
    for (;;) {
        size_t size;
        const char *bytes = skep_spool_peek(binary, &size, error);
        if (!bytes)
            return false;
        g_string_append_len(pending, bytes, (gssize)size);
        skep_spool_consume(binary, size);

        SkepThriftCursor in = skep_thrift_cursor(SKEP_THRIFT_BINARY, pending->str, pending->len);
        if (skep_thrift_walk(&walker, &in))
            return true;
        if (in.fault != SKEP_THRIFT_TRUNCATED || !size)
            return skep_thrift_check(&in, error);
        g_string_erase(pending, 0, (const char *)in.at - pending->str);
        skep_spool_settle(reply);
    }
}

static SkepSpool *run(SkepHmsCall *call, const SkepHmsMethod *method, const SkepThriftScanner *scanner,
                      const char *message, GError **error)
{
    SkepThriftCursor in =
        skep_thrift_cursor(scanner->header.protocol, message + scanner->body, scanner->size - scanner->body);
    g_auto(SkepThriftLoan) loan = {.room = &call->hms->room};
    g_autoptr(ThriftStruct) args = skep_thrift_decode_within(method->args_type(), in, &loan, error);
    if (!args)
        return NULL;

    bool rewrites = scanner->header.protocol == SKEP_THRIFT_COMPACT || call->peer->withheld;
    g_autoptr(SkepSpool) reply = begin_reply(&scanner->header, SKEP_THRIFT_REPLY);
    g_autoptr(SkepSpool) binary = rewrites ? skep_spool_new() : NULL;
    call->reply = rewrites ? binary : reply;
    call->out = skep_spool_out(call->reply);
    if (!method->handler(call, args, error))
        return NULL;
    skep_thrift_put_stop(call->out);

    if (rewrites && !(skep_spool_finish(binary, error) &&
                      append_rewritten(reply, binary, &scanner->header, call->peer->withheld, error)))
        return NULL;
    return end_reply(reply, &scanner->header, error) ? g_steal_pointer(&reply) : NULL;
}

static void log_failure(const SkepHmsCall *call, const SkepHmsMethod *method, const GError *error)
{
    bool is_ours = error->domain != SKEP_ERROR || error->code == SKEP_ERROR_INTERNAL || error->code == SKEP_ERROR_IO ||
                   error->code == SKEP_ERROR_UNAVAILABLE;
    skep_log(is_ours ? SKEP_LOG_WARNING : SKEP_LOG_DEBUG, "thrift call failed", "method", method->name, "user",
             call->actor.name, "error", error->message);
}

static SkepSpool *call_method(SkepHms *hms, SkepHmsPeer *peer, const SkepHmsMethod *method,
                              const SkepThriftScanner *scanner, const char *message, bool *out_failed)
{
    SkepHmsCall call = {
        .hms = hms,
        .catalog = hms->catalog,
        .actor = {.name = peer->login ? peer->login : peer->user,
                  .via = "thrift",
                  .read_only = peer->read_only,
                  .hive_rules = true},
        .peer = peer,
    };
    g_autoptr(GError) error = NULL;
    SkepSpool *reply = run(&call, method, scanner, message, &error);
    g_clear_pointer(&call.kept, g_ptr_array_unref);
    *out_failed = !reply;
    if (reply)
        return reply;

    log_failure(&call, method, error);
    g_autoptr(GString) result = g_string_new(NULL);
    if (method->result_type && skep_hms_put_exception(result, &call, method, error))
        return small_reply(&scanner->header, SKEP_THRIFT_REPLY, result);
    return skep_hms_failure(&scanner->header, SKEP_THRIFT_INTERNAL_ERROR, error->message);
}

/* Clients match the words for an unknown method, and Hive's do not retry this kind of failure. */
static SkepSpool *refuse(const Route *route, const SkepThriftHeader *request)
{
    g_autofree char *text = route->refused_feature
                                ? g_strdup_printf("%s: skep does not support %s", request->name, route->refused_feature)
                                : g_strdup_printf("Invalid method name: '%s'", request->name);
    skep_log_debug("thrift call refused", "error", text);
    return skep_hms_failure(request, SKEP_THRIFT_UNKNOWN_METHOD, text);
}

SkepSpool *skep_hms_answer(SkepHms *hms, SkepHmsPeer *peer, const SkepThriftScanner *scanner, const char *message)
{
    const SkepThriftHeader *request = &scanner->header;
    if (request->kind != SKEP_THRIFT_CALL && request->kind != SKEP_THRIFT_ONEWAY)
        return skep_hms_failure(request, SKEP_THRIFT_INVALID_MESSAGE_TYPE, "the Thrift message is not a call");

    gint64 started = g_get_monotonic_time();
    const Route *route = g_hash_table_lookup(hms->routes, request->name);
    if (!route)
        route = &hms->unknown;
    bool failed = true;
    SkepSpool *reply =
        route->method ? call_method(hms, peer, route->method, scanner, message, &failed) : refuse(route, request);
    skep_meter_record(route->meter, started, failed);

    /* Older clients mark one-way calls as ordinary ones. */
    if (request->kind == SKEP_THRIFT_ONEWAY || (route->method && !route->method->result_type)) {
        skep_spool_free(reply);
        reply = skep_spool_new();
        skep_spool_finish(reply, NULL);
    }
    return reply;
}

SkepSpool *skep_hms_answer_http(SkepHms *hms, SkepHmsPeer *peer, const void *body, size_t size, GError **error)
{
    SkepThriftScanner scanner = {.limit = SKEP_HMS_MAX_MESSAGE};
    if (!skep_thrift_scan(&scanner, body, size, error))
        return NULL;
    if (!size || scanner.size != size)
        return skep_fail_null(error, SKEP_ERROR_DAMAGED, "the body must be exactly one Thrift message");
    return skep_hms_answer(hms, peer, &scanner, body);
}
