/* Generated structs, the repairs that thrift/generate.cmake makes to them, and the model's codec. Several of these
 * tests fail through the sanitizers. */
#include <pthread.h>

#include "common/hash.h"
#include "common/model_json.h"
#include "hms_partition_reads_types.h"
#include "hms_partition_writes_types.h"
#include "hms_statistics_types.h"
#include "hms_table_writes_types.h"
#include "tests/unit/thrift_sample.h"
#include "tests/unit/unit.h"
#include "thrift/model.h"

static SkepTable *sample_table(void)
{
    SkepTable *table = skep_table_new();
    table->catalog = g_strdup("hive");
    table->database = g_strdup("sales");
    table->name = g_strdup("orders");
    table->type = g_strdup(SKEP_THRIFT_MATERIALIZED_VIEW);
    table->owner = g_strdup("Ann");
    table->owner_type = g_strdup("ROLE");
    table->location = g_strdup("s3://bucket/orders");
    table->view_original_text = g_strdup("select 1");
    table->view_expanded_text = g_strdup("");
    table->create_time = 1;
    table->last_access_time = 2;
    table->retention = 3;
    table->extra =
        json_loads("{\"hive\": {\"rewrite_enabled\": true, \"creation\": {\"tables_used\": [\"a.b\", \"a.c\"],"
                   "\"valid_transactions\": \"7\", \"materialization_time\": 8}}}",
                   0, NULL);
    skep_columns_add(table->partition_keys, "day", "date", NULL);
    skep_params_set(table->parameters, "comment", "caf\xc3\xa9");

    SkepDescriptor *descriptor = table->descriptor;
    skep_columns_add(descriptor->columns, "id", "bigint", "the key");
    skep_columns_add(descriptor->columns, "tags", "array<string>", NULL);
    descriptor->input_format = g_strdup("In");
    descriptor->output_format = g_strdup("Out");
    descriptor->serde_name = g_strdup("name");
    descriptor->serde_library = g_strdup("Serde");
    skep_params_set(descriptor->serde_parameters, "field.delim", "\x01");
    skep_params_set(descriptor->parameters, "empty", "");
    descriptor->compressed = descriptor->stored_as_subdirectories = true;
    descriptor->bucket_count = -1;
    descriptor->bucket_columns = g_strsplit("id tags", " ", -1);
    descriptor->sort_columns = json_loads("[{\"name\": \"id\", \"order\": 1}]", 0, NULL);
    descriptor->skew =
        json_loads("{\"columns\": [\"id\"], \"values\": [[\"1\"], [\"2\"]], \"locations\": ["
                   "{\"values\": [\"1\"], \"location\": \"x\"}, {\"values\": [\"2\"], \"location\": \"y\"}]}",
                   0, NULL);
    descriptor->extra = json_loads("{\"hive\": {\"serde_description\": \"d\", \"serde_type\": 2}}", 0, NULL);
    return table;
}

static void test_a_table_survives_the_wire(void)
{
    g_autoptr(SkepTable) table = sample_table();
    GBytes *bytes = skep_thrift_table_bytes(table);
    SKEP_THRIFT_AUTO HmsTable *decoded =
        skep_thrift_decode(HMS_TYPE_TABLE, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), NULL);
    CU_ASSERT_PTR_NOT_NULL_FATAL(decoded);

    /* Through the generated writer too. */
    g_autoptr(GString) again = g_string_new(NULL);
    skep_thrift_encode(again, decoded);
    SKEP_THRIFT_AUTO HmsTable *twice = skep_thrift_decode(HMS_TYPE_TABLE, again->str, again->len, NULL);
    g_autoptr(SkepTable) back = skep_thrift_take_table(twice);
    g_autoptr(json_t) expected = skep_table_to_json(table);
    g_autoptr(json_t) actual = skep_table_to_json(back);
    CU_ASSERT(json_equal(expected, actual));
    CU_ASSERT(skep_descriptor_equal(table->descriptor, back->descriptor));
    CU_ASSERT(back->create_time == 1 && g_str_equal(back->database, "sales") && g_str_equal(back->name, "orders"));
}

/* The arguments of add_partitions. The partitions alternate between two descriptors, and the last has no location. */
static GString *sample_partitions(unsigned count)
{
    g_autoptr(SkepTable) table = sample_table();
    g_autoptr(SkepDescriptor) other = skep_descriptor_copy(table->descriptor);
    other->bucket_count = 4;
    GString *out = g_string_new(NULL);
    skep_thrift_field_list(out, 1, SKEP_THRIFT_STRUCT, count);
    for (unsigned i = 0; i < count; i++) {
        g_autofree char *value = g_strnfill(i, 'v');
        SkepPartition partition = {.values = (char *[]){value, NULL},
                                   .location = i + 1 < count ? value : NULL,
                                   .descriptor = i % 2 ? other : NULL,
                                   .parameters = table->parameters,
                                   .create_time = i};
        skep_thrift_put_partition(out, table, &partition);
    }
    skep_thrift_put_stop(out);
    return out;
}

