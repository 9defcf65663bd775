/* Types as Hive spells them. */
#include "common/hive_type.h"

/* A kind is written as its first row. A spelling comes before any that it starts with. */
static const struct {
    const char *spelling;
    SkepTypeKind kind;
} spellings[] = {
    {"string", SKEP_TYPE_STRING},
    {"bigint", SKEP_TYPE_BIGINT},
    {"int", SKEP_TYPE_INT},
    {"double", SKEP_TYPE_DOUBLE},
    {"boolean", SKEP_TYPE_BOOLEAN},
    {"timestamp with local time zone", SKEP_TYPE_TIMESTAMP_LOCAL},
    {"timestamp", SKEP_TYPE_TIMESTAMP},
    {"date", SKEP_TYPE_DATE},
    {"decimal", SKEP_TYPE_DECIMAL},
    {"float", SKEP_TYPE_FLOAT},
    {"smallint", SKEP_TYPE_SMALLINT},
    {"tinyint", SKEP_TYPE_TINYINT},
    {"binary", SKEP_TYPE_BINARY},
    {"varchar", SKEP_TYPE_VARCHAR},
    {"char", SKEP_TYPE_CHAR},
    {"array", SKEP_TYPE_ARRAY},
    {"map", SKEP_TYPE_MAP},
    {"struct", SKEP_TYPE_STRUCT},
    {"uniontype", SKEP_TYPE_UNION},
    {"integer", SKEP_TYPE_INT},
    {"numeric", SKEP_TYPE_DECIMAL},
    {"string", SKEP_TYPE_UNKNOWN},
    {"bigint", SKEP_TYPE_UINT64},
    {"int", SKEP_TYPE_VOID},
    {"void", SKEP_TYPE_VOID},
};

typedef struct {
    const char *text;
    const char *position;
    GError **error;
} Parser;

static bool expected(Parser *parser, const char *what)
{
    g_autofree char *shown = g_utf8_make_valid(parser->text, (gssize)strnlen(parser->text, 200));
    return skep_fail(parser->error, SKEP_ERROR_INVALID_OBJECT, "invalid type '%s': expected %s at character %td", shown,
                     what, parser->position - parser->text + 1);
}

static void skip_spaces(Parser *parser)
{
    while (g_ascii_isspace(*parser->position))
        parser->position++;
}

static bool accept_mark(Parser *parser, char mark)
{
    skip_spaces(parser);
    if (*parser->position != mark)
        return false;
    parser->position++;
    return true;
}

static bool expect_mark(Parser *parser, char mark)
{
    return accept_mark(parser, mark) || expected(parser, (char[]){'\'', mark, '\'', 0});
}

static bool parse_kind(Parser *parser, SkepType *type)
{
    skip_spaces(parser);
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        size_t length = strlen(spellings[i].spelling);
        if (g_ascii_strncasecmp(parser->position, spellings[i].spelling, length) == 0 &&
            !g_ascii_isalnum(parser->position[length])) {
            parser->position += length;
            skep_type_reset(type, spellings[i].kind);
            return true;
        }
    }
    return expected(parser, "the name of a type");
}

static bool parse_number(Parser *parser, int least, int most, int *out_number)
{
    skip_spaces(parser);
    char *end = NULL;
    gint64 number = g_ascii_strtoll(parser->position, &end, 10);
    if (!g_ascii_isdigit(*parser->position) || number < least || number > most) {
        g_autofree char *range = g_strdup_printf("a number from %d to %d", least, most);
        return expected(parser, range);
    }
    parser->position = end;
    *out_number = (int)number;
    return true;
}

static bool parse_decimal(Parser *parser, SkepType *type)
{
    type->precision = 10;
    if (!accept_mark(parser, '('))
        return true;
    return parse_number(parser, 1, SKEP_DECIMAL_MAX_PRECISION, &type->precision) &&
           (!accept_mark(parser, ',') || parse_number(parser, 0, type->precision, &type->scale)) &&
           expect_mark(parser, ')');
}

/* Characters that end a name, unless it is in backquotes. */
static const char name_delimiters[] = ":<>,`";

static char *parse_name(Parser *parser)
{
    if (!accept_mark(parser, '`')) {
        const char *start = parser->position;
        parser->position += strcspn(start, name_delimiters);
        return g_strchomp(g_strndup(start, (size_t)(parser->position - start)));
    }
    GString *name = g_string_new(NULL);
    while (*parser->position && (*parser->position != '`' || *++parser->position == '`'))
        g_string_append_c(name, *parser->position++);
    return g_string_free(name, false);
}

static bool parse_into(Parser *parser, SkepType *type, int depth);

static bool parse_fields(Parser *parser, SkepType *type, int depth)
{
    if (type->kind == SKEP_TYPE_STRUCT && accept_mark(parser, '>'))
        return true;
    do {
        if (type->kind == SKEP_TYPE_UNION) {
            skep_type_add_branch(type, skep_type_new(SKEP_TYPE_UNKNOWN));
        } else {
            g_autofree char *name = parse_name(parser);
            if (!*name || skep_type_find_field(type, name))
                return expected(parser, "a new field name");
            if (!expect_mark(parser, ':'))
                return false;
            skep_type_ensure_field(type, name);
        }
        if (!parse_into(parser, type->fields[type->field_count - 1].type, depth))
            return false;
    } while (accept_mark(parser, ','));
    return expect_mark(parser, '>');
}

