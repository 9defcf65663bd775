#include "crawler/formats/folder.h"

#include "common/location.h"
#include "crawler/formats/stream.h"

#define LOG_READ (64 * 1024)

static void clear_file(gpointer data)
{
    SkepFolderFile *file = data;
    g_free(file->path);
    g_free(file->location);
}

SkepFolderFiles *skep_folder_files_new(void)
{
    SkepFolderFiles *files = g_array_new(false, false, sizeof(SkepFolderFile));
    g_array_set_clear_func(files, clear_file);
    return files;
}

void skep_folder_files_add(SkepFolderFiles *files, const char *directory, const char *path, gint64 size)
{
    SkepFolderFile file = {g_strdup(path), skep_location_join(directory, path), size};
    g_array_append_val(files, file);
}

typedef struct {
    SkepFolderFiles *files;
    const char *directory;
} Listing;

static bool add_entry(const SkepEntry *entry, gpointer data)
{
    Listing *listing = data;
    if (entry->kind == SKEP_ENTRY_FILE)
        skep_folder_files_add(listing->files, listing->directory, entry->path, entry->size);
    return true;
}

static int compare_paths(gconstpointer a, gconstpointer b)
{
    return strcmp(((const SkepFolderFile *)a)->path, ((const SkepFolderFile *)b)->path);
}

SkepFolderFiles *skep_folder_list(const SkepReadContext *context, const char *folder, const char *child, GError **error)
{
    g_autofree char *directory = skep_location_join(folder, child);
    g_autoptr(SkepFolderFiles) files = skep_folder_files_new();
    Listing listing = {files, directory};
    if (!skep_storage_list(context->storage, directory, SKEP_LIST_CHILDREN, add_entry, &listing, context->cancellable,
                           error))
        return NULL;
    g_array_sort(files, compare_paths);
    return g_steal_pointer(&files);
}

const SkepFolderFile *skep_folder_find(const SkepFolderFiles *files, const char *path)
{
    SkepFolderFile key = {.path = (char *)path};
    return files->len > 0 ? bsearch(&key, files->data, files->len, sizeof key, compare_paths) : NULL;
}

bool skep_folder_blame(const SkepFolderFile *file, GError *cause, GError **error)
{
    if (skep_error_is(cause, SKEP_ERROR_UNSUPPORTED) || skep_error_is(cause, SKEP_ERROR_INVALID_OBJECT))
        cause->code = SKEP_ERROR_DAMAGED;
    g_autofree char *name = g_utf8_make_valid(file->path, -1);
    g_propagate_prefixed_error(error, cause, "the table's file %s: ", name);
    return false;
}

static char *read_text(const SkepReadContext *context, const SkepFolderFile *file, GError **error)
{
    g_autoptr(SkepSource) source = skep_source_new(context);
    g_autoptr(SkepStream) stream =
        skep_source_open(source, file->location, file->size, error) ? skep_stream_open(source, error) : NULL;
    GBytes *content = stream ? skep_stream_read_all(stream, SKEP_MAX_METADATA_BYTES, error) : NULL;
    if (!content)
        return NULL;
    GByteArray *text = g_byte_array_append(g_bytes_unref_to_array(content), (const guint8 *)"", 1);
    return (char *)g_byte_array_free(text, false);
}

char *skep_folder_read_text(const SkepReadContext *context, const SkepFolderFile *file, GError **error)
{
    GError *cause = NULL;
    char *text = read_text(context, file, &cause);
    if (!text)
        skep_folder_blame(file, cause, error);
    return text;
}

static json_t *parse_object(const char *text, size_t length, GError **error)
{
    if (!skep_json_check_size(text, length, error))
        return NULL;
    g_autoptr(json_t) json = json_loadb(text, length, JSON_ALLOW_NUL, NULL);
    if (!json_is_object(json))
        return skep_fail_null(error, SKEP_ERROR_DAMAGED,
                              "its JSON is corrupt or cut short; let its writer finish, or restore it");
    return g_steal_pointer(&json);
}

json_t *skep_folder_read_json(const SkepReadContext *context, const SkepFolderFile *file, GError **error)
{
    GError *cause = NULL;
    g_autofree char *text = read_text(context, file, &cause);
    json_t *json = text ? parse_object(text, strlen(text), &cause) : NULL;
    if (!json)
        skep_folder_blame(file, cause, error);
    return json;
}

typedef struct {
    unsigned skipped_lines;
    SkepRecordFunc visit;
    gpointer data;
    GString *line;
} Log;

static bool end_line(Log *log, GError **error)
{
    if (log->skipped_lines > 0) {
        log->skipped_lines--;
    } else if (strspn(log->line->str, " \t\r") < log->line->len) {
        g_autoptr(json_t) record = parse_object(log->line->str, log->line->len, error);
        if (!record)
            return false;
        log->visit(record, log->data);
    }
    g_string_truncate(log->line, 0);
    return true;
}

static bool feed(Log *log, const char *text, const char *end, GError **error)
{
    for (const char *newline; (newline = memchr(text, '\n', (size_t)(end - text))); text = newline + 1) {
        g_string_append_len(log->line, text, newline - text);
        if (!end_line(log, error))
            return false;
    }
    g_string_append_len(log->line, text, end - text);
    return log->line->len <= SKEP_MAX_METADATA_BYTES ||
           skep_fail(error, SKEP_ERROR_LIMIT, "it has a line of more than %d MB", SKEP_MAX_METADATA_BYTES >> 20);
}

static bool read_lines(SkepSource *source, Log *log, GError **error)
{
    g_autoptr(SkepStream) stream = skep_stream_open(source, error);
    if (!stream)
        return false;
    size_t capacity = CLAMP(skep_source_size(source) + 1, LOG_READ, 16 * LOG_READ);
    g_autofree char *buffer = g_malloc(capacity);
    for (;;) {
        gssize count = skep_stream_read(stream, buffer, capacity, error);
        if (count < 0 || !feed(log, buffer, buffer + count, error))
            return false;
        if ((size_t)count < capacity)
            return end_line(log, error);
    }
}

bool skep_folder_read_log(const SkepReadContext *context, const SkepFolderFile *file, unsigned skipped_lines,
                          SkepRecordFunc visit, gpointer data, GError **error)
{
    g_autoptr(SkepSource) source = skep_source_new(context);
    g_autoptr(GString) line = g_string_new(NULL);
    Log log = {skipped_lines, visit, data, line};
    GError *cause = NULL;
    return (skep_source_open(source, file->location, file->size, &cause) && read_lines(source, &log, &cause)) ||
           skep_folder_blame(file, cause, error);
}

char *skep_folder_relative(const char *uri, const char *folder)
{
    g_autofree char *location = skep_location_normalise(uri, NULL);
    if (!location)
        return NULL;
    const char *below = skep_location_below(location, folder);
    if (below)
        return g_strdup(below);
    g_autofree char *real_location = skep_storage_resolve(location);
    g_autofree char *real_folder = skep_storage_resolve(folder);
    return g_strdup(skep_location_below(real_location, real_folder));
}
