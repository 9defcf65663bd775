/* Roles and their members. The catalog records them and engines enforce them. Names keep their case. The roles `admin`
 * and `public` always exist, and every user is a member of `public`. */
#pragma once

#include "server/catalog/catalog.h"

#define SKEP_ADMIN_ROLE "admin"
#define SKEP_PUBLIC_ROLE "public"

typedef struct {
    const char *name;
    const char *type; /* USER, ROLE or GROUP */
} SkepPrincipal;

/* Fails with INVALID_INPUT unless it has a name and a type. */
bool skep_principal_check(const SkepPrincipal *principal, GError **error);

SkepNames *skep_role_names(SkepCatalog *catalog, GError **error);

/* Borrows its strings. */
typedef struct {
    const char *name;
    const char *owner;
    gint64 create_time; /* set by the catalog */
} SkepRole;

bool skep_role_create(SkepCatalog *catalog, const SkepActor *actor, const SkepRole *role, GError **error);

/* Its memberships and grants go with it. */
bool skep_role_drop(SkepCatalog *catalog, const SkepActor *actor, const char *role, GError **error);

/* Borrows its strings. */
typedef struct {
    const char *role;
    SkepPrincipal member;
    SkepPrincipal grantor;
    bool grant_option;

    /* Set by the catalog. */
    gint64 grant_time;
    const char *role_owner;
    gint64 role_create_time;
} SkepMembership;

/* Granting again only adds the grant option. A missing role is NOT_FOUND; a cycle, or `public`, is INVALID_INPUT. */
bool skep_role_grant(SkepCatalog *catalog, const SkepActor *actor, const SkepMembership *membership, GError **error);

/* Gives users the role `admin` with the grant option, which is how the first administrators get it. */
bool skep_roles_appoint(SkepCatalog *catalog, const char *const *users, GError **error);

/* With `grant_option` set, takes only that away. What was not granted is NOT_FOUND. */
bool skep_role_revoke(SkepCatalog *catalog, const SkepActor *actor, const SkepMembership *membership, GError **error);

typedef void (*SkepMembershipFunc)(const SkepMembership *membership, gpointer data);

/* The roles granted directly to a principal, then `public` for a user. */
bool skep_roles_of(SkepCatalog *catalog, const SkepPrincipal *member, SkepMembershipFunc visit, gpointer data,
                   GError **error);
bool skep_role_members(SkepCatalog *catalog, const char *role, SkepMembershipFunc visit, gpointer data, GError **error);
