#include "common/model_json.h"
#include "common/partition_name.h"
#include "tests/unit/unit.h"

static char *random_text(GRand *random)
{
    static const char *const pieces[] = {"a", "Z",  "0", " ", "/", "=",  "%", "%2F",
                                         "é", "\n", "{", "}", "+", "\"", "\\"};
    GString *text = g_string_new(NULL);
    for (int count = g_rand_int_range(random, 1, 8); count > 0; count--)
        g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
    return g_string_free(text, FALSE);
}

static SkepColumns *two_keys(void)
{
    SkepColumns *keys = skep_columns_new();
    skep_columns_add(keys, "day", "string", NULL);
    skep_columns_add(keys, "n", "int", NULL);
    return keys;
}

static void names_escape_as_hive_does(void)
{
    g_autoptr(SkepColumns) keys = two_keys();
    g_autofree char *name = skep_partition_name(keys, (char *[]){"a b+é/:{}", "", NULL}, NULL);
    CU_ASSERT_STRING_EQUAL(name, "day=a b+é%2F%3A%7B}/n=__HIVE_DEFAULT_PARTITION__");
}

static void names_give_their_values_back(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(SkepColumns) keys = two_keys();
    for (int round = 0; round < 2000; round++) {
        g_autofree char *first = random_text(random);
        g_autofree char *second = random_text(random);
        char *values[] = {first, second, NULL};
        g_autofree char *name = skep_partition_name(keys, values, NULL);
        g_auto(GStrv) parsed = skep_partition_name_values(keys, name, NULL);
        CU_ASSERT(parsed && g_strv_equal((const char *const *)parsed, (const char *const *)values));
    }
}

static void wrong_names_are_refused(void)
{
    g_autoptr(SkepColumns) keys = two_keys();
    const char *const wrong[] = {"", "day", "day=1", "day=1/day=2", "day=1/n=2/x=3", "=1/n=2", "day=1//n=2"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++) {
        g_autoptr(GError) error = NULL;
        g_auto(GStrv) values = skep_partition_name_values(keys, wrong[i], &error);
        CU_ASSERT(!values && skep_error_is(error, SKEP_ERROR_INVALID_INPUT));
    }
    g_auto(GStrv) reordered = skep_partition_name_values(keys, "N=2/day=100%ab%00", NULL);
    CU_ASSERT(reordered && g_str_equal(reordered[0], "100%ab%00") && g_str_equal(reordered[1], "2"));
}

static void tables_survive_json_and_copying(void)
{
    static const char descriptor_text[] =
        "{\"bucket_columns\":[\"a\"],\"bucket_count\":-1,\"columns\":[{\"comment\":\"\",\"name\":\"a\",\"parameters\":"
        "{\"k\":\"v\"},\"type\":\"int\"}],\"compressed\":true,\"extra\":{\"glue\":{\"x\":1}},\"input_format\":\"i\","
        "\"serde_parameters\":{\"sep\":\"\\u0001\"},\"sort_columns\":[{\"name\":\"a\",\"order\":1}]}";
    static const char table_text[] = "{\"create_time\":5000000000,\"database\":\"d\",\"name\":\"t\",\"parameters\":"
                                     "{\"é\":\"\"},\"partition_keys\":[{\"name\":\"p\",\"type\":\"date\"}]}";
    g_autoptr(json_t) descriptor_json = json_loads(descriptor_text, 0, NULL);
    g_autoptr(json_t) table_json = json_loads(table_text, 0, NULL);
    g_autoptr(SkepDescriptor) descriptor = skep_descriptor_from_json(descriptor_json);
    g_autoptr(SkepTable) table = skep_table_from_json(table_json, descriptor);
    g_autoptr(SkepTable) copy = skep_table_copy(table);

    g_autoptr(json_t) written = skep_table_to_json(copy);
    CU_ASSERT(json_equal(written, table_json));
    CU_ASSERT_STRING_EQUAL(g_bytes_get_data(skep_descriptor_text(copy->descriptor), NULL), descriptor_text);
}

static void appended_strings_read_back(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(8);
    g_autoptr(GString) text = g_string_new(NULL);
    while (text->len < 3000) {
        g_autoptr(GString) out = g_string_new(NULL);
        skep_json_append_string(out, text->str, text->len);
        g_autoptr(json_t) read = json_loads(out->str, JSON_DECODE_ANY, NULL);
        CU_ASSERT(g_strcmp0(json_string_value(read), text->str) == 0);
        g_autofree char *more = random_text(random);
        g_string_prepend_c(g_string_prepend(text, more), '\t');
    }
}

CU_TestInfo unit_tests[] = {
    {"appended strings read back", appended_strings_read_back},
    {"names escape as Hive does", names_escape_as_hive_does},
    {"names give their values back", names_give_their_values_back},
    {"wrong names are refused", wrong_names_are_refused},
    {"tables survive JSON and copying", tables_survive_json_and_copying},
    CU_TEST_INFO_NULL,
};
