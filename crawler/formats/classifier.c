#include "crawler/formats/classifier.h"

#include "common/hash.h"
#include "crawler/formats/text/json_path.h"
#include "crawler/formats/text/line_pattern.h"
#include "crawler/formats/text/value.h"

#define MAX_NAME_LENGTH 255
#define MAX_TEXT_LENGTH (64 << 10)

typedef enum {
    MEMBER_NAME,
    MEMBER_TEXT,
    MEMBER_CHARACTER,
    MEMBER_CHOICE,
    MEMBER_FLAG,
    MEMBER_LIST,
} MemberType;

typedef struct {
    const char *key;
    MemberType type;
    bool required;
    const char *choices[4];
} Member;

typedef struct {
    const char *name;
    SkepTextReader read;
    bool (*prepare)(SkepClassifier *classifier, GError **error);
    Member members[9];
} Kind;

SkepType *skep_classifier_parse_type(const char *name, GError **error)
{
    static const char *const aliases[][2] = {{"byte", "tinyint"}, {"short", "smallint"}, {"long", "bigint"}};
    g_autofree char *folded = g_ascii_strdown(name, -1);
    const char *hive_name = folded;
    for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++) {
        if (strcmp(folded, aliases[i][0]) == 0)
            hive_name = aliases[i][1];
    }
    g_autoptr(SkepType) type = skep_type_parse(hive_name, NULL);
    if (!type || !skep_value_type_is_declarable(type))
        return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT,
                              "'%s' is not one of boolean, tinyint, smallint, int, bigint, float, double, "
                              "decimal(p,s), date, timestamp and string",
                              name);
    return g_steal_pointer(&type);
}

static bool prepare_csv(SkepClassifier *classifier, GError **error)
{
    const json_t *definition = classifier->definition;
    const char *delimiter = skep_json_text(definition, "delimiter");
    const char *quote = skep_json_text(definition, "quote");
    if (strchr(delimiter ? delimiter : ",\t;|\x01", quote ? *quote : '"'))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "\"quote\" must differ from the delimiter");
    if (quote && (*quote == '\\' || !g_ascii_ispunct(*quote)))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "\"quote\" must be punctuation other than a backslash");
    size_t names = json_array_size(json_object_get(definition, "names"));
    if (names && classifier->types->len && names != classifier->types->len)
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "\"names\" has %zu items but \"types\" has %u", names,
                         classifier->types->len);
    return true;
}

static bool prepare_json(SkepClassifier *classifier, GError **error)
{
    classifier->path = skep_json_path_parse(skep_json_text(classifier->definition, "path"), error);
    if (!classifier->path)
        g_prefix_error(error, "\"path\": ");
    return classifier->path != NULL;
}

static bool prepare_xml(SkepClassifier *classifier, GError **error)
{
    return !strpbrk(skep_json_text(classifier->definition, "row_tag"), "<>/\"'&= \t\r\n") ||
           skep_fail(error, SKEP_ERROR_INVALID_INPUT, "\"row_tag\" must be an element's name, without brackets");
}

static bool prepare_grok(SkepClassifier *classifier, GError **error)
{
    classifier->pattern = skep_line_pattern_from_grok(skep_json_text(classifier->definition, "pattern"),
                                                      skep_json_text(classifier->definition, "custom_patterns"), error);
    if (!classifier->pattern)
        g_prefix_error(error, "\"pattern\": ");
    return classifier->pattern != NULL;
}

