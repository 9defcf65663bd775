"""A conditional write that is overtaken after it has read its object, and before it has locked it."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from faults import model
from faults.doors import Rest, Thrift
from support.postgres import query
from support.process import wait_until

WAITING = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"

# What another server would leave: the object dropped and made again, or only changed.
OVERTAKINGS = {
    1: """UPDATE skep.databases SET definition = jsonb_set(definition, '{parameters,stamp}', '"other"')
          WHERE name = %(database)s""",
    2: """WITH old AS (SELECT id, nextval(pg_get_serial_sequence('skep.tables', 'id')) AS new FROM skep.tables
                       WHERE database = %(database)s),
          versions AS (UPDATE skep.table_versions SET table_id = new,
                       definition = jsonb_set(definition, '{parameters,stamp}', '"other"') FROM old WHERE table_id = id)
          UPDATE skep.tables t SET id = new FROM old WHERE t.id = old.id""",
    3: """UPDATE skep.partitions SET parameters = '{stamp,other}'
          WHERE table_id = (SELECT id FROM skep.tables WHERE database = %(database)s FOR UPDATE)""",
}


@pytest.mark.parametrize("depth", OVERTAKINGS, ids=("database", "table", "partition"))
@pytest.mark.parametrize("operation", [model.replace, model.drop])
def test_if_match_holds_until_the_commit(server, db_name, depth, operation):
    path = (db_name, "t", "a")[:depth]
    with Thrift(server) as thrift, Rest(server) as rest, ThreadPoolExecutor() as threads:
        for level in range(depth):
            thrift.call(model.create, path=path[: level + 1], stamp="mine")
        rest.call(model.get, path=path)
        arguments = {"path": path, "expected": rest.conditions[path][0]}
        arguments |= {"stamp": "late"} if operation is model.replace else {}
        with psycopg.connect(server.postgres_uri) as other:
            other.execute(OVERTAKINGS[depth], {"database": db_name})
            call = threads.submit(rest.call, operation, **arguments)
            wait_until(lambda: query(server.postgres_uri, WAITING), "the call to wait for its lock")
        assert call.result().answer == model.CHANGED
        assert "other" in thrift.call(model.get, path=path).answer
