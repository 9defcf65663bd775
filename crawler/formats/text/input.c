#include "crawler/formats/text/input.h"

#include <errno.h>

#include "crawler/formats/stream.h"
#include "crawler/formats/text/details.h"

#define WINDOW_SIZE (256 << 10)
#define UTF16_CHUNK (32 << 10)
#define SNIFF_LENGTH 1024
#define SHORTEST_WITH_CONTROL 20

/* Runs of bytes outside ASCII. */
typedef struct {
    gint64 utf8;
    gint64 other;
    gint64 other_bytes;
    bool beyond_latin1; /* 0x80 to 0x9F, where Windows-1252 has the euro sign and curly quotes */
} Runs;

struct SkepTextInput {
    SkepTextWindow window;
    SkepSource *source;
    SkepStream *stream;
    char *buffer;
    size_t capacity;
    gint64 taken; /* from the stream */
    bool drained;
    bool moved;

    GIConv utf16;        /* NULL for other encodings */
    GByteArray *pending; /* UTF-16 that is read but not converted */

    size_t unchecked; /* at the window's end: a run that the next read may continue */
    Runs runs;
};

static bool is_high(char byte)
{
    return (guchar)byte >= 0x80;
}

static void count_run(Runs *runs, const char *run, size_t length)
{
    if (g_utf8_validate_len(run, length, NULL)) {
        runs->utf8++;
        return;
    }
    runs->other++;
    runs->other_bytes += (gint64)length;
    for (size_t i = 0; i < length; i++)
        runs->beyond_latin1 |= (guchar)run[i] < 0xA0;
}

static void check_encoding(SkepTextInput *input, const char *at)
{
    const SkepTextWindow *window = &input->window;
    input->unchecked = 0;
    while (at < window->end) {
        if (!skep_block_bits(skep_block_at(at) | skep_block_at(at + SKEP_BLOCK_SIZE))) {
            at += 2 * SKEP_BLOCK_SIZE;
            continue;
        }
        while (!skep_block_bits(skep_block_at(at)))
            at += SKEP_BLOCK_SIZE;
        const char *run = at + __builtin_ctz(skep_block_bits(skep_block_at(at)));
        for (at = run; is_high(*at);)
            at++;
        if (at == window->end && (!window->last || window->cut))
            input->unchecked = (size_t)(at - run);
        else
            count_run(&input->runs, run, (size_t)(at - run));
    }
}

static gssize read_stream(SkepTextInput *input, void *buffer, size_t capacity, GError **error)
{
    gssize count = skep_stream_read(input->stream, buffer, capacity, error);
    input->taken += MAX(count, 0);
    input->drained = (size_t)count < capacity;
    return count;
}

static gssize read_utf16(SkepTextInput *input, char *buffer, size_t capacity, GError **error)
{
    GByteArray *pending = input->pending;
    gsize room = capacity;
    for (;;) {
        char *from = (char *)pending->data;
        gsize left = pending->len;
        int fault = g_iconv(input->utf16, &from, &left, &buffer, &room) == (gsize)-1 ? errno : 0;
        g_byte_array_remove_range(pending, 0, pending->len - (guint)left);
        if (fault == EILSEQ || (fault == EINVAL && input->drained))
            return skep_fail(error, SKEP_ERROR_DAMAGED, "it starts as UTF-16 but is not; save it as UTF-8") - 1;
        if (fault == E2BIG || input->drained)
            return (gssize)(capacity - room);

        g_byte_array_set_size(pending, (guint)left + UTF16_CHUNK);
        gssize count = read_stream(input, pending->data + left, UTF16_CHUNK, error);
        if (count < 0)
            return -1;
        g_byte_array_set_size(pending, (guint)(left + (gsize)count));
    }
}

static void resize(SkepTextInput *input, size_t capacity)
{
    input->capacity = capacity;
    input->buffer = g_realloc(input->buffer, capacity + SKEP_CHARS_SLACK);
}

