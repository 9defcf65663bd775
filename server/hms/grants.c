#include "server/hms/grants.h"

#include "common/hash.h"

static const HmsObjectType object_types[] = {
    [SKEP_GRANT_GLOBAL] = HMS_OBJECT_TYPE_GLOBAL,
    [SKEP_GRANT_DATABASE] = HMS_OBJECT_TYPE_DATABASE,
    [SKEP_GRANT_TABLE] = HMS_OBJECT_TYPE_TABLE,
    [SKEP_GRANT_COLUMN] = HMS_OBJECT_TYPE_COLUMN,
};

bool skep_hms_is_grant(int request_type, bool *out_is_grant, GError **error)
{
    *out_is_grant = request_type == HMS_GRANT_REVOKE_TYPE_GRANT;
    if (!*out_is_grant && request_type != HMS_GRANT_REVOKE_TYPE_REVOKE)
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "Unknown request type %d", request_type);
    return true;
}

bool skep_hms_reply_success(SkepHmsCall *call)
{
    SKEP_THRIFT_AUTO HmsGrantRevokeResponse *response = g_object_new(HMS_TYPE_GRANT_REVOKE_RESPONSE, NULL);
    response->success = TRUE;
    return skep_hms_reply_struct(call, response);
}

static SkepGrant to_grant(SkepPrincipal grantee, const HmsPrivilegeGrantInfo *info)
{
    return (SkepGrant){
        .grantee = grantee,
        .privilege = info->privilege,
        .grantor = skep_hms_principal(info->grantor, info->grantorType),
        .grant_option = info->grantOption,
        .create_time = info->createTime,
    };
}

static GHashTable *privileges_of(const HmsPrincipalPrivilegeSet *privileges, HmsPrincipalType type)
{
    if (type == HMS_PRINCIPAL_TYPE_USER)
        return privileges->userPrivileges;
    return type == HMS_PRINCIPAL_TYPE_ROLE ? privileges->rolePrivileges : privileges->groupPrivileges;
}

SkepGrants *skep_hms_grants_from_privileges(const HmsPrincipalPrivilegeSet *privileges)
{
    SkepGrants *grants = skep_grants_new();
    for (HmsPrincipalType type = HMS_PRINCIPAL_TYPE_USER; privileges && type <= HMS_PRINCIPAL_TYPE_GROUP; type++) {
        GHashTable *by_name = privileges_of(privileges, type);
        g_autoptr(GList) names = skep_hash_sort_keys(g_hash_table_get_keys(by_name));
        for (const GList *item = names; item; item = item->next) {
            const char *name = item->data;
            const GPtrArray *infos = g_hash_table_lookup(by_name, name);
            for (unsigned i = 0; i < infos->len; i++) {
                SkepGrant grant = to_grant(skep_hms_principal(name, type), infos->pdata[i]);
                if (*grant.grantee.name) /* a client that does not know its user must still get its table */
                    g_array_append_val(grants->items, grant);
            }
        }
    }
    return grants;
}

/* False for partitions and data connectors, on which nothing can be granted. */
static bool to_object(const HmsHiveObjectRef *reference, SkepGrantObject *out)
{
    *out = (SkepGrantObject){
        SKEP_GRANT_COLUMN, {reference->catName, reference->dbName, reference->objectName}, reference->columnName};
    while (out->level > SKEP_GRANT_ANY && object_types[out->level] != reference->objectType)
        out->level--;
    return object_types[out->level] == reference->objectType && reference->partValues->len == 0;
}

bool skep_hms_grant_read(const HmsHiveObjectPrivilege *given, SkepGrant *out)
{
    *out = to_grant(skep_hms_principal(given->principalName, given->principalType), given->grantInfo);
    out->authorizer = given->authorizer;
    return to_object(given->hiveObject, &out->object);
}

static SkepGrants *to_grants(const HmsPrivilegeBag *bag, GError **error)
{
    g_autoptr(SkepGrants) grants = skep_grants_new();
    for (unsigned i = 0; i < bag->privileges->len; i++) {
        SkepGrant grant;
        if (!skep_hms_grant_read(bag->privileges->pdata[i], &grant))
            return skep_fail_null(error, SKEP_ERROR_UNSUPPORTED,
                                  "skep does not support grants on partitions or data connectors");
        g_array_append_val(grants->items, grant);
    }
    return g_steal_pointer(&grants);
}

static bool change(SkepHmsCall *call, const HmsPrivilegeBag *bag, bool is_grant, bool only_grant_option, GError **error)
{
    g_autoptr(SkepGrants) grants = to_grants(bag, error);
    if (!grants)
        return false;
    return is_grant ? skep_grants_add(call->catalog, &call->actor, grants, error)
                    : skep_grants_revoke(call->catalog, &call->actor, grants, only_grant_option, error);
}

static bool grant_privileges(SkepHmsCall *call, HmsRpcGrantPrivilegesArgs *args, GError **error)
{
    return change(call, args->privileges, true, false, error) && skep_hms_reply_bool(call, true);
}

