import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.*;

/** Where Hive 3's client differs from the others. */
class Dialect extends BeforeHive4 {
  static IMetaStoreClient connect(String uri) throws Exception {
    var settings = new Configuration();
    settings.set("hive.metastore.uris", uri);
    return new HiveMetaStoreClient(settings);
  }

  static void additions(LifeCycle test) throws Exception {
    SinceHive3.run(test);
  }
}
