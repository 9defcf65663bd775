/* The cursor, the walker, the encodings and the scanner: all that reads Thrift without a schema. */
#include "tests/unit/thrift_sample.h"
#include "tests/unit/unit.h"
#include "thrift/message.h"

#define LIMIT 1000000
#define BYTES(literal) (literal), sizeof(literal) - 1

static GString *transcoded(const GString *source, SkepThriftProtocol protocol, const SkepThriftEncoding *encoding)
{
    GString *out = g_string_new(NULL);
    CU_ASSERT(skep_thrift_transcode(skep_thrift_cursor(protocol, source->str, source->len), encoding, out, NULL));
    return out;
}

static GString *sample_message(GRand *random, const SkepThriftHeader *header)
{
    g_autoptr(GString) body = g_string_new(NULL);
    sample_value(random, body, SKEP_THRIFT_STRUCT, 4);
    g_autoptr(GString) bare = g_string_new(NULL);
    skep_thrift_put_header(bare, header);
    skep_thrift_transcode(skep_thrift_cursor(SKEP_THRIFT_BINARY, body->str, body->len),
                          header->protocol == SKEP_THRIFT_COMPACT ? &skep_thrift_compact_encoding
                                                                  : &skep_thrift_binary_encoding,
                          bare, NULL);
    GString *message = g_string_new(NULL);
    if (header->framed)
        skep_thrift_put_i32(message, (gint64)bare->len);
    return g_string_append_len(message, bare->str, (gssize)bare->len);
}

static SkepThriftHeader sample_header(GRand *random)
{
    return (SkepThriftHeader){.protocol = g_rand_boolean(random) ? SKEP_THRIFT_COMPACT : SKEP_THRIFT_BINARY,
                              .framed = g_rand_boolean(random),
                              .kind = SKEP_THRIFT_CALL,
                              .sequence = (gint32)g_rand_int(random),
                              .name = "get_table"};
}

static void test_compact_values_are_read(void)
{
    /* true in field 1, -2 in field 2, "hi" in field 300, [1.5] in field 301. */
    SkepThriftCursor in =
        skep_thrift_cursor(SKEP_THRIFT_COMPACT, BYTES("\x11\x16\x03\x08\xd8\x04\x02hi\x19\x17\0\0\0\0\0\0\xf8\x3f\0"));
    SkepThriftField field = {0};
    CU_ASSERT(skep_thrift_next_field(&in, &field) && field.id == 1 && skep_thrift_read_bool(&in, field.type));
    CU_ASSERT(skep_thrift_next_field(&in, &field) && field.id == 2 && skep_thrift_read_integer(&in, field.type) == -2);
    CU_ASSERT(skep_thrift_next_field(&in, &field) && field.id == 300);
    SkepThriftString text = skep_thrift_read_string(&in, field.type);
    CU_ASSERT(text.length == 2 && memcmp(text.data, "hi", 2) == 0);
    CU_ASSERT(skep_thrift_next_field(&in, &field) && field.id == 301);
    SkepThriftItems items = skep_thrift_read_list(&in, field.type);
    CU_ASSERT(items.count == 1 && skep_thrift_read_double(&in, items.element) == 1.5);
    CU_ASSERT(!skep_thrift_next_field(&in, &field) && skep_thrift_check(&in, NULL) && in.at == in.end);
}

static void test_a_fault_sticks(void)
{
    SkepThriftCursor in = skep_thrift_cursor(SKEP_THRIFT_BINARY, BYTES("\0\0\0\x07\0\0\0\x07"));
    CU_ASSERT_EQUAL(skep_thrift_read_integer(&in, SKEP_THRIFT_STRING), 0);
    CU_ASSERT_EQUAL(skep_thrift_read_integer(&in, SKEP_THRIFT_I32), 0);
    CU_ASSERT_EQUAL(in.fault, SKEP_THRIFT_MALFORMED);

    in = skep_thrift_cursor(SKEP_THRIFT_BINARY, BYTES("\x0c\x7f\xff\xff\xff\0"));
    CU_ASSERT_EQUAL(skep_thrift_read_list(&in, SKEP_THRIFT_LIST).count, 0);
    CU_ASSERT(in.fault == SKEP_THRIFT_TRUNCATED && in.missing == G_MAXINT32 - 1);
}

static void test_compact_and_back_changes_nothing(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 300; round++) {
        g_autoptr(GString) binary = g_string_new(NULL);
        sample_value(random, binary, SKEP_THRIFT_STRUCT, 4);
        g_autoptr(GString) compact = transcoded(binary, SKEP_THRIFT_BINARY, &skep_thrift_compact_encoding);
        g_autoptr(GString) again = transcoded(compact, SKEP_THRIFT_COMPACT, &skep_thrift_binary_encoding);
        CU_ASSERT(g_string_equal(binary, again));
    }
}