static bool prepare_regex(SkepClassifier *classifier, GError **error)
{
    SkepLinePattern *pattern = skep_line_pattern_from_regex(skep_json_text(classifier->definition, "pattern"), error);
    classifier->pattern = pattern;
    if (!pattern) {
        g_prefix_error(error, "\"pattern\": ");
        return false;
    }
    const json_t *names = json_object_get(classifier->definition, "names");
    const GPtrArray *types = classifier->types;
    unsigned groups = pattern->names->len;
    if ((json_array_size(names) && json_array_size(names) != groups) || (types->len && types->len != groups))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT,
                         "\"names\" and \"types\" need one item for each of the pattern's %u groups", groups);
    for (unsigned i = 0; i < json_array_size(names); i++) {
        g_free(pattern->names->pdata[i]);
        pattern->names->pdata[i] = g_strdup(json_string_value(json_array_get(names, i)));
    }
    for (unsigned i = 0; i < types->len; i++)
        pattern->types->pdata[i] = skep_type_copy(g_ptr_array_index(types, i));
    return true;
}

/* clang-format off */
static const Kind kinds[] = {
    {"csv", skep_csv_read, prepare_csv, {
        {.key = "delimiter", .type = MEMBER_CHARACTER},
        {.key = "quote", .type = MEMBER_CHARACTER},
        {.key = "header", .type = MEMBER_CHOICE, .choices = {"present", "absent", "detect"}},
        {.key = "names", .type = MEMBER_LIST},
        {.key = "types", .type = MEMBER_LIST},
        {.key = "trim", .type = MEMBER_FLAG},
        {.key = "single_column", .type = MEMBER_FLAG},
        {.key = "serde", .type = MEMBER_CHOICE, .choices = {"simple", "quoted", "detect"}}}},
    {"json", skep_json_read, prepare_json, {
        {.key = "path", .type = MEMBER_TEXT, .required = true}}},
    {"xml", skep_xml_read, prepare_xml, {
        {.key = "row_tag", .type = MEMBER_NAME, .required = true},
        {.key = "classification", .type = MEMBER_NAME}}},
    {"grok", skep_log_read, prepare_grok, {
        {.key = "pattern", .type = MEMBER_TEXT, .required = true},
        {.key = "custom_patterns", .type = MEMBER_TEXT},
        {.key = "classification", .type = MEMBER_NAME}}},
    {"regex", skep_log_read, prepare_regex, {
        {.key = "pattern", .type = MEMBER_TEXT, .required = true},
        {.key = "names", .type = MEMBER_LIST},
        {.key = "types", .type = MEMBER_LIST},
        {.key = "classification", .type = MEMBER_NAME}}},
};
/* clang-format on */

static bool is_text(const json_t *value, size_t shortest, size_t longest)
{
    size_t length = json_string_length(value);
    return json_is_string(value) && length >= shortest && length <= longest &&
           strlen(json_string_value(value)) == length;
}

static bool is_list_of_names(const json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (!is_text(json_array_get(value, i), 1, MAX_NAME_LENGTH))
            return false;
    }
    return json_is_array(value) && json_array_size(value) <= SKEP_TEXT_MAX_COLUMNS;
}

/* NULL if the value is right; otherwise what it must be. */
static char *describe_fault(const Member *member, const json_t *value)
{
    const char *text = json_string_value(value);
    switch (member->type) {
    case MEMBER_NAME:
        return is_text(value, 1, MAX_NAME_LENGTH) ? NULL : g_strdup_printf("text of 1 to %d bytes", MAX_NAME_LENGTH);
    case MEMBER_TEXT:
        return is_text(value, 0, MAX_TEXT_LENGTH) ? NULL : g_strdup_printf("text of up to %d bytes", MAX_TEXT_LENGTH);
    case MEMBER_CHARACTER:
        return is_text(value, 1, 1) && !skep_is_line_end(*text) ? NULL
                                                                : g_strdup("one ASCII character, not a line end");
    case MEMBER_CHOICE:
        return text && g_strv_contains(member->choices, text)
                   ? NULL
                   : g_strdup_printf("\"%s\", \"%s\" or \"%s\"", member->choices[0], member->choices[1],
                                     member->choices[2]);
    case MEMBER_FLAG:
        return json_is_boolean(value) ? NULL : g_strdup("true or false");
    default:
        return is_list_of_names(value) ? NULL : g_strdup("a list of names");
    }
}

