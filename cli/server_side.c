#include "cli/server_side.h"

#include "cli/client.h"
#include "server/transfer/compare.h"

typedef struct {
    SkepHome home;
    const SkepSettings *settings;
    SkepWebClient *web;
    size_t max_body;
} Server;

/* Takes `body`. */
static json_t *post(gpointer self, const char *path, json_t *body, GError **error)
{
    const Server *server = self;
    g_autoptr(json_t) request = body;
    if (json_dumpb(request, NULL, 0, JSON_COMPACT) > server->max_body)
        return skep_fail_null(error, SKEP_ERROR_LIMIT, "it is larger than the server's max-body");
    return skep_client_call_on(server->web, server->settings, "POST", path, request, error);
}

static json_t *about(const SkepShelf *shelf)
{
    return json_pack("{s:s, s:s*, s:s*, s:s*, s:o*}", "kind", skep_kinds[shelf->kind].name, "catalog",
                     shelf->in.catalog, "database", shelf->in.database, "table", shelf->in.table, "referring",
                     shelf->referring ? json_true() : NULL);
}

static json_t *with_keys(json_t *body, const SkepNames *keys)
{
    if (keys)
        json_object_set_new(body, "keys", skep_json_from_strings(keys));
    return body;
}

static json_t *read_records(SkepSide *self, json_t *body, GError **error)
{
    g_autoptr(json_t) reply = post(self, "/transfer/read", body, error);
    return reply ? json_incref(skep_records_unpack(reply)) : NULL;
}

static json_t *get(SkepSide *self, const SkepShelf *shelf, const SkepNames *keys, GError **error)
{
    if (keys && keys->len == 0)
        return json_object();
    return read_records(self, with_keys(about(shelf), skep_kinds[shelf->kind].batch ? keys : NULL), error);
}

static char *greatest_key(json_t *records)
{
    const char *greatest = NULL;
    const char *key;
    json_t *record;
    json_object_foreach (records, key, record)
        greatest = g_strcmp0(key, greatest) > 0 ? key : greatest;
    return g_strdup(greatest);
}

static bool each(SkepSide *self, const SkepShelf *shelf, SkepRecordsFunc visit, gpointer data, GError **error)
{
    g_autofree char *after = NULL;
    for (bool more = true; more;) {
        json_t *body = about(shelf);
        skep_json_set_text(body, "after", after);
        g_autoptr(json_t) records = read_records(self, body, error);
        if (!records)
            return false;
        more = json_object_size(records) >= skep_kinds[shelf->kind].batch;
        g_free(after);
        after = greatest_key(records);
        if (after && !visit(records, data, error))
            return false;
    }
    return true;
}

static bool count(SkepSide *self, const SkepShelf *shelf, gint64 *out_count, GError **error)
{
    g_autoptr(json_t) reply = post(self, "/transfer/count", about(shelf), error);
    *out_count = skep_json_integer(reply, "count");
    return reply != NULL;
}

/* What the catalog fills in or keeps when it is not given. */
static void adapt(G_GNUC_UNUSED SkepSide *self, SkepKind kind, G_GNUC_UNUSED const char *key, json_t *record,
                  const json_t *stored)
{
    static const char *const kept[] = {"managed_location", "owner", "owner_type"};
    if (kind == SKEP_KIND_DATABASE || kind == SKEP_KIND_PARTITION)
        skep_record_adopt(record, stored, "location");
    for (size_t i = 0; kind == SKEP_KIND_DATABASE && i < G_N_ELEMENTS(kept); i++)
        skep_record_adopt(record, stored, kept[i]);
}

/* Takes `stored`, which may be NULL. */
static bool write_records(SkepSide *self, const SkepShelf *shelf, json_t *records, json_t *stored, GError **error)
{
    json_t *body = about(shelf);
    json_object_update_new(body, skep_records_pack(records));
    json_object_set_new(body, "stored", stored);
    g_autoptr(json_t) reply = post(self, "/transfer/write", body, error);
    const char *refusal = skep_json_text(reply, "refusal");
    if (refusal)
        return skep_fail(
            error, json_is_true(json_object_get(reply, "conflict")) ? SKEP_ERROR_CONFLICT : SKEP_ERROR_INVALID_OBJECT,
            "%s", refusal);
    return reply != NULL;
}

static bool add(SkepSide *self, const SkepShelf *shelf, json_t *records, GError **error)
{
    return write_records(self, shelf, records, NULL, error);
}

static bool change(SkepSide *self, const SkepShelf *shelf, const char *key, json_t *record, const json_t *stored,
                   GError **error)
{
    g_autoptr(json_t) records = json_pack("{s:O*}", key, record);
    const char *stamp = skep_json_text(stored, SKEP_RECORD_STAMP);
    return write_records(
        self, shelf, records,
        stamp ? json_pack("{s:{s:s}}", key, SKEP_RECORD_STAMP, stamp) : json_pack("{s:O}", key, stored), error);
}

static json_t *get_marks(SkepHome *self, const char *scope, SkepKind kind, const SkepNames *keys, GError **error)
{
    json_t *body = with_keys(json_pack("{s:s, s:s}", "scope", scope, "kind", skep_kinds[kind].name), keys);
    g_autoptr(json_t) reply = post(self, "/transfer/read-marks", body, error);
    return reply ? json_incref(skep_json_ensure_object(reply, "marks")) : NULL;
}

static bool put_marks(SkepHome *self, const char *scope, SkepKind kind, json_t *marks, GError **error)
{
    json_t *body = json_pack("{s:s, s:s, s:O*}", "scope", scope, "kind", skep_kinds[kind].name, "marks", marks);
    g_autoptr(json_t) reply = post(self, "/transfer/write-marks", body, error);
    return reply != NULL;
}

static void server_free(SkepSide *self)
{
    Server *server = (Server *)self;
    skep_web_client_free(server->web);
    g_strfreev(server->home.roots);
    g_free(server);
}

SkepHome *skep_server_side_open(const SkepSettings *settings, GError **error)
{
    g_autoptr(SkepWebClient) web = skep_web_client_new();
    g_autoptr(json_t) facts = skep_client_call_on(web, settings, "GET", "/transfer", NULL, error);
    if (!facts)
        return NULL;
    Server *server = g_new(Server, 1);
    *server = (Server){
        .home = {.side = {.name = "skep",
                          .get = get,
                          .each = each,
                          .count = count,
                          .adapt = adapt,
                          .add = add,
                          .change = change,
                          .free = server_free},
                 .roots = skep_json_to_strv(json_object_get(facts, "warehouse_roots")),
                 .get_marks = get_marks,
                 .put_marks = put_marks},
        .settings = settings,
        .web = g_steal_pointer(&web),
        .max_body = skep_json_integer(facts, "max_body"),
    };
    return &server->home;
}
