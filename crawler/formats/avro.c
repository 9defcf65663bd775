/* An Avro file is a header, which holds the schema, then blocks of rows. A marker ends the header and each block. */
#include "common/avro_schema.h"
#include "common/serdes.h"
#include "crawler/formats/avro_merge.h"

#define MAGIC "Obj\1"
#define MARKER_LENGTH 16
#define FIRST_HEADER_READ 4096
#define MAX_HEADER_BYTES (16 * 1024 * 1024)
#define MAX_BLOCK_HEADER 20 /* its number of rows, and its size */

/* Counting rows takes a read for each block, so past these offsets the rest is estimated. */
#define LOCAL_COUNTED_BYTES (16 * 1024 * 1024)
#define REMOTE_COUNTED_BYTES (256 * 1024)

typedef struct {
    const char *name;
    SkepEngines fails;
} Codec;

static const Codec codecs[] = {
    {"null", SKEP_ENGINE_NONE},  {"deflate", SKEP_ENGINE_NONE},   {"snappy", SKEP_ENGINE_NONE},
    {"bzip2", SKEP_ENGINE_NONE}, {"zstandard", SKEP_ENGINE_NONE}, {"xz", SKEP_ENGINE_TRINO},
};
static const Codec unknown_codec = {"a codec that Avro does not define", SKEP_ENGINE_BOTH};

static const Codec *find_codec(SkepBytes name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(codecs); i++) {
        if (skep_bytes_equal(name, codecs[i].name))
            return &codecs[i];
    }
    return &unknown_codec;
}

typedef struct {
    SkepBytes schema; /* lent by the source */
    const Codec *codec;
    guint8 marker[MARKER_LENGTH];
    gint64 length;
} Header;

static SkepBytes read_string(SkepBytes *in)
{
    return skep_bytes_take(in, (guint64)skep_bytes_zigzag(in));
}

static bool parse_header(SkepBytes in, Header *out)
{
    const guint8 *start = in.at;
    *out = (Header){.schema = skep_bytes(NULL, 0), .codec = &codecs[0]};
    skep_bytes_take(&in, strlen(MAGIC));
    for (gint64 count; (count = skep_bytes_zigzag(&in)) != 0;) {
        if (count < 0) /* then the entries' size follows */
            skep_bytes_zigzag(&in);
        for (; count != 0 && !in.failed; count += count < 0 ? 1 : -1) {
            SkepBytes key = read_string(&in);
            SkepBytes value = read_string(&in);
            if (skep_bytes_equal(key, "avro.schema"))
                out->schema = value;
            else if (skep_bytes_equal(key, "avro.codec"))
                out->codec = find_codec(value);
        }
    }
    SkepBytes marker = skep_bytes_take(&in, MARKER_LENGTH);
    memcpy(out->marker, marker.at, skep_bytes_left(&marker));
    out->length = in.at - start;
    return !in.failed;
}

static bool cut_short(GError **error)
{
    return skep_fail(error, SKEP_ERROR_DAMAGED,
                     "it starts as avro but is corrupt, cut short or still being written; "
                     "let its writer finish, or remove it");
}

static bool read_header(SkepSource *source, Header *out, GError **error)
{
    size_t size = (size_t)skep_source_size(source);
    for (size_t wanted = FIRST_HEADER_READ; wanted <= MAX_HEADER_BYTES; wanted *= 16) {
        size_t length = MIN(wanted, size);
        const guint8 *head = skep_source_view(source, 0, length, error);
        if (!head)
            return false;
        if (!skep_bytes_equal(skep_bytes(head, MIN(length, strlen(MAGIC))), MAGIC))
            return skep_fail(error, SKEP_ERROR_UNSUPPORTED, "it is not avro");
        if (parse_header(skep_bytes(head, length), out))
            return true;
        if (length == size)
            return cut_short(error);
    }
    return skep_fail(error, SKEP_ERROR_LIMIT, "its Avro header is corrupt or over %d MB; write it again or remove it",
                     MAX_HEADER_BYTES >> 20);
}

static bool check_marker(SkepSource *source, const Header *header, gint64 end, GError **error)
{
    const guint8 *marker = skep_source_view(source, end - MARKER_LENGTH, MARKER_LENGTH, error);
    return marker && (memcmp(marker, header->marker, MARKER_LENGTH) == 0 || cut_short(error));
}