static void test_repeated_descriptors_are_decoded_once(void)
{
    enum {
        COUNT = 20
    };
    g_autoptr(GString) message = sample_partitions(COUNT);
    SKEP_THRIFT_AUTO HmsRpcAddPartitionsArgs *args =
        skep_thrift_decode(HMS_TYPE_RPC_ADD_PARTITIONS_ARGS, message->str, message->len, NULL);
    CU_ASSERT_FATAL(args && args->new_parts->len == COUNT);
    g_autoptr(SkepPartitions) partitions = skep_partitions_new();
    for (unsigned i = 0; i < COUNT; i++) {
        SkepPartition *partition = skep_thrift_take_partition(args->new_parts->pdata[i]);
        g_ptr_array_add(partitions, partition);
        const SkepPartition *first_alike = partitions->pdata[i % 2];
        bool last = i + 1 == COUNT;
        CU_ASSERT(strlen(partition->values[0]) == i && partition->create_time == i);
        CU_ASSERT(g_strcmp0(partition->location, last ? NULL : partition->values[0]) == 0);
        CU_ASSERT_EQUAL(partition->descriptor->bucket_count, i % 2 ? 4 : -1);
        CU_ASSERT(last || partition->descriptor == first_alike->descriptor);
        CU_ASSERT_STRING_EQUAL(skep_thrift_partition_table(args->new_parts->pdata[i]).table, "orders");
    }
}

static void assert_refused(GType type, const GString *message, SkepErrorKind kind, const char *words)
{
    g_autoptr(GError) error = NULL;
    CU_ASSERT_PTR_NULL(skep_thrift_decode(type, message->str, message->len, &error));
    CU_ASSERT(skep_error_is(error, kind) && strstr(error->message, words));
}

static void test_strings_must_be_text(void)
{
    static const char *const cases[][2] = {{"ab\0d", "'ab' holds a NUL"},
                                           {"ab\xff"
                                            "d",
                                            "'ab' is not valid UTF-8"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) message = g_string_new(NULL);
        skep_thrift_put_field(message, 1, SKEP_THRIFT_MAP);
        skep_thrift_put_map(message, SKEP_THRIFT_STRING, SKEP_THRIFT_STRING, 1);
        skep_thrift_put_string(message, "key");
        skep_thrift_put_binary(message, cases[i][0], 4);
        skep_thrift_put_stop(message);
        assert_refused(HMS_TYPE_ENVIRONMENT_CONTEXT, message, SKEP_ERROR_INVALID_INPUT, cases[i][1]);
    }
}

static void test_truncated_input_ends_in_an_error(void)
{
    g_autoptr(GString) message = sample_partitions(2);
    while (message->len) {
        g_string_truncate(message, message->len - 1);
        assert_refused(HMS_TYPE_RPC_ADD_PARTITIONS_ARGS, message, SKEP_ERROR_DAMAGED, "ends in the middle");
    }
}

static void test_skipping_an_unknown_field_is_bounded(void)
{
    g_autoptr(GString) message = g_string_new(NULL);
    for (int i = 0; i < 1000000; i++)
        skep_thrift_put_field(message, 99, SKEP_THRIFT_STRUCT);
    assert_refused(HMS_TYPE_TABLE, message, SKEP_ERROR_DAMAGED, "nested");
}

static void test_elements_are_counted(void)
{
    g_autoptr(GString) message = g_string_new(NULL);
    skep_thrift_field_list(message, 1, SKEP_THRIFT_STRUCT, SKEP_THRIFT_MAX_ELEMENTS + 1);
    memset(skep_thrift_extend(message, SKEP_THRIFT_MAX_ELEMENTS + 2), 0, SKEP_THRIFT_MAX_ELEMENTS + 2);
    assert_refused(HMS_TYPE_RPC_ADD_PARTITIONS_ARGS, message, SKEP_ERROR_LIMIT, "smaller batches");
}

/* Each element is one byte here, and a tree of empty structs once decoded. */
static GString *empty_statistics(unsigned count)
{
    GString *message = g_string_new(NULL);
    skep_thrift_field_list(message, 2, SKEP_THRIFT_STRUCT, count);
    memset(skep_thrift_extend(message, count + 1), 0, count + 1);
    return message;
}

