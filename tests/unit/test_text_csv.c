#include "crawler/formats/text/input.h"
#include "tests/unit/text_sample.h"

/* The tables below give their cases' members in order and leave out the rest. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#define ID_NAME "id:bigint,name:string"
#define TEXTS "id:string,name:string"

static void test_delimiters(void)
{
    static const Case cases[] = {
        {"id,name\n1,Ann\n", ID_NAME, 1, BOTH, NULL, "field.delim=,"},
        {"id\tname\n1\tnail, 5\" long\n2\ta, b, c\n", ID_NAME, 2, BOTH, NULL, "sep=\t"},
        {"id|name\n1|a;b\n", ID_NAME, 1, BOTH, NULL, "sep=|"},
        {"1;2,5;3,5\n2;1,5;0,5\n", "col0:bigint,col1:string,col2:string", 2, BOTH, "decimal comma", "sep=;"},
        {"1\001a,b\001\\N\n\\N\001\"\0012.5\n", "col0:bigint,col1:string,col2:double", 2, BOTH, NULL,
         "field.delim=\001"},
        {"id\n1\n2\n", "id:bigint", 2, BOTH, .name = "ids.CSV"},
        {"price\n1,5\n2,25\n3\n", "price:string", 3, BOTH, "decimal comma", "sep=;", .name = "a.csv"},
        {"id\n1\n2\n", NULL, 0, NEITHER, "classifier"},
        {"Notes\n\nThis folder holds orders, by day.\nAsk first.\nOne, two, three.\nThanks, all.\n", NULL, 0, NEITHER,
         "classifier"},
        {"\x89PNG\r\n\x1a\n\x04\x05\x06\x10,\x11", NULL, 0, NEITHER, "nor text"},
    };
    CHECK_CASES(cases);
}

static void test_nul_bytes(void)
{
    g_auto(Result) binary = read_sample((Sample){"\0\1", 2});
    CU_ASSERT(skep_error_is(binary.error, SKEP_ERROR_UNSUPPORTED));
    static const char padded[] = "id,name\n1,Ann\0\n2,Bo\n3,Cy\n";
    g_auto(Result) text = read_sample((Sample){padded, sizeof padded - 1});
    CU_ASSERT(g_strcmp0(text.columns, ID_NAME) == 0 && text.reading.rows == 3);
}

static void test_headers(void)
{
    static const Case cases[] = {
        {"city,country\nOslo,Norway\n", "city:string,country:string", 1, BOTH, NULL, "skip.header.line.count=1"},
        {"Oslo,Norway\nBergen,Norway\n", "col0:string,col1:string", 2, BOTH, NULL, "header=false"},
        {"id,type\n1,type\n2,x\n", "id:bigint,type:string", 2, BOTH},
        {"N/A,north\n1,north\n2,south\n", "col0:string,col1:string", 3, BOTH, "'N/A'"},
        {"a,02134\nb,02135\n", "col0:string,col1:string", 2, BOTH},
        {"a;17.04.2023\nb;18.04.2023\n", "col0:string,col1:string", 2, BOTH, "dates are not spelled"},
        {"land,2021,2022\nChad,1.5,2\n", "land:string,2021:double,2022:bigint", 1, BOTH},
        {"Ann,1990,2020\nBo,1985,2001\n", "col0:string,col1:bigint,col2:bigint", 2, BOTH},
        {",Unit Price ($),a,A,a_2,a\n0,1,2,3,4,5\n",
         "col0:bigint,unit_price:bigint,a:bigint,a_2:bigint,a_2_2:bigint,a_3:bigint", 1, BOTH},
        {",a,b\nx,y,z\nw,1,2\n", "col0:string,a:string,b:string", 2, BOTH, "is a string"},
        {"id,name\n", TEXTS, 0, BOTH},
        {"id,name\n1,Ann\nid,name\n2,Bo\n", TEXTS, 3, BOTH, "such as 'id'"},
    };
    CHECK_CASES(cases);
}

static void test_lines_around_the_rows(void)
{
    static const Case cases[] = {
        {"sep=;\r\nid;name\r\n1;a,b,c\r\n", ID_NAME, 1, BOTH, "line 2", "comment=s"},
        {"Report\n\nid,name\n1,Ann\n", ID_NAME, 1, BOTH, "line 3", "skip.header.line.count=3"},
        {"Report,,\n,,\nid,name,n\n1,Ann,2\n", ID_NAME ",n:bigint", 1, TRINO, "title", "skip.header.line.count=3"},
        {"Report\nname,id\nRo,1\n", "name:string,id:bigint", 1, TRINO, "title"},
        {"# a\n# b, c, d\nname,id\nRo,1\n", "name:string,id:bigint", 1, BOTH, "line 3", "comment=#"},
        {"Made,2023-04-17\nBy,Ann\n\nid,name,n\n1,Ann,2\n2,Bo,3\n", ID_NAME ",n:bigint", 2, TRINO, "line 4"},
        {"Who,,Size,\nid,name,a,b\n1,Ann,2,3\n", ID_NAME ",a:bigint,b:bigint", 1, BOTH, "line 2"},
        {"```csv\nid,name\n1,Ann\n2,Bo\n```\n", ID_NAME, 2, SPARK, "remark", "comment=`"},
        {"\t\nid\tname\n1\tAnn\n\tBo\n", ID_NAME, 2, BOTH, NULL, "header=true"},
        {"id,name\n1,Ann\n\n\n", ID_NAME, 1, SPARK, "lines below"},
        {"id,name\n1,Ann\n,\n,\n", ID_NAME, 1, SPARK, "lines below", "comment=,"},
        {"id,name\n,Ann\n1,Bo\n,\n", ID_NAME, 2, BOTH, "rows of NULLs"},
        {"id,name\n1,Ann\n,\n2,Bo\n", ID_NAME, 3, BOTH},
        {"id,n\n1,2\nTotal,2\n", "id:bigint,n:bigint", 1, SPARK, "totals", "comment=T"},
        {"id,n\n1,2\nTotal,2\n3,4\n", "id:string,n:bigint", 3, BOTH, "'Total'"},
        {"name,n\nAnn,2\nTotal,2\n", "name:string,n:bigint", 2, BOTH, "stays a row"},
        {"id,name\n1,Ann\n  \n2,Bo\n", ID_NAME, 2, SPARK, "blank lines"},
        {"id,name\n1,Ann\n\n", ID_NAME, 2, SPARK, "files differ", .second = "id,name\n2,Bo\n"},
        {"id,name\r1,Ann\r2,Bo", ID_NAME, 2, BOTH},
    };
    CHECK_CASES(cases);
}

static void test_ragged_and_padded_rows(void)
{
    static const Case cases[] = {
        {"id,name\n1\n2,Bo\n3,Cy\n4,Di,5\n", ID_NAME ",col2:bigint", 4, BOTH, "number of cells"},
        {"id,name,note\n1,Ann\n2,Bo\n", ID_NAME ",note:string", 2, BOTH, "number of cells"},
        {"id,name,\n1,Ann,\n", ID_NAME, 1, BOTH},
        {"id,name\n 1 ,Ann\n", ID_NAME, 1, BOTH, NULL, "ignoreLeadingWhiteSpace=true"},
        {"id, name\n1, Ann\n", ID_NAME, 1, BOTH, NULL, "ignoreTrailingWhiteSpace=true"},
        {"id,name\n1, \"Ann, B\"\n", ID_NAME, 1, SPARK, "padded"},
        {"id,name\n\" 1\",Ann\n", TEXTS, 1, BOTH},
    };
    CHECK_CASES(cases);
}

static void test_quotes(void)
{
    static const Case cases[] = {
        {"id,name\n1,\"a \"\"b\"\", c\"\n2,\"C:\\\"\n", TEXTS, 2, BOTH, NULL, "escape=\""},
        {"id,name\n1,\"a \\\"b\\\", c\"\n2,\"\\\"\"\n3,\"x\"\n", TEXTS, 3, BOTH, NULL, "escapeChar=\\"},
        {"id,name\n1,\"a \\\"b\"\n2,C:\\temp\n", ID_NAME, 2, SPARK, "backslashes"},
        {"id,name\n1,\"a \\\"b\"\n2,\"a\"\"b\"\n", ID_NAME, 2, NEITHER, "both as"},
        {"id,name\n1,\"a\nb\"\n", ID_NAME, 1, SPARK, "line breaks", "multiLine=true"},
        {"id,name\r\n1,\"a\nb\"\n", ID_NAME, 1, NEITHER, "line end"},
        {"id,name\n1,\"a\001\"\n", ID_NAME, 1, SPARK, "0x01"},
        {"id,name\n1,\"a\"\n2,5\" nail\n", ID_NAME, 2, SPARK, "bare quote"},
        {"id\tname\n1\t\"Hi\" she said\n2\t\"\n", ID_NAME, 2, BOTH, NULL, "quote="},
        {"id,name\n1,\"a\"\n2,\"cut sho", ID_NAME, 2, NEITHER, "does not close"},
    };
    CHECK_CASES(cases);
}

static void test_encodings(void)
{
    static const Case cases[] = {
        {"\xEF\xBB\xBFid,name\n1,Bé\n", ID_NAME, 1, BOTH},
        {"id,name\n1,B\xE9\n", ID_NAME, 1, SPARK, "Windows-1252", "encoding=ISO-8859-1"},
        {"id,name\n1,5 \x80\n", ID_NAME, 1, NEITHER, "javaCharsets", "encoding=windows-1252"},
        {"id,name\n1,B\xE9\n", ID_NAME, 2, NEITHER, "differ in encoding", .second = "id,name\n1,Bé\n"},
        {"id,name\n1,\xCF\xF0\xE8\xE2\xE5\xF2\n", NULL, 0, NEITHER, "save it as UTF-8"},
        {"id,name\n1,Ann\n", ID_NAME, 1, NEITHER, "ends with .gz", .name = "a.csv.gz"},
    };
    CHECK_CASES(cases);
}

static void test_integers_are_not_rounded_across_files(void)
{
    check_case(&(Case){"a,b\n9007199254740993,1\n", "a:string,b:double", 2, BOTH, .second = "a,b\n0.5,0.5\n"});
}

static void test_headings_in_other_scripts(void)
{
    g_auto(Defined) table = define_samples((Sample){"город,цена\nx,1\n"}, NULL);
    CU_ASSERT_STRING_EQUAL(table.columns, "col0:string,col1:bigint");
    CU_ASSERT_STRING_EQUAL(skep_column_at(table.table->descriptor->columns, 1)->comment, "цена");

    g_auto(Result) prices = read_sample((Sample){"город,цена\nx,1\n"});
    g_auto(Result) more = read_sample((Sample){"Город,цена,год\nx,1,2\n"});
    g_auto(Result) ages = read_sample((Sample){"город,возраст\nx,1\n"});
    g_autofree char *none = skep_format_csv.misfit(prices.reading.shape, more.reading.shape);
    g_autofree char *reason = skep_format_csv.misfit(prices.reading.shape, ages.reading.shape);
    CU_ASSERT(!none && reason && strstr(reason, "'возраст' in place of 'цена'"));
}

static void test_utf16_beyond_the_first_window(void)
{
    g_autoptr(GString) text = g_string_new("\xEF\xBB\xBFid,name\r\n");
    for (int i = 0; i < 40000; i++)
        g_string_append_printf(text, "%d,é😀\r\n", i);
    g_string_append(text, "0.5,x");
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        gsize length = 0;
        g_autofree char *bytes =
            g_convert(text->str, -1, big_endian ? "UTF-16BE" : "UTF-16LE", "UTF-8", NULL, &length, NULL);
        g_auto(Defined) whole = define_samples((Sample){bytes, length}, NULL);
        CU_ASSERT(g_strcmp0(whole.columns, "id:double,name:string") == 0 && whole.rows == 40001);
        CU_ASSERT(whole.readers == SPARK && has_setting(whole.table, "encoding=UTF-16"));
        g_auto(Result) cut = read_sample((Sample){bytes, length - 1});
        CU_ASSERT(skep_error_is(cut.error, SKEP_ERROR_DAMAGED));
    }
}

static void test_budget(void)
{
    g_autoptr(GString) text = g_string_new("id,day\n");
    for (int i = 0; i < 200000; i++)
        g_string_append(text, "1,2023-04-17\n");
    g_string_append(text, "x,2023-04-17\n");
    g_auto(Defined) part = define_samples((Sample){text->str, .budget = 1 << 20}, NULL);
    CU_ASSERT(g_strcmp0(part.columns, "id:bigint,day:date") == 0 && strstr(part.said->str, "first 1 MB"));
    CU_ASSERT(ABS(part.rows - 200001) < 100 && has_setting(part.table, "mode=FAILFAST"));
    check_case(&(Case){text->str, "id:string,day:date", 200001, BOTH, "such as 'x'"});
}

static char *wide_table(unsigned columns)
{
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < 3 * columns; i++)
        g_string_append_printf(text, "%s%c", i < columns ? "the same long heading over and over" : "1",
                               (i + 1) % columns ? ',' : '\n');
    return g_string_free(text, false);
}

static void test_limits(void)
{
    g_autofree char *wide = wide_table(10000);
    g_auto(Result) result = read_sample((Sample){wide});
    CU_ASSERT(result.columns && g_str_has_suffix(result.columns, "over_10000:bigint") && result.reading.rows == 2);

    g_autofree char *too_wide = wide_table(SKEP_TEXT_MAX_COLUMNS + 1);
    check_case(&(Case){too_wide, NULL, 0, NEITHER, "limit of 20000 columns"});

    g_autofree char *endless = g_strnfill(SKEP_TEXT_MAX_PIECE + (1 << 20), 'x');
    static const char start[] = "a,b\n1,2\n3,4\n5,\"";
    memcpy(endless, start, sizeof start - 1);
    check_case(&(Case){endless, NULL, 0, NEITHER, "limit of 64 MiB"});
}

static const struct {
    const char *type;
    const char *values[4];
} kinds[] = {
    {"bigint", {"7", "-120", "9007199254740993", "0"}},
    {"double", {"0.5", "12", "-1e-3", "1234.5678"}},
    {"boolean", {"true", "FALSE", "false", "True"}},
    {"date", {"2023-04-17", "1999-12-31", "2024-02-29", "1970-01-01"}},
    {"timestamp",
     {"2023-04-17 12:30:15", "2023-04-17T12:30:15Z", "2023-04-17T12:30:15.5+02:00", "2000-01-01 00:00:00"}},
    {"string", {"Ann", "Écrou 😀", "\"a,b;c|d\te \"\"f\"\"\"", "\"two\nlines\""}},
};

/* Some tables are several windows long, so that every kind of token meets a window's edge. */
static void test_random_tables_in_any_spelling(void)
{
    for (guint32 seed = 0; seed < 120; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        char delimiter = ",;\t|"[seed % 4];
        const char *line_end = (const char *[]){"\n", "\r\n", "\r"}[seed % 3];
        int columns = g_rand_int_range(random, 2, 12);
        int rows = seed % 20 ? g_rand_int_range(random, 1, 50) : 12000;
        g_autoptr(GString) text = g_string_new(g_rand_boolean(random) ? "\xEF\xBB\xBF" : "");
        g_autoptr(GString) wanted = g_string_new(NULL);
        int chosen[12];
        for (int i = 0; i < columns; i++) {
            chosen[i] = g_rand_int_range(random, 0, G_N_ELEMENTS(kinds));
            g_string_append_printf(text, i ? "%2$cc%1$d" : "c%d", i, delimiter);
            g_string_append_printf(wanted, "%sc%d:%s", i ? "," : "", i, kinds[chosen[i]].type);
        }
        for (int row = 0; row < rows; row++) {
            g_string_append(text, line_end);
            for (int i = 0; i < columns; i++) {
                if (i)
                    g_string_append_c(text, delimiter);
                if (row == 0 || i == 0 || g_rand_int_range(random, 0, 8))
                    g_string_append(text, kinds[chosen[i]].values[row ? g_rand_int_range(random, 0, 4) : 0]);
            }
        }
        g_string_append(text, g_rand_boolean(random) ? line_end : "");

        g_auto(Result) found = read_sample((Sample){text->str});
        bool right = g_strcmp0(found.columns, wanted->str) == 0 && found.reading.rows == rows &&
                     !found.reading.shape->notes->len;
        if (!right)
            g_printerr("\nseed %u gave %s\n", seed, found.error ? found.error->message : found.columns);
        CU_ASSERT_TRUE(right);
    }
}

CU_TestInfo unit_tests[] = {
    {"delimiters", test_delimiters},
    {"NUL bytes", test_nul_bytes},
    {"headers", test_headers},
    {"lines around the rows", test_lines_around_the_rows},
    {"ragged and padded rows", test_ragged_and_padded_rows},
    {"quotes", test_quotes},
    {"encodings", test_encodings},
    {"integers are not rounded across files", test_integers_are_not_rounded_across_files},
    {"headings in other scripts", test_headings_in_other_scripts},
    {"UTF-16 beyond the first window", test_utf16_beyond_the_first_window},
    {"budget", test_budget},
    {"limits", test_limits},
    {"random tables in any spelling", test_random_tables_in_any_spelling},
    CU_TEST_INFO_NULL,
};
