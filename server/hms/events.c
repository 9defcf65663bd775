#include "hms_events_types.h"
#include "server/access/withhold.h"
#include "server/hms/call.h"
#include "server/hms/event_message.h"

#define RESPONSE_EVENTS 1

/* Java's clients refuse a message of more than 100 MB by default. */
#define MAX_REPLY_BYTES (32 * 1024 * 1024)

static const char *if_given(const char *text)
{
    return text && *text ? text : NULL;
}

static size_t put_event(GString *out, const SkepEvent *event, bool withheld)
{
    SKEP_THRIFT_AUTO HmsNotificationEvent *notification = g_object_new(HMS_TYPE_NOTIFICATION_EVENT, NULL);
    notification->eventId = event->id;
    notification->eventTime = (gint32)event->time;
    notification->eventType = g_strdup(event->type);
    notification->catName = g_strdup(event->catalog);
    SKEP_THRIFT_SET_STRING(notification, dbName, event->database);
    SKEP_THRIFT_SET_STRING(notification, tableName, event->table_name);
    g_autofree char *message = skep_hms_event_message(event);
    notification->message = withheld ? skep_withhold_in_event(message) : g_steal_pointer(&message);
    notification->messageFormat = g_strdup(SKEP_HMS_MESSAGE_FORMAT);
    size_t start = out->len;
    skep_thrift_encode(out, notification);
    return out->len - start;
}

static bool get_next_notification(SkepHmsCall *call, HmsRpcGetNextNotificationArgs *args, GError **error)
{
    const HmsNotificationEventRequest *request = args->request;
    const SkepEventQuery query = {
        .after = request->lastEvent,
        .limit = request->maxEvents,
        .with_objects = true,
        .catalog = if_given(request->catName),
        .database = if_given(request->dbName),
        .tables = request->tableNames,
        .types = request->eventTypeList,
        .skipped_types = request->eventTypeSkipList,
    };
    g_autoptr(SkepEvents) events = skep_events_read(call->catalog, &query, error);
    if (!events)
        return false;
    skep_hms_begin_struct(call);
    SkepHmsList list = skep_hms_begin_list(call, RESPONSE_EVENTS, SKEP_THRIFT_STRUCT);
    for (size_t size = 0; list.count < events->len && size < MAX_REPLY_BYTES; list.count++)
        size += put_event(call->out, events->pdata[list.count], call->peer->withheld);
    skep_hms_end_list(call, &list);
    return skep_hms_end_struct(call);
}

static bool reply_number(SkepHmsCall *call, gint64 value)
{
    SKEP_THRIFT_AUTO HmsEventNumber *number = g_object_new(HMS_TYPE_EVENT_NUMBER, NULL);
    number->value = value;
    return skep_hms_reply_struct(call, number);
}

static bool get_current_event_id(SkepHmsCall *call, G_GNUC_UNUSED HmsRpcGetCurrentEventIdArgs *args, GError **error)
{
    gint64 id;
    return skep_events_last_id(call->catalog, &id, error) && reply_number(call, id);
}

static bool get_notification_events_count(SkepHmsCall *call, HmsRpcGetNotificationEventsCountArgs *args, GError **error)
{
    const HmsNotificationEventsCountRequest *request = args->request;
    const SkepEventQuery query = {
        .after = request->fromEventId,
        .before = request->__isset_toEventId ? CLAMP(request->toEventId, 0, G_MAXINT64 - 1) + 1 : 0,
        .limit = request->limit,
        .catalog = if_given(request->catName) ? request->catName : SKEP_DEFAULT_CATALOG,
        .database = if_given(request->dbName),
        .tables = request->tableNames,
    };
    gint64 count;
    return skep_events_count(call->catalog, &query, &count, error) && reply_number(call, count);
}

static void add_change(SkepHmsCall *call, GArray *changes, const GPtrArray *values, const GPtrArray *files,
                       bool replace)
{
    SkepDataChange change = {skep_hms_strv(call, values), files ? skep_hms_strv(call, files) : NULL, replace};
    g_array_append_val(changes, change);
}

/* Hive takes an insert that does not say for an overwrite. */
static void add_insert(SkepHmsCall *call, GArray *changes, const HmsFireEventRequest *request,
                       const HmsInsertEventRequestData *insert)
{
    add_change(call, changes, insert->partitionVal->len ? insert->partitionVal : request->partitionVals,
               insert->filesAdded, !insert->__isset_replace || insert->replace);
}

static GArray *list_changes(SkepHmsCall *call, const HmsFireEventRequest *request)
{
    const HmsFireEventRequestData *data = request->data;
    const GPtrArray *batch = request->batchPartitionValsForRefresh;
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(SkepDataChange));
    if (data->__isset_refreshEvent) {
        for (unsigned i = 0; i < MAX(batch->len, 1); i++)
            add_change(call, changes, batch->len ? batch->pdata[i] : request->partitionVals, NULL, data->refreshEvent);
        return changes;
    }
    if (data->__isset_insertData)
        add_insert(call, changes, request, data->insertData);
    for (unsigned i = 0; i < data->insertDatas->len; i++)
        add_insert(call, changes, request, data->insertDatas->pdata[i]);
    return changes;
}

static bool fire_listener_event(SkepHmsCall *call, HmsRpcFireListenerEventArgs *args, GError **error)
{
    const HmsFireEventRequest *request = args->request;
    const SkepName table = skep_hms_name(call, request->catName, request->dbName, request->tableName);
    g_autoptr(GArray) changes = list_changes(call, request);
    if (!request->successful)
        g_array_set_size(changes, 0);
    SKEP_THRIFT_AUTO HmsFireEventResponse *response = g_object_new(HMS_TYPE_FIRE_EVENT_RESPONSE, NULL);
    g_array_set_size(response->eventIds, changes->len);
    return skep_events_announce(
               call->catalog, &call->actor, &table, request->data->__isset_refreshEvent ? "RELOAD" : "INSERT",
               (const SkepDataChange *)changes->data, changes->len, (gint64 *)response->eventIds->data, error) &&
           skep_hms_reply_struct(call, response);
}

const SkepHmsArea skep_hms_events = {
    "Notifications",
    (const SkepHmsMethod[]){
        SKEP_HMS_METHOD(get_next_notification),
        SKEP_HMS_METHOD_AS("get_current_notificationEventId", get_current_event_id, get_current_event_id, ),
        SKEP_HMS_METHOD(get_notification_events_count),
        SKEP_HMS_METHOD(fire_listener_event),
        {0},
    },
};
