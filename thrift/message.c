#include "thrift/message.h"

#include "thrift/writer.h"

enum {
    BINARY_MAGIC = 0x80,
    COMPACT_MAGIC = 0x82,
    VERSION = 1,
    COMPACT_KIND_SHIFT = 5,
    SNIFFED_BYTES = SKEP_THRIFT_FRAME_HEADER + 1,
    SASL_START = 1,
    TLS_HANDSHAKE = 0x16,
};

void skep_thrift_put_header(GString *out, const SkepThriftHeader *header)
{
    if (header->protocol == SKEP_THRIFT_BINARY) {
        skep_thrift_put_raw(out, (guint8[]){BINARY_MAGIC, VERSION, 0, header->kind}, 4);
        skep_thrift_put_string(out, header->name);
        skep_thrift_put_i32(out, header->sequence);
    } else {
        skep_thrift_put_raw(out, (guint8[]){COMPACT_MAGIC, header->kind << COMPACT_KIND_SHIFT | VERSION}, 2);
        skep_thrift_put_varint(out, (guint32)header->sequence);
        skep_thrift_put_varint(out, strlen(header->name));
        skep_thrift_put_raw(out, header->name, strlen(header->name));
    }
}

static void read_name(SkepThriftCursor *in, SkepThriftHeader *header)
{
    guint64 length = in->protocol == SKEP_THRIFT_COMPACT ? skep_thrift_read_varint(in)
                                                         : (guint64)skep_thrift_read_integer(in, SKEP_THRIFT_I32);
    if (length >= sizeof header->name)
        skep_thrift_set_fault(in, SKEP_THRIFT_MALFORMED);
    const char *name = (const char *)skep_thrift_read_bytes(in, length);
    if (name && g_utf8_validate_len(name, length, NULL))
        memcpy(header->name, name, length);
    else
        skep_thrift_set_fault(in, SKEP_THRIFT_MALFORMED);
}

static bool is_magic(guint8 byte)
{
    return byte == BINARY_MAGIC || byte == COMPACT_MAGIC;
}

/* The binary protocol's older header, which Hive takes too, has no magic and no version. */
static void read_bare_header(SkepThriftCursor *in, SkepThriftHeader *header)
{
    read_name(in, header);
    header->kind = (guint8)skep_thrift_read_integer(in, SKEP_THRIFT_BYTE);
    header->sequence = (gint32)skep_thrift_read_integer(in, SKEP_THRIFT_I32);
}

static void read_header(SkepThriftCursor *in, SkepThriftHeader *header)
{
    if (in->at < in->end && !is_magic(*in->at)) {
        read_bare_header(in, header);
        return;
    }
    bool compact = in->protocol == SKEP_THRIFT_COMPACT;
    const guint8 *start = skep_thrift_read_bytes(in, compact ? 2 : 4);
    if (!start)
        return;
    int version = compact ? start[1] % (1 << COMPACT_KIND_SHIFT) : start[1];
    header->kind = compact ? start[1] >> COMPACT_KIND_SHIFT : start[3];
    if (version != VERSION)
        skep_thrift_set_fault(in, SKEP_THRIFT_MALFORMED);
    if (compact)
        header->sequence = (gint32)skep_thrift_read_varint(in);
    read_name(in, header);
    if (!compact)
        header->sequence = (gint32)skep_thrift_read_integer(in, SKEP_THRIFT_I32);
}

bool skep_thrift_is_sasl(const void *data, size_t available)
{
    const guint8 *bytes = data;
    return available >= SNIFFED_BYTES && bytes[0] == SASL_START && !is_magic(bytes[SKEP_THRIFT_FRAME_HEADER]);
}