static bool check_member(const Member *member, const json_t *definition, GError **error)
{
    const json_t *value = json_object_get(definition, member->key);
    if (!value)
        return !member->required || skep_fail(error, SKEP_ERROR_INVALID_INPUT, "\"%s\" is required", member->key);
    g_autofree char *wanted = describe_fault(member, value);
    return !wanted || skep_fail(error, SKEP_ERROR_INVALID_INPUT, "\"%s\" must be %s", member->key, wanted);
}

static bool check_members(const Kind *kind, json_t *definition, GError **error)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (definition, key, value) {
        bool known = strcmp(key, "name") == 0 || strcmp(key, "kind") == 0;
        for (const Member *member = kind->members; member->key; member++)
            known |= strcmp(key, member->key) == 0;
        if (!known)
            return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "\"%s\" is no member of kind \"%s\"", key, kind->name);
    }
    for (const Member *member = kind->members; member->key; member++) {
        if (!check_member(member, definition, error))
            return false;
    }
    return true;
}

static bool prepare(SkepClassifier *classifier, GError **error)
{
    const Kind *kind = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (g_strcmp0(skep_json_text(classifier->definition, "kind"), kinds[i].name) == 0)
            kind = &kinds[i];
    }
    if (!kind)
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "\"kind\" must be csv, json, xml, grok or regex");
    if (!check_members(kind, classifier->definition, error))
        return false;

    const json_t *types = json_object_get(classifier->definition, "types");
    for (size_t i = 0; i < json_array_size(types); i++) {
        SkepType *type = skep_classifier_parse_type(json_string_value(json_array_get(types, i)), error);
        if (!type) {
            g_prefix_error(error, "\"types\": ");
            return false;
        }
        g_ptr_array_add(classifier->types, type);
    }
    classifier->read = kind->read;
    return kind->prepare(classifier, error);
}

SkepClassifier *skep_classifier_from_json(const json_t *definition, GError **error)
{
    if (!json_is_object(definition))
        return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "a classifier must be a JSON object");
    if (!check_member(&(Member){.key = "name", .type = MEMBER_NAME, .required = true}, definition, error)) {
        g_prefix_error(error, "classifier: ");
        return NULL;
    }
    g_autoptr(SkepClassifier) classifier = g_new0(SkepClassifier, 1);
    classifier->definition = json_deep_copy(definition);
    classifier->types = g_ptr_array_new_with_free_func((GDestroyNotify)skep_type_free);
    if (prepare(classifier, error))
        return g_steal_pointer(&classifier);
    g_prefix_error(error, "classifier '%s': ", skep_json_text(classifier->definition, "name"));
    return NULL;
}

void skep_classifier_free(SkepClassifier *classifier)
{
    json_decref(classifier->definition);
    g_ptr_array_unref(classifier->types);
    g_clear_pointer(&classifier->path, skep_json_path_free);
    g_clear_pointer(&classifier->pattern, skep_line_pattern_free);
    g_free(classifier);
}

SkepClassifiers *skep_classifiers_from_json(const json_t *definitions, GError **error)
{
    g_autoptr(SkepClassifiers) classifiers = g_ptr_array_new_with_free_func((GDestroyNotify)skep_classifier_free);
    g_autoptr(GHashTable) names = g_hash_table_new(skep_hash_text, g_str_equal);
    bool several = json_is_array(definitions);
    size_t count = several ? json_array_size(definitions) : definitions != NULL;
    for (size_t i = 0; i < count; i++) {
        SkepClassifier *classifier =
            skep_classifier_from_json(several ? json_array_get(definitions, i) : definitions, error);
        if (!classifier)
            return NULL;
        g_ptr_array_add(classifiers, classifier);
        const char *name = skep_json_text(classifier->definition, "name");
        if (!g_hash_table_add(names, (gpointer)name))
            return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "two classifiers are named '%s'", name);
    }
    return g_steal_pointer(&classifiers);
}
