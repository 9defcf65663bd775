#include <string.h>

#include "server/access/secrets.h"
#include "tests/unit/unit.h"

static void test_what_is_masked(void)
{
    /* A key, a value, and how it is shown if that differs. */
    static const char *const cases[][3] = {
        {"Password", "a", SKEP_MASK},
        {"option.sfPassword", "a", SKEP_MASK},
        {"mongo.pass", "a", SKEP_MASK},
        {"fs.azure.account.key.x", "a", SKEP_MASK},
        {"kafka.sasl.jaas.config", "a", SKEP_MASK},
        {"url", "jdbc:sqlserver://h;user=u;PASSWORD={a;b};x=1", "jdbc:sqlserver://h;user=u;PASSWORD=" SKEP_MASK ";x=1"},
        {"url", "jdbc:mysql://h/d?password=a b&x=1", "jdbc:mysql://h/d?password=" SKEP_MASK "&x=1"},
        {"url", "jdbc:oracle:thin:scott/tiger@h:1521:d", "jdbc:oracle:thin:scott/" SKEP_MASK "@h:1521:d"},
        {"uri", "mongodb://u:p@ss@h/d", "mongodb://u:" SKEP_MASK "@h/d"},
        {"options", "{\"api_key\": \"a\\\"b\", \"x\": \"1\"}", "{\"api_key\": \"" SKEP_MASK "\", \"x\": \"1\"}"},
        {"location", "s3a://key:se/cret@bucket/a", "s3a://key:" SKEP_MASK "@bucket/a"},
        {"location", "s3://bucket/token=a/mail=ann@b", NULL},
        {"location", "hdfs://node:8020/mail=ann@b", NULL},
        {"path", "file:/t/password=a", NULL},
        {"url", "jdbc:postgresql://h:5432/d?user=ann@b", NULL},
        {"bypass.design", "a", NULL},
        {"password", "", NULL},
        {"spark.sql.sources.schema", "{\"comment\":\"token = the id\"}", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *shown = skep_secret_shown(cases[i][0], cases[i][1]);
        const char *expected = cases[i][2] ? cases[i][2] : cases[i][1];
        if (!g_str_equal(shown, expected))
            g_printerr("%s is shown as %s\n", cases[i][1], shown);
        CU_ASSERT_STRING_EQUAL(shown, expected);
    }
}

static char *random_text(GRand *dice)
{
    static const char *const pieces[] = {"password", "=", "://", ":", "@", "&", "\"", "é", "a", "/", " ", SKEP_MASK};
    GString *text = g_string_new(NULL);
    for (int count = g_rand_int_range(dice, 0, 10); count > 0; count--)
        g_string_append(text, pieces[g_rand_int_range(dice, 0, G_N_ELEMENTS(pieces))]);
    return g_string_free(text, false);
}

static void test_whatever_is_masked_comes_back(void)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(11);
    for (int round = 0; round < 2000; round++) {
        g_autofree char *key = random_text(dice);
        g_autofree char *value = random_text(dice);
        g_autoptr(json_t) stored = json_pack("{s:s, s:{s:s}, s:[{s:s, s:{s:s}}]}", "location", value, "parameters", key,
                                             value, "columns", "name", "c", "parameters", key, value);
        g_autoptr(json_t) edited = skep_secrets_mask(json_deep_copy(stored));
        json_t *columns = json_object_get(edited, "columns");
        json_array_insert_new(columns, 0, json_pack("{s:s}", "name", "new"));
        CU_ASSERT(skep_secrets_restore(edited, stored, NULL));
        json_array_remove(columns, 0);
        CU_ASSERT(json_equal(edited, stored));
    }
}

CU_TestInfo unit_tests[] = {
    {"what is masked", test_what_is_masked},
    {"whatever is masked comes back", test_whatever_is_masked_comes_back},
    CU_TEST_INFO_NULL,
};
