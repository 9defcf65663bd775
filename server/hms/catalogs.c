#include "server/hms/catalogs.h"

#include "server/hms/call.h"

HmsCatalog *skep_hms_catalog_new(const SkepCatalogEntry *entry)
{
    HmsCatalog *catalog = g_object_new(HMS_TYPE_CATALOG, NULL);
    catalog->name = g_strdup(entry->name);
    catalog->locationUri = g_strdup(entry->location);
    SKEP_THRIFT_SET_STRING(catalog, description, entry->description);
    SKEP_THRIFT_SET(catalog, createTime, (gint32)entry->create_time);
    catalog->__isset_parameters = entry->parameters != NULL;
    SKEP_PARAMS_FOREACH (entry->parameters, parameter)
        skep_params_set(catalog->parameters, parameter.key, parameter.value);
    return catalog;
}

SkepCatalogEntry skep_hms_catalog_read(const HmsCatalog *catalog)
{
    return (SkepCatalogEntry){
        .name = catalog->name,
        .description = catalog->description,
        .location = catalog->locationUri,
        .parameters = catalog->__isset_parameters ? catalog->parameters : NULL,
        .create_time = catalog->createTime,
    };
}

static bool create_catalog(SkepHmsCall *call, HmsRpcCreateCatalogArgs *args, GError **error)
{
    const SkepCatalogEntry entry = skep_hms_catalog_read(args->request->catalog);
    return skep_catalogs_create(call->catalog, &call->actor, &entry, error);
}

static bool get_catalog(SkepHmsCall *call, HmsRpcGetCatalogArgs *args, GError **error)
{
    g_autoptr(SkepCatalogEntry) entry = skep_catalogs_get(call->catalog, args->request->name, error);
    if (!entry)
        return false;
    SKEP_THRIFT_AUTO HmsCatalogHolder *response = g_object_new(HMS_TYPE_CATALOG_HOLDER, NULL);
    g_object_unref(response->catalog);
    response->catalog = skep_hms_catalog_new(entry);
    return skep_hms_reply_struct(call, response);
}

static bool get_catalogs(SkepHmsCall *call, G_GNUC_UNUSED HmsRpcGetCatalogsArgs *args, GError **error)
{
    SkepNames *names = skep_catalogs_names(call->catalog, error);
    if (!names)
        return false;
    SKEP_THRIFT_AUTO HmsGetCatalogsResponse *response = g_object_new(HMS_TYPE_GET_CATALOGS_RESPONSE, NULL);
    g_ptr_array_extend_and_steal(response->names, names);
    return skep_hms_reply_struct(call, response);
}

static bool alter_catalog(SkepHmsCall *call, HmsRpcAlterCatalogArgs *args, GError **error)
{
    const SkepCatalogEntry entry = skep_hms_catalog_read(args->request->newCat);
    return skep_catalogs_alter(call->catalog, &call->actor, args->request->name, &entry, error);
}

static bool drop_catalog(SkepHmsCall *call, HmsRpcDropCatalogArgs *args, GError **error)
{
    bool dropped = skep_catalogs_drop(call->catalog, &call->actor, args->request->name, error);
    return dropped || (args->request->ifExists && skep_hms_forgive_missing(error));
}

const SkepHmsArea skep_hms_catalogs = {
    "Catalogs",
    (const SkepHmsMethod[]){
        SKEP_HMS_METHOD(create_catalog),
        SKEP_HMS_METHOD(get_catalog),
        SKEP_HMS_METHOD(get_catalogs),
        SKEP_HMS_METHOD(alter_catalog),
        SKEP_HMS_METHOD(drop_catalog, .note = "Deletes no files"),
        {0},
    },
};
