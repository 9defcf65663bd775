/* A backup's envelope: its heading, its lines, and the checksum in its last line. Private to the backup. */
#pragma once

#include <gnutls/crypto.h>

#include "common/scratch_file.h"

/* What starts the lines that are not rows. */
#define SKEP_BACKUP_COLUMNS "#columns\t"
#define SKEP_BACKUP_SEQUENCE "#sequence\t"

/* A file being either written or read. */
typedef struct {
    FILE *file;
    gnutls_hash_hd_t hash; /* of the lines so far */
    GString *line;         /* the one read last, with its line feed */
    gint64 line_number;
    gint64 schema;
} SkepBackupLines;

void skep_backup_lines_free(SkepBackupLines *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepBackupLines, skep_backup_lines_free)

/* Writes the heading. `file` is a scratch file, whose failures show in ferror(). */
SkepBackupLines *skep_backup_lines_create(FILE *file, gint64 schema, GError **error);
void skep_backup_lines_write(SkepBackupLines *lines, const char *bytes, size_t size);
void skep_backup_lines_print(SkepBackupLines *lines, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Writes the last line, without which no reader takes the file, and rewinds. */
bool skep_backup_lines_seal(SkepBackupLines *lines, GError **error);

/* Reads the heading, and refuses what is no backup or comes from a newer skep. */
SkepBackupLines *skep_backup_lines_open(FILE *file, GError **error);

/* Reads the next line. `*out_more` turns false at the last one, provided that its checksum holds. */
bool skep_backup_lines_next(SkepBackupLines *lines, bool *out_more, GError **error);

/* Sets `error` to DAMAGED, naming the line read last, and is false. */
bool skep_backup_lines_fail(const SkepBackupLines *lines, const char *cause, GError **error);
