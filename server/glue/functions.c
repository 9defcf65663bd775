#include "server/catalog/functions.h"

#include "server/glue/call.h"
#include "server/glue/inputs.h"

static json_t *function_to_json(const SkepFunction *function)
{
    json_t *resources = json_array();
    size_t i;
    json_t *resource;
    json_array_foreach (function->resources, i, resource) {
        json_array_append_new(resources, json_pack("{s:s*, s:s*}", "ResourceType", skep_json_text(resource, "type"),
                                                   "Uri", skep_json_text(resource, "uri")));
    }
    json_t *json = json_pack("{s:s, s:s, s:s, s:s*, s:o}", "FunctionName", function->name, "DatabaseName",
                             function->database, "CatalogId", skep_glue_catalog_id(function->catalog), "OwnerType",
                             function->owner_type, "ResourceUris", resources);
    skep_glue_set_text(json, "ClassName", function->class_name);
    skep_glue_set_text(json, "OwnerName", function->owner);
    skep_glue_set_time(json, "CreateTime", function->create_time);
    return json;
}

static SkepName named(const SkepGlueCall *call)
{
    return (SkepName){call->name.catalog, call->name.database, skep_json_text(call->input, "FunctionName")};
}

SkepFunction *skep_glue_function_from_json(const SkepName *name, const json_t *input)
{
    const char *own_name = skep_json_text(input, "FunctionName");
    SkepFunction *function = skep_function_new();
    function->catalog = g_strdup(name->catalog);
    function->database = g_strdup(name->database);
    function->name = g_strdup(own_name ? own_name : name->table);
    function->class_name = g_strdup(skep_json_text(input, "ClassName"));
    function->owner = g_strdup(skep_json_text(input, "OwnerName"));
    function->owner_type = g_strdup(skep_json_text(input, "OwnerType"));
    size_t i;
    json_t *resource;
    json_array_foreach (json_object_get(input, "ResourceUris"), i, resource) {
        json_array_append_new(function->resources,
                              json_pack("{s:s*, s:s*}", "type", skep_json_text(resource, "ResourceType"), "uri",
                                        skep_json_text(resource, "Uri")));
    }
    return function;
}

static SkepFunction *function_from_input(const SkepGlueCall *call)
{
    const SkepName name = named(call);
    return skep_glue_function_from_json(&name, json_object_get(call->input, "FunctionInput"));
}

static bool create_function(SkepGlueCall *call, GError **error)
{
    g_autoptr(SkepFunction) function = function_from_input(call);
    return skep_function_create(call->catalog, &call->actor, function, error);
}

static bool get_function(SkepGlueCall *call, GError **error)
{
    const SkepName name = named(call);
    g_autoptr(SkepFunction) function = skep_function_get(call->catalog, &name, error);
    if (function)
        json_object_set_new(call->output, "UserDefinedFunction", function_to_json(function));
    return function != NULL;
}

static bool get_functions(SkepGlueCall *call, GError **error)
{
    g_auto(SkepGluePage) page = {0};
    if (!skep_glue_page_read(call, 100, &page, error))
        return false;
    g_autofree char *regex = skep_glue_pattern_to_regex(skep_json_text(call->input, "Pattern"));
    const SkepFunctionQuery query = {call->name.catalog, call->name.database, regex, page.query};
    g_autoptr(SkepFunctions) functions = skep_functions_list(call->catalog, &query, error);
    if (!functions)
        return false;

    skep_glue_output_add(call, "UserDefinedFunctions", NULL);
    for (unsigned i = 0; i < MIN(functions->len, page.size); i++)
        skep_glue_output_add(call, "UserDefinedFunctions", function_to_json(functions->pdata[i]));
    if (functions->len > page.size) {
        const SkepFunction *last = functions->pdata[page.size - 1];
        g_autofree char *qualified = g_strjoin(".", last->database, last->name, NULL);
        skep_glue_page_continue(call, query.database ? last->name : qualified);
    }
    return true;
}

static bool update_function(SkepGlueCall *call, GError **error)
{
    const SkepName name = named(call);
    g_autoptr(SkepFunction) function = function_from_input(call);
    return skep_function_alter(call->catalog, &call->actor, &name, function, error);
}

static bool delete_function(SkepGlueCall *call, GError **error)
{
    const SkepName name = named(call);
    return skep_function_drop(call->catalog, &call->actor, &name, error);
}

const SkepGlueOperation skep_glue_function_operations[] = {
    {"CreateUserDefinedFunction", SKEP_GLUE_WRITE, create_function},
    {"GetUserDefinedFunction", SKEP_GLUE_READ, get_function},
    {"GetUserDefinedFunctions", SKEP_GLUE_READ, get_functions},
    {"UpdateUserDefinedFunction", SKEP_GLUE_WRITE, update_function},
    {"DeleteUserDefinedFunction", SKEP_GLUE_WRITE, delete_function},
    {0},
};
