/* An ORC file ends with a footer, a postscript and the postscript's length. Both are protocol buffers. */
#include "common/serdes.h"
#include "crawler/formats/declared.h"
#include "crawler/formats/decompress.h"

#define MAX_POSTSCRIPT 255
#define CHUNK_HEADER 3
#define DEFAULT_BLOCK_SIZE (256 * 1024)
#define MAX_BLOCK_SIZE (1 << 23) /* a chunk's header can state no more */

enum {
    POSTSCRIPT_FOOTER_LENGTH = 1,
    POSTSCRIPT_COMPRESSION = 2,
    POSTSCRIPT_BLOCK_SIZE = 3,
    POSTSCRIPT_MAGIC = 8000,
    FOOTER_TYPE = 4,
    FOOTER_ROWS = 6,
    FOOTER_ENCRYPTION = 10,
    ENCRYPTION_VARIANT = 3,
    TYPE_KIND = 1,
    TYPE_CHILDREN = 2,
    TYPE_FIELD_NAME = 3,
    TYPE_LENGTH = 4,
    TYPE_PRECISION = 5,
    TYPE_SCALE = 6,
};

enum {
    WIRE_VARINT = 0,
    WIRE_64_BITS = 1,
    WIRE_BYTES = 2,
    WIRE_32_BITS = 5,
};

/* Both are in the order of ORC's own numbers. */
static const SkepAlgorithm algorithms[] = {
    SKEP_ALGORITHM_NONE, SKEP_ALGORITHM_RAW_DEFLATE, SKEP_ALGORITHM_SNAPPY, SKEP_ALGORITHM_LZO,
    SKEP_ALGORITHM_LZ4,  SKEP_ALGORITHM_ZSTD,        SKEP_ALGORITHM_BROTLI,
};
static const SkepTypeKind kinds[] = {
    SKEP_TYPE_BOOLEAN, SKEP_TYPE_TINYINT,   SKEP_TYPE_SMALLINT,        SKEP_TYPE_INT,
    SKEP_TYPE_BIGINT,  SKEP_TYPE_FLOAT,     SKEP_TYPE_DOUBLE,          SKEP_TYPE_STRING,
    SKEP_TYPE_BINARY,  SKEP_TYPE_TIMESTAMP, SKEP_TYPE_ARRAY,           SKEP_TYPE_MAP,
    SKEP_TYPE_STRUCT,  SKEP_TYPE_UNION,     SKEP_TYPE_DECIMAL,         SKEP_TYPE_DATE,
    SKEP_TYPE_VARCHAR, SKEP_TYPE_CHAR,      SKEP_TYPE_TIMESTAMP_LOCAL, SKEP_TYPE_BINARY,
    SKEP_TYPE_BINARY, /* geometry and geography */
};

typedef struct {
    guint64 id;
    guint64 number;
    SkepBytes bytes; /* the encoded value, less any length in front */
} Field;

static bool next_field(SkepBytes *in, Field *field)
{
    if (skep_bytes_left(in) == 0)
        return false;
    guint64 tag = skep_bytes_varint(in);
    *field = (Field){.id = tag >> 3, .bytes = *in};
    switch (tag & 7) {
    case WIRE_VARINT:
        field->number = skep_bytes_varint(in);
        field->bytes.end = in->at;
        break;
    case WIRE_BYTES:
        field->bytes = skep_bytes_take(in, skep_bytes_varint(in));
        break;
    case WIRE_64_BITS:
    case WIRE_32_BITS:
        field->bytes = skep_bytes_take(in, (tag & 7) == WIRE_64_BITS ? 8 : 4);
        break;
    default:
        skep_bytes_fail(in);
    }
    return !in->failed;
}

/* Moves to the next field with this id. */
static bool find_field(SkepBytes *in, guint64 id, Field *field)
{
    while (next_field(in, field)) {
        if (field->id == id)
            return true;
    }
    return false;
}

static guint64 number_in(SkepBytes message, guint64 id, guint64 fallback)
{
    Field field;
    return find_field(&message, id, &field) ? field.number : fallback;
}

typedef struct {
    guint64 footer_length;
    gint64 footer_offset;
    guint64 compression;
    guint64 block_size;
} Postscript;

/* Before Hive 0.12 a postscript had no magic, and only the file's head says that it is ORC. */
static bool is_postscript(SkepBytes message, bool *out_has_magic)
{
    *out_has_magic = false;
    bool has_length = false;
    for (Field field; next_field(&message, &field);) {
        *out_has_magic |= field.id == POSTSCRIPT_MAGIC && skep_bytes_equal(field.bytes, skep_format_orc.magic);
        has_length |= field.id == POSTSCRIPT_FOOTER_LENGTH && field.number > 0;
    }
    return has_length && !message.failed;
}