static bool parse_into(Parser *parser, SkepType *type, int depth)
{
    if (depth > SKEP_TYPE_MAX_DEPTH)
        return skep_fail(parser->error, SKEP_ERROR_LIMIT, "a type is nested more than %d deep", SKEP_TYPE_MAX_DEPTH);
    if (!parse_kind(parser, type))
        return false;

    switch (type->kind) {
    case SKEP_TYPE_DECIMAL:
        return parse_decimal(parser, type);
    case SKEP_TYPE_CHAR:
    case SKEP_TYPE_VARCHAR: {
        int most = type->kind == SKEP_TYPE_CHAR ? SKEP_CHAR_MAX_LENGTH : SKEP_VARCHAR_MAX_LENGTH;
        return expect_mark(parser, '(') && parse_number(parser, 1, most, &type->precision) && expect_mark(parser, ')');
    }
    case SKEP_TYPE_ARRAY:
        return expect_mark(parser, '<') && parse_into(parser, type->element, depth + 1) && expect_mark(parser, '>');
    case SKEP_TYPE_MAP:
        return expect_mark(parser, '<') && parse_into(parser, type->key, depth + 1) && expect_mark(parser, ',') &&
               parse_into(parser, type->element, depth + 1) && expect_mark(parser, '>');
    case SKEP_TYPE_STRUCT:
    case SKEP_TYPE_UNION:
        return expect_mark(parser, '<') && parse_fields(parser, type, depth + 1);
    default:
        return true;
    }
}

SkepType *skep_type_parse(const char *text, GError **error)
{
    Parser parser = {text, text, error};
    g_autoptr(SkepType) type = skep_type_new(SKEP_TYPE_UNKNOWN);
    if (!parse_into(&parser, type, 0) || !(accept_mark(&parser, '\0') || expected(&parser, "the end")))
        return NULL;
    return g_steal_pointer(&type);
}

static void print_name(GString *out, const char *name)
{
    g_autofree char *folded = skep_type_fold_name(name);
    bool padded = g_ascii_isspace(*folded) || g_str_has_suffix(folded, " ");
    if (!padded && !strpbrk(folded, name_delimiters)) {
        g_string_append(out, folded);
        return;
    }
    g_autoptr(GString) quoted = g_string_new(folded);
    g_string_replace(quoted, "`", "``", 0);
    g_string_append_printf(out, "`%s`", quoted->str);
}

static const char *spelling_of(SkepTypeKind kind)
{
    size_t i = 0;
    while (spellings[i].kind != kind)
        i++;
    return spellings[i].spelling;
}

static void print_type(GString *out, const SkepType *type)
{
    bool empty_struct = type->kind == SKEP_TYPE_STRUCT && type->field_count == 0;
    g_string_append(out, spelling_of(empty_struct ? SKEP_TYPE_STRING : type->kind));
    if (type->kind == SKEP_TYPE_DECIMAL)
        g_string_append_printf(out, "(%d,%d)", type->precision, type->scale);
    if (type->kind == SKEP_TYPE_CHAR || type->kind == SKEP_TYPE_VARCHAR)
        g_string_append_printf(out, "(%d)", type->precision);
    if (!type->element && type->field_count == 0)
        return;

    g_string_append_c(out, '<');
    if (type->key) {
        print_type(out, type->key);
        g_string_append_c(out, ',');
    }
    if (type->element)
        print_type(out, type->element);
    for (unsigned i = 0; i < type->field_count; i++) {
        if (i > 0)
            g_string_append_c(out, ',');
        if (type->kind == SKEP_TYPE_STRUCT) {
            print_name(out, type->fields[i].name);
            g_string_append_c(out, ':');
        }
        print_type(out, type->fields[i].type);
    }
    g_string_append_c(out, '>');
}

char *skep_type_to_string(const SkepType *type)
{
    GString *out = g_string_new(NULL);
    print_type(out, type);
    return g_string_free(out, false);
}

SkepColumns *skep_type_to_columns(const SkepType *schema)
{
    SkepColumns *columns = skep_columns_new();
    for (unsigned i = 0; i < schema->field_count; i++) {
        g_autofree char *name = skep_type_fold_name(schema->fields[i].name);
        g_autofree char *type = skep_type_to_string(schema->fields[i].type);
        skep_columns_add(columns, name, type, NULL);
    }
    return columns;
}

SkepType *skep_type_from_columns(const SkepColumns *columns, GError **error)
{
    g_autoptr(SkepType) schema = skep_type_new(SKEP_TYPE_STRUCT);
    for (unsigned i = 0; i < columns->len; i++) {
        const SkepColumn *column = skep_column_at(columns, i);
        SkepType *type = skep_type_parse(column->type ? column->type : "", error);
        if (!type) {
            g_prefix_error(error, "column %s: ", column->name);
            return NULL;
        }
        skep_type_add_field(schema, column->name, type);
    }
    return g_steal_pointer(&schema);
}
