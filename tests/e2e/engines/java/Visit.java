import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.Database;

/**
 * Visit SETTINGS-CLASS VISIT...: for each VISIT, which is KEY=VALUE pairs with spaces between them, connects with those
 * settings, reads and writes. Prints a line for each with how far it came.
 */
public class Visit {
  static String visit(Class<?> kind, String pairs, String database) {
    String reached = "nothing";
    try {
      var settings = (Configuration) kind.getConstructor().newInstance();
      settings.set("hive.metastore.connect.retries", "1");
      settings.set("hive.metastore.client.socket.timeout", "120s");
      settings.set("hive.metastore.client.connect.retry.delay", "0s");
      for (String pair : pairs.split(" ")) settings.set(pair.split("=", 2)[0], pair.split("=", 2)[1]);
      var client = HiveMetaStoreClient.class.getConstructor(kind).newInstance(settings);
      client.getDatabase("default");
      reached = "read";
      client.createDatabase(new Database(database, "x".repeat(100_000), null, null));
      client.dropDatabase(client.getDatabase(database).getName());
      client.close();
      return "wrote";
    } catch (Exception failure) {
      return (reached + ": " + failure + " " + failure.getCause()).replace('\n', ' ');
    }
  }

  public static void main(String[] arguments) throws Exception {
    for (int i = 1; i < arguments.length; i++)
      System.out.println("visit " + visit(Class.forName(arguments[0]), arguments[i], "visit" + i));
  }
}
