#include "crawler/formats/source.h"

#include <string.h>

#include "common/hash.h"

/* Locally a byte costs more than a call; on S3 it is the other way round. */
#define LOCAL_READ_AHEAD (8 * 1024)
#define REMOTE_READ_AHEAD (64 * 1024)
#define WHOLE_FILE_FACTOR 4 /* a file within this many read-aheads is fetched in one piece */

#define MAX_KEPT_BUFFER (1024 * 1024)
#define MAX_RECALLED_BYTES (1024 * 1024)

typedef struct {
    guint8 *bytes;
    size_t capacity;
    gint64 offset;
    size_t length;
} Window;

struct SkepSource {
    const SkepReadContext *context;
    const char *location;
    SkepFile *file;
    Window head; /* also serves the middle */
    Window tail;
    GHashTable *recalled; /* GBytes to SkepShape */
    size_t recalled_bytes;
};

SkepSource *skep_source_new(const SkepReadContext *context)
{
    SkepSource *source = g_new0(SkepSource, 1);
    source->context = context;
    source->recalled = g_hash_table_new_full(skep_hash_bytes, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                             (GDestroyNotify)skep_shape_unref);
    return source;
}

void skep_source_free(SkepSource *source)
{
    g_clear_pointer(&source->file, skep_file_close);
    g_free(source->head.bytes);
    g_free(source->tail.bytes);
    g_hash_table_unref(source->recalled);
    g_free(source);
}

static void empty_window(Window *window)
{
    window->length = 0;
    if (window->capacity > MAX_KEPT_BUFFER) {
        g_free(window->bytes);
        *window = (Window){0};
    }
}

bool skep_source_open(SkepSource *source, const char *location, gint64 size, GError **error)
{
    g_clear_pointer(&source->file, skep_file_close);
    empty_window(&source->head);
    empty_window(&source->tail);
    source->location = location;
    source->file = skep_file_open(source->context->storage, location, size, source->context->cancellable, error);
    return source->file != NULL;
}

const SkepReadContext *skep_source_context(const SkepSource *source)
{
    return source->context;
}

const char *skep_source_name(const SkepSource *source)
{
    const char *slash = strrchr(source->location, '/');
    return slash ? slash + 1 : source->location;
}

gint64 skep_source_size(const SkepSource *source)
{
    return skep_file_size(source->file);
}

bool skep_source_is_remote(const SkepSource *source)
{
    return skep_file_is_remote(source->file);
}

/* How many of the bytes from `offset` on the window holds. */
static size_t bytes_held(const Window *window, gint64 offset)
{
    gint64 skipped = offset - window->offset;
    return skipped >= 0 && skipped < (gint64)window->length ? window->length - (size_t)skipped : 0;
}

static bool fill_window(SkepSource *source, Window *window, gint64 start, gint64 end, GError **error)
{
    size_t length = (size_t)(end - start);
    if (length > window->capacity) {
        g_free(window->bytes);
        window->bytes = g_malloc(length);
        window->capacity = length;
    }
    window->length = 0;
    if (!skep_file_read(source->file, start, length, window->bytes, error))
        return false;
    window->offset = start;
    window->length = length;
    return true;
}

static const Window *find_window(SkepSource *source, gint64 offset, size_t length, GError **error)
{
    if (bytes_held(&source->head, offset) >= length)
        return &source->head;
    if (bytes_held(&source->tail, offset) >= length)
        return &source->tail;

    gint64 size = skep_source_size(source);
    gint64 ahead = skep_source_is_remote(source) ? REMOTE_READ_AHEAD : LOCAL_READ_AHEAD;
    Window *window = &source->head;
    gint64 start = offset;
    gint64 end = MIN(size, offset + MAX((gint64)length, ahead));
    if (size <= WHOLE_FILE_FACTOR * ahead) {
        start = 0;
        end = size;
    } else if (offset + (gint64)length > size - ahead) {
        window = &source->tail;
        start = MIN(offset, size - ahead);
        end = size;
    }
    return fill_window(source, window, start, end, error) ? window : NULL;
}

static bool check_range(const SkepSource *source, gint64 offset, size_t length, GError **error)
{
    gint64 size = skep_source_size(source);
    if (offset < 0 || offset > size || length > (guint64)(size - offset))
        return skep_fail(error, SKEP_ERROR_DAMAGED, "the file is cut short or corrupt; write it again or remove it");
    return true;
}

const guint8 *skep_source_view(SkepSource *source, gint64 offset, size_t length, GError **error)
{
    if (!check_range(source, offset, length, error))
        return NULL;
    if (length == 0)
        return (const guint8 *)"";
    const Window *window = find_window(source, offset, length, error);
    return window ? window->bytes + (offset - window->offset) : NULL;
}

bool skep_source_read(SkepSource *source, gint64 offset, size_t length, void *buffer, GError **error)
{
    if (!check_range(source, offset, length, error))
        return false;
    size_t held = MIN(length, bytes_held(&source->head, offset));
    if (held > 0)
        memcpy(buffer, source->head.bytes + (offset - source->head.offset), held);
    return held == length ||
           skep_file_read(source->file, offset + (gint64)held, length - held, (char *)buffer + held, error);
}

SkepShape *skep_source_recall(SkepSource *source, const SkepFormat *format, const void *key, size_t length)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(key, length);
    SkepShape *shape = g_hash_table_lookup(source->recalled, bytes);
    return shape && shape->format == format ? skep_shape_ref(shape) : NULL;
}

void skep_source_remember(SkepSource *source, const void *key, size_t length, SkepShape *shape)
{
    if (source->recalled_bytes > MAX_RECALLED_BYTES) {
        g_hash_table_remove_all(source->recalled);
        source->recalled_bytes = 0;
    }
    source->recalled_bytes += length;
    g_hash_table_replace(source->recalled, g_bytes_new(key, length), skep_shape_ref(shape));
}
