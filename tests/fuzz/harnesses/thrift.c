/* Thrift messages: through the scanner, between the protocols, into the generated structs and on into the model. */
#include "common/json.h"
#include "server/hms/call.h"
#include "tests/fuzz/harness.h"
#include "thrift/sasl.h"

static const SkepHmsMethod *find_method(const char *name)
{
    for (const SkepHmsArea *const *area = skep_hms_areas; *area; area++) {
        for (const SkepHmsMethod *method = (*area)->methods; method->name; method++) {
            if (g_str_equal(method->name, name))
                return method;
        }
    }
    return NULL;
}

/* However a message is cut up on its way, the scanner must find the same end. */
static void check_scan_in_pieces(const GString *input, size_t size)
{
    SkepThriftScanner scanner = {.limit = SKEP_HMS_MAX_MESSAGE};
    for (size_t available = 0; !scanner.size && available < input->len;) {
        available = MIN(input->len, available + 1 + (guint8)input->str[available] % 32 + input->len / 64);
        if (!skep_thrift_scan(&scanner, input->str, available, NULL))
            break;
    }
    g_assert(scanner.size == size);
}

static GString *rewritten(SkepThriftProtocol from, const void *data, size_t size, const SkepThriftEncoding *to)
{
    GString *out = g_string_new(NULL);
    bool well_formed = skep_thrift_transcode(skep_thrift_cursor(from, data, size), to, out, NULL);
    g_assert(well_formed);
    return out;
}

static void check_round_trip(const GString *binary)
{
    g_autoptr(GString) compact = rewritten(SKEP_THRIFT_BINARY, binary->str, binary->len, &skep_thrift_compact_encoding);
    g_autoptr(GString) back = rewritten(SKEP_THRIFT_COMPACT, compact->str, compact->len, &skep_thrift_binary_encoding);
    g_autoptr(GString) again = rewritten(SKEP_THRIFT_BINARY, back->str, back->len, &skep_thrift_compact_encoding);
    g_assert(g_string_equal(compact, again));
    g_autofree char *json = skep_thrift_to_json(binary->str, binary->len);
    g_assert(g_utf8_validate(json, -1, NULL));
}

/* What the model makes of a struct must encode, and decode again. */
static void check_model(GObject *object)
{
    g_autoptr(GString) out = g_string_new(NULL);
    if (HMS_IS_TABLE(object)) {
        g_autoptr(SkepTable) table = skep_thrift_take_table(HMS_TABLE(object));
        skep_thrift_put_table(out, table);
    } else if (HMS_IS_DATABASE(object)) {
        g_autoptr(SkepDatabase) database = skep_thrift_take_database(HMS_DATABASE(object));
        skep_thrift_put_database(out, database);
    } else {
        return;
    }
    g_autoptr(ThriftStruct) again = skep_thrift_decode(G_OBJECT_TYPE(object), out->str, out->len, NULL);
    g_assert(again);
}

static void check_members(GObject *parent)
{
    unsigned count;
    g_autofree GParamSpec **members = g_object_class_list_properties(G_OBJECT_GET_CLASS(parent), &count);
    for (unsigned i = 0; i < count; i++) {
        g_autoptr(GObject) member = NULL;
        if (G_IS_PARAM_SPEC_OBJECT(members[i]))
            g_object_get(parent, members[i]->name, &member, NULL);
        if (member)
            check_model(member);
    }
}

static bool read_message(const GString *input, bool is_reply, GError **error)
{
    SkepThriftScanner scanner = {.limit = SKEP_HMS_MAX_MESSAGE};
    bool sound = skep_thrift_scan(&scanner, input->str, input->len, error);
    check_scan_in_pieces(input, scanner.size);
    if (!sound || !scanner.size)
        return false;

    g_autoptr(GString) binary = rewritten(scanner.header.protocol, input->str + scanner.body,
                                          scanner.size - scanner.body, &skep_thrift_binary_encoding);
    check_round_trip(binary);
    const SkepHmsMethod *method = find_method(scanner.header.name);
    if (!method || (is_reply && !method->result_type))
        return false;
    g_autoptr(GObject) decoded =
        skep_thrift_decode(is_reply ? method->result_type() : method->args_type(), binary->str, binary->len, error);
    if (decoded)
        check_members(decoded);
    return decoded;
}

bool fuzz_thrift(const GString *input, GError **error)
{
    return read_message(input, false, error);
}

bool fuzz_thrift_reply(const GString *input, GError **error)
{
    return read_message(input, true, error);
}

bool fuzz_sasl(const GString *input, GError **error)
{
    size_t answer_size = 0;
    skep_sasl_read_answer(input->str, input->len, &answer_size, NULL);
    size_t login_size = 0;
    g_autofree char *password = NULL;
    bool sound = skep_thrift_is_sasl(input->str, input->len) &&
                 skep_sasl_read_login(input->str, input->len, &login_size, &password, error);
    g_assert(answer_size <= input->len && login_size <= input->len);
    return (sound && login_size) || (answer_size && !*error);
}