static bool refuse_stranger(const guint8 *bytes, GError **error)
{
    if (skep_thrift_is_sasl(bytes, SNIFFED_BYTES))
        return skep_fail(error, SKEP_ERROR_UNSUPPORTED, "a SASL login, such as Kerberos, is out of place here");
    if (bytes[0] == TLS_HANDSHAKE)
        return skep_fail(error, SKEP_ERROR_UNSUPPORTED, "the peer speaks TLS, and this connection is plain Thrift");
    if (g_ascii_isupper(bytes[0]) && g_ascii_isupper(bytes[1]) && g_ascii_isupper(bytes[2]))
        return skep_fail(error, SKEP_ERROR_UNSUPPORTED, "the peer speaks HTTP, and this connection is plain Thrift");
    return skep_fail(error, SKEP_ERROR_DAMAGED, "the message is in neither of Thrift's binary and compact protocols");
}

static bool refuse_size(const SkepThriftScanner *scanner, GError **error)
{
    g_autofree char *limit = g_format_size_full(scanner->limit, G_FORMAT_SIZE_IEC_UNITS);
    return skep_fail(error, SKEP_ERROR_LIMIT, "the Thrift message is larger than the limit of %s", limit);
}

static bool sniff(SkepThriftScanner *scanner, const guint8 *bytes, GError **error)
{
    /* A bare header starts with the length of a method's name, which is short. */
    guint8 fifth = bytes[SKEP_THRIFT_FRAME_HEADER];
    bool bare = bytes[0] == 0 && (fifth == 0 || (bytes[1] == 0 && bytes[2] == 0 && g_ascii_isalpha(fifth)));
    bool framed = bare ? fifth == 0 : !is_magic(bytes[0]);
    scanner->walked = framed ? SKEP_THRIFT_FRAME_HEADER : 0;
    if (!bare && !is_magic(bytes[scanner->walked]))
        return refuse_stranger(bytes, error);
    scanner->header.framed = framed;
    scanner->header.protocol = bytes[scanner->walked] == COMPACT_MAGIC ? SKEP_THRIFT_COMPACT : SKEP_THRIFT_BINARY;
    if (framed) {
        SkepThriftCursor in = skep_thrift_cursor(SKEP_THRIFT_BINARY, bytes, SKEP_THRIFT_FRAME_HEADER);
        scanner->frame_end = SKEP_THRIFT_FRAME_HEADER + (size_t)(guint32)skep_thrift_read_integer(&in, SKEP_THRIFT_I32);
    }
    return true;
}

bool skep_thrift_scan(SkepThriftScanner *scanner, const void *data, size_t available, GError **error)
{
    const guint8 *bytes = data;
    if (available < SNIFFED_BYTES)
        return true;
    if (!scanner->body && !sniff(scanner, bytes, error))
        return false;

    size_t end = scanner->frame_end ? MIN(available, scanner->frame_end) : available;
    SkepThriftCursor in = skep_thrift_cursor(scanner->header.protocol, bytes + scanner->walked, end - scanner->walked);
    if (!scanner->body) {
        read_header(&in, &scanner->header);
        if (!in.fault)
            scanner->body = (size_t)(in.at - bytes);
    }
    if (scanner->body) {
        skep_thrift_walk(&scanner->walker, &in);
        scanner->walked = (size_t)(in.at - bytes);
    }

    bool truncated = in.fault == SKEP_THRIFT_TRUNCATED;
    guint64 least_size = truncated ? end + in.missing : scanner->walked;
    if (scanner->body && MAX(least_size, scanner->frame_end) > scanner->limit)
        return refuse_size(scanner, error);
    if (truncated && (!scanner->frame_end || least_size <= scanner->frame_end))
        return true;
    if (!skep_thrift_check(&in, error))
        return false;
    if (scanner->frame_end && scanner->walked != scanner->frame_end)
        return skep_fail(error, SKEP_ERROR_DAMAGED, "the Thrift message ends before its frame does");
    scanner->size = scanner->walked;
    return true;
}

void skep_thrift_put_failure(GString *out, SkepThriftFailure failure, const char *text)
{
    skep_thrift_field_string(out, 1, text);
    skep_thrift_field_i32(out, 2, failure);
    skep_thrift_put_stop(out);
}
