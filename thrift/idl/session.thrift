// Calls about the connection and the server, those of the fb303 base service among them.
namespace c_glib Hms

include "base.thrift"

service Rpc {
    list<string> set_ugi(1: string user_name, 2: list<string> group_names) throws (1: base.MetaException o1)
    string getMetaConf(1: string key) throws (1: base.MetaException o1)
    void setMetaConf(1: string key, 2: string value) throws (1: base.MetaException o1)
    string get_config_value(1: string name, 2: string defaultValue) throws (1: base.ConfigValSecurityException o1)
    void flushCache()
    string get_metastore_db_uuid() throws (1: base.MetaException o1)

    string getName()
    string getVersion()
    i32 getStatus()
    string getStatusDetails()
    i64 aliveSince()
    map<string, i64> getCounters()
    i64 getCounter(1: string key)
    map<string, string> getOptions()
    oneway void reinitialize()
    oneway void shutdown()
}
