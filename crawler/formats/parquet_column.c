#include "crawler/formats/parquet_column.h"

#include "crawler/formats/decompress.h"

#define FIRST_HEADER_READ 1024
#define MAX_PAGE_BYTES (256 * 1024 * 1024)
#define MAX_DICTIONARY_ENTRIES (4 * 1024 * 1024)

enum {
    PAGE_UNCOMPRESSED_SIZE = 2,
    PAGE_COMPRESSED_SIZE = 3,
    PAGE_DATA = 5,
    PAGE_DICTIONARY = 7,
    PAGE_DATA_V2 = 8,
    /* Inside each of the last three. */
    DETAIL_COUNT = 1,
    DETAIL_ENCODING = 2,
    DETAIL_V2_ENCODING = 4,
    DETAIL_V2_LEVELS_SIZE = 5,
    DETAIL_V2_REPETITIONS_SIZE = 6,
    DETAIL_V2_IS_COMPRESSED = 7,
    DETAIL_FIELDS,
};

enum {
    ENCODING_PLAIN = 0,
    ENCODING_PLAIN_DICTIONARY = 2,
    ENCODING_RUN_DICTIONARY = 8,
};

static const struct {
    SkepParquetCodec codec;
    SkepAlgorithm algorithm;
} algorithms[] = {
    {SKEP_PARQUET_UNCOMPRESSED, SKEP_ALGORITHM_NONE}, {SKEP_PARQUET_SNAPPY, SKEP_ALGORITHM_SNAPPY},
    {SKEP_PARQUET_GZIP, SKEP_ALGORITHM_GZIP},         {SKEP_PARQUET_BROTLI, SKEP_ALGORITHM_BROTLI},
    {SKEP_PARQUET_ZSTD, SKEP_ALGORITHM_ZSTD},         {SKEP_PARQUET_RAW_LZ4, SKEP_ALGORITHM_LZ4},
};

typedef struct {
    int kind; /* PAGE_DATA or one of its kin; 0 for a page to pass over */
    gint64 uncompressed_size;
    gint64 compressed_size;
    gint64 details[DETAIL_FIELDS];
} PageHeader;

/* Small numbers, in runs that either repeat one value or pack several side by side. */
typedef struct {
    SkepBytes in;
    unsigned width; /* in bits */
    guint64 left;   /* in the present run */
    bool is_packed;
    guint64 value;
    SkepBytes packed;
    guint64 bit; /* the position in `packed` */
} Runs;

struct SkepParquetColumn {
    SkepSource *source;
    SkepParquetLeaf leaf;
    GArray *chunks;
    unsigned next_chunk;
    SkepParquetChunk rest; /* of the present chunk */

    GByteArray *dictionary_page;
    GArray *dictionary; /* of SkepBytes */
    GByteArray *page;
    gint64 rows_left; /* in the page */
    Runs levels;
    bool uses_dictionary;
    Runs indexes;
    SkepBytes values;
};

static void start_run(Runs *runs)
{
    guint64 header = skep_bytes_varint(&runs->in);
    guint64 count = MIN(header >> 1, G_MAXUINT32);
    runs->is_packed = header & 1;
    runs->left = runs->is_packed ? count * 8 : count;
    runs->bit = 0;
    if (runs->is_packed) /* the last run may lack its padding */
        runs->packed = skep_bytes_take(&runs->in, MIN(count * runs->width, skep_bytes_left(&runs->in)));
    else
        runs->value = skep_bytes_little_endian(&runs->in, (runs->width + 7) / 8);
}

static guint64 next_number(Runs *runs)
{
    while (runs->left == 0 && !runs->in.failed)
        start_run(runs);
    if (runs->is_packed && runs->bit + runs->width > 8 * skep_bytes_left(&runs->packed))
        skep_bytes_fail(&runs->in);
    if (runs->in.failed)
        return 0;
    runs->left--;
    if (!runs->is_packed)
        return runs->value;
    guint64 number = 0;
    for (unsigned i = 0; i < runs->width; i++, runs->bit++)
        number |= (guint64)(runs->packed.at[runs->bit / 8] >> runs->bit % 8 & 1) << i;
    return number;
}

static SkepBytes next_plain(const SkepParquetColumn *column, SkepBytes *in)
{
    return skep_bytes_take(in, column->leaf.storage == SKEP_PARQUET_INT64 ? 8 : skep_bytes_little_endian(in, 4));
}

