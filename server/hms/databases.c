#include "server/catalog/databases.h"
#include "hms_databases_types.h"
#include "server/hms/call.h"

static SkepDatabase *take_database(HmsDatabase *source, GError **error)
{
    if (source->__isset_type && source->type != HMS_DATABASE_TYPE_NATIVE)
        return skep_fail_null(error, SKEP_ERROR_UNSUPPORTED,
                              "skep does not support remote databases or data connectors");
    return skep_thrift_take_database(source);
}

static bool create_database(SkepHmsCall *call, HmsRpcCreateDatabaseArgs *args, GError **error)
{
    g_autoptr(SkepDatabase) database = take_database(args->database, error);
    return database && skep_database_create(call->catalog, &call->actor, database, error);
}

static bool reply_database(SkepHmsCall *call, SkepName name, GError **error)
{
    g_autoptr(SkepDatabase) database = skep_database_get(call->catalog, &name, error);
    if (!database)
        return false;
    skep_hms_begin_struct(call);
    skep_thrift_put_database(call->out, database);
    return true;
}

static bool get_database(SkepHmsCall *call, HmsRpcGetDatabaseArgs *args, GError **error)
{
    return reply_database(call, skep_hms_name(call, NULL, args->name, NULL), error);
}

static bool get_database_req(SkepHmsCall *call, HmsRpcGetDatabaseReqArgs *args, GError **error)
{
    return reply_database(call, skep_hms_name(call, args->request->catalogName, args->request->name, NULL), error);
}

static SkepDatabaseQuery matching(SkepHmsCall *call, const char *catalog, const char *pattern)
{
    SkepName name = skep_hms_pattern(call, catalog, pattern);
    return (SkepDatabaseQuery){.catalog = name.catalog, .regex = skep_hms_regex(call, name.database)};
}

static bool get_databases(SkepHmsCall *call, HmsRpcGetDatabasesArgs *args, GError **error)
{
    SkepDatabaseQuery query = matching(call, NULL, args->pattern);
    g_autoptr(SkepNames) names = skep_database_names(call->catalog, &query, error);
    return names && skep_hms_reply_names(call, names);
}

static bool get_databases_req(SkepHmsCall *call, HmsRpcGetDatabasesReqArgs *args, GError **error)
{
    SkepDatabaseQuery query = matching(call, args->request->catalogName, args->request->pattern);
    g_autoptr(SkepDatabases) databases = skep_databases_list(call->catalog, &query, error);
    if (!databases)
        return false;
    skep_hms_begin_struct(call);
    skep_thrift_field_list(call->out, 1, SKEP_THRIFT_STRUCT, databases->len);
    for (unsigned i = 0; i < databases->len; i++)
        skep_thrift_put_database(call->out, databases->pdata[i]);
    return skep_hms_end_struct(call);
}

static bool alter(SkepHmsCall *call, const char *old_name, HmsDatabase *replacement, GError **error)
{
    g_autoptr(SkepDatabase) database = take_database(replacement, error);
    if (!database)
        return false;
    SkepName name = skep_hms_name(call, skep_hms_keep(call, g_strdup(database->catalog)), old_name, NULL);
    return skep_database_alter(call->catalog, &call->actor, &name, database, NULL, error);
}

static bool alter_database(SkepHmsCall *call, HmsRpcAlterDatabaseArgs *args, GError **error)
{
    return alter(call, args->dbname, args->db, error);
}

static bool alter_database_req(SkepHmsCall *call, HmsRpcAlterDatabaseReqArgs *args, GError **error)
{
    return alter(call, args->request->oldDbName, args->request->newDb, error);
}

static bool drop_database(SkepHmsCall *call, HmsRpcDropDatabaseArgs *args, GError **error)
{
    SkepName name = skep_hms_name(call, NULL, args->name, NULL);
    SkepDatabaseDrop how = {.cascade = args->cascade, .delete_data = args->deleteData};
    return skep_database_drop(call->catalog, &call->actor, &name, &how, error);
}

static bool drop_database_req(SkepHmsCall *call, HmsRpcDropDatabaseReqArgs *args, GError **error)
{
    const HmsDropDatabaseRequest *request = args->request;
    if (!skep_hms_refuse_acid(request->softDelete, error))
        return false;
    SkepName name = skep_hms_name(call, request->catalogName, request->name, NULL);
    SkepDatabaseDrop how = {.cascade = request->cascade, .delete_data = request->deleteData};
    bool dropped = skep_database_drop(call->catalog, &call->actor, &name, &how, error);
    return (dropped || (request->ignoreUnknownDb && skep_hms_forgive_missing(error))) && skep_hms_reply_finished(call);
}

const SkepHmsArea skep_hms_databases = {
    "Databases",
    (const SkepHmsMethod[]){
        SKEP_HMS_METHOD(create_database),
        SKEP_HMS_ALIAS(create_database_req, create_database),
        SKEP_HMS_METHOD(get_database),
        SKEP_HMS_METHOD(get_database_req),
        SKEP_HMS_ALIAS(get_all_databases, get_databases),
        SKEP_HMS_METHOD(get_databases),
        SKEP_HMS_METHOD(get_databases_req),
        SKEP_HMS_METHOD(alter_database),
        SKEP_HMS_METHOD(alter_database_req),
        SKEP_HMS_METHOD(drop_database),
        SKEP_HMS_METHOD(drop_database_req),
        {0},
    },
};
