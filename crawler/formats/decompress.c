#include "crawler/formats/decompress.h"

#define ZLIB_CONST
#include <brotli/decode.h>
#include <bzlib.h>
#include <lz4.h>
#include <snappy-c.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "crawler/formats/lzo.h"

/* zlib and bzip2 count in 32 bits. */
#define MAX_STEP (1U << 30)

/* A size that a file states may be a lie, so room follows the block. No algorithm without framing packs tighter than
 * this, and for the others room doubles as it fills. */
#define MAX_BLOCK_RATIO 256
#define FIRST_ROOM (64 * 1024)

/* The library's own limit. */
#define ZSTD_WINDOW_MB 128

typedef enum {
    STEP_MORE,
    STEP_MEMBER_ENDED,
    STEP_CORRUPT,
    STEP_WINDOW_TOO_LARGE,
} Step;

typedef struct {
    const char *name;
    /* With framing. */
    bool (*start)(SkepDecoder *decoder);
    Step (*step)(SkepDecoder *decoder, SkepBytes *in, SkepRoom *out);
    void (*stop)(SkepDecoder *decoder);
    /* Without: the number of bytes written, or -1. */
    gssize (*block)(SkepBytes block, guint8 *out, size_t capacity);
} Library;

struct SkepDecoder {
    const Library *library;
    bool inside_member;
    union {
        z_stream zlib;
        bz_stream bzip2;
        ZSTD_DStream *zstd;
        BrotliDecoderState *brotli;
    };
};

static size_t room_left(const SkepRoom *out)
{
    return (size_t)(out->end - out->at);
}

static bool raw_deflate_start(SkepDecoder *decoder)
{
    return inflateInit2(&decoder->zlib, -MAX_WBITS) == Z_OK;
}

static bool gzip_start(SkepDecoder *decoder)
{
    return inflateInit2(&decoder->zlib, MAX_WBITS + 32) == Z_OK;
}

static Step zlib_step(SkepDecoder *decoder, SkepBytes *in, SkepRoom *out)
{
    z_stream *stream = &decoder->zlib;
    stream->next_in = in->at;
    stream->avail_in = MIN(skep_bytes_left(in), MAX_STEP);
    stream->next_out = out->at;
    stream->avail_out = MIN(room_left(out), MAX_STEP);
    int status = inflate(stream, Z_NO_FLUSH);
    in->at = stream->next_in;
    out->at = stream->next_out;
    if (status == Z_STREAM_END)
        return STEP_MEMBER_ENDED;
    return status == Z_OK || status == Z_BUF_ERROR ? STEP_MORE : STEP_CORRUPT;
}

static void zlib_stop(SkepDecoder *decoder)
{
    inflateEnd(&decoder->zlib);
}

static bool bzip2_start(SkepDecoder *decoder)
{
    return BZ2_bzDecompressInit(&decoder->bzip2, 0, 0) == BZ_OK;
}

static Step bzip2_step(SkepDecoder *decoder, SkepBytes *in, SkepRoom *out)
{
    bz_stream *stream = &decoder->bzip2;
    stream->next_in = (char *)in->at;
    stream->avail_in = MIN(skep_bytes_left(in), MAX_STEP);
    stream->next_out = (char *)out->at;
    stream->avail_out = MIN(room_left(out), MAX_STEP);
    int status = BZ2_bzDecompress(stream);
    in->at = (guint8 *)stream->next_in;
    out->at = (guint8 *)stream->next_out;
    if (status == BZ_STREAM_END)
        return STEP_MEMBER_ENDED;
    return status == BZ_OK ? STEP_MORE : STEP_CORRUPT;
}

static void bzip2_stop(SkepDecoder *decoder)
{
    BZ2_bzDecompressEnd(&decoder->bzip2);
}

static bool zstd_start(SkepDecoder *decoder)
{
    decoder->zstd = ZSTD_createDStream();
    return decoder->zstd;
}

static Step zstd_step(SkepDecoder *decoder, SkepBytes *in, SkepRoom *out)
{
    ZSTD_inBuffer input = {in->at, skep_bytes_left(in), 0};
    ZSTD_outBuffer output = {out->at, room_left(out), 0};
    size_t status = ZSTD_decompressStream(decoder->zstd, &output, &input);
    in->at += input.pos;
    out->at += output.pos;
    if (status == 0)
        return STEP_MEMBER_ENDED;
    if (ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge)
        return STEP_WINDOW_TOO_LARGE;
    return ZSTD_isError(status) ? STEP_CORRUPT : STEP_MORE;
}

static void zstd_stop(SkepDecoder *decoder)
{
    ZSTD_freeDStream(decoder->zstd);
}

static bool brotli_start(SkepDecoder *decoder)
{
    decoder->brotli = BrotliDecoderCreateInstance(NULL, NULL, NULL);
    return decoder->brotli;
}

static Step brotli_step(SkepDecoder *decoder, SkepBytes *in, SkepRoom *out)
{
    size_t input = skep_bytes_left(in);
    size_t room = room_left(out);
    BrotliDecoderResult status = BrotliDecoderDecompressStream(decoder->brotli, &input, &in->at, &room, &out->at, NULL);
    if (status == BROTLI_DECODER_RESULT_SUCCESS)
        return STEP_MEMBER_ENDED;
    return status == BROTLI_DECODER_RESULT_ERROR ? STEP_CORRUPT : STEP_MORE;
}

static void brotli_stop(SkepDecoder *decoder)
{
    BrotliDecoderDestroyInstance(decoder->brotli);
}

