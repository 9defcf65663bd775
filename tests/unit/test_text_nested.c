/* JSON and XML. */
#include "tests/unit/text_sample.h"

/* The tables below give their cases' members in order and leave out the rest. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

/* The samples have ` for ". */
static void check_backquoted(const Case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *text = g_strdelimit(g_strdup(cases[i].text), "`", '"');
        g_autofree char *second = cases[i].second ? g_strdelimit(g_strdup(cases[i].second), "`", '"') : NULL;
        Case wanted = cases[i];
        wanted.text = text;
        wanted.second = second;
        check_case(&wanted);
    }
}

static void test_json_types(void)
{
    static const Case cases[] = {
        {"{`a`:1,`b`:`1`,`c`:null,`d`:{},`e`:[],`f`:NaN,`g`:true}",
         "a:bigint,b:string,c:string,d:string,e:array<string>,f:double,g:boolean", 1, BOTH, NULL, "mode=FAILFAST"},
        {"{`a`:{`x`:1},`b`:[{`p`:1}]}\n{`b`:[{`q`:0.5}],`a`:{`y`:`2023-04-17`}}",
         "a:struct<x:bigint,y:date>,b:array<struct<p:bigint,q:double>>", 2, BOTH},
        {"{`a`:1,`b`:{`x`:1},`c`:[1,[2]],`d`:[1]}\n{`a`:true,`b`:2,`d`:{}}",
         "a:string,b:string,c:array<string>,d:string", 2, BOTH},
        {"{`a`:`2023-04-17`}\n{`a`:``}", "a:string", 2, BOTH, "is a string"},
        {"{`a`:12345678901234567890123,`b`:[9007199254740993]}", "a:string,b:array<string>", 2, BOTH,
         .second = "{`b`:[0.5]}"},
        {"{`h`:{`a`:1,`x-y`:2.5},`@t`:1}", "h:map<string,double>,@t:bigint", 1, BOTH},
        {"{`\\u00e9\\``:1,`a`:`\\`\\\\`}\n{`é\\``:0.5}", "é\":double,a:string", 2, BOTH},
        {"{`a`:{`Id`:1}}\n{`a`:{`id`:2}}", "a:struct<id:bigint>", 2, TRINO, "more than one case"},
        {"{`Id`:1,`id`:2}", "id:bigint", 1, NEITHER, "within one record"},
        {"{``:1,`a`:2}", "a:bigint", 1, BOTH, "empty key"},
        {"{`caf\xE9`:1}", "café:bigint", 1, SPARK, "Windows-1252", "lineSep=\n"},
        {"{`a`:`x\ty`}", "a:string", 1, BOTH, NULL, "allowUnquotedControlChars=true"},
    };
    check_backquoted(cases, G_N_ELEMENTS(cases));
}

static void test_json_layouts(void)
{
    static const Case cases[] = {
        {"\xEF\xBB\xBF{`a`:1},\r\n{`a`:2}\r\n", "a:bigint", 2, BOTH},
        {"{`a`:1}\n\n \n", "a:bigint", 1, SPARK, "lines below"},
        {"{`a`:1}\n ", "a:bigint", 1, SPARK, "lines below"},
        {"// made today\n{`a`:1}\n", "a:bigint", 1, BOTH, NULL, "skip.header.line.count=1"},
        {"{`a`:1}\n\n{`a`:2}", "a:bigint", 2, SPARK, "blank lines"},
        {"{`a`:1}{`a`:2}", "a:bigint", 2, NEITHER, "no line break"},
        {"[{`a`:1},{`a`:2}]", "a:bigint", 2, SPARK, "JSON array"},
        {"[\n{`a`:1}\n]", "a:bigint", 1, SPARK, "several lines", "multiLine=true", "[]"},
        {"{\n`a`:1}\n{\n`a`:2}", "a:bigint", 2, NEITHER, "more than one document"},
        {"{\n`a`:1}", "a:bigint", 3, NEITHER, "more than one document", .second = "{`a`:1}\n{`a`:2}"},
        {"{`a`:1}\n{`a`:2,}", NULL, 0, NEITHER, "line 2 is not valid JSON: expected a key"},
        {"{`a`:1}\n{`a`:`x", NULL, 0, NEITHER, "cut short"},
        {"{`a`:01}", NULL, 0, NEITHER, "expected a value"},
        {"1,`b`:2}\n{`a`:1,`b`:2}\n", NULL, 0, NEITHER, "first line is not JSON"},
        {"[1,2,3]", NULL, 0, NEITHER, "not of records"},
        {"[{`a`:1},2]", NULL, 0, NEITHER, "other values"},
        {"{'a': 1, 'b': 2}\n", NULL, 0, NEITHER, "single quotes"},
    };
    check_backquoted(cases, G_N_ELEMENTS(cases));
    check_case(&(Case){"```json\n{\"a\":1,\"b\":2}\n```\n", NULL, 0, NEITHER, "code fence"});
}

