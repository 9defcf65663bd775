#include "server/catalog/quick_statistics.h"

#include <string.h>

#include "common/location.h"
#include "common/log.h"
#include "common/model.h"

#define FILES "numFiles"
#define BYTES "totalSize"

bool skep_quick_statistics_present(const SkepParams *parameters)
{
    return skep_params_get(parameters, FILES) && skep_params_get(parameters, BYTES);
}

bool skep_quick_statistics_current(const SkepParams *given, const SkepParams *stored)
{
    return skep_quick_statistics_present(given) &&
           g_strcmp0(skep_params_get(given, FILES), skep_params_get(stored, FILES)) == 0 &&
           g_strcmp0(skep_params_get(given, BYTES), skep_params_get(stored, BYTES)) == 0;
}

static void mark_accurate(SkepParams *parameters)
{
    const char *stored = skep_params_get(parameters, SKEP_STATS_ACCURATE);
    g_autoptr(json_t) state = stored ? json_loads(stored, 0, NULL) : NULL;
    if (!json_is_object(state)) {
        json_decref(state);
        state = json_object();
    }
    skep_json_set_text(state, "BASIC_STATS", "true");
    g_autofree char *text = skep_json_dump(state);
    skep_params_set(parameters, SKEP_STATS_ACCURATE, text);
}

typedef struct {
    gint64 files;
    gint64 bytes;
} Totals;

static bool count_file(const SkepEntry *entry, gpointer data)
{
    const char *path = entry->path;
    if (*path != '_' && *path != '.' && !strstr(path, "/_") && !strstr(path, "/.")) {
        Totals *totals = data;
        totals->files++;
        totals->bytes += entry->size;
    }
    return true;
}

void skep_quick_statistics_count(SkepStorage *storage, const char *location, SkepParams *parameters, bool from_task)
{
    g_autofree char *place = location ? skep_location_normalise(location, NULL) : NULL;
    if (!place || !skep_storage_supports(place))
        return;

    Totals totals = {0};
    g_autoptr(GError) error = NULL;
    if (!skep_storage_list(storage, place, SKEP_LIST_FILES, count_file, &totals, NULL, &error)) {
        SkepEntry entry;
        if (!skep_error_is(error, SKEP_ERROR_NOT_FOUND) || !skep_storage_stat(storage, place, &entry, NULL, NULL) ||
            entry.kind != SKEP_ENTRY_ABSENT) {
            skep_log_debug("files not counted", "location", location, "cause", error->message);
            return;
        }
    }
    skep_params_set_integer(parameters, FILES, totals.files);
    skep_params_set_integer(parameters, BYTES, totals.bytes);
    if (from_task)
        mark_accurate(parameters);
    else
        skep_params_set(parameters, SKEP_STATS_ACCURATE, NULL);
}

void skep_quick_statistics_zero(SkepParams *parameters)
{
    const char *const counts[] = {FILES, BYTES, "numRows", "rawDataSize"};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        skep_params_set(parameters, counts[i], "0");
    skep_params_set(parameters, SKEP_STATS_ACCURATE, NULL);
    mark_accurate(parameters);
}