static bool count_rows(SkepSource *source, const Header *header, SkepReading *reading, GError **error)
{
    gint64 size = skep_source_size(source);
    gint64 counted = skep_source_is_remote(source) ? REMOTE_COUNTED_BYTES : LOCAL_COUNTED_BYTES;
    gint64 offset = header->length;
    while (offset < size && offset - header->length < counted) {
        size_t length = MIN(size - offset, MAX_BLOCK_HEADER);
        const guint8 *start = skep_source_view(source, offset, length, error);
        if (!start)
            return false;
        SkepBytes in = skep_bytes(start, length);
        gint64 rows = skep_bytes_zigzag(&in);
        gint64 block_size = skep_bytes_zigzag(&in);
        offset += (in.at - start) + MARKER_LENGTH;
        if (in.failed || rows < 0 || rows > G_MAXINT32 || block_size < 0 || block_size > size - offset)
            return cut_short(error);
        offset += block_size;
        reading->rows += rows;
        if (!check_marker(source, header, offset, error))
            return false;
    }
    reading->rows_exact = offset == size;
    if (reading->rows_exact)
        return true;
    double estimate = (double)reading->rows * (double)(size - header->length) / (double)(offset - header->length);
    reading->rows = (gint64)MIN(estimate, 0x1p62);
    return check_marker(source, header, size, error);
}

static const SkepQuirks quirks = {
    .unions = {.fails = SKEP_ENGINE_SPARK},
    .respelled = {.misreads = SKEP_ENGINE_BOTH},
};

static SkepShape *new_shape(SkepBytes text, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(json_t) schema = skep_avro_parse((const char *)text.at, skep_bytes_left(&text), &cause);
    if (!schema)
        return skep_fail_null(error, skep_error_is(cause, SKEP_ERROR_LIMIT) ? SKEP_ERROR_LIMIT : SKEP_ERROR_DAMAGED,
                              "%s; write the file with another schema, or exclude it", cause->message);
    g_autoptr(SkepShape) shape = skep_shape_new(&skep_format_avro, skep_avro_to_type(schema));
    if (shape->schema->field_count == 0)
        return skep_fail_null(error, SKEP_ERROR_DAMAGED, "its Avro schema has no columns; remove the file");
    json_object_set(shape->details, "schema", schema);
    skep_declared_note_schema(shape->notes, shape->schema, &quirks);
    return g_steal_pointer(&shape);
}

static bool read_avro(SkepSource *source, SkepReading *out, GError **error)
{
    Header header;
    if (!read_header(source, &header, error))
        return false;
    g_autoptr(SkepShape) shape = skep_declared_shape(source, &skep_format_avro, header.schema, new_shape, error);
    SkepReading reading = {0};
    if (!shape || !count_rows(source, &header, &reading, error))
        return false;
    if (header.codec->fails)
        shape = skep_declared_note_codec(shape, header.codec->name, header.codec->fails);
    reading.shape = g_steal_pointer(&shape);
    *out = reading;
    return true;
}

/* Avro's own promotions, and no others. */
static SkepVerdict judge(const SkepType *from, const SkepType *to, G_GNUC_UNUSED bool kept)
{
    if (from->kind == SKEP_TYPE_DECIMAL) {
        /* Trino applies the table's scale to the stored digits, and both take the stored bytes for text. */
        SkepEngines misreads = to->kind == SKEP_TYPE_DECIMAL ? SKEP_ENGINE_TRINO : SKEP_ENGINE_BOTH;
        return (SkepVerdict){.misreads = to->kind != SKEP_TYPE_DECIMAL || from->scale != to->scale ? misreads : 0};
    }
    bool promoted = from->kind == SKEP_TYPE_UNKNOWN || from->kind == SKEP_TYPE_BINARY || to->kind != SKEP_TYPE_STRING;
    return (SkepVerdict){.fails = promoted ? SKEP_ENGINE_NONE : SKEP_ENGINE_BOTH};
}

static bool reads_widened(const SkepType *from, const SkepType *to)
{
    SkepVerdict verdict = judge(from, to, false);
    return !verdict.fails && !verdict.misreads;
}

static void define_avro(SkepDraft *draft)
{
    skep_draft_set_serde(draft, skep_serdes[SKEP_SERDE_AVRO]);
    skep_declared_note_widenings(draft, judge);

    g_autoptr(json_t) schemas = json_array();
    for (unsigned i = 0; i < draft->shape_count; i++)
        json_array_append(schemas, json_object_get(draft->shapes[i]->details, "schema"));
    g_autoptr(json_t) merged = skep_avro_merge(draft->schema, schemas, draft->notes);
    g_autofree char *literal = skep_json_dump(merged);
    skep_params_set(draft->table->parameters, "avro.schema.literal", literal);
}

const SkepFormat skep_format_avro = {
    .name = "avro",
    .magic = MAGIC,
    .extension = ".avro",
    .read = read_avro,
    .reads_widened = reads_widened,
    .define = define_avro,
};
