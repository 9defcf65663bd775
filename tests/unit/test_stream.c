#include <bzlib.h>
#include <lz4.h>
#include <malloc.h>
#include <snappy-c.h>
#include <zlib.h>
#include <zstd.h>

#include "crawler/formats/decompress.h"
#include "crawler/formats/lzo.h"
#include "crawler/formats/stream.h"
#include "tests/unit/scratch_files.h"
#include "tests/unit/unit.h"

#define NO_LIMIT (64 * 1024 * 1024)

static void append_length(GString *out, size_t length)
{
    guint32 digits = GUINT32_TO_BE(length);
    g_string_append_len(out, (const char *)&digits, sizeof digits);
}

static size_t deflated(SkepCodec codec, const char *text, size_t length, char *out, size_t room)
{
    z_stream stream = {.next_in = (Bytef *)text, .avail_in = length, .next_out = (Bytef *)out, .avail_out = room};
    deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + (codec == SKEP_CODEC_GZIP ? 16 : 0), 8, 0);
    deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    return stream.total_out;
}

static void append_compressed(GString *file, SkepCodec codec, const char *text, size_t length)
{
    size_t size = 2 * length + 1000;
    g_autofree char *out = g_malloc(size);
    if (codec == SKEP_CODEC_BZIP2) {
        unsigned room = size;
        BZ2_bzBuffToBuffCompress(out, &room, (char *)text, length, 1, 0, 0);
        size = room;
    } else if (codec == SKEP_CODEC_ZSTD) {
        size = ZSTD_compress(out, size, text, length, 1);
    } else if (codec == SKEP_CODEC_SNAPPY) {
        snappy_compress(text, length, out, &size);
    } else if (codec == SKEP_CODEC_LZ4) {
        size = LZ4_compress_default(text, out, (int)length, (int)size);
    } else {
        size = deflated(codec, text, length, out, size);
    }
    if (codec >= SKEP_CODEC_SNAPPY)
        append_length(file, size);
    g_string_append_len(file, out, (gssize)size);
}

/* Each half of the text is a member, or a chunk of one of Hadoop's blocks. */
static void append_halves(GString *file, SkepCodec codec, const GString *text)
{
    if (codec >= SKEP_CODEC_SNAPPY)
        append_length(file, text->len);
    append_compressed(file, codec, text->str, text->len / 2);
    append_compressed(file, codec, text->str + text->len / 2, text->len - text->len / 2);
}

static GString *random_rows(GRand *random, int count)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < count; i++)
        g_string_append_printf(text, "%d,%u,some words\n", i, g_rand_int(random));
    return text;
}

static GBytes *read_all(Scratch *scratch, const GString *file, size_t limit, GError **error)
{
    g_autoptr(SkepStream) stream = skep_stream_open(scratch_open(scratch, file), error);
    return stream ? skep_stream_read_all(stream, limit, error) : NULL;
}

static void members_read_as_one_in_pieces_of_any_size(void)
{
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) text = random_rows(random, 8000);
    g_autofree char *expected = g_strconcat(text->str, text->str, NULL);
    for (SkepCodec codec = SKEP_CODEC_GZIP; codec <= SKEP_CODEC_LZ4; codec++) {
        g_autoptr(GString) file = g_string_new(NULL);
        append_halves(file, codec, text);
        append_halves(file, codec, text);
        g_autoptr(SkepStream) stream = skep_stream_open(scratch_open(scratch, file), NULL);
        CU_ASSERT_EQUAL(skep_stream_codec(stream), codec);

        g_autoptr(GString) found = g_string_new(NULL);
        char piece[3000];
        for (gssize wanted = 0, count = 0; count == wanted;) {
            wanted = g_rand_int_range(random, 1, sizeof piece);
            count = skep_stream_read(stream, piece, (size_t)wanted, NULL);
            g_string_append_len(found, piece, MAX(count, 0));
        }
        CU_ASSERT_STRING_EQUAL(found->str, expected);
        CU_ASSERT_EQUAL(skep_stream_consumed(stream), (gint64)file->len);
    }
}

static void a_file_cut_inside_a_member_is_damaged(void)
{
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autoptr(GString) text = random_rows(random, 20);
    for (SkepCodec codec = SKEP_CODEC_GZIP; codec <= SKEP_CODEC_LZ4; codec++) {
        g_autoptr(GString) file = g_string_new(NULL);
        append_halves(file, codec, text);
        for (int i = 0; i < 40; i++) {
            g_autoptr(GError) error = NULL;
            CU_ASSERT_PTR_NULL(read_all(scratch, g_string_truncate(file, file->len - 1), NO_LIMIT, &error));
            CU_ASSERT(skep_error_is(error, SKEP_ERROR_DAMAGED));
        }
    }
}