static bool read_postscript(SkepSource *source, Postscript *out, GError **error)
{
    gint64 size = skep_source_size(source);
    size_t tail_length = MIN(size, MAX_POSTSCRIPT + 1);
    const guint8 *tail = skep_source_view(source, size - (gint64)tail_length, tail_length, error);
    if (!tail)
        return false;
    size_t length = tail_length > 0 ? tail[tail_length - 1] : 0;
    SkepBytes message =
        length < tail_length ? skep_bytes(tail + tail_length - 1 - length, length) : skep_bytes(NULL, 0);
    bool has_magic;
    bool parses = is_postscript(message, &has_magic);
    *out = (Postscript){
        .footer_length = number_in(message, POSTSCRIPT_FOOTER_LENGTH, 0),
        .compression = number_in(message, POSTSCRIPT_COMPRESSION, 0),
        .block_size = MIN(number_in(message, POSTSCRIPT_BLOCK_SIZE, DEFAULT_BLOCK_SIZE), MAX_BLOCK_SIZE),
    };
    if (!parses || !has_magic) {
        g_autoptr(GError) verdict = NULL;
        skep_declared_no_footer(source, &skep_format_orc, &verdict);
        if (!parses || !skep_error_is(verdict, SKEP_ERROR_DAMAGED)) {
            g_propagate_error(error, g_steal_pointer(&verdict));
            return false;
        }
    }
    gint64 footer_end = size - 1 - (gint64)length;
    if (out->footer_length > (guint64)footer_end || out->compression >= G_N_ELEMENTS(algorithms))
        return skep_declared_corrupt(error, "ORC postscript");
    out->footer_offset = footer_end - (gint64)out->footer_length;
    return true;
}

static bool check_footer_size(guint64 size, GError **error)
{
    return size <= SKEP_MAX_FOOTER_BYTES ||
           skep_fail(error, SKEP_ERROR_LIMIT, "its ORC footer is over %d MB; write larger stripes",
                     SKEP_MAX_FOOTER_BYTES >> 20);
}

static bool read_footer(SkepSource *source, const Postscript *postscript, GByteArray *out, GError **error)
{
    if (!check_footer_size(postscript->footer_length, error))
        return false;
    const guint8 *stored = skep_source_view(source, postscript->footer_offset, postscript->footer_length, error);
    if (!stored)
        return false;
    SkepAlgorithm algorithm = algorithms[postscript->compression];
    if (algorithm == SKEP_ALGORITHM_NONE) {
        g_byte_array_append(out, stored, postscript->footer_length);
        return true;
    }

    for (SkepBytes in = skep_bytes(stored, postscript->footer_length); skep_bytes_left(&in) > 0;) {
        guint64 header = skep_bytes_little_endian(&in, CHUNK_HEADER);
        bool stored_as_is = header & 1;
        SkepBytes chunk = skep_bytes_take(&in, header >> 1);
        if (in.failed)
            return skep_declared_corrupt(error, "ORC footer");
        if (!skep_decompress(stored_as_is ? SKEP_ALGORITHM_NONE : algorithm, chunk, postscript->block_size, out,
                             error) ||
            !check_footer_size(out->len, error))
            return false;
    }
    return true;
}

/* The footer lists its types depth first, so each child is simply the next one. */
typedef struct {
    SkepBytes types;
    guint64 next_id;
    const char *column; /* the top-level one being read */
    SkepNotes *notes;
    GError **error;
} TypeReader;

static SkepType *read_type(TypeReader *reader, int depth);

static bool add_child(TypeReader *reader, SkepType *parent, SkepBytes *names, unsigned position, int depth)
{
    Field name_field;
    bool named = parent->kind == SKEP_TYPE_STRUCT && find_field(names, TYPE_FIELD_NAME, &name_field);
    g_autofree char *name = named ? skep_bytes_to_text(name_field.bytes) : NULL;
    if (depth == 0)
        reader->column = name ? name : "";
    g_autoptr(SkepType) child = read_type(reader, depth + 1);
    if (!child)
        return false;

    if (named) {
        bool repeats = skep_type_find_field(parent, name);
        skep_type_add_field(parent, name, g_steal_pointer(&child))->respelled = repeats;
    } else if (parent->kind == SKEP_TYPE_UNION) {
        skep_type_add_branch(parent, g_steal_pointer(&child));
    } else if (parent->element) {
        skep_type_merge(parent->key && position == 0 ? parent->key : parent->element, child);
    } else {
        return skep_declared_corrupt(reader->error, "ORC schema");
    }
    return true;
}