static GError *decode_within(SkepThriftLoan *loan, SkepThriftProtocol protocol, const GString *message)
{
    GError *error = NULL;
    SkepThriftCursor in = skep_thrift_cursor(protocol, message->str, message->len);
    g_autoptr(ThriftStruct) object = skep_thrift_decode_within(HMS_TYPE_COLUMN_STATISTICS, in, loan, &error);
    CU_ASSERT(!object != !error);
    return error;
}

static void test_decoded_memory_is_bounded(void)
{
    SkepThriftRoom room = {.most_each = 1 << 20, .free_each = 1 << 16, .most_lent = 1 << 20};
    g_autoptr(GString) small = empty_statistics(5);
    g_autoptr(GString) large = empty_statistics(350);
    g_autoptr(GString) too_large = empty_statistics(2000);
    SkepThriftLoan first = {.room = &room};
    SkepThriftLoan second = {.room = &room};

    g_autoptr(GError) alone = decode_within(&first, SKEP_THRIFT_BINARY, too_large);
    CU_ASSERT(skep_error_is(alone, SKEP_ERROR_LIMIT) && strstr(alone->message, "of memory"));
    CU_ASSERT_PTR_NULL(decode_within(&second, SKEP_THRIFT_BINARY, small));
    g_autoptr(GError) crowded = decode_within(&second, SKEP_THRIFT_BINARY, large);
    CU_ASSERT(skep_error_is(crowded, SKEP_ERROR_UNAVAILABLE));
    skep_thrift_loan_clear(&first);
    skep_thrift_loan_clear(&second);
    CU_ASSERT_EQUAL(room.lent, 0);
    CU_ASSERT_PTR_NULL(decode_within(&second, SKEP_THRIFT_BINARY, large));
}

static void test_widening_a_compact_message_counts_as_memory(void)
{
    enum {
        COUNT = 200000
    };
    g_autoptr(GString) message = g_string_new("\x99\xf6"); /* an unknown field, with a long list of i64 */
    skep_thrift_put_varint(message, COUNT);
    memset(skep_thrift_extend(message, COUNT + 1), 0, COUNT + 1);
    SkepThriftRoom room = {.most_each = 1 << 20, .free_each = 1 << 20};
    g_autoptr(GError) error = decode_within(&(SkepThriftLoan){.room = &room}, SKEP_THRIFT_COMPACT, message);
    CU_ASSERT(skep_error_is(error, SKEP_ERROR_LIMIT));
}

/* "Ez" and "FY" hash alike in GLib, and so would all these keys. */
static void test_maps_are_seeded_and_written_in_order(void)
{
    enum {
        PIECES = 8
    };
    SKEP_THRIFT_AUTO HmsEnvironmentContext *context = g_object_new(HMS_TYPE_ENVIRONMENT_CONTEXT, NULL);
    context->__isset_properties = TRUE;
    g_autoptr(SkepParams) params = skep_params_new();
    g_autoptr(GHashTable) hashes = g_hash_table_new(NULL, NULL);
    for (unsigned number = 1 << PIECES; number-- > 0;) {
        g_autoptr(GString) key = g_string_new(NULL);
        for (int piece = 0; piece < PIECES; piece++)
            g_string_prepend(key, number >> piece & 1 ? "FY" : "Ez");
        g_hash_table_add(hashes, GUINT_TO_POINTER(skep_hash_text(key->str)));
        skep_params_set(params, key->str, "");
        skep_params_set(context->properties, key->str, "");
    }
    CU_ASSERT(g_hash_table_size(hashes) > 250);

    const char *last = "";
    SKEP_PARAMS_FOREACH (params, entry) {
        CU_ASSERT(strcmp(last, entry.key) < 0);
        last = entry.key;
    }
    g_autoptr(GString) generated = g_string_new(NULL);
    g_autoptr(GString) by_hand = g_string_new(NULL);
    skep_thrift_encode(generated, context);
    skep_thrift_field_params(by_hand, 1, params);
    skep_thrift_put_stop(by_hand);
    CU_ASSERT(g_string_equal(generated, by_hand));
}

static void test_a_binary_field_may_come_twice(void)
{
    g_autoptr(GString) message = g_string_new(NULL);
    skep_thrift_field_string(message, 1, "first");
    skep_thrift_field_string(message, 1, "second");
    skep_thrift_put_stop(message);
    SKEP_THRIFT_AUTO HmsDropPartitionsExpr *decoded =
        skep_thrift_decode(HMS_TYPE_DROP_PARTITIONS_EXPR, message->str, message->len, NULL);
    CU_ASSERT(decoded && decoded->expr->len == strlen("second"));
}

