/* `skep import` and `skep export` when the other side is a live metastore. */
#pragma once

#include "common/settings.h"

/* Whether an operand names a metastore rather than a file. */
bool skep_migration_names_metastore(const char *operand);

/* Copies or compares as the settings say, and prints the report. Objects that failed, conflict or differ are CONFLICT.
 */
bool skep_migration_import(const SkepSettings *settings, const char *source, GError **error);
bool skep_migration_export(const SkepSettings *settings, const char *target, GError **error);

/* For a backup, which is always whole: fails with INVALID_INPUT for any flag but a client's and those of `taken`. */
bool skep_migration_refuse_flags(const SkepSettings *settings, const char *const *taken, GError **error);