static void other_content_passes_through(void)
{
    static const struct {
        const char *bytes;
        gssize length;
    } cases[] = {
        {"", 0}, {"x", 1}, {"BZh9,name\n1,2\n", 14}, {"\0a\0,\0b\0\n\0001", 10}, {"\0\0\0a\0\0\0\2\0\0\0b", 12}};
    g_autoptr(Scratch) scratch = scratch_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) file = g_string_new_len(cases[i].bytes, cases[i].length);
        g_autoptr(GBytes) expected = g_bytes_new(file->str, file->len);
        g_autoptr(GBytes) found = read_all(scratch, file, NO_LIMIT, NULL);
        CU_ASSERT(found && g_bytes_equal(found, expected));
    }
}

static void containers_that_engines_lack_are_named(void)
{
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(GString) file = g_string_new_len("\3757zXZ\0\0\4", 8);
    g_autoptr(GError) error = NULL;
    CU_ASSERT_PTR_NULL(read_all(scratch, file, NO_LIMIT, &error));
    CU_ASSERT(skep_error_is(error, SKEP_ERROR_UNSUPPORTED) && strstr(error->message, "xz"));
}

static void reading_everything_has_a_limit(void)
{
    g_autoptr(Scratch) scratch = scratch_new();
    g_autofree char *blanks = g_strnfill(1 << 20, ' ');
    g_autoptr(GString) file = g_string_new(NULL);
    append_compressed(file, SKEP_CODEC_ZSTD, blanks, 1 << 20);
    g_autoptr(GBytes) whole = read_all(scratch, file, 1 << 20, NULL);
    CU_ASSERT(whole && g_bytes_get_size(whole) == 1 << 20);

    g_autoptr(GError) error = NULL;
    CU_ASSERT_PTR_NULL(read_all(scratch, file, (1 << 20) - 1, &error));
    CU_ASSERT(skep_error_is(error, SKEP_ERROR_LIMIT));
}

static void damaged_files_read_or_fail(void)
{
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_autoptr(GString) text = random_rows(random, 10);
    for (SkepCodec codec = SKEP_CODEC_GZIP; codec <= SKEP_CODEC_LZ4; codec++) {
        g_autoptr(GString) original = g_string_new(NULL);
        append_halves(original, codec, text);
        for (int i = 0; i < 200; i++) {
            g_autoptr(GString) file = mutated(original, random);
            g_autoptr(GError) error = NULL;
            g_autoptr(GBytes) found = read_all(scratch, file, NO_LIMIT, &error);
            CU_ASSERT(found ? !error : skep_error_is(error, SKEP_ERROR_DAMAGED));
        }
    }
}

static void lzo_repeats_earlier_output(void)
{
    /* "abc"; 6 bytes from 3 back, then "X"; 2 from 2 back; four literals; 4 from 1 back; the end. */
    static const char block[] = "\x14"
                                "abc"
                                "\xa9\0X"
                                "\4\0"
                                "\1wxyz"
                                "\x22\0\0"
                                "\x11\0\0";
    g_autoptr(GString) original = g_string_new_len(block, sizeof block - 1);
    guint8 out[21] = {0};
    CU_ASSERT_EQUAL(skep_lzo_decompress(skep_bytes(original->str, original->len), out, 20), 20);
    CU_ASSERT_STRING_EQUAL(out, "abcabcabcXcXwxyzzzzz");
    CU_ASSERT_EQUAL(skep_lzo_decompress(skep_bytes(original->str, original->len), out, 19), -1);

    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (int i = 0; i < 5000; i++) {
        g_autoptr(GString) damaged = mutated(original, random);
        CU_ASSERT(skep_lzo_decompress(skep_bytes(damaged->str, damaged->len), out, sizeof out) <= (gssize)sizeof out);
    }
}

static void test_memory_follows_a_block_and_not_its_stated_size(void)
{
    for (SkepAlgorithm algorithm = SKEP_ALGORITHM_NONE; algorithm <= SKEP_ALGORITHM_LZO; algorithm++) {
        g_autoptr(GByteArray) out = g_byte_array_new();
        skep_decompress(algorithm, skep_bytes("\3\10abc", 5), 250 << 20, out, NULL);
        CU_ASSERT(malloc_usable_size(out->data) < 1 << 20);
    }
}

CU_TestInfo unit_tests[] = {
    {"memory follows a block and not its stated size", test_memory_follows_a_block_and_not_its_stated_size},
    {"members read as one, in pieces of any size", members_read_as_one_in_pieces_of_any_size},
    {"a file cut inside a member is damaged", a_file_cut_inside_a_member_is_damaged},
    {"other content passes through", other_content_passes_through},
    {"containers that engines lack are named", containers_that_engines_lack_are_named},
    {"reading everything has a limit", reading_everything_has_a_limit},
    {"damaged files read or fail", damaged_files_read_or_fail},
    {"LZO repeats earlier output", lzo_repeats_earlier_output},
    CU_TEST_INFO_NULL,
};