static void parse_details(SkepThriftCursor *in, PageHeader *header)
{
    for (SkepThriftField field = {0}; skep_thrift_next_field(in, &field);) {
        if ((unsigned)field.id >= DETAIL_FIELDS || field.type == SKEP_THRIFT_STRUCT)
            skep_thrift_skip(in, field.type);
        else if (field.type == SKEP_THRIFT_BOOL)
            header->details[field.id] = skep_thrift_read_bool(in, field.type);
        else
            header->details[field.id] = skep_thrift_read_integer(in, field.type);
    }
}

static PageHeader parse_page_header(SkepThriftCursor *in)
{
    PageHeader header = {.details[DETAIL_V2_IS_COMPRESSED] = true};
    for (SkepThriftField field = {0}; skep_thrift_next_field(in, &field);) {
        if (field.id == PAGE_UNCOMPRESSED_SIZE) {
            header.uncompressed_size = skep_thrift_read_integer(in, field.type);
        } else if (field.id == PAGE_COMPRESSED_SIZE) {
            header.compressed_size = skep_thrift_read_integer(in, field.type);
        } else if (field.id == PAGE_DATA || field.id == PAGE_DICTIONARY || field.id == PAGE_DATA_V2) {
            header.kind = field.id;
            parse_details(in, &header);
        } else {
            skep_thrift_skip(in, field.type);
        }
    }
    return header;
}

static void advance(SkepParquetColumn *column, gint64 length)
{
    column->rest.offset += length;
    column->rest.size -= length;
}

/* A header's length shows only by parsing it, and its statistics may hold long values. */
static bool read_page_header(SkepParquetColumn *column, PageHeader *out, GError **error)
{
    for (gint64 wanted = FIRST_HEADER_READ; wanted <= MAX_PAGE_BYTES; wanted *= 8) {
        size_t length = MIN(wanted, column->rest.size);
        const guint8 *start = skep_source_view(column->source, column->rest.offset, length, error);
        if (!start)
            return false;
        SkepThriftCursor in = skep_parquet_cursor(skep_bytes(start, length));
        *out = parse_page_header(&in);
        if (in.fault == SKEP_THRIFT_TRUNCATED && wanted < column->rest.size)
            continue;
        advance(column, in.at - start);
        if (!in.fault && (guint64)out->compressed_size <= (guint64)MIN(column->rest.size, MAX_PAGE_BYTES) &&
            (guint64)out->uncompressed_size <= MAX_PAGE_BYTES && out->details[DETAIL_COUNT] >= 0)
            return true;
        break;
    }
    return skep_declared_corrupt(error, "Parquet page header");
}

static bool unreadable(const char *what, gint64 number, GError **error)
{
    return skep_fail(error, SKEP_ERROR_UNSUPPORTED,
                     "it uses Parquet %s number %" G_GINT64_FORMAT
                     ", which is not read; write it with default settings",
                     what, number);
}

static bool decompress(const SkepParquetColumn *column, SkepBytes stored, size_t most, GByteArray *out, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(algorithms); i++) {
        if (algorithms[i].codec == column->rest.codec)
            return skep_bytes_left(&stored) == 0 || skep_decompress(algorithms[i].algorithm, stored, most, out, error);
    }
    return unreadable("codec", column->rest.codec, error);
}

static bool load_dictionary(SkepParquetColumn *column, const PageHeader *header, SkepBytes stored, GError **error)
{
    g_array_set_size(column->dictionary, 0);
    g_byte_array_set_size(column->dictionary_page, 0);
    if (!decompress(column, stored, header->uncompressed_size, column->dictionary_page, error))
        return false;
    SkepBytes in = skep_bytes(column->dictionary_page->data, column->dictionary_page->len);
    for (gint64 i = 0; i < MIN(header->details[DETAIL_COUNT], MAX_DICTIONARY_ENTRIES) && !in.failed; i++) {
        SkepBytes entry = next_plain(column, &in);
        g_array_append_val(column->dictionary, entry);
    }
    return !in.failed || skep_declared_corrupt(error, "Parquet dictionary");
}

static bool start_values(SkepParquetColumn *column, gint64 encoding, SkepBytes in, GError **error)
{
    column->uses_dictionary = encoding == ENCODING_PLAIN_DICTIONARY || encoding == ENCODING_RUN_DICTIONARY;
    if (!column->uses_dictionary) {
        column->values = in;
        return encoding == ENCODING_PLAIN || unreadable("encoding", encoding, error);
    }
    unsigned width = skep_bytes_little_endian(&in, 1);
    column->indexes = (Runs){.in = in, .width = width};
    return width <= 32 || skep_declared_corrupt(error, "Parquet page");
}