static bool read_children(TypeReader *reader, SkepType *type, SkepBytes message, int depth)
{
    SkepBytes names = message;
    unsigned count = 0;
    for (Field ids; find_field(&message, TYPE_CHILDREN, &ids);) {
        while (skep_bytes_left(&ids.bytes) > 0) {
            if (skep_bytes_varint(&ids.bytes) != reader->next_id)
                return skep_declared_corrupt(reader->error, "ORC schema");
            if (!add_child(reader, type, &names, count++, depth))
                return false;
        }
    }
    bool complete = type->element ? count == (type->key ? 2 : 1) : type->kind != SKEP_TYPE_UNION || count > 0;
    return (complete && !message.failed) || skep_declared_corrupt(reader->error, "ORC schema");
}

/* Hive 0.11 wrote decimals without a precision. They get the widest, with room on both sides of the point. */
static bool read_parameters(TypeReader *reader, SkepType *type, SkepBytes message)
{
    if (type->kind == SKEP_TYPE_DECIMAL) {
        guint64 precision = number_in(message, TYPE_PRECISION, 0);
        guint64 scale = precision ? number_in(message, TYPE_SCALE, 0) : 18;
        precision = precision ? precision : SKEP_DECIMAL_MAX_PRECISION;
        if (precision > SKEP_DECIMAL_MAX_PRECISION || scale > precision)
            return skep_declared_corrupt(reader->error, "ORC schema");
        type->precision = (int)precision;
        type->scale = (int)scale;
    } else if (type->kind == SKEP_TYPE_CHAR || type->kind == SKEP_TYPE_VARCHAR) {
        guint64 length = number_in(message, TYPE_LENGTH, 0);
        if (length >= 1 && length <= (type->kind == SKEP_TYPE_CHAR ? SKEP_CHAR_MAX_LENGTH : SKEP_VARCHAR_MAX_LENGTH))
            type->precision = (int)length;
        else
            skep_type_reset(type, SKEP_TYPE_STRING);
    } else if (type->kind == SKEP_TYPE_TIMESTAMP_LOCAL) {
        skep_type_reset(type, SKEP_TYPE_TIMESTAMP);
        skep_declared_note(reader->notes, (SkepVerdict){.fails = SKEP_ENGINE_BOTH}, reader->column,
                           "is a timestamp with a time zone", "write it without one");
    }
    return true;
}

static SkepType *read_type(TypeReader *reader, int depth)
{
    if (!skep_declared_check_size(++reader->next_id, depth, reader->error))
        return NULL;
    Field field;
    guint64 kind = find_field(&reader->types, FOOTER_TYPE, &field) ? number_in(field.bytes, TYPE_KIND, 0) : G_MAXUINT64;
    if (kind >= G_N_ELEMENTS(kinds)) {
        (void)skep_declared_corrupt(reader->error, "ORC schema");
        return NULL;
    }
    g_autoptr(SkepType) type = skep_type_new(kinds[kind]);
    if (!read_parameters(reader, type, field.bytes) || !read_children(reader, type, field.bytes, depth))
        return NULL;
    return g_steal_pointer(&type);
}

static bool holds_transactions(const SkepType *schema)
{
    return skep_type_find_field(schema, "originalTransaction") && skep_type_find_field(schema, "currentTransaction") &&
           skep_type_find_field(schema, "row");
}

static const SkepQuirks quirks = {
    .unions = {.fails = SKEP_ENGINE_SPARK, .misreads = SKEP_ENGINE_TRINO}, /* Trino may give NULL for every branch */
    .respelled = {.fails = SKEP_ENGINE_SPARK, .misreads = SKEP_ENGINE_TRINO},
};