static void test_json_protocol(void)
{
    g_autoptr(GString) out = g_string_new(NULL);
    skep_thrift_field_string(out, 1, "a\"\n\xc3\xa9");
    skep_thrift_field_bool(out, 2, true);
    skep_thrift_field_list(out, 3, SKEP_THRIFT_STRUCT, 2);
    skep_thrift_field_i64(out, 1, -5);
    skep_thrift_put_stop(out);
    skep_thrift_put_stop(out);
    skep_thrift_put_field(out, 4, SKEP_THRIFT_MAP);
    skep_thrift_put_map(out, SKEP_THRIFT_I32, SKEP_THRIFT_DOUBLE, 2);
    for (int i = 1; i <= 2; i++) {
        skep_thrift_put_i32(out, i);
        skep_thrift_put_double(out, i / 4.0);
    }
    skep_thrift_field_params(out, 5, NULL);
    skep_thrift_put_stop(out);
    g_autofree char *json = skep_thrift_to_json(out->str, out->len);
    CU_ASSERT_STRING_EQUAL(json, "{\"1\":{\"str\":\"a\\\"\\n\xc3\xa9\"},\"2\":{\"tf\":1},"
                                 "\"3\":{\"lst\":[\"rec\",2,{\"1\":{\"i64\":-5}},{}]},"
                                 "\"4\":{\"map\":[\"i32\",\"dbl\",2,{\"1\":0.25,\"2\":0.5}]},"
                                 "\"5\":{\"map\":[\"str\",\"str\",0,{}]}}");
}

/* Shows the scanner more and more of `data`, and gives the message's size, 0 if it is not whole, or -1. */
static gssize scan_in_pieces(SkepThriftScanner *scanner, const char *data, size_t size, GRand *random, GError **error)
{
    *scanner = (SkepThriftScanner){.limit = LIMIT};
    for (size_t shown = 0; shown < size && !scanner->size;) {
        size_t piece = random ? (size_t)g_rand_int_range(random, 1, 40) : size;
        shown = MIN(size, shown + piece);
        if (!skep_thrift_scan(scanner, data, shown, error))
            return -1;
    }
    return (gssize)scanner->size;
}

static void test_a_message_ends_where_it_does_however_it_is_cut(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 300; round++) {
        SkepThriftHeader header = sample_header(random);
        g_autoptr(GString) message = sample_message(random, &header);
        size_t size = message->len;
        SkepThriftScanner scanner;
        CU_ASSERT_EQUAL(scan_in_pieces(&scanner, message->str, size - 1, random, NULL), 0);
        sample_bytes(random, message, 10);
        CU_ASSERT_EQUAL(scan_in_pieces(&scanner, message->str, message->len, random, NULL), (gssize)size);
        const SkepThriftHeader *found = &scanner.header;
        CU_ASSERT(found->protocol == header.protocol && found->framed == header.framed && found->kind == header.kind &&
                  found->sequence == header.sequence && g_str_equal(found->name, header.name));
    }
}

static void test_damaged_messages_get_one_verdict_however_they_are_cut(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    int refused = 0;
    for (int round = 0; round < 2000; round++) {
        SkepThriftHeader header = sample_header(random);
        g_autoptr(GString) message = sample_message(random, &header);
        g_autoptr(GBytes) damaged = sample_mutation(random, message);
        size_t size;
        const char *data = g_bytes_get_data(damaged, &size);
        SkepThriftScanner scanner;
        gssize verdict = scan_in_pieces(&scanner, data, size, NULL, NULL);
        CU_ASSERT_EQUAL(scan_in_pieces(&scanner, data, size, random, NULL), verdict);
        refused += verdict < 0;
    }
    CU_ASSERT(refused > 200 && refused < 1800);
}

static void assert_refused(const char *data, size_t size, SkepErrorKind kind, const char *words)
{
    SkepThriftScanner scanner;
    g_autoptr(GError) error = NULL;
    CU_ASSERT_EQUAL(scan_in_pieces(&scanner, data, size, NULL, &error), -1);
    CU_ASSERT(error && skep_error_is(error, kind) && strstr(error->message, words));
}

#define CALL "\x80\x01\0\x01\0\0\0\x01m\0\0\0\0"

