/* What the methods for roles and tables share with those for privileges. */
#pragma once

#include "hms_roles_types.h"
#include "server/catalog/grants.h"
#include "server/hms/call.h"

static inline SkepPrincipal skep_hms_principal(const char *name, HmsPrincipalType type)
{
    return (SkepPrincipal){name, skep_thrift_principal_name(type)};
}

/* Reads a GrantRevokeType. */
bool skep_hms_is_grant(int request_type, bool *out_is_grant, GError **error);

/* The response to a grant_revoke_ call. */
bool skep_hms_reply_success(SkepHmsCall *call);

/* The grants that come with a new table. They borrow from `privileges`. */
SkepGrants *skep_hms_grants_from_privileges(const HmsPrincipalPrivilegeSet *privileges);

/* Borrows from `given`. False for a grant on a partition or a data connector, which skep does not keep. */
bool skep_hms_grant_read(const HmsHiveObjectPrivilege *given, SkepGrant *out);

/* Appends an HmsHiveObjectPrivilege to a GPtrArray. */
void skep_hms_grant_append(const SkepGrant *grant, gpointer list);
