#include "server/places.h"

#include <errno.h>
#include <sys/stat.h>

#include "common/location.h"
#include "common/log.h"

char *skep_data_directory(const SkepSettings *settings)
{
    const char *given = skep_settings_text(settings, "data-dir");
    return given ? g_canonicalize_filename(given, NULL) : g_build_filename(g_get_user_data_dir(), "skep", NULL);
}

bool skep_data_directory_protect(const char *path, GError **error)
{
    const mode_t for_others = S_IRWXG | S_IRWXO;
    struct stat directory;
    if (g_mkdir_with_parents(path, S_IRWXU) != 0 || stat(path, &directory) != 0)
        return skep_fail(error, SKEP_ERROR_IO, "cannot make %s: %s; give a --data-dir that this user may write", path,
                         g_strerror(errno));
    if (!(directory.st_mode & for_others))
        return true;
    /* What skep keeps inside is private by itself, so neither of these need stop it. */
    if (directory.st_mode & S_ISVTX)
        skep_log_warning("the data directory is shared by design, as /tmp is; give skep its own", "directory", path);
    else if (chmod(path, directory.st_mode & ALLPERMS & ~for_others) != 0)
        skep_log_warning("cannot close the data directory to other users", "directory", path, "error",
                         g_strerror(errno));
    else
        skep_log_info("closed the data directory to other users", "directory", path);
    return true;
}

char *skep_places_warehouse(const SkepSettings *settings, GError **error)
{
    const char *given = skep_settings_text(settings, "warehouse");
    g_autofree char *home = skep_data_directory(settings);
    g_autofree char *usual = g_build_filename(home, "warehouse", NULL);
    char *warehouse = skep_location_from_argument(given ? given : usual, error);
    if (!warehouse)
        g_prefix_error(error, "--warehouse: ");
    return warehouse;
}

GStrv skep_places_listed(const SkepSettings *settings, const char *name, GError **error)
{
    g_autoptr(GStrvBuilder) locations = g_strv_builder_new();
    for (const char *const *given = skep_settings_list(settings, name); *given; given++) {
        g_autofree char *location = skep_location_from_argument(*given, error);
        if (!location) {
            g_prefix_error(error, "--%s: ", name);
            return NULL;
        }
        g_strv_builder_add(locations, location);
    }
    return g_strv_builder_end(locations);
}
