"""What a read-only caller of Thrift and Glue sees of the secrets in parameters, and the database of keys' secrets."""

import json

import pytest
from hive_metastore import ttypes as hive
from thrift.protocol.TCompactProtocol import TCompactProtocol

from access.rig import make_key, make_token, thrift, thrift_over_http
from hms_api.objects import Database, raises
from support.glue import fails, glue_client
from support.postgres import query
from support.process import scratch_directory
from support.skep import Server

MASK = "********"
# As stored, and as a read-only caller sees them.
SECRETS = {
    "password": ("hunter2", MASK),
    "hive.sql.dbcp.password": ("hunter2", MASK),
    "kafka.sasl.jaas.config": ('Login required password="hunter2";', MASK),
    "fs.s3a.secret.key": ("hunter2", MASK),
    "fs.azure.account.key.shop.dfs": ("hunter2", MASK),
    "sfPassword": ("hunter2", MASK),
    "url": ("jdbc:mysql://db/shop?user=ann&password=hunter2", f"jdbc:mysql://db/shop?user=ann&password={MASK}"),
    "connection.uri": ("mongodb://ann:hunter2@db", f"mongodb://ann:{MASK}@db"),
}
# An engine would misread the table without these.
NEEDED = {
    "spark.sql.statistics.colStats.password.max": "9",
    "COLUMN_STATS_ACCURATE": '{"COLUMN_STATS":{"password":"true"}}',
    "mapping.token": "Token",
    "write.metadata.metrics.column.token": "full",
    "parquet.bloom.filter.enabled#token": "true",
    "input.regex": r"token=(\w+)",
    "avro.schema.url": "s3://lake/token=1/schema.avsc",
    "pwd": "",
}
STORED = NEEDED | {key: stored for key, (stored, _) in SECRETS.items()}
SHOWN = NEEDED | {key: shown for key, (_, shown) in SECRETS.items()}


@pytest.fixture(scope="module")
def shop(postgres):
    with (
        scratch_directory() as home,
        Server(home, "--secret-reader", "trusted", postgres=postgres.create_database()) as server,
    ):
        server.tokens = {name: make_token(server, name) for name in ("reader", "trusted")}
        with thrift(server, make_token(server, "writer", "--admin")) as client:
            db = Database(client, "shop", parameters=STORED)
            table = db.define(keys="token:string", parameters=STORED)
            table.sd.serdeInfo.parameters = STORED
            client.create_table(table)
            client.add_partitions([db.partition(str(number), parameters=STORED) for number in range(1500)])
            db.alter(owner="ann")
        yield server


def holds(parameters, wanted):
    """The server keeps the accuracy of statistics by itself."""
    return all(parameters[key] == value for key, value in wanted.items() if key != "COLUMN_STATS_ACCURATE")


def check_thrift(client, wanted):
    table = client.get_table("shop", "t")
    assert table.sd.serdeInfo.parameters == client.get_database("shop").parameters == wanted
    assert holds(table.parameters, wanted)
    partitions = client.get_partitions("shop", "t", -1)
    assert len(partitions) == 1500
    assert all(holds(partition.parameters, wanted) for partition in partitions)
    assert partitions[0].sd.location.endswith("/token=0")
    assert client.partition_name_to_spec("token=a") == {"token": "a"}

    events = client.get_next_notification(hive.NotificationEventRequest(0)).events
    assert ("hunter2" in repr(events)) == (wanted is STORED)
    altered = json.loads(json.loads(events[-1].message)["tableObjAfterJson"])
    assert holds(altered["9"]["map"][3], wanted)


def test_thrift(shop):
    token = shop.tokens["reader"]
    with thrift(shop, token) as binary, thrift(shop, token, protocol=TCompactProtocol) as compact:
        for client in (binary, compact, thrift_over_http(shop, f"Bearer {token}")):
            check_thrift(client, SHOWN)
    with thrift(shop, shop.tokens["trusted"]) as client:
        check_thrift(client, STORED)


def test_a_filter_cannot_spell_a_secret_out(shop):
    harmless = 'hive_filter_field_owner__ = "ann"'
    with thrift(shop, shop.tokens["reader"]) as reader, thrift(shop, shop.tokens["trusted"]) as trusted:
        assert reader.get_table_names_by_filter("shop", harmless, -1) == ["t"]
        for key in ("password", "url"):
            probe = f'{harmless} and hive_filter_field_params__{key} like ".*hunt.*"'
            assert trusted.get_table_names_by_filter("shop", probe, -1) == ["t"]
            with raises("Meta", "may hold a secret"):
                reader.get_table_names_by_filter("shop", probe, -1)


def test_glue(shop):
    reader, trusted = (glue_client(shop.http_url, *make_key(shop, name)) for name in ("reader", "trusted"))
    for glue, wanted in ((reader, SHOWN), (trusted, STORED)):
        replies = [
            glue.get_databases(),
            glue.get_table(DatabaseName="shop", Name="t"),
            glue.get_tables(DatabaseName="shop"),
            glue.get_table_versions(DatabaseName="shop", TableName="t"),
            glue.get_partitions(DatabaseName="shop", TableName="t", MaxResults=2),
        ]
        assert {"hunter2" in repr(reply) for reply in replies} == {wanted is STORED}
        assert replies[1]["Table"]["StorageDescriptor"]["SerdeInfo"]["Parameters"] == wanted
        assert glue.get_partitions(DatabaseName="shop", TableName="t", NextToken=replies[4]["NextToken"])["Partitions"]
    probe = [{"Key": "password", "Value": "hunter2"}]
    trusted.search_tables(Filters=probe)
    with fails("AccessDenied", "may hold a secret"):
        reader.search_tables(Filters=probe)


def test_the_secrets_of_keys_are_sealed(start_server):
    sealing = {"SKEP_SEALING_KEY": "0123456789abcdef" * 2}
    without = start_server()
    database, older = without.postgres_uri, make_key(without, "older")
    assert older[1] in repr(query(database, "SELECT * FROM skep.access_keys"))

    server = start_server(postgres=database, env=sealing)
    newer = make_key(server, "newer", env=sealing)
    for key, secret in (older, newer):
        assert secret not in repr(query(database, "SELECT * FROM skep.access_keys"))
        glue_client(server.http_url, key, secret).get_databases()
        with fails("InvalidSignature"):
            glue_client(server.http_url, key, "wrong").get_databases()
        with fails("AccessDenied", "--sealing-key"):
            glue_client(without.http_url, key, secret).get_databases()

    query(database, "UPDATE skep.access_keys SET secret = (SELECT secret FROM skep.access_keys WHERE name = 'older')")
    with fails("AccessDenied", "sealed"):
        glue_client(server.http_url, newer[0], older[1]).get_databases()
    make_key(server, "weak", env={"SKEP_SEALING_KEY": "short"}, check=False)
    assert query(database, "SELECT count(*) FROM skep.access_keys") == [(2,)]
