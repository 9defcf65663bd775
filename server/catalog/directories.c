/* Looking for and making the directories of new tables and partitions. */
#include "common/location.h"
#include "common/log.h"
#include "server/catalog/files.h"
#include "server/catalog/internal.h"
#include "server/catalog/quick_statistics.h"

SkepDirectories skep_directories_for(SkepCatalog *catalog, const SkepTable *table)
{
    return (SkepDirectories){
        .storage = catalog->options.storage,
        .external = !skep_table_is_managed(table),
        .absent = g_ptr_array_new(),
    };
}

void skep_directories_clear(SkepDirectories *directories)
{
    g_clear_pointer(&directories->absent, g_ptr_array_unref);
}

bool skep_directories_need(SkepDirectories *directories, const char *location, SkepParams *statistics, GError **error)
{
    if (!location || !skep_storage_supports(location))
        return true;
    if (statistics && skep_quick_statistics_present(statistics))
        statistics = NULL;

    /* An external table in a bucket gets no marker, so it needs no access to the bucket at all. */
    bool optional = directories->external && !skep_location_local_path(location);
    if (optional && (!statistics || directories->unreachable))
        return true;

    g_autoptr(GError) failure = NULL;
    SkepEntry entry;
    if (!skep_storage_stat(directories->storage, location, &entry, NULL, &failure)) {
        /* Nor need the server's user be let into the folder of an external table. */
        if (!optional && !(directories->external && skep_error_is(failure, SKEP_ERROR_DENIED))) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        if (!directories->unreachable)
            skep_log_warning("files not counted", "location", location, "cause", failure->message);
        directories->unreachable = true;
        return true;
    }
    if (entry.kind == SKEP_ENTRY_FILE)
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "%s is not a directory", location);
    if (entry.kind == SKEP_ENTRY_ABSENT && !optional)
        g_ptr_array_add(directories->absent, (char *)location);
    if (entry.kind == SKEP_ENTRY_DIRECTORY && statistics)
        skep_quick_statistics_count(directories->storage, location, statistics, false);
    return true;
}

bool skep_directories_make(SkepDirectories *directories, GError **error)
{
    for (unsigned i = 0; i < directories->absent->len; i++) {
        if (skep_storage_make_directory(directories->storage, directories->absent->pdata[i], NULL, error))
            continue;
        while (i-- > 0)
            (void)skep_storage_remove_if_empty(directories->storage, directories->absent->pdata[i], NULL, NULL);
        return false;
    }
    return true;
}

static bool note_presence(G_GNUC_UNUSED const SkepEntry *entry, gpointer present)
{
    *(bool *)present = true;
    return false;
}

bool skep_files_present(SkepCatalog *catalog, const char *location, bool *out_present, GError **error)
{
    g_autofree char *place = skep_place_of(location);
    *out_present = true; /* what cannot be looked at may hold anything */
    if (!place || !skep_storage_supports(place))
        return true;

    SkepEntry entry;
    if (!skep_storage_stat(catalog->options.storage, place, &entry, NULL, error))
        return false;
    *out_present = entry.kind == SKEP_ENTRY_FILE;
    return entry.kind != SKEP_ENTRY_DIRECTORY || skep_storage_list(catalog->options.storage, place, SKEP_LIST_CHILDREN,
                                                                   note_presence, out_present, NULL, error);
}
