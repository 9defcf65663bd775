#include "server/catalog/roles.h"

#include <string.h>

#include "server/catalog/internal.h"
#include "server/catalog/role_store.h"
#include "server/catalog/rules.h"

#define MEMBERSHIPS                                                                                                    \
    "SELECT m.role, m.member, m.member_type, m.grantor, m.grantor_type, m.grant_option, m.grant_time, r.owner,"        \
    " r.create_time FROM role_members m JOIN roles r ON r.name = m.role"

#define MEMBERSHIP_ARGS(membership)                                                                                    \
    skep_arg_text((membership)->member.type), skep_arg_text((membership)->member.name),                                \
        skep_arg_text((membership)->role)

bool skep_principal_check(const SkepPrincipal *principal, GError **error)
{
    if (!principal->name || !*principal->name || strlen(principal->name) > SKEP_MAX_PRINCIPAL_SIZE || !principal->type)
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT,
                         "A user, group or role needs a type and a name of 1 to %d bytes", SKEP_MAX_PRINCIPAL_SIZE);
    return true;
}

bool skep_role_hold(SkepSession *session, const SkepPrincipal *principal, GError **error)
{
    if (!skep_principal_check(principal, error))
        return false;
    if (!g_str_equal(principal->type, "ROLE"))
        return true;
    g_autoptr(SkepRows) rows = skep_sql_query(session, "SELECT FROM roles WHERE name = $1 FOR KEY SHARE",
                                              SKEP_ARGS(skep_arg_text(principal->name)), error);
    if (rows && skep_rows_count(rows) == 0)
        return skep_fail(error, SKEP_ERROR_NOT_FOUND, "Role %s does not exist", principal->name);
    return rows != NULL;
}

SkepNames *skep_role_names(SkepCatalog *catalog, GError **error)
{
    g_autoptr(SkepRows) rows = skep_sql_read(catalog, "SELECT name FROM roles ORDER BY name", SKEP_NO_ARGS, error);
    return rows ? skep_rows_names(rows) : NULL;
}

/* Changes to roles take turns, so that two grants cannot close a cycle together. */
static SkepSession *begin_change(SkepCatalog *catalog, const SkepActor *actor, const char *action, const char *role,
                                 GError **error)
{
    if (!skep_principal_check(&(SkepPrincipal){role, "ROLE"}, error))
        return NULL;
    if (g_ascii_strcasecmp(role, SKEP_PUBLIC_ROLE) == 0)
        return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "The role public is built in, and every user has it");
    SkepSession *session = skep_write_begin(catalog, actor, error);
    if (session) {
        skep_sql_queue(session, "SELECT FROM roles WHERE name = 'public' FOR NO KEY UPDATE", SKEP_NO_ARGS);
        skep_write_audit(session, action, role);
    }
    return session;
}

bool skep_role_create(SkepCatalog *catalog, const SkepActor *actor, const SkepRole *role, GError **error)
{
    g_autoptr(SkepSession) session = begin_change(catalog, actor, "create_role", role->name, error);
    if (!session)
        return false;
    g_autoptr(SkepRows) added = skep_sql_query(
        session, "INSERT INTO roles (name, owner, create_time) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
        SKEP_ARGS(skep_arg_text(role->name), skep_arg_text(role->owner),
                  skep_arg_integer(skep_creation_time(actor, role->create_time, skep_now()))),
        error);
    if (added && skep_rows_affected(added) == 0)
        return skep_fail(error, SKEP_ERROR_ALREADY_EXISTS, "Role %s already exists", role->name);
    return added && skep_write_commit(session, error);
}

bool skep_role_drop(SkepCatalog *catalog, const SkepActor *actor, const char *role, GError **error)
{
    if (g_strcmp0(role, SKEP_ADMIN_ROLE) == 0)
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "The role admin is built in, and cannot be dropped");
    g_autoptr(SkepSession) session = begin_change(catalog, actor, "drop_role", role, error);
    if (!session || !skep_role_hold(session, &(SkepPrincipal){role, "ROLE"}, error))
        return false;
    static const char *const statements[] = {
        "DELETE FROM roles WHERE name = $1",
        "DELETE FROM role_members WHERE member_type = 'ROLE' AND member = $1",
        "DELETE FROM grants WHERE grantee_type = 'ROLE' AND grantee = $1",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(statements); i++)
        skep_sql_queue(session, statements[i], SKEP_ARGS(skep_arg_text(role)));
    return skep_write_commit(session, error);
}

