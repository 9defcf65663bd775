#include "server/catalog/roles.h"

#include "hms_roles_types.h"
#include "server/hms/call.h"
#include "server/hms/grants.h"

static bool create_role(SkepHmsCall *call, HmsRpcCreateRoleArgs *args, GError **error)
{
    const SkepRole role = {.name = args->role->roleName, .owner = args->role->ownerName};
    return skep_role_create(call->catalog, &call->actor, &role, error) && skep_hms_reply_bool(call, true);
}

static bool drop_role(SkepHmsCall *call, HmsRpcDropRoleArgs *args, GError **error)
{
    return (skep_role_drop(call->catalog, &call->actor, args->role_name, error) || skep_hms_forgive_missing(error)) &&
           skep_hms_reply_bool(call, true);
}

static bool get_role_names(SkepHmsCall *call, G_GNUC_UNUSED HmsRpcGetRoleNamesArgs *args, GError **error)
{
    g_autoptr(SkepNames) names = skep_role_names(call->catalog, error);
    return names && skep_hms_reply_names(call, names);
}

static SkepMembership to_membership(const HmsRpcGrantRoleArgs *args)
{
    return (SkepMembership){
        .role = args->role_name,
        .member = skep_hms_principal(args->principal_name, args->principal_type),
        .grantor = skep_hms_principal(args->grantor, args->grantorType),
        .grant_option = args->grant_option,
    };
}

static bool grant_role(SkepHmsCall *call, HmsRpcGrantRoleArgs *args, GError **error)
{
    const SkepMembership membership = to_membership(args);
    return skep_role_grant(call->catalog, &call->actor, &membership, error) && skep_hms_reply_bool(call, true);
}

static bool revoke_role(SkepHmsCall *call, HmsRpcGrantRoleArgs *args, GError **error)
{
    const SkepMembership membership = to_membership(args);
    return skep_role_revoke(call->catalog, &call->actor, &membership, error) && skep_hms_reply_bool(call, true);
}

static bool grant_revoke_role(SkepHmsCall *call, HmsRpcGrantRevokeRoleArgs *args, GError **error)
{
    const HmsGrantRevokeRoleRequest *request = args->request;
    const SkepMembership membership = {
        .role = request->roleName,
        .member = skep_hms_principal(request->principalName, request->principalType),
        .grantor = skep_hms_principal(request->grantor, request->grantorType),
        .grant_option = request->grantOption,
    };
    bool grants;
    return skep_hms_is_grant(request->requestType, &grants, error) &&
           (grants ? skep_role_grant : skep_role_revoke)(call->catalog, &call->actor, &membership, error) &&
           skep_hms_reply_success(call);
}

static void add_role(const SkepMembership *membership, gpointer roles)
{
    HmsRole *role = g_object_new(HMS_TYPE_ROLE, NULL);
    role->roleName = g_strdup(membership->role);
    role->createTime = (gint32)membership->role_create_time;
    SKEP_THRIFT_SET_STRING(role, ownerName, membership->role_owner);
    g_ptr_array_add(roles, role);
}

static bool list_roles(SkepHmsCall *call, HmsRpcListRolesArgs *args, GError **error)
{
    const SkepPrincipal member = skep_hms_principal(args->principal_name, args->principal_type);
    g_autoptr(GPtrArray) roles = g_ptr_array_new_with_free_func(g_object_unref);
    return skep_roles_of(call->catalog, &member, add_role, roles, error) && skep_hms_reply_structs(call, roles);
}

static void add_role_grant(const SkepMembership *membership, gpointer grants)
{
    HmsRolePrincipalGrant *grant = g_object_new(HMS_TYPE_ROLE_PRINCIPAL_GRANT, NULL);
    grant->roleName = g_strdup(membership->role);
    grant->principalName = g_strdup(membership->member.name);
    grant->principalType = skep_thrift_principal_type(membership->member.type);
    grant->grantOption = membership->grant_option;
    grant->grantTime = (gint32)membership->grant_time;
    SKEP_THRIFT_SET_STRING(grant, grantorName, membership->grantor.name);
    if (membership->grantor.type)
        SKEP_THRIFT_SET(grant, grantorPrincipalType, skep_thrift_principal_type(membership->grantor.type));
    g_ptr_array_add(grants, grant);
}

static bool get_principals_in_role(SkepHmsCall *call, HmsRpcGetPrincipalsInRoleArgs *args, GError **error)
{
    SKEP_THRIFT_AUTO HmsRoleGrants *response = g_object_new(HMS_TYPE_ROLE_GRANTS, NULL);
    return skep_role_members(call->catalog, args->request->name, add_role_grant, response->principalGrants, error) &&
           skep_hms_reply_struct(call, response);
}

static bool get_role_grants(SkepHmsCall *call, HmsRpcGetPrincipalsInRoleArgs *args, GError **error)
{
    const SkepPrincipal member = skep_hms_principal(args->request->name, args->request->type);
    SKEP_THRIFT_AUTO HmsRoleGrants *response = g_object_new(HMS_TYPE_ROLE_GRANTS, NULL);
    return skep_roles_of(call->catalog, &member, add_role_grant, response->principalGrants, error) &&
           skep_hms_reply_struct(call, response);
}

const SkepHmsArea skep_hms_roles = {
    "Roles",
    (const SkepHmsMethod[]){
        SKEP_HMS_METHOD(create_role),
        SKEP_HMS_METHOD(drop_role),
        SKEP_HMS_METHOD(get_role_names),
        SKEP_HMS_METHOD(grant_role),
        SKEP_HMS_METHOD_AS("revoke_role", grant_role, revoke_role, ),
        SKEP_HMS_METHOD(grant_revoke_role),
        SKEP_HMS_METHOD(list_roles),
        SKEP_HMS_METHOD(get_principals_in_role),
        SKEP_HMS_METHOD_AS("get_role_grants_for_principal", get_principals_in_role, get_role_grants, ),
        {0},
    },
};