/* In the second version of a page the levels stay outside the compression, and the header has their size. */
static bool load_data(SkepParquetColumn *column, const PageHeader *header, SkepBytes stored, GError **error)
{
    bool v2 = header->kind == PAGE_DATA_V2;
    guint64 levels_size = v2 ? (guint64)header->details[DETAIL_V2_LEVELS_SIZE] : 0;
    bool compressed = !v2 || header->details[DETAIL_V2_IS_COMPRESSED];
    SkepBytes plain = skep_bytes_take(&stored, compressed ? levels_size : skep_bytes_left(&stored));
    g_byte_array_set_size(column->page, 0);
    g_byte_array_append(column->page, plain.at, skep_bytes_left(&plain));
    if (!decompress(column, stored, header->uncompressed_size, column->page, error))
        return false;

    SkepBytes in = skep_bytes(column->page->data, column->page->len);
    if (!v2 && column->leaf.defined_level > 0)
        levels_size = skep_bytes_little_endian(&in, 4);
    column->levels =
        (Runs){.in = skep_bytes_take(&in, levels_size), .width = g_bit_storage(column->leaf.defined_level)};
    column->rows_left = header->details[DETAIL_COUNT];
    return start_values(column, header->details[v2 ? DETAIL_V2_ENCODING : DETAIL_ENCODING], in, error);
}

static bool next_page(SkepParquetColumn *column, GError **error)
{
    if (column->rest.size == 0) {
        if (column->next_chunk == column->chunks->len)
            return skep_declared_corrupt(error, "Parquet column");
        column->rest = g_array_index(column->chunks, SkepParquetChunk, column->next_chunk++);
    }
    PageHeader header;
    if (!read_page_header(column, &header, error))
        return false;
    const guint8 *data = skep_source_view(column->source, column->rest.offset, header.compressed_size, error);
    if (!data)
        return false;
    advance(column, header.compressed_size);
    SkepBytes stored = skep_bytes(data, header.compressed_size);
    if (header.kind == PAGE_DICTIONARY)
        return load_dictionary(column, &header, stored, error);
    return !header.kind || load_data(column, &header, stored, error);
}

static SkepBytes next_value(SkepParquetColumn *column)
{
    if (!column->uses_dictionary)
        return next_plain(column, &column->values);
    guint64 index = next_number(&column->indexes);
    if (column->indexes.in.failed || index >= column->dictionary->len)
        return (SkepBytes){.failed = true};
    return g_array_index(column->dictionary, SkepBytes, index);
}

bool skep_parquet_column_next(SkepParquetColumn *column, SkepBytes *out_value, GError **error)
{
    while (column->rows_left == 0) {
        if (!next_page(column, error))
            return false;
    }
    column->rows_left--;
    bool is_null = column->leaf.defined_level > 0 && next_number(&column->levels) != column->leaf.defined_level;
    *out_value = is_null ? (SkepBytes){0} : next_value(column);
    return (!out_value->failed && !column->levels.in.failed) || skep_declared_corrupt(error, "Parquet page");
}

gint64 skep_parquet_column_skip_nulls(SkepParquetColumn *column)
{
    Runs *levels = &column->levels;
    if (levels->is_packed || levels->value == column->leaf.defined_level)
        return 0;
    gint64 count = MIN((gint64)levels->left, column->rows_left);
    levels->left -= (guint64)count;
    column->rows_left -= count;
    return count;
}

SkepParquetColumn *skep_parquet_column_open(SkepSource *source, const SkepParquetFooter *footer, const char *path,
                                            GError **error)
{
    SkepParquetLeaf leaf;
    if (!skep_parquet_find_leaf(footer, path, &leaf, error))
        return NULL;
    if (leaf.storage != SKEP_PARQUET_BYTES && leaf.storage != SKEP_PARQUET_INT64)
        return skep_fail_null(error, SKEP_ERROR_NOT_FOUND, "it has no column %s of strings or long integers", path);
    GArray *chunks = skep_parquet_chunks(footer, leaf.index, error);
    if (!chunks)
        return NULL;

    SkepParquetColumn *column = g_new(SkepParquetColumn, 1);
    *column = (SkepParquetColumn){
        .source = source,
        .leaf = leaf,
        .chunks = chunks,
        .dictionary_page = g_byte_array_new(),
        .dictionary = g_array_new(false, false, sizeof(SkepBytes)),
        .page = g_byte_array_new(),
    };
    return column;
}

void skep_parquet_column_free(SkepParquetColumn *column)
{
    if (!column)
        return;
    g_array_unref(column->chunks);
    g_byte_array_unref(column->dictionary_page);
    g_array_unref(column->dictionary);
    g_byte_array_unref(column->page);
    g_free(column);
}