static gssize copy_block(SkepBytes block, guint8 *out, size_t capacity)
{
    if (skep_bytes_left(&block) > capacity)
        return -1;
    memcpy(out, block.at, skep_bytes_left(&block));
    return (gssize)skep_bytes_left(&block);
}

static gssize snappy_block(SkepBytes block, guint8 *out, size_t capacity)
{
    snappy_status status = snappy_uncompress((const char *)block.at, skep_bytes_left(&block), (char *)out, &capacity);
    return status == SNAPPY_OK ? (gssize)capacity : -1;
}

static gssize lz4_block(SkepBytes block, guint8 *out, size_t capacity)
{
    return LZ4_decompress_safe((const char *)block.at, (char *)out, (int)skep_bytes_left(&block), (int)capacity);
}

static const Library libraries[] = {
    [SKEP_ALGORITHM_NONE] = {"uncompressed", .block = copy_block},
    [SKEP_ALGORITHM_RAW_DEFLATE] = {"deflate", raw_deflate_start, zlib_step, zlib_stop, NULL},
    [SKEP_ALGORITHM_GZIP] = {"gzip", gzip_start, zlib_step, zlib_stop, NULL},
    [SKEP_ALGORITHM_BZIP2] = {"bzip2", bzip2_start, bzip2_step, bzip2_stop, NULL},
    [SKEP_ALGORITHM_ZSTD] = {"zstd", zstd_start, zstd_step, zstd_stop, NULL},
    [SKEP_ALGORITHM_BROTLI] = {"brotli", brotli_start, brotli_step, brotli_stop, NULL},
    [SKEP_ALGORITHM_SNAPPY] = {"snappy", .block = snappy_block},
    [SKEP_ALGORITHM_LZ4] = {"lz4", .block = lz4_block},
    [SKEP_ALGORITHM_LZO] = {"lzo", .block = skep_lzo_decompress},
};

static bool corrupt(const Library *library, GError **error)
{
    return skep_fail(error, SKEP_ERROR_DAMAGED, "its %s data is corrupt; write the file again or remove it",
                     library->name);
}

SkepDecoder *skep_decoder_new(SkepAlgorithm algorithm)
{
    g_assert(libraries[algorithm].step);
    SkepDecoder *decoder = g_new0(SkepDecoder, 1);
    decoder->library = &libraries[algorithm];
    return decoder;
}

void skep_decoder_free(SkepDecoder *decoder)
{
    if (decoder && decoder->inside_member)
        decoder->library->stop(decoder);
    g_free(decoder);
}

bool skep_decoder_run(SkepDecoder *decoder, SkepBytes *in, SkepRoom *out, GError **error)
{
    const Library *library = decoder->library;
    while (room_left(out) > 0 && (decoder->inside_member || skep_bytes_left(in) > 0)) {
        if (!decoder->inside_member && !library->start(decoder))
            return skep_fail(error, SKEP_ERROR_INTERNAL, "cannot start the %s library", library->name);
        decoder->inside_member = true;

        size_t before = skep_bytes_left(in) + room_left(out);
        Step step = library->step(decoder, in, out);
        if (step == STEP_CORRUPT)
            return corrupt(library, error);
        if (step == STEP_WINDOW_TOO_LARGE)
            return skep_fail(error, SKEP_ERROR_LIMIT,
                             "its zstd data needs a window of more than %d MB; compress it without --long",
                             ZSTD_WINDOW_MB);
        if (step == STEP_MEMBER_ENDED) {
            library->stop(decoder);
            *decoder = (SkepDecoder){.library = library};
        } else if (skep_bytes_left(in) + room_left(out) == before) {
            return skep_bytes_left(in) == 0 || corrupt(library, error);
        }
    }
    return true;
}

bool skep_decoder_finish(const SkepDecoder *decoder, GError **error)
{
    return !decoder->inside_member ||
           skep_fail(error, SKEP_ERROR_DAMAGED, "its %s data is cut short; write the file again or remove it",
                     decoder->library->name);
}

static gssize append_block(const Library *library, SkepBytes block, size_t most, GByteArray *out)
{
    size_t start = out->len;
    most = MIN(most, MAX_BLOCK_RATIO * (skep_bytes_left(&block) + 1));
    g_byte_array_set_size(out, start + most + 1); /* never empty, so that it has an address */
    return library->block(block, out->data + start, most);
}

static gssize append_members(SkepAlgorithm algorithm, SkepBytes block, size_t most, GByteArray *out)
{
    g_autoptr(SkepDecoder) decoder = skep_decoder_new(algorithm);
    size_t start = out->len;
    for (size_t written = 0; written <= most;) {
        /* The spare byte shows a block that holds too much. */
        g_byte_array_set_size(out, start + MIN(MAX(2 * written, FIRST_ROOM), most + 1));
        SkepRoom room = {out->data + start + written, out->data + out->len};
        if (!skep_decoder_run(decoder, &block, &room, NULL))
            break;
        written = (size_t)(room.at - out->data) - start;
        if (room_left(&room) > 0)
            return decoder->inside_member ? -1 : (gssize)written;
    }
    return -1;
}

bool skep_decompress(SkepAlgorithm algorithm, SkepBytes block, size_t most, GByteArray *out, GError **error)
{
    const Library *library = &libraries[algorithm];
    size_t start = out->len;
    g_assert(most < MAX_STEP && start < MAX_STEP && skep_bytes_left(&block) < MAX_STEP);
    gssize written =
        library->block ? append_block(library, block, most, out) : append_members(algorithm, block, most, out);
    g_byte_array_set_size(out, start + MAX(written, 0));
    return written >= 0 || corrupt(library, error);
}
