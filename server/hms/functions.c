#include "server/hms/functions.h"

#include "server/hms/call.h"

#define FUNCTION_TYPE_JAVA 1

/* Hive numbers them from 1. */
static const char *const resource_types[] = {"JAR", "FILE", "ARCHIVE"};

HmsFunction *skep_hms_function_new(const SkepFunction *function)
{
    HmsFunction *out = g_object_new(HMS_TYPE_FUNCTION, NULL);
    out->functionName = g_strdup(function->name);
    out->dbName = g_strdup(function->database);
    SKEP_THRIFT_SET_STRING(out, catName, function->catalog);
    SKEP_THRIFT_SET_STRING(out, className, function->class_name);
    SKEP_THRIFT_SET_STRING(out, ownerName, function->owner);
    out->ownerType = MAX(skep_thrift_principal_type(function->owner_type), HMS_PRINCIPAL_TYPE_USER);
    out->createTime = (gint32)function->create_time;
    out->functionType = FUNCTION_TYPE_JAVA;

    size_t index;
    const json_t *resource;
    json_array_foreach (function->resources, index, resource) {
        HmsResourceUri *uri = g_object_new(HMS_TYPE_RESOURCE_URI, NULL);
        uri->uri = g_strdup(skep_json_text(resource, "uri"));
        uri->resourceType = G_N_ELEMENTS(resource_types);
        while (uri->resourceType > 1 &&
               g_strcmp0(resource_types[uri->resourceType - 1], skep_json_text(resource, "type")) != 0)
            uri->resourceType--;
        g_ptr_array_add(out->resourceUris, uri);
    }
    return out;
}

SkepFunction *skep_hms_function_read(const HmsFunction *given, GError **error)
{
    g_autoptr(SkepFunction) function = skep_function_new();
    function->catalog = g_strdup(given->catName);
    function->database = g_strdup(given->dbName);
    function->name = g_strdup(given->functionName);
    function->class_name = g_strdup(given->className);
    function->owner = g_strdup(given->ownerName);
    function->owner_type = g_strdup(skep_thrift_principal_name(given->ownerType));
    function->create_time = given->createTime;
    for (unsigned i = 0; i < given->resourceUris->len; i++) {
        const HmsResourceUri *uri = given->resourceUris->pdata[i];
        if (!uri->uri || uri->resourceType < 1 || (size_t)uri->resourceType > G_N_ELEMENTS(resource_types))
            return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "A function's resource needs a type and a URI");
        json_array_append_new(function->resources,
                              json_pack("{s:s, s:s}", "type", resource_types[uri->resourceType - 1], "uri", uri->uri));
    }
    return g_steal_pointer(&function);
}

static bool create_function(SkepHmsCall *call, HmsRpcCreateFunctionArgs *args, GError **error)
{
    g_autoptr(SkepFunction) function = skep_hms_function_read(args->func, error);
    return function && skep_function_create(call->catalog, &call->actor, function, error);
}

static bool alter_function(SkepHmsCall *call, HmsRpcAlterFunctionArgs *args, GError **error)
{
    skep_hms_raise_as(call, SKEP_ERROR_NOT_FOUND, HMS_TYPE_META_EXCEPTION);
    skep_hms_raise_as(call, SKEP_ERROR_ALREADY_EXISTS, HMS_TYPE_META_EXCEPTION);
    skep_hms_raise_as(call, SKEP_ERROR_INVALID_OBJECT, HMS_TYPE_META_EXCEPTION);
    const SkepName name = skep_hms_name(call, NULL, args->dbName, args->funcName);
    g_autoptr(SkepFunction) function = skep_hms_function_read(args->newFunc, error);
    return function && skep_function_alter(call->catalog, &call->actor, &name, function, error);
}

static bool drop_function(SkepHmsCall *call, HmsRpcDropFunctionArgs *args, GError **error)
{
    const SkepName name = skep_hms_name(call, NULL, args->dbName, args->funcName);
    return skep_function_drop(call->catalog, &call->actor, &name, error);
}

static bool get_function(SkepHmsCall *call, HmsRpcGetFunctionArgs *args, GError **error)
{
    const SkepName name = skep_hms_name(call, NULL, args->dbName, args->funcName);
    g_autoptr(SkepFunction) function = skep_function_get(call->catalog, &name, error);
    SKEP_THRIFT_AUTO HmsFunction *reply = function ? skep_hms_function_new(function) : NULL;
    return reply && skep_hms_reply_struct(call, reply);
}

/* Adds the functions that match to `out`, as names or else as structs. The database `*` stands for all. */
static bool list(SkepHmsCall *call, SkepName in, const char *pattern, bool names, GPtrArray *out, GError **error)
{
    const SkepFunctionQuery query = {
        .catalog = in.catalog,
        .database = g_str_equal(in.database, "*") ? NULL : in.database,
        .regex = skep_hms_regex(call, pattern),
    };
    g_autoptr(SkepFunctions) functions = skep_functions_list(call->catalog, &query, error);
    for (unsigned i = 0; functions && i < functions->len; i++) {
        const SkepFunction *function = functions->pdata[i];
        g_ptr_array_add(out, names ? (gpointer)g_strdup(function->name) : skep_hms_function_new(function));
    }
    return functions != NULL;
}

static bool get_functions(SkepHmsCall *call, HmsRpcGetFunctionsArgs *args, GError **error)
{
    g_autoptr(SkepNames) names = skep_names_new();
    return list(call, skep_hms_name(call, NULL, args->dbName, NULL), args->pattern, true, names, error) &&
           skep_hms_reply_names(call, names);
}

static bool get_functions_req(SkepHmsCall *call, HmsRpcGetFunctionsReqArgs *args, GError **error)
{
    const HmsGetFunctionsRequest *request = args->request;
    bool names = !request->__isset_returnNames || request->returnNames;
    SKEP_THRIFT_AUTO HmsGetFunctionsResponse *response = g_object_new(HMS_TYPE_GET_FUNCTIONS_RESPONSE, NULL);
    response->__isset_function_names = names;
    response->__isset_functions = !names;
    return list(call, skep_hms_name(call, request->catalogName, request->dbName, NULL), request->pattern, names,
                names ? response->function_names : response->functions, error) &&
           skep_hms_reply_struct(call, response);
}

static bool get_all_functions(SkepHmsCall *call, G_GNUC_UNUSED HmsRpcGetAllFunctionsArgs *args, GError **error)
{
    SKEP_THRIFT_AUTO HmsGetAllFunctionsResponse *response = g_object_new(HMS_TYPE_GET_ALL_FUNCTIONS_RESPONSE, NULL);
    return list(call, (SkepName){.database = "*"}, NULL, false, response->functions, error) &&
           skep_hms_reply_struct(call, response);
}

const SkepHmsArea skep_hms_functions = {
    "Functions",
    (const SkepHmsMethod[]){
        SKEP_HMS_METHOD(create_function),
        SKEP_HMS_METHOD(alter_function),
        SKEP_HMS_METHOD(drop_function),
        SKEP_HMS_METHOD(get_function),
        SKEP_HMS_METHOD(get_functions),
        SKEP_HMS_METHOD(get_functions_req),
        SKEP_HMS_METHOD(get_all_functions),
        {0},
    },
};
