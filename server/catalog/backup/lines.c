#include "server/catalog/backup/lines.h"

#include <errno.h>
#include <string.h>

#include "common/text.h"
#include "common/version.h"
#include "server/catalog/backup/backup.h"
#include "server/catalog/migrate.h"

#define MAGIC "#skep-backup\t"
#define SCHEMA "#schema\t"
#define MADE "#made\t"
#define END "#end\t"

enum {
    FORMAT = 1,
    SHA256_BYTES = 32,
    LONGEST_HEADING = 256,
    LONGEST_ROW = 1024 * 1024 * 1024, /* PostgreSQL's own limit */
};

static SkepBackupLines *lines_new(FILE *file, GError **error)
{
    gnutls_hash_hd_t hash = NULL;
    int code = gnutls_hash_init(&hash, GNUTLS_DIG_SHA256);
    if (code < 0)
        return skep_fail_null(error, SKEP_ERROR_INTERNAL, "cannot start SHA-256: %s", gnutls_strerror(code));
    SkepBackupLines *lines = g_new(SkepBackupLines, 1);
    *lines = (SkepBackupLines){.file = file, .hash = hash, .line = g_string_new(NULL)};
    return lines;
}

void skep_backup_lines_free(SkepBackupLines *lines)
{
    gnutls_hash_deinit(lines->hash, NULL);
    g_string_free(lines->line, true);
    g_free(lines);
}

static char *end_line(SkepBackupLines *lines)
{
    guint8 digest[SHA256_BYTES];
    gnutls_hash_output(lines->hash, digest);
    GString *line = g_string_new(END);
    for (size_t i = 0; i < sizeof digest; i++)
        g_string_append_printf(line, "%02x", digest[i]);
    return g_string_free(g_string_append_c(line, '\n'), false);
}

SkepBackupLines *skep_backup_lines_create(FILE *file, gint64 schema, GError **error)
{
    SkepBackupLines *lines = lines_new(file, error);
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%FT%TZ");
    if (lines)
        skep_backup_lines_print(lines, MAGIC "%d\n" SCHEMA "%" G_GINT64_FORMAT "\n" MADE "%s\t" SKEP_VERSION "\n",
                                FORMAT, schema, time);
    return lines;
}

void skep_backup_lines_write(SkepBackupLines *lines, const char *bytes, size_t size)
{
    gnutls_hash(lines->hash, bytes, size);
    fwrite(bytes, 1, size, lines->file);
}

void skep_backup_lines_print(SkepBackupLines *lines, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_string_vprintf(lines->line, format, values);
    va_end(values);
    skep_backup_lines_write(lines, lines->line->str, lines->line->len);
}

bool skep_backup_lines_seal(SkepBackupLines *lines, GError **error)
{
    g_autofree char *end = end_line(lines);
    fputs(end, lines->file);
    return skep_scratch_file_rewind(lines->file, error);
}

bool skep_backup_lines_fail(const SkepBackupLines *lines, const char *cause, GError **error)
{
    return skep_fail(error, SKEP_ERROR_DAMAGED, "the backup is damaged at line %" G_GINT64_FORMAT ": %s",
                     lines->line_number, cause);
}

/* Reads as far as a line feed, a NUL, the limit or the end of the file. A row's own carriage returns are escaped, so
 * one before the line feed was added on the way, and is dropped. */
static bool read_line(SkepBackupLines *lines, size_t limit, GError **error)
{
    GString *line = g_string_truncate(lines->line, 0);
    lines->line_number++;
    char piece[BUFSIZ];
    while (line->len < limit && fgets(piece, sizeof piece, lines->file)) {
        size_t size = strlen(piece);
        g_string_append_len(line, piece, (gssize)size);
        if (size < sizeof piece - 1 || piece[size - 1] == '\n')
            break;
    }
    if (line->len > 1 && line->str[line->len - 1] == '\n' && line->str[line->len - 2] == '\r')
        g_string_erase(line, (gssize)line->len - 2, 1);
    return !ferror(lines->file) || skep_fail(error, SKEP_ERROR_IO, "cannot read the backup: %s", g_strerror(errno));
}