/* Fills the buffer behind its first `kept` bytes. */
static bool fill(SkepTextInput *input, size_t kept, GError **error)
{
    const SkepReadContext *context = skep_source_context(input->source);
    if (g_cancellable_is_cancelled(context->cancellable))
        return skep_fail(error, SKEP_ERROR_CANCELLED, "the crawl was stopped");
    char *free_space = input->buffer + kept;
    size_t room = input->capacity - kept;
    gssize count =
        input->utf16 ? read_utf16(input, free_space, room, error) : read_stream(input, free_space, room, error);
    if (count < 0)
        return false;
    memset(free_space + count, 0, SKEP_CHARS_SLACK);

    bool ended = input->drained && !(input->pending && input->pending->len);
    bool cut = !ended && input->taken >= context->text_budget;
    input->window = (SkepTextWindow){input->buffer, free_space + count, ended || cut, cut};
    return true;
}

static bool start_utf16(SkepTextInput *input, GError **error)
{
    GIConv converter = g_iconv_open("UTF-8", "UTF-16");
    if ((gintptr)converter == -1)
        return skep_fail(error, SKEP_ERROR_DAMAGED, "it is UTF-16, which this system cannot convert; save it as UTF-8");
    input->utf16 = converter;
    input->pending = g_byte_array_new();
    g_byte_array_append(input->pending, (const guint8 *)input->buffer, (guint)(input->window.end - input->buffer));
    resize(input, WINDOW_SIZE);
    return fill(input, 0, error);
}

/* A stray control byte is allowed, as exports leave some. Hive separates fields with the first three. */
static bool looks_like_text(const SkepTextWindow *window)
{
    size_t length = MIN((size_t)(window->end - window->start), SNIFF_LENGTH);
    size_t controls = 0;
    for (size_t i = 0; i < length; i++) {
        guchar byte = (guchar)window->start[i];
        controls += byte == 0 || (byte > 3 && byte < '\t') || (byte > '\r' && byte < '\x1B');
    }
    return controls <= (length >= SHORTEST_WITH_CONTROL) + length / 50;
}

SkepTextInput *skep_text_input_open(SkepSource *source, GError **error)
{
    g_autoptr(SkepTextInput) input = g_new0(SkepTextInput, 1);
    input->source = source;
    input->stream = skep_stream_open(source, error);
    if (!input->stream)
        return NULL;
    bool plain = skep_stream_codec(input->stream) == SKEP_CODEC_NONE;
    resize(input, plain ? (size_t)MIN(skep_source_size(source) + 1, WINDOW_SIZE) : WINDOW_SIZE);
    if (!fill(input, 0, error))
        return NULL;

    SkepTextWindow *window = &input->window;
    bool utf16 = memcmp(window->start, "\xFF\xFE", 2) == 0 || memcmp(window->start, "\xFE\xFF", 2) == 0;
    if (utf16 && !start_utf16(input, error))
        return NULL;
    if (memcmp(window->start, "\xEF\xBB\xBF", 3) == 0)
        window->start += 3;
    if (!looks_like_text(window))
        return skep_fail_null(error, SKEP_ERROR_UNSUPPORTED,
                              "it is neither a known binary format nor text (UTF-16 needs a byte order mark)");
    check_encoding(input, window->start);
    return g_steal_pointer(&input);
}

void skep_text_input_free(SkepTextInput *input)
{
    if (input->stream)
        skep_stream_free(input->stream);
    if (input->utf16) {
        g_iconv_close(input->utf16);
        g_byte_array_unref(input->pending);
    }
    g_free(input->buffer);
    g_free(input);
}

const SkepTextWindow *skep_text_input_window(const SkepTextInput *input)
{
    return &input->window;
}

bool skep_text_input_advance(SkepTextInput *input, const char *keep, GError **error)
{
    g_assert(!input->window.last);
    size_t kept = (size_t)(input->window.end - keep);
    if (kept >= SKEP_TEXT_MAX_PIECE)
        return skep_fail(error, SKEP_ERROR_LIMIT,
                         "a row or value is longer than the limit of %d MiB; look for a quote that is never closed",
                         SKEP_TEXT_MAX_PIECE >> 20);
    size_t carried = MAX(kept, MIN(input->unchecked, SKEP_TEXT_MAX_PIECE));
    memmove(input->buffer, input->window.end - carried, carried);
    if (carried > input->capacity / 2) /* doubling keeps the rescans of a long piece linear */
        resize(input, MIN(2 * input->capacity, SKEP_TEXT_MAX_PIECE + WINDOW_SIZE));
    input->moved = true;
    if (!fill(input, carried, error))
        return false;
    check_encoding(input, input->buffer + carried - MIN(input->unchecked, carried));
    input->window.start += carried - kept;
    return true;
}

