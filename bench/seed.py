"""Fills catalogs by SQL, with copies of a row that the server itself wrote. Copies have no events or directories.

Partition n has the values that sample_catalog.nth_values() gives.
"""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

from support.postgres import query

DAY = "'d' || lpad((n / 100)::text, greatest(length((n / 100)::text), 4), '0')"
NAME = "'day=' || day || '/shard=' || shard"

# As server/catalog/sort_key.c encodes a text and a whole number.
DAY_KEY = r"'\x01'::bytea || day::bytea || '\x00'::bytea"
SHARD_KEY = r"""CASE WHEN shard = '0' THEN '\x0102'::bytea ELSE
    '\x0103'::bytea || int2send((30000 + length(shard))::int2) || rtrim(shard, '0')::bytea || '\x00'::bytea END"""
SKEP_PARTITION = {
    "name": NAME,
    "key_values": "ARRAY[day, shard]",
    "sort_keys": f"ARRAY[int8send(table_id) || {DAY_KEY} || {SHARD_KEY}, int8send(table_id) || {SHARD_KEY}]",
}
HMS_MODEL = "org.apache.hadoop.hive.metastore.model."


def _numbers(numbers: range) -> str:
    return f"generate_series({numbers.start}, {numbers.stop - 1}) n"


def _partitions(numbers: range, shards: int) -> str:
    return f"(SELECT n, {DAY} AS day, (n % {shards})::text AS shard FROM {_numbers(numbers)} OFFSET 0) numbered"


def _copy(uri: str, table: str, originals: str, copies: str, changes: Mapping[str, str]) -> None:
    """Copies the rows that the condition `originals` selects, once for each row of `copies`. Fires no triggers."""
    stored = query(uri, f"SELECT attname FROM pg_attribute WHERE attrelid = '{table}'::regclass AND attnum > 0")
    columns = {f'"{name}"': changes.get(name, f'original."{name}"') for (name,) in stored}
    query(
        uri,
        f"SET session_replication_role = replica; INSERT INTO {table} ({', '.join(columns)})"
        f" WITH original AS MATERIALIZED (SELECT * FROM {table} WHERE {originals})"
        f" SELECT {', '.join(columns.values())} FROM original, {copies}",
    )


def _skep_table_id(uri: str, database: str, table: str) -> int:
    condition = "(catalog, database, name) = ('hive', %s, %s)"
    return int(query(uri, f"SELECT id FROM skep.tables WHERE {condition}", [database, table])[0][0])


def skep_partitions(uri: str, database: str, table: str, numbers: range, shards: int) -> None:
    """From partition 0, in two halves at once."""
    original = f"table_id = {_skep_table_id(uri, database, table)} AND name = 'day=d0000/shard=0'"

    def copy(half: range) -> None:
        _copy(uri, "skep.partitions", original, _partitions(half, shards), SKEP_PARTITION)

    with ThreadPoolExecutor() as pool:
        list(pool.map(copy, (numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :])))


def check_skep_partition(uri: str, database: str, table: str, number: int, shards: int) -> None:
    """A partition that the server wrote must be what skep_partitions() would have."""
    same = " AND ".join(f"{column} = {value}" for column, value in SKEP_PARTITION.items())
    rows = f"skep.partitions, {_partitions(range(number, number + 1), shards)}"
    assert query(uri, f"SELECT 1 FROM {rows} WHERE table_id = {_skep_table_id(uri, database, table)} AND {same}")


def _reserve_hms_ids(uri: str, model: str, count: int) -> int:
    update = 'UPDATE "SEQUENCE_TABLE" SET "NEXT_VAL" = "NEXT_VAL" + %s WHERE "SEQUENCE_NAME" = %s RETURNING "NEXT_VAL"'
    return int(query(uri, update, [count, HMS_MODEL + model])[0][0]) - count


def hms_partitions(uri: str, database: str, table: str, numbers: range, shards: int) -> None:
    """From the table's only partition."""
    [(partition, descriptor, serde)] = query(
        uri,
        'SELECT "PART_ID", p."SD_ID", "SERDE_ID" FROM "PARTITIONS" p JOIN "SDS" USING ("SD_ID")'
        ' JOIN "TBLS" USING ("TBL_ID") JOIN "DBS" USING ("DB_ID") WHERE "NAME" = %s AND "TBL_NAME" = %s',
        [database, table],
    )
    models = {"PART_ID": "MPartition", "SD_ID": "MStorageDescriptor", "SERDE_ID": "MSerDeInfo"}
    changes = {column: f"{_reserve_hms_ids(uri, model, numbers.stop)} + n" for column, model in models.items()}
    changes |= {
        "PART_NAME": NAME,
        "LOCATION": f"""replace("LOCATION", 'day=d0000/shard=0', {NAME})""",
        "PART_KEY_VAL": '(ARRAY[day, shard])["INTEGER_IDX" + 1]',
    }
    originals = {"SERDES": f'"SERDE_ID" = {serde}', "SDS": f'"SD_ID" = {descriptor}'}
    originals |= dict.fromkeys(("PARTITIONS", "PARTITION_KEY_VALS", "PARTITION_PARAMS"), f'"PART_ID" = {partition}')
    for name, condition in originals.items():
        _copy(uri, f'"{name}"', condition, _partitions(numbers, shards), changes)


def skep_tables(uri: str, database: str, numbers: range) -> None:
    """Tables t0000001 and so on, from t0000000. They share its columns, and search does not know them."""
    original, name = _skep_table_id(uri, database, "t0000000"), "'t' || lpad(n::text, 7, '0')"
    ids = "pg_get_serial_sequence('skep.tables', 'id')"
    [(first,)] = query(uri, f"SELECT setval({ids}, nextval({ids}) + {numbers.stop}) - {numbers.stop}")
    changes = {
        "id": f"{first} + n",
        "table_id": f"{first} + n",
        "name": name,
        "place": f"replace(place, 't0000000', {name})",
        "definition": f"replace(definition::text, 't0000000', {name})::jsonb",
    }

    def copy(table: str, key: str) -> None:
        _copy(uri, table, f"{key} = {original}", _numbers(numbers), changes)

    with ThreadPoolExecutor() as pool:
        list(pool.map(copy, ("skep.tables", "skep.table_versions"), ("id", "table_id")))
