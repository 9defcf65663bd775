/* Where the settings put a server's files. A location that makes no sense is INVALID_INPUT, and names its flag. */
#pragma once

#include "common/settings.h"

/* The absolute path of the data directory. */
char *skep_data_directory(const SkepSettings *settings);

/* Makes the data directory, or closes it to other users. */
bool skep_data_directory_protect(const char *path, GError **error);

/* The warehouse's location. */
char *skep_places_warehouse(const SkepSettings *settings, GError **error);

/* The values of a setting that lists locations, normalised. */
GStrv skep_places_listed(const SkepSettings *settings, const char *name, GError **error);
