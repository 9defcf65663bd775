import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.*;

/** Where Hive 2's client differs from the others. */
class Dialect extends BeforeHive4 {
  static IMetaStoreClient connect(String uri) throws Exception {
    var settings = new HiveConf();
    settings.set("hive.metastore.uris", uri);
    return new HiveMetaStoreClient(settings);
  }

  static void additions(LifeCycle test) {}
}