static void note_freed(gpointer flag)
{
    *(bool *)flag = true;
}

static void test_finalizers_chain_up(void)
{
    bool freed = false;
    GObject *object = g_object_new(HMS_TYPE_FIELD_SCHEMA, NULL);
    g_object_set_data_full(object, "flag", &freed, note_freed);
    g_object_unref(object);
    CU_ASSERT(freed);
}

static void *encode_to_new_string(void *object)
{
    GString *out = g_string_new(NULL);
    skep_thrift_encode(out, object);
    return out;
}

static void test_a_large_map_needs_no_large_stack(void)
{
    enum {
        ENTRIES = 50000,
        STACK_BYTES = 128 * 1024
    };
    SKEP_THRIFT_AUTO HmsEnvironmentContext *context = g_object_new(HMS_TYPE_ENVIRONMENT_CONTEXT, NULL);
    for (int i = 0; i < ENTRIES; i++)
        g_hash_table_insert(context->properties, g_strdup_printf("%05d", i), g_strdup(""));
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_t thread;
    CU_ASSERT_FATAL(pthread_create(&thread, &attributes, encode_to_new_string, context) == 0);
    g_autoptr(GString) out = NULL;
    pthread_join(thread, (void **)&out);
    pthread_attr_destroy(&attributes);
    CU_ASSERT_EQUAL(out->len, 10 + ENTRIES * 13);
}

static gpointer register_types(gpointer barrier)
{
    static GType (*const types[])(void) = {
        hms_get_partitions_request_get_type, hms_get_partition_request_get_type,  hms_alter_table_response_get_type,
        hms_drop_table_request_get_type,     hms_truncate_table_request_get_type, hms_partitions_response_get_type,
    };
    bool all_valid = true;
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        pthread_barrier_wait(barrier);
        all_valid &= types[i]() != G_TYPE_INVALID;
    }
    return GINT_TO_POINTER(all_valid);
}

static void test_threads_may_first_use_a_type_together(void)
{
    GThread *threads[8];
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, G_N_ELEMENTS(threads));
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        threads[i] = g_thread_new("types", register_types, &barrier);
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        CU_ASSERT_PTR_NOT_NULL(g_thread_join(threads[i]));
    pthread_barrier_destroy(&barrier);
}

static void test_damaged_requests_decode_or_fail_cleanly(void)
{
    g_autoptr(SkepTable) table = sample_table();
    g_autoptr(GString) tables = g_string_new(NULL);
    skep_thrift_put_table(tables, table);
    g_autoptr(GString) partitions = sample_partitions(4);
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    int decoded = 0;
    for (int round = 0; round < 4000; round++) {
        bool is_table = round % 2;
        g_autoptr(GBytes) damaged = sample_mutation(random, is_table ? tables : partitions);
        g_autoptr(GError) error = NULL;
        g_autoptr(ThriftStruct) object =
            skep_thrift_decode(is_table ? HMS_TYPE_TABLE : HMS_TYPE_RPC_ADD_PARTITIONS_ARGS,
                               g_bytes_get_data(damaged, NULL), g_bytes_get_size(damaged), &error);
        CU_ASSERT(!object != !error);
        decoded += object != NULL;
        if (object && is_table) {
            g_autoptr(SkepTable) taken = skep_thrift_take_table((HmsTable *)object);
            CU_ASSERT(g_bytes_get_size(skep_thrift_table_bytes(taken)) > 0);
        }
    }
    CU_ASSERT(decoded > 200 && decoded < 3800);
}

CU_TestInfo unit_tests[] = {
    {"threads may first use a type together", test_threads_may_first_use_a_type_together},
    {"a table survives the wire", test_a_table_survives_the_wire},
    {"repeated descriptors are decoded once", test_repeated_descriptors_are_decoded_once},
    {"strings must be text", test_strings_must_be_text},
    {"truncated input ends in an error", test_truncated_input_ends_in_an_error},
    {"skipping an unknown field is bounded", test_skipping_an_unknown_field_is_bounded},
    {"elements are counted", test_elements_are_counted},
    {"decoded memory is bounded", test_decoded_memory_is_bounded},
    {"widening a compact message counts as memory", test_widening_a_compact_message_counts_as_memory},
    {"maps are seeded and written in order", test_maps_are_seeded_and_written_in_order},
    {"a binary field may come twice", test_a_binary_field_may_come_twice},
    {"finalizers chain up", test_finalizers_chain_up},
    {"a large map needs no large stack", test_a_large_map_needs_no_large_stack},
    {"damaged requests decode or fail cleanly", test_damaged_requests_decode_or_fail_cleanly},
    CU_TEST_INFO_NULL,
};