static void test_what_cannot_be_a_message_is_refused_at_once(void)
{
    assert_refused(BYTES(CALL "\x0b\0\x01\x7f\0\0\0"), SKEP_ERROR_LIMIT, "larger than the limit");
    assert_refused(BYTES(CALL "\x0f\0\x01\x0c\x7f\0\0\0"), SKEP_ERROR_LIMIT, "larger than the limit");
    assert_refused(BYTES("\x7f\0\0\0" CALL), SKEP_ERROR_LIMIT, "larger than the limit");
    assert_refused(BYTES(CALL "\x0b\0\x01\xff\xff\xff\xff"), SKEP_ERROR_DAMAGED, "impossible");
    assert_refused(BYTES(CALL "\x63\0\x01"), SKEP_ERROR_DAMAGED, "impossible");
    assert_refused(BYTES("\0\0\0\x20" CALL "\0"), SKEP_ERROR_DAMAGED, "before its frame");
    assert_refused(BYTES("\0\0\0\x0d" CALL "\0"), SKEP_ERROR_DAMAGED, "ends in the middle");
    assert_refused(BYTES("\x80\x01\0\x01\x7f\0\0\0"), SKEP_ERROR_DAMAGED, "impossible");
    assert_refused(BYTES("\x01\0\0\0\x06GSSAPI"), SKEP_ERROR_UNSUPPORTED, "Kerberos");
    assert_refused(BYTES("POST /metastore"), SKEP_ERROR_UNSUPPORTED, "HTTP");
    assert_refused(BYTES("\x16\x03\x01\x02\0\x01"), SKEP_ERROR_UNSUPPORTED, "TLS");
}

static GString *nested_message(int depth)
{
    GString *message = g_string_new_len(BYTES(CALL));
    for (int i = 1; i < depth; i++)
        skep_thrift_put_field(message, 1, SKEP_THRIFT_STRUCT);
    for (int i = 0; i < depth; i++)
        skep_thrift_put_stop(message);
    return message;
}

static void test_nesting_is_limited(void)
{
    SkepThriftScanner scanner;
    g_autoptr(GString) deepest = nested_message(SKEP_THRIFT_MAX_DEPTH);
    CU_ASSERT_EQUAL(scan_in_pieces(&scanner, deepest->str, deepest->len, NULL, NULL), (gssize)deepest->len);
    g_autoptr(GString) too_deep = nested_message(SKEP_THRIFT_MAX_DEPTH + 1);
    assert_refused(too_deep->str, too_deep->len, SKEP_ERROR_DAMAGED, "nested more than 64");
}

#define UUID "0123456789abcdef"

static void test_uuids_pass_through(void)
{
    g_autoptr(GString) binary = g_string_new_len(BYTES("\x10\0\x01" UUID "\x0f\0\x02\x10\0\0\0\x01" UUID "\0"));
    g_autoptr(GString) compact = transcoded(binary, SKEP_THRIFT_BINARY, &skep_thrift_compact_encoding);
    g_autoptr(GString) expected = g_string_new_len(BYTES("\x1d" UUID "\x19\x1d" UUID "\0"));
    g_autoptr(GString) again = transcoded(expected, SKEP_THRIFT_COMPACT, &skep_thrift_binary_encoding);
    CU_ASSERT(g_string_equal(compact, expected) && g_string_equal(again, binary));
    SkepThriftCursor in = skep_thrift_cursor(SKEP_THRIFT_BINARY, binary->str, binary->len);
    skep_thrift_skip(&in, SKEP_THRIFT_STRUCT);
    CU_ASSERT(!in.fault && in.at == in.end);
}

static void test_a_header_may_lack_its_version(void)
{
    static const char framed[] = "\0\0\0\x0e\0\0\0\x04ping\x01\0\0\0\x07\0";
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (size_t start = 0; start <= SKEP_THRIFT_FRAME_HEADER; start += SKEP_THRIFT_FRAME_HEADER) {
        SkepThriftScanner scanner;
        size_t size = sizeof framed - 1 - start;
        CU_ASSERT_EQUAL(scan_in_pieces(&scanner, framed + start, size, random, NULL), (gssize)size);
        const SkepThriftHeader *found = &scanner.header;
        CU_ASSERT(found->framed == !start && found->kind == SKEP_THRIFT_CALL && found->sequence == 7 &&
                  g_str_equal(found->name, "ping"));
    }
}

CU_TestInfo unit_tests[] = {
    {"UUIDs pass through", test_uuids_pass_through},
    {"a header may lack its version", test_a_header_may_lack_its_version},
    {"compact values are read", test_compact_values_are_read},
    {"a fault sticks", test_a_fault_sticks},
    {"compact and back changes nothing", test_compact_and_back_changes_nothing},
    {"JSON protocol", test_json_protocol},
    {"a message ends where it does, however it is cut", test_a_message_ends_where_it_does_however_it_is_cut},
    {"damaged messages get one verdict", test_damaged_messages_get_one_verdict_however_they_are_cut},
    {"what cannot be a message is refused at once", test_what_cannot_be_a_message_is_refused_at_once},
    {"nesting is limited", test_nesting_is_limited},
    CU_TEST_INFO_NULL,
};
