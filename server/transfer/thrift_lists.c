/* Going through what a Hive Metastore lists, which need not be what it returns by name. */
#include "server/transfer/thrift_side.h"

/* `missed` has the names that were listed and then not returned. Those that are still listed were not just dropped. */
static bool visit_missed(SkepSide *self, const SkepShelf *shelf, const json_t *missed, SkepRecordsFunc visit,
                         gpointer data, GError **error)
{
    g_autoptr(SkepNames) names = skep_thrift_side_list(self, shelf, error);
    for (unsigned i = 0; names && i < names->len; i++) {
        const char *name = names->pdata[i];
        if (!json_object_get(missed, name))
            continue;
        g_autoptr(json_t) records = self->get(self, shelf, &(SkepNames){names->pdata + i, 1}, error);
        if (!records)
            return false;
        g_autofree char *key = shelf->kind == SKEP_KIND_PARTITION ? g_strdup(name) : g_utf8_strdown(name, -1);
        if (json_object_size(records) == 0)
            skep_records_flag(records, key, SKEP_RECORD_UNREADABLE, "it is listed, but not returned by name");
        /* One whose key is spelt otherwise than its name did come the first time. */
        bool has_come = json_object_get(json_object_get(missed, name), json_object_iter_key(json_object_iter(records)));
        if (!has_come && !visit(records, data, error))
            return false;
    }
    return names != NULL;
}

/* Gives each of `names` that `records` may lack the keys that came under no listed name. */
static void note_missed(json_t *missed, const SkepNames *names, json_t *records)
{
    g_autoptr(json_t) came = json_object();
    const char *key;
    json_t *record;
    json_object_foreach (records, key, record)
        json_object_set_new(came, key, json_true());
    for (unsigned i = 0; i < names->len; i++) {
        if (json_object_del(came, names->pdata[i]) != 0)
            json_object_set(missed, names->pdata[i], came);
    }
}

bool skep_thrift_side_each(SkepSide *self, const SkepShelf *shelf, SkepRecordsFunc visit, gpointer data, GError **error)
{
    g_autoptr(SkepNames) names = skep_thrift_side_list(self, shelf, error);
    g_autoptr(json_t) missed = json_object();
    const unsigned batch = MAX(skep_kinds[shelf->kind].batch, 1);
    for (unsigned first = 0; names && first < names->len; first += batch) {
        const SkepNames some = {names->pdata + first, MIN(batch, names->len - first)};
        g_autoptr(json_t) records = self->get(self, shelf, &some, error);
        if (records && json_object_size(records) < some.len)
            note_missed(missed, &some, records);
        if (!records || !visit(records, data, error))
            return false;
    }
    return names && (json_object_size(missed) == 0 || visit_missed(self, shelf, missed, visit, data, error));
}

bool skep_thrift_side_count(SkepSide *self, const SkepShelf *shelf, gint64 *out_count, GError **error)
{
    g_autoptr(SkepNames) names = skep_thrift_side_list(self, shelf, error);
    *out_count = names ? names->len : 0;
    return names != NULL;
}
