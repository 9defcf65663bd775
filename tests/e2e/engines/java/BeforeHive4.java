import java.util.List;
import org.apache.hadoop.hive.metastore.IMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.*;

/** Statistics, in the clients that know of no engines. */
class BeforeHive4 {
  static ColumnStatistics statistics(ColumnStatisticsDesc about, List<ColumnStatisticsObj> columns) {
    return new ColumnStatistics(about, columns);
  }

  static List<ColumnStatisticsObj> tableStatistics(IMetaStoreClient client, String db, String table) throws Exception {
    return client.getTableColumnStatistics(db, table, List.of("id"));
  }

  static AggrStats mergedStatistics(IMetaStoreClient client, String db, String table, List<String> partitions)
      throws Exception {
    return client.getAggrColStatsFor(db, table, List.of("id"), partitions);
  }
}