static char *records(const char *start, const char *end, int first, int count)
{
    GString *text = g_string_new(NULL);
    for (int i = first; i < first + count; i++)
        g_string_append_printf(text, "%s%d%s", start, i, end);
    return g_string_free(text, false);
}

static void test_json_keys_that_are_ids(void)
{
    g_autofree char *nested = records("{\"m\":{\"u", "\":{\"n\":1}}}\n", 0, 100000);
    check_case(&(Case){nested, "m:map<string,struct<n:bigint>>", 100000, BOTH});
    g_autofree char *top = records("{\"u", "\":1}\n", 0, 30000);
    check_case(&(Case){top, NULL, 0, NEITHER, "limit of 20000 different keys"});

    g_autofree char *members = records("\"sensor", "\":1,", 0, 200);
    g_autofree char *steady = g_strdup_printf("{\"m\":{%s\"z9\":1}}\n", members);
    g_auto(Result) result = read_sample((Sample){steady});
    CU_ASSERT(result.columns && g_str_has_prefix(result.columns, "m:struct<sensor0:bigint,"));

    g_autofree char *deep = records("{\"a", "\":", 0, 100000);
    check_case(&(Case){deep, NULL, 0, NEITHER, "nested deeper"});
}

static void test_xml(void)
{
    static const Case cases[] = {
        {"<r><b id=`1`><n> 2 </n><t>a</t><t>b</t><p c=`E`>1.5</p></b><b id=`2`/></r>",
         "_id:bigint,n:bigint,t:array<string>,p:struct<_c:string,_value:double>", 2, SPARK, "XML", "rowTag=b"},
        {"<?xml version=`1.0`?><d><info><v>1</v></info><rows><r><a>1</a></r><r><a>x<i>y</i></a></r></rows></d>",
         "a:string", 2, SPARK, "XML", "rowTag=r"},
        {"<books><book><a x=`1`/><a x=`2`/></book></books>", "a:array<struct<_x:bigint>>", 1, SPARK, "XML",
         "rowTag=book"},
        {"<order xmlns=`u`><id>1</id><at><x-y>2023-04-17</x-y></at></order>", "id:bigint,at:struct<x_y:date>", 1, SPARK,
         "XML"},
        {"<r><b><t>1</t><p>2</p></b></r>", "t:array<bigint>,p:struct<_value:double,_c:string>", 2, SPARK, "XML",
         .second = "<r><b><t>1</t><t>2</t><p c=`E`>0.5</p></b></r>"},
        {"<?xml version=`1.0` encoding=`windows-1252`?><r><a>\xE9</a></r>", "a:string", 1, SPARK, "1252",
         "charset=ISO-8859-1"},
        {"<r><b><a>1</a></r>", NULL, 0, NEITHER, "line 1 is not valid XML"},
        {"<!DOCTYPE r [<!ENTITY e `x`>]><r><a>&e;</a></r>", NULL, 0, NEITHER, "entities"},
        {"<!DOCTYPE html><html><p>Hello, you<br></html>", NULL, 0, NEITHER, "page"},
    };
    check_backquoted(cases, G_N_ELEMENTS(cases));
}