bool skep_role_grant(SkepCatalog *catalog, const SkepActor *actor, const SkepMembership *membership, GError **error)
{
    g_autoptr(SkepSession) session = begin_change(catalog, actor, "grant_role", membership->role, error);
    if (!session || !skep_role_hold(session, &(SkepPrincipal){membership->role, "ROLE"}, error) ||
        !skep_role_hold(session, &membership->member, error))
        return false;
    g_autoptr(SkepRows) granted = skep_sql_query(
        session,
        "WITH RECURSIVE above(name) AS (SELECT $3 COLLATE \"C\" UNION"
        "  SELECT m.role FROM above JOIN role_members m ON m.member_type = 'ROLE' AND m.member = above.name)"
        " INSERT INTO role_members AS m (member_type, member, role, grantor_type, grantor, grant_option, grant_time)"
        " SELECT $1, $2, $3, $4, $5, $6, $7 WHERE $1 <> 'ROLE' OR $2 NOT IN (SELECT name FROM above)"
        " ON CONFLICT (member_type, member, role) DO UPDATE SET grant_option = m.grant_option OR $6",
        SKEP_ARGS(MEMBERSHIP_ARGS(membership), skep_arg_text(membership->grantor.type),
                  skep_arg_text(membership->grantor.name), skep_arg_bool(membership->grant_option),
                  skep_arg_integer(skep_creation_time(actor, membership->grant_time, skep_now()))),
        error);
    if (granted && skep_rows_affected(granted) == 0)
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "Cannot grant role %s to %s: that would make a cycle",
                         membership->role, membership->member.name);
    return granted && skep_write_commit(session, error);
}

bool skep_roles_appoint(SkepCatalog *catalog, const char *const *users, GError **error)
{
    for (; users && *users; users++) {
        const SkepMembership membership = {
            .role = SKEP_ADMIN_ROLE,
            .member = {*users, "USER"},
            .grantor = {SKEP_ADMIN_ROLE, "ROLE"},
            .grant_option = true,
        };
        if (!skep_role_grant(catalog, &(SkepActor){.via = "settings"}, &membership, error))
            return false;
    }
    return true;
}

bool skep_role_revoke(SkepCatalog *catalog, const SkepActor *actor, const SkepMembership *membership, GError **error)
{
    g_autoptr(SkepSession) session = begin_change(catalog, actor, "revoke_role", membership->role, error);
    if (!session || !skep_principal_check(&membership->member, error))
        return false;
    g_autoptr(SkepRows) revoked = skep_sql_query(
        session,
        membership->grant_option ? "UPDATE role_members SET grant_option = false"
                                   " WHERE member_type = $1 AND member = $2 AND role = $3 AND grant_option"
                                 : "DELETE FROM role_members WHERE member_type = $1 AND member = $2 AND role = $3",
        SKEP_ARGS(MEMBERSHIP_ARGS(membership)), error);
    if (revoked && skep_rows_affected(revoked) == 0)
        return skep_fail(error, SKEP_ERROR_NOT_FOUND, "%s was not granted the role %s%s", membership->member.name,
                         membership->role, membership->grant_option ? " with the grant option" : "");
    return revoked && skep_write_commit(session, error);
}

static bool visit_rows(const SkepRows *rows, SkepMembershipFunc visit, gpointer data)
{
    for (int row = 0; rows && row < skep_rows_count(rows); row++) {
        const SkepMembership membership = {
            .role = skep_rows_text(rows, row, 0),
            .member = {skep_rows_text(rows, row, 1), skep_rows_text(rows, row, 2)},
            .grantor = {skep_rows_text(rows, row, 3), skep_rows_text(rows, row, 4)},
            .grant_option = skep_rows_bool(rows, row, 5),
            .grant_time = skep_rows_integer(rows, row, 6),
            .role_owner = skep_rows_text(rows, row, 7),
            .role_create_time = skep_rows_integer(rows, row, 8),
        };
        visit(&membership, data);
    }
    return rows != NULL;
}

bool skep_roles_of(SkepCatalog *catalog, const SkepPrincipal *member, SkepMembershipFunc visit, gpointer data,
                   GError **error)
{
    g_autoptr(SkepRows) rows =
        skep_sql_read(catalog,
                      "(" MEMBERSHIPS " WHERE m.member_type = $1 AND m.member = $2 ORDER BY m.role) UNION ALL"
                      " SELECT name, $2, $1, NULL, NULL, false, 0, owner, create_time FROM roles WHERE name = 'public' "
                      "AND $1 = 'USER'",
                      SKEP_ARGS(skep_arg_text(member->type), skep_arg_text(member->name)), error);
    return visit_rows(rows, visit, data);
}

bool skep_role_members(SkepCatalog *catalog, const char *role, SkepMembershipFunc visit, gpointer data, GError **error)
{
    g_autoptr(SkepRows) rows = skep_sql_read(catalog, MEMBERSHIPS " WHERE m.role = $1 ORDER BY m.member, m.member_type",
                                             SKEP_ARGS(skep_arg_text(role)), error);
    return visit_rows(rows, visit, data);
}