static bool revoke_privileges(SkepHmsCall *call, HmsRpcGrantPrivilegesArgs *args, GError **error)
{
    return change(call, args->privileges, false, false, error) && skep_hms_reply_bool(call, true);
}

static bool grant_revoke_privileges(SkepHmsCall *call, HmsRpcGrantRevokePrivilegesArgs *args, GError **error)
{
    const HmsGrantRevokePrivilegeRequest *request = args->request;
    bool is_grant;
    return skep_hms_is_grant(request->requestType, &is_grant, error) &&
           change(call, request->privileges, is_grant, request->revokeGrantOption, error) &&
           skep_hms_reply_success(call);
}

static HmsPrivilegeGrantInfo *fill_info(HmsPrivilegeGrantInfo *info, const SkepGrant *grant)
{
    info->privilege = g_strdup(grant->privilege);
    info->createTime = (gint32)grant->create_time;
    info->grantOption = grant->grant_option;
    SKEP_THRIFT_SET_STRING(info, grantor, grant->grantor.name);
    if (grant->grantor.type)
        SKEP_THRIFT_SET(info, grantorType, skep_thrift_principal_type(grant->grantor.type));
    return info;
}

void skep_hms_grant_append(const SkepGrant *grant, gpointer list)
{
    HmsHiveObjectPrivilege *privilege = g_object_new(HMS_TYPE_HIVE_OBJECT_PRIVILEGE, NULL);
    HmsHiveObjectRef *object = privilege->hiveObject;
    object->objectType = object_types[grant->object.level];
    SKEP_THRIFT_SET_STRING(object, catName, grant->object.name.catalog);
    SKEP_THRIFT_SET_STRING(object, dbName, grant->object.name.database);
    SKEP_THRIFT_SET_STRING(object, objectName, grant->object.name.table);
    SKEP_THRIFT_SET_STRING(object, columnName, grant->object.column);
    privilege->principalName = g_strdup(grant->grantee.name);
    privilege->principalType = skep_thrift_principal_type(grant->grantee.type);
    SKEP_THRIFT_SET_STRING(privilege, authorizer, grant->authorizer);
    fill_info(privilege->grantInfo, grant);
    g_ptr_array_add(list, privilege);
}

static bool list_privileges(SkepHmsCall *call, HmsRpcListPrivilegesArgs *args, GError **error)
{
    SkepGrantQuery query = {.grantee = skep_hms_principal(args->principal_name, args->principal_type)};
    g_autoptr(GPtrArray) list = g_ptr_array_new_with_free_func(g_object_unref);
    if (to_object(args->hiveObject, &query.object) &&
        !skep_grants_each(call->catalog, &query, skep_hms_grant_append, list, error))
        return false;
    return skep_hms_reply_structs(call, list);
}

static void add_to_set(const SkepGrant *grant, gpointer set)
{
    GHashTable *by_name = privileges_of(set, skep_thrift_principal_type(grant->grantee.type));
    GPtrArray *infos = g_hash_table_lookup(by_name, grant->grantee.name);
    if (!infos) {
        infos = g_ptr_array_new_with_free_func(g_object_unref);
        g_hash_table_insert(by_name, g_strdup(grant->grantee.name), infos);
    }
    g_ptr_array_add(infos, fill_info(g_object_new(HMS_TYPE_PRIVILEGE_GRANT_INFO, NULL), grant));
}

/* A query that leaves a name out would select the grants on other objects too. */
static bool names_one_object(const SkepGrantObject *object)
{
    return object->level >= SKEP_GRANT_GLOBAL && (object->level < SKEP_GRANT_DATABASE || object->name.database) &&
           (object->level < SKEP_GRANT_TABLE || object->name.table) &&
           (object->level < SKEP_GRANT_COLUMN || object->column);
}

static bool get_privilege_set(SkepHmsCall *call, HmsRpcGetPrivilegeSetArgs *args, GError **error)
{
    SkepGrantQuery query = {
        .grantee = skep_hms_principal(args->user_name, HMS_PRINCIPAL_TYPE_USER),
        .inherited = true,
        .groups = args->group_names,
    };
    SKEP_THRIFT_AUTO HmsPrincipalPrivilegeSet *set = g_object_new(HMS_TYPE_PRINCIPAL_PRIVILEGE_SET, NULL);
    set->__isset_userPrivileges = set->__isset_groupPrivileges = set->__isset_rolePrivileges = TRUE;
    if (to_object(args->hiveObject, &query.object) && names_one_object(&query.object) &&
        !skep_grants_each(call->catalog, &query, add_to_set, set, error))
        return false;
    return skep_hms_reply_struct(call, set);
}

const SkepHmsArea skep_hms_grants = {
    "Privileges",
    (const SkepHmsMethod[]){
        SKEP_HMS_METHOD(grant_privileges, .note = "Not on partitions"),
        SKEP_HMS_METHOD_AS("revoke_privileges", grant_privileges, revoke_privileges, ),
        SKEP_HMS_METHOD(grant_revoke_privileges, .note = "Not on partitions"),
        SKEP_HMS_METHOD(list_privileges),
        SKEP_HMS_METHOD(get_privilege_set),
        {0},
    },
};