bool skep_text_input_is_at_head(const SkepTextInput *input)
{
    return !input->moved;
}

bool skep_text_input_is_utf16(const SkepTextInput *input)
{
    return input->utf16 != NULL;
}

bool skep_text_input_is_named(const SkepTextInput *input, const char *extension)
{
    const char *name = skep_source_name(input->source);
    size_t length = strlen(name);
    size_t suffix = strlen(extension) + strlen(skep_codec_extension(skep_codec_from_name(name)));
    return length >= suffix && g_ascii_strncasecmp(name + length - suffix, extension, strlen(extension)) == 0;
}

char *skep_text_decode(const char *text, size_t length)
{
    char *converted = NULL;
    if (!memchr(text, '\0', length) && !g_utf8_validate_len(text, length, NULL))
        converted = g_convert(text, (gssize)length, "UTF-8", SKEP_WINDOWS_1252, NULL, NULL, NULL);
    return converted ? converted : g_utf8_make_valid(text, (gssize)length);
}

static bool describe_encoding(const SkepTextInput *input, SkepShape *shape, GError **error)
{
    const Runs *runs = &input->runs;
    const char *encoding = NULL;
    if (input->utf16) {
        encoding = SKEP_UTF_16;
    } else if (runs->other > runs->utf8) {
        /* Western text has its accents singly; other scripts have whole words of such bytes. */
        if (runs->other_bytes >= 3 * runs->other)
            return skep_fail(error, SKEP_ERROR_DAMAGED,
                             "its encoding is not UTF-8, UTF-16 or Windows-1252; save it as UTF-8");
        encoding = runs->beyond_latin1 ? SKEP_WINDOWS_1252 : SKEP_LATIN_1;
    } else if (runs->utf8) {
        encoding = SKEP_UTF_8;
        if (runs->other)
            skep_notes_add(
                shape->notes, SKEP_ENGINE_NONE, SKEP_ENGINE_NONE,
                "a few bytes are not valid UTF-8, and engines show them as U+FFFD; correct them in the file");
    }
    skep_json_set_text(shape->details, SKEP_DETAIL_ENCODING, encoding);
    return true;
}

/* Engines choose a codec by the name alone. */
static void describe_compression(const SkepTextInput *input, SkepShape *shape)
{
    SkepCodec codec = skep_stream_codec(input->stream);
    SkepCodec named = skep_codec_from_name(skep_source_name(input->source));
    shape->compression = codec == SKEP_CODEC_NONE ? NULL : skep_codec_name(codec);
    if (codec == named)
        return;
    if (named == SKEP_CODEC_NONE)
        skep_notes_add(shape->notes, SKEP_ENGINE_NONE, SKEP_ENGINE_BOTH,
                       "the name hides %s compression, so engines would read the bytes as text; add %s to the name",
                       skep_codec_name(codec), skep_codec_extension(codec));
    else
        skep_notes_add(shape->notes, SKEP_ENGINE_BOTH, SKEP_ENGINE_NONE,
                       "the name ends with %s but the compression is %s, so engines fail on it; rename the file",
                       skep_codec_extension(named), skep_codec_name(codec));
}

bool skep_text_input_finish(SkepTextInput *input, SkepShape *shape, gint64 rows, SkepReading *out, GError **error)
{
    if (!describe_encoding(input, shape, error))
        return false;
    describe_compression(input, shape);
    bool cut = input->window.cut;
    if (cut) {
        skep_details_mark(shape, SKEP_DETAIL_SAMPLED, true);
        skep_notes_add(shape->notes, SKEP_ENGINE_NONE, SKEP_ENGINE_NONE,
                       "only the first %" G_GINT64_FORMAT " MB of text were read, so later columns and types may be "
                       "missed; set the option read-all",
                       skep_source_context(input->source)->text_budget >> 20);
        double share = (double)MAX(skep_stream_consumed(input->stream), 1) / (double)skep_source_size(input->source);
        rows = (gint64)((double)rows / share);
    }
    *out = (SkepReading){.shape = skep_shape_ref(shape), .rows = rows, .rows_exact = !cut};
    return true;
}
