#include <string.h>

#include "server/catalog/conflict.h"
#include "server/glue/crawler_settings.h"
#include "server/glue/crawlers.h"
#include "server/scheduler/scheduler.h"

#define DEFAULT_PAGE_SIZE 100
#define TYPES_SWITCH "CustomDatatypeConfigured"

/* Ties a member of Glue's to a key of crawler/formats/classifier.h. */
typedef struct {
    const char *member;
    const char *key;
    const SkepGlueWord *words; /* for a choice */
    bool negated;              /* for a flag */
    bool one_line;
    long longest; /* where skep allows longer text than Glue */
} Field;

typedef struct {
    const char *member;
    const char *kind;
    Field fields[9];
} Kind;

static const SkepGlueWord headers[] = {{"UNKNOWN", "detect"}, {"PRESENT", "present"}, {"ABSENT", "absent"}, {0}};
static const SkepGlueWord serdes[] = {
    {"None", "detect"}, {"OpenCSVSerDe", "quoted"}, {"LazySimpleSerDe", "simple"}, {0}};

/* clang-format off */
static const Kind kinds[] = {
    {"GrokClassifier", "grok", {
        {"GrokPattern", "pattern", .one_line = true, .longest = 2048},
        {"CustomPatterns", "custom_patterns", .longest = 16000},
        {"Classification", .key = "classification"}}},
    {"XMLClassifier", "xml", {
        {"RowTag", .key = "row_tag"},
        {"Classification", .key = "classification"}}},
    {"JsonClassifier", "json", {
        {"JsonPath", .key = "path"}}},
    {"CsvClassifier", "csv", {
        {"Delimiter", .key = "delimiter"},
        {"QuoteSymbol", .key = "quote"},
        {"ContainsHeader", "header", .words = headers},
        {"Header", .key = "names"},
        {"CustomDatatypes", .key = "types"},
        {"DisableValueTrimming", "trim", .negated = true},
        {"AllowSingleColumn", .key = "single_column"},
        {"Serde", "serde", .words = serdes}}},
};
/* clang-format on */

/* Glue has no classifier for a regular expression. Grok is the nearest. */
static const Kind *kind_of(const json_t *classifier)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (g_str_equal(kinds[i].kind, skep_json_text(classifier, "kind")))
            return &kinds[i];
    }
    return &kinds[0];
}

static json_t *to_glue(const Field *field, json_t *value)
{
    if (field->words)
        return json_string(skep_glue_word_from_skep(field->words, json_string_value(value)));
    if (field->negated)
        return json_boolean(json_is_false(value));
    g_autofree char *fitted =
        field->longest ? skep_glue_fit(json_string_value(value), field->longest, field->one_line) : NULL;
    return fitted ? json_string(fitted) : json_incref(value);
}

static json_t *to_skep(const Field *field, json_t *value)
{
    if (field->words)
        return json_string(skep_glue_word_to_skep(field->words, json_string_value(value)));
    return field->negated ? json_boolean(json_is_false(value)) : json_incref(value);
}

static json_t *settings_of(const json_t *classifier)
{
    const Kind *kind = kind_of(classifier);
    const json_t *idle =
        json_object_get(json_object_get(json_object_get(classifier, "extra"), SKEP_GLUE_SECTION), kind->member);
    json_t *settings = json_is_object(idle) ? json_deep_copy(idle) : json_object();
    for (const Field *field = kind->fields; field->member; field++) {
        json_t *value = json_object_get(classifier, field->key);
        if (value)
            json_object_set_new(settings, field->member, to_glue(field, value));
        else if (g_str_equal(field->key, "classification"))
            skep_json_set_text(settings, field->member, skep_json_text(classifier, "kind")); /* Glue requires one */
    }
    if (g_str_equal(kind->kind, "csv") && json_array_size(json_object_get(classifier, "types")))
        json_object_set_new(settings, TYPES_SWITCH, json_true());
    return settings;
}

static json_t *classifier_to_json(const json_t *classifier)
{
    json_t *settings = settings_of(classifier);
    skep_glue_show_saved(classifier, settings);
    return json_pack("{s:o}", kind_of(classifier)->member, settings);
}

static const Kind *requested_kind(const SkepGlueCall *call, GError **error)
{
    for (size_t i = 0; json_object_size(call->input) == 1 && i < G_N_ELEMENTS(kinds); i++) {
        if (json_object_get(call->input, kinds[i].member))
            return &kinds[i];
    }
    return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT,
                          "give one of GrokClassifier, XMLClassifier, JsonClassifier and CsvClassifier");
}

/* Glue's types count only while their switch is on. They are kept in `extra` meanwhile. */
static void apply_types(const json_t *settings, json_t *classifier, const Kind *kind)
{
    json_t *idle = json_object(), *types = json_object_get(settings, "CustomDatatypes");
    json_object_del(classifier, "types");
    if (json_is_true(json_object_get(settings, TYPES_SWITCH)) && json_array_size(types)) {
        json_object_set(classifier, "types", types);
    } else {
        skep_glue_copy(idle, settings, TYPES_SWITCH);
        skep_glue_copy(idle, settings, "CustomDatatypes");
    }
    json_object_set_new(skep_json_ensure_object(classifier, "extra"), SKEP_GLUE_SECTION,
                        json_pack("{s:o}", kind->member, idle));
}