static SkepShape *new_shape(SkepBytes types, GError **error)
{
    g_autoptr(SkepShape) shape = skep_shape_new(&skep_format_orc, NULL);
    TypeReader reader = {.types = types, .column = "", .notes = shape->notes, .error = error};
    shape->schema = read_type(&reader, 0);
    if (!shape->schema)
        return NULL;
    if (shape->schema->kind != SKEP_TYPE_STRUCT || shape->schema->field_count == 0)
        return skep_fail_null(error, SKEP_ERROR_DAMAGED, "its ORC schema has no columns; write its rows as structs");

    shape->names_made_up = g_str_equal(shape->schema->fields[0].name, "_col0");
    skep_declared_note_schema(shape->notes, shape->schema, &quirks);
    if (holds_transactions(shape->schema))
        skep_notes_add(shape->notes, SKEP_ENGINE_NONE, SKEP_ENGINE_BOTH,
                       "it belongs to a transactional Hive table, whose deleted rows engines would return; "
                       "import that table from its metastore instead");
    return g_steal_pointer(&shape);
}

static bool read_orc(SkepSource *source, SkepReading *out, GError **error)
{
    Postscript postscript;
    g_autoptr(GByteArray) footer = g_byte_array_new();
    if (!read_postscript(source, &postscript, error) || !read_footer(source, &postscript, footer, error))
        return false;

    SkepBytes in = skep_bytes(footer->data, footer->len);
    SkepBytes types = {0};
    guint64 rows = 0;
    bool encrypted = false;
    const guint8 *start = in.at;
    for (Field field; next_field(&in, &field); start = in.at) {
        if (field.id == FOOTER_TYPE)
            types = (SkepBytes){types.at ? types.at : start, in.at, false};
        else if (field.id == FOOTER_ROWS)
            rows = field.number;
        else if (field.id == FOOTER_ENCRYPTION)
            encrypted = find_field(&field.bytes, ENCRYPTION_VARIANT, &(Field){0});
    }
    if (in.failed || !types.at || rows > G_MAXINT64)
        return skep_declared_corrupt(error, "ORC footer");

    SkepShape *shape = skep_declared_shape(source, &skep_format_orc, types, new_shape, error);
    if (!shape)
        return false;
    if (algorithms[postscript.compression] == SKEP_ALGORITHM_LZO)
        shape = skep_declared_note_codec(shape, "LZO", SKEP_ENGINE_TRINO);
    if (algorithms[postscript.compression] == SKEP_ALGORITHM_BROTLI)
        shape = skep_declared_note_codec(shape, "Brotli", SKEP_ENGINE_BOTH);
    if (encrypted) {
        shape = skep_declared_unshare(shape);
        skep_notes_add(shape->notes, SKEP_ENGINE_NONE, SKEP_ENGINE_BOTH,
                       "it has encrypted columns, for which an engine without the key gives masked values; "
                       "write it unencrypted, unless your engines have the key");
    }
    *out = (SkepReading){shape, (gint64)rows, true};
    return true;
}

static bool is_text(const SkepType *type)
{
    return type->kind == SKEP_TYPE_STRING || type->kind == SKEP_TYPE_VARCHAR || type->kind == SKEP_TYPE_CHAR;
}

/* Spark converts any single value; Trino only some. */
static SkepVerdict judge(const SkepType *from, const SkepType *to, bool kept)
{
    if (from->element || from->field_count > 0)
        return (SkepVerdict){.fails = SKEP_ENGINE_BOTH};
    if (from->kind == SKEP_TYPE_BINARY) /* Spark spells the bytes out in hexadecimal */
        return (SkepVerdict){.misreads = SKEP_ENGINE_SPARK};

    bool trino_reads;
    if (to->kind != SKEP_TYPE_STRING)
        trino_reads = from->kind != SKEP_TYPE_TINYINT || to->kind == SKEP_TYPE_DOUBLE;
    else if (skep_type_is_integer(from))
        trino_reads = kept;
    else
        trino_reads = is_text(from) || from->kind == SKEP_TYPE_BOOLEAN || from->kind == SKEP_TYPE_DOUBLE;
    return (SkepVerdict){.fails = trino_reads ? SKEP_ENGINE_NONE : SKEP_ENGINE_TRINO};
}

/* A change to text is never silent: it would alter what queries on the column mean. */
static bool reads_widened(const SkepType *from, const SkepType *to)
{
    SkepVerdict verdict = judge(from, to, false);
    return !verdict.fails && !verdict.misreads && (to->kind != SKEP_TYPE_STRING || is_text(from));
}

static void define_orc(SkepDraft *draft)
{
    skep_draft_set_serde(draft, skep_serdes[SKEP_SERDE_ORC]);
    skep_declared_note_widenings(draft, judge);
}

const SkepFormat skep_format_orc = {
    .name = "orc",
    .magic = "ORC",
    .extension = ".orc",
    .read = read_orc,
    .positional = true,
    .keeps_integer_type = true,
    .reads_widened = reads_widened,
    .define = define_orc,
};
