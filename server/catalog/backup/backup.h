/* The whole catalog as a file, and back. docs/backup.md gives the format and the rules. */
#pragma once

#include "common/scratch_file.h"
#include "server/catalog/catalog.h"

/* Writes one snapshot to a scratch file. It takes admin rights, since parameters may hold secrets. */
bool skep_backup_export(SkepCatalog *catalog, const SkepActor *actor, bool with_credentials, FILE *out, GError **error);

/* Restores a seekable file into an empty catalog, all or nothing; with `dry_run`, nothing. Returns {"rows": {TABLE:
 * COUNT}, "credentials": whether the file has them, "credentials_skipped": COUNT, "renumbered": BOOLEAN}. */
json_t *skep_backup_import(SkepCatalog *catalog, const SkepActor *actor, FILE *in, bool dry_run, GError **error);

/* Reads to the end, and fails unless the file is whole and this skep can restore it. Needs no database. */
bool skep_backup_verify(FILE *in, GError **error);