static SkepType *random_type(GRand *random, int depth)
{
    static const SkepTypeKind scalars[] = {SKEP_TYPE_BOOLEAN, SKEP_TYPE_BIGINT, SKEP_TYPE_DOUBLE,
                                           SKEP_TYPE_STRING,  SKEP_TYPE_DATE,   SKEP_TYPE_TIMESTAMP};
    int choice = depth == 0 ? 7 : g_rand_int_range(random, 0, depth > 3 ? 6 : 9);
    if (choice < 6)
        return skep_type_new(scalars[choice]);
    if (choice == 6)
        return skep_type_new_array(random_type(random, depth + 1));
    SkepType *type = skep_type_new(SKEP_TYPE_STRUCT);
    for (int i = g_rand_int_range(random, 1, 7); i > 0; i--) {
        g_autofree char *name = g_strnfill((gsize)g_rand_int_range(random, 1, 40), (char)('a' + i));
        skep_type_add_field(type, name, random_type(random, depth + 1));
    }
    return type;
}

/* Only a `full` value shows all of its type. */
static json_t *random_value(GRand *random, const SkepType *type, bool full)
{
    if (!full && !g_rand_int_range(random, 0, 10))
        return json_null();
    json_t *value = type->element ? json_array() : type->field_count ? json_object() : NULL;
    for (int i = full ? 1 : g_rand_int_range(random, 0, 3); type->element && i > 0; i--)
        json_array_append_new(value, random_value(random, type->element, full));
    for (unsigned i = 0; i < type->field_count; i++) {
        if (full || g_rand_int_range(random, 0, 5))
            json_object_set_new(value, type->fields[i].name, random_value(random, type->fields[i].type, full));
    }
    switch (type->kind) {
    case SKEP_TYPE_BOOLEAN:
        return json_boolean(g_rand_boolean(random));
    case SKEP_TYPE_BIGINT:
        return json_integer((gint32)g_rand_int(random));
    case SKEP_TYPE_DOUBLE:
        return json_real(g_rand_double_range(random, -1e-4, 1e-4));
    case SKEP_TYPE_STRING:
        return json_string(&"a \"b\" \\ }{ ] , \n é😀 and the rest of a long sentence"[g_rand_int_range(random, 0, 12)]);
    case SKEP_TYPE_DATE:
        return json_string("2023-04-17");
    case SKEP_TYPE_TIMESTAMP:
        return json_string("2023-04-17T12:30:15.250Z");
    default:
        return value;
    }
}

/* Some files are several windows long, so that every kind of token meets a window's edge. */
static void test_random_records_in_any_spelling(void)
{
    static const size_t flags[] = {JSON_COMPACT, JSON_ENSURE_ASCII, JSON_INDENT(2)};
    for (guint32 seed = 0; seed < 90; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(SkepType) type = random_type(random, 0);
        bool array = seed % 2;
        g_autoptr(GString) text = g_string_new(array ? "[" : "");
        gint64 rows = 0;
        for (; text->len < (seed % 7 ? 2000 : 800000); rows++) {
            g_autoptr(json_t) record = random_value(random, type, rows == 0);
            g_autofree char *json = json_is_null(record) ? g_strdup("{}") : json_dumps(record, flags[seed % 3]);
            g_string_append_printf(text, "%s%s", !rows ? "" : array ? ",\r\n" : "\r\n", json);
        }
        g_string_append(text, array ? "]" : "");

        g_auto(Result) found = read_sample((Sample){text->str});
        bool right = !found.error && skep_type_equal(found.reading.shape->schema, type) && found.reading.rows == rows;
        g_auto(Result) part = read_sample((Sample){text->str, .budget = 1});
        right = right && !part.error && skep_type_equal(part.reading.shape->schema, type) &&
                part.reading.rows_exact == (seed % 7 != 0);
        if (!right)
            g_printerr("\nseed %u gave %s\n", seed, found.error ? found.error->message : found.columns);
        CU_ASSERT_TRUE(right);
    }
}

CU_TestInfo unit_tests[] = {
    {"JSON types", test_json_types},
    {"JSON layouts", test_json_layouts},
    {"JSON keys that are ids", test_json_keys_that_are_ids},
    {"XML", test_xml},
    {"random records in any spelling", test_random_records_in_any_spelling},
    CU_TEST_INFO_NULL,
};
