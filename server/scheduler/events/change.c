#include "server/scheduler/events/change.h"

#include <string.h>

#include "common/hash.h"
#include "crawler/folder.h"
#include "crawler/formats/format.h"

SkepChanges *skep_changes_new(void)
{
    return g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, NULL);
}

void skep_changes_add(SkepChanges *changes, const char *location, SkepChangeKind kind)
{
    if (kind == SKEP_CHANGE_FOLDER || !g_hash_table_contains(changes, location))
        g_hash_table_insert(changes, g_strdup(location), GINT_TO_POINTER(kind));
}

static bool is_marker(const char *name, size_t length)
{
    for (unsigned i = 0; skep_formats[i]; i++) {
        const char *marker = skep_formats[i]->marker;
        if (marker && strlen(marker) == length && memcmp(marker, name, length) == 0)
            return true;
    }
    return false;
}

bool skep_change_matters(const char *path)
{
    while ((path = skep_path_find_hidden(path))) {
        const size_t length = strcspn(path, "/");
        if (!is_marker(path, length))
            return false;
        path += length + (path[length] == '/');
    }
    return true;
}

bool skep_change_is_in_log(const char *path)
{
    for (const char *slash; (slash = strchr(path, '/')); path = slash + 1) {
        if (is_marker(path, (size_t)(slash - path)))
            return true;
    }
    return false;
}
