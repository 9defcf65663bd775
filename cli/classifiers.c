/* skep classifiers: list, create, describe, change and delete */
#include "cli/command.h"
#include "cli/listing.h"
#include "cli/print.h"
#include "crawler/options.h"

static void print_classifier(const json_t *classifier)
{
    static const SkepListColumn fields[] = {
        {"Classifier", "name", NULL},
        {"Kind", "kind", NULL},
        {"Delimiter", "delimiter", NULL},
        {"Quote", "quote", NULL},
        {"Header", "header", NULL},
        {"Trim", "trim", NULL},
        {"Single column", "single_column", NULL},
        {"Serde", "serde", NULL},
        {"Path", "path", NULL},
        {"Row tag", "row_tag", NULL},
        {"Pattern", "pattern", NULL},
        {"Custom patterns", "custom_patterns", NULL},
        {"Names", "names", NULL},
        {"Types", "types", NULL},
        {"Classification", "classification", NULL},
        {"Updated", "updated_at", skep_cell_milliseconds},
        {0},
    };
    skep_print_fields(classifier, fields);
}

static bool run_list(const SkepSettings *settings, const char *const *operands G_GNUC_UNUSED, GError **error)
{
    static const SkepListColumn columns[] = {
        {"CLASSIFIER", "name", NULL}, {"KIND", "kind", NULL}, {"UPDATED", "updated_at", skep_cell_milliseconds}, {0}};
    return skep_client_list(settings, "/classifiers", columns, 0, error);
}

static bool run_create(const SkepSettings *settings, const char *const *operands, GError **error)
{
    g_autoptr(json_t) definition = skep_classifier_argument_load(operands[0], error);
    return definition && skep_client_send(settings, "POST", "/classifiers", definition, print_classifier, error);
}

static bool run_describe(const SkepSettings *settings, const char *const *operands, GError **error)
{
    g_autofree char *path = skep_client_path("/classifiers/%s", operands[0]);
    return skep_client_show(settings, path, print_classifier, error);
}

static bool run_change(const SkepSettings *settings, const char *const *operands, GError **error)
{
    g_autofree char *path = skep_client_path("/classifiers/%s", operands[0]);
    g_autoptr(json_t) patch = skep_classifier_argument_load(operands[1], error);
    return patch && skep_client_send(settings, "PATCH", path, patch, print_classifier, error);
}

static bool run_delete(const SkepSettings *settings, const char *const *operands, GError **error)
{
    g_autofree char *path = skep_client_path("/classifiers/%s", operands[0]);
    return skep_client_delete(settings, path, error);
}

const SkepCommand skep_command_classifiers = {
    .name = "classifiers",
    .scopes = "client list",
    .summary = "List the saved classifiers",
    .examples = "skep classifiers\n",
    .run = run_list,
};

const SkepCommand skep_command_classifiers_create = {
    .name = "classifiers create",
    .operands = "FILE|JSON",
    .min_operands = 1,
    .max_operands = 1,
    .scopes = "client",
    .summary = "Save a classifier, for crawlers to name",
    .examples = "skep classifiers create meters.json\n"
                "skep classifiers create '{\"name\": \"books\", \"kind\": \"xml\", \"row_tag\": \"book\"}'\n",
    .run = run_create,
};

const SkepCommand skep_command_classifiers_describe = {
    .name = "classifiers describe",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .scopes = "client",
    .summary = "Show a classifier",
    .examples = "skep classifiers describe books\n",
    .run = run_describe,
};

const SkepCommand skep_command_classifiers_change = {
    .name = "classifiers change",
    .operands = "NAME FILE|JSON",
    .min_operands = 2,
    .max_operands = 2,
    .scopes = "client",
    .summary = "Change the members that are given; null removes one",
    .examples = "skep classifiers change books '{\"row_tag\": \"title\"}'\n",
    .run = run_change,
};

const SkepCommand skep_command_classifiers_delete = {
    .name = "classifiers delete",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .scopes = "client",
    .summary = "Delete a classifier that no crawler names",
    .examples = "skep classifiers delete books\n",
    .run = run_delete,
};