static bool check_end(SkepBackupLines *lines, GError **error)
{
    g_autofree char *expected = g_strchomp(end_line(lines));
    if (strlen(g_strchomp(lines->line->str)) < strlen(expected))
        return skep_backup_lines_fail(lines, "it is cut short", error);
    if (!g_str_equal(lines->line->str, expected))
        return skep_fail(error, SKEP_ERROR_DAMAGED, "the backup is damaged: its lines do not match their checksum");
    int next;
    do
        next = getc(lines->file);
    while (next == '\n' || next == '\r');
    return next == EOF || skep_backup_lines_fail(lines, "more follows the end line", error);
}

static bool accept_line(SkepBackupLines *lines, GError **error)
{
    const GString *line = lines->line;
    if (line->len == 0 || line->str[line->len - 1] != '\n')
        return skep_backup_lines_fail(
            lines, feof(lines->file) ? "it is cut short" : "the line holds a NUL, or has no end", error);
    gnutls_hash(lines->hash, line->str, line->len);
    return true;
}

bool skep_backup_lines_next(SkepBackupLines *lines, bool *out_more, GError **error)
{
    if (!read_line(lines, LONGEST_ROW, error))
        return false;
    *out_more = !g_str_has_prefix(lines->line->str, END);
    return *out_more ? accept_line(lines, error) : check_end(lines, error);
}

static bool refuse_stranger(const char *start, GError **error)
{
    static const char *const causes[][2] = {
        {"\x1F\x8B", "it is compressed with gzip; run 'zcat FILE | skep import -'"},
        {"\x28\xB5\x2F\xFD", "it is compressed with zstd; run 'zstdcat FILE | skep import -'"},
        {"\xFF\xFE", "it is UTF-16, as Windows PowerShell's > writes; run 'iconv -f UTF-16 FILE | skep import -'"},
        {"--", "it looks like SQL, which psql restores"},
        {"", "its first line must start with #skep-backup"},
    };
    size_t i = 0;
    while (!g_str_has_prefix(start, causes[i][0]))
        i++;
    return skep_fail(error, SKEP_ERROR_DAMAGED, "this is no backup from 'skep export': %s",
                     *start ? causes[i][1] : "it is empty");
}

/* The line read last must be `label`, then a version that this skep knows. */
static bool accept_version(SkepBackupLines *lines, const char *label, const char *noun, gint64 newest,
                           gint64 *out_version, GError **error)
{
    if (!accept_line(lines, error))
        return false;
    char *line = g_strchomp(lines->line->str);
    if (!g_str_has_prefix(line, label) ||
        !g_ascii_string_to_signed(line + strlen(label), 10, 1, G_MAXINT, out_version, NULL))
        return skep_backup_lines_fail(lines, "it must give a version", error);
    return *out_version <= newest || skep_fail(error, SKEP_ERROR_UNSUPPORTED,
                                               "the backup was written by a newer skep (%s %" G_GINT64_FORMAT
                                               "; this one knows up to %" G_GINT64_FORMAT "): upgrade skep",
                                               noun, *out_version, newest);
}

SkepBackupLines *skep_backup_lines_open(FILE *file, GError **error)
{
    g_autoptr(SkepBackupLines) lines = lines_new(file, error);
    if (!lines || !read_line(lines, LONGEST_HEADING, error))
        return NULL;
    g_string_erase(lines->line, 0, (gssize)skep_bom_length(lines->line->str));
    gint64 format = 0;
    bool opened = (g_str_has_prefix(lines->line->str, MAGIC) || refuse_stranger(lines->line->str, error)) &&
                  accept_version(lines, MAGIC, "format", FORMAT, &format, error) &&
                  read_line(lines, LONGEST_HEADING, error) &&
                  accept_version(lines, SCHEMA, "schema", skep_schema_newest(), &lines->schema, error) &&
                  read_line(lines, LONGEST_HEADING, error) && accept_line(lines, error);
    return opened ? g_steal_pointer(&lines) : NULL;
}

bool skep_backup_verify(FILE *in, GError **error)
{
    g_autoptr(SkepBackupLines) lines = skep_backup_lines_open(in, error);
    bool more = true;
    while (lines && more && skep_backup_lines_next(lines, &more, error)) {
        if (!more)
            return true;
    }
    return false;
}
