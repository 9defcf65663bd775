/* Locations as Hive writes them: `file:/a/b`, `s3://bucket/a`. They are not URL-encoded, so a space and `%20` are
 * different directories. */
#pragma once

#include "common/error.h"

/* A bare absolute path gains `file:`; `.`, `..`, doubled and trailing slashes go. `s3a:` keeps its spelling, and a
 * location of an unknown scheme stays as given. A relative path fails with INVALID_INPUT. As in Hadoop, only a top
 * ends in a slash: `file:/`, `s3://bucket/`. */
char *skep_location_normalise(const char *text, GError **error);

/* The same for what a person types, where a relative path starts at the current directory. */
char *skep_location_from_argument(const char *text, GError **error);

/* The rest take normalised locations. */

char *skep_location_join(const char *directory, const char *relative);

/* What every location below `directory` starts with: it ends in one slash. */
char *skep_location_prefix(const char *directory);

/* NULL at the top of a file system or bucket. */
char *skep_location_parent(const char *location);

/* One spelling for one place: `s3a:` and `s3n:` become `s3:`. */
char *skep_location_place(const char *location);

/* Lends the part of `location` below `directory`: "" if they are one place, NULL if it lies elsewhere. */
const char *skep_location_below(const char *location, const char *directory);

/* Lends the path of a `file:` location; NULL for any other. */
const char *skep_location_local_path(const char *location);

/* Lends the key of an S3 location, "" at the top of the bucket; NULL for any other. `out_bucket` may be NULL. */
const char *skep_location_s3_key(const char *location, char **out_bucket);