/* Touches only what `given` changes, since the classifier may hold more than Glue was shown. */
static void configure(json_t *classifier, const Kind *kind, json_t *given)
{
    g_autoptr(json_t) settings = json_object_get(classifier, "version") ? settings_of(classifier) : json_object();
    for (const Field *field = kind->fields; field->member; field++) {
        json_t *value = json_object_get(given, field->member);
        if (!value || json_equal(value, json_object_get(settings, field->member)))
            continue;
        json_object_set_new(classifier, field->key, to_skep(field, value));
        /* A regular expression that is given a grok pattern becomes grok. */
        if (strstr(field->key, "pattern")) {
            skep_json_set_text(classifier, "kind", kind->kind);
            json_object_del(classifier, "names");
            json_object_del(classifier, "types");
        }
    }
    json_object_update(settings, given);
    if (g_str_equal(kind->kind, "csv"))
        apply_types(settings, classifier, kind);
}

/* Errors quote skep's keys. The caller knows them by Glue's names. */
static bool fail_in_glue_words(const Kind *kind, GError **error)
{
    GString *message = g_string_new((*error)->message);
    for (const Field *field = kind->fields; field->member; field++) {
        g_autofree char *quoted = g_strdup_printf("\"%s\"", field->key);
        g_string_replace(message, quoted, field->member, 1);
    }
    g_free((*error)->message);
    (*error)->message = g_string_free(message, FALSE);
    return false;
}

static bool create_classifier(SkepGlueCall *call, GError **error)
{
    const Kind *kind = requested_kind(call, error);
    if (!kind)
        return false;
    json_t *given = json_object_get(call->input, kind->member);
    g_autoptr(json_t) classifier = json_pack("{s:s, s:s}", "name", skep_json_text(given, "Name"), "kind", kind->kind);
    configure(classifier, kind, given);
    g_autoptr(json_t) saved = skep_saved_classifier_create(call->services->scheduler, &call->actor, classifier, error);
    return saved || fail_in_glue_words(kind, error);
}

static bool update_classifier(SkepGlueCall *call, GError **error)
{
    const Kind *kind = requested_kind(call, error);
    if (!kind)
        return false;
    json_t *given = json_object_get(call->input, kind->member);
    const char *name = skep_json_text(given, "Name");
    for (int attempt = 1;; attempt++) {
        g_autoptr(json_t) classifier = skep_saved_classifier_get(call->services->scheduler, name, error);
        if (!classifier)
            return false;
        if (kind_of(classifier) != kind)
            return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "classifier %s is a %s, not a %s", name,
                             kind_of(classifier)->member, kind->member);
        configure(classifier, kind, given);
        g_autoptr(json_t) saved = skep_saved_classifier_update(
            call->services->scheduler, &call->actor, name, classifier, skep_json_integer(classifier, "version"), error);
        if (saved || !skep_conflict_try_again(attempt, error))
            return saved || fail_in_glue_words(kind, error);
    }
}

static bool get_classifier(SkepGlueCall *call, GError **error)
{
    g_autoptr(json_t) classifier =
        skep_saved_classifier_get(call->services->scheduler, skep_json_text(call->input, "Name"), error);
    if (classifier)
        json_object_set_new(call->output, "Classifier", classifier_to_json(classifier));
    return classifier != NULL;
}

static bool get_classifiers(SkepGlueCall *call, GError **error)
{
    g_auto(SkepGluePage) page = {0};
    if (!skep_glue_page_read(call, DEFAULT_PAGE_SIZE, &page, error))
        return false;
    g_autoptr(json_t) classifiers = skep_saved_classifiers_list(call->services->scheduler, page.query, error);
    skep_glue_output_add(call, "Classifiers", NULL);
    for (size_t i = 0; i < MIN(json_array_size(classifiers), page.size); i++)
        skep_glue_output_add(call, "Classifiers", classifier_to_json(json_array_get(classifiers, i)));
    if (json_array_size(classifiers) > page.size)
        skep_glue_page_continue(call, skep_json_text(json_array_get(classifiers, page.size - 1), "name"));
    return classifiers != NULL;
}

static bool delete_classifier(SkepGlueCall *call, GError **error)
{
    return skep_saved_classifier_delete(call->services->scheduler, &call->actor, skep_json_text(call->input, "Name"), 0,
                                        error);
}

const SkepGlueOperation skep_glue_classifier_operations[] = {
    {"CreateClassifier", SKEP_GLUE_WRITE, create_classifier}, {"GetClassifier", SKEP_GLUE_READ, get_classifier},
    {"GetClassifiers", SKEP_GLUE_READ, get_classifiers},      {"UpdateClassifier", SKEP_GLUE_WRITE, update_classifier},
    {"DeleteClassifier", SKEP_GLUE_WRITE, delete_classifier}, {0},
};
