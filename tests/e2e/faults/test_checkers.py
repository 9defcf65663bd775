"""Each checker must fail when what it looks for has happened."""

import pytest

from faults import model
from faults.doors import Thrift, verdict_of
from faults.history import UNKNOWN, Call, check_linearizable
from faults.ledger import Ledger
from faults.test_races import ORPHANS
from faults.test_soak import check_flat
from support.postgres import query

D, T, U = ("d",), ("d", "t"), ("d", "u")
DONE = model.DONE


def call(start, end, operation, answer, **arguments):
    return Call(operation, arguments, answer, start, end)


def seen(stamp, *marks):
    return stamp, frozenset(marks)


BEGINNING = [call(0, 1, model.create, DONE, path=D, stamp="0"), call(2, 3, model.create, DONE, path=T, stamp="0")]

# Each history ends in a call that is wrong with the first answer and right with the second.
HISTORIES = {
    "a stale read": (
        [call(4, 5, model.replace, DONE, path=T, stamp="1")],
        (model.get, seen("0"), seen("1"), {"path": T}),
    ),
    "a read that goes back in time": (
        [call(4, 99, model.replace, DONE, path=T, stamp="1"), call(5, 6, model.get, seen("1"), path=T)],
        (model.get, seen("0"), seen("1"), {"path": T}),
    ),
    "a lost update": (
        [call(4, 6, model.patch, DONE, path=T, stamp="a"), call(5, 7, model.patch, DONE, path=T, stamp="b")],
        (model.get, seen("0", "b"), seen("0", "a", "b"), {"path": T}),
    ),
    "two winners of one condition": (
        [call(4, 99, model.replace, DONE, path=T, stamp="1", expected={"stamp": "0"})],
        (model.replace, DONE, model.CHANGED, {"path": T, "stamp": "2", "expected": {"stamp": "0"}}),
    ),
    "half a batch": (
        [call(4, 5, model.add_partitions, UNKNOWN, path=T, among=["a", "b"], stamp="1")],
        (model.names, ["a"], ["a", "b"], {"path": T}),
    ),
    "half a rename": (
        [call(4, 99, model.rename, DONE, path=T, target=U, stamp="1")],
        (model.names, ["t", "u"], ["t"], {"path": D}),
    ),
    "an orphan": (
        [
            call(4, 6, model.add_partitions, DONE, path=T, among=["a"], stamp="1"),
            call(5, 7, model.drop, DONE, path=T),
            call(8, 9, model.create, DONE, path=T, stamp="2"),
        ],
        (model.names, ["a"], [], {"path": T}),
    ),
}


@pytest.mark.parametrize("name", HISTORIES)
def test_the_model_catches(name):
    calls, (operation, wrong, right, arguments) = HISTORIES[name]
    check_linearizable([*BEGINNING, *calls, call(10, 11, operation, right, **arguments)])
    with pytest.raises(AssertionError, match="not linearizable"):
        check_linearizable([*BEGINNING, *calls, call(10, 11, operation, wrong, **arguments)])


def test_a_deadlock_is_no_verdict():
    with pytest.raises(AssertionError, match="no call should fail"):
        verdict_of("another call changed the same objects at once; try again")


def test_the_audit_catches_lost_files_lost_writes_and_orphans(start_server):
    server = start_server()
    with Ledger(server, "w") as ledger, Thrift(server) as door:
        while not any(len(path) == 3 for path in ledger.state):
            assert ledger.write()
        assert ledger.audit() and not ledger.stray_files() and not query(server.postgres_uri, ORPHANS)

        rows = next(server.warehouse.rglob("rows_*"))
        stray = rows.rename(rows.with_name("rows_stray"))
        assert ledger.stray_files() == {stray}
        with pytest.raises(AssertionError, match="lost their files"):
            ledger.audit()

        door.call(model.drop, path=next(path for path in ledger.state if len(path) == 3))
        with pytest.raises(AssertionError, match="the catalog holds"):
            ledger.audit()

    query(server.postgres_uri, "DELETE FROM skep.table_versions")
    assert query(server.postgres_uri, ORPHANS)


def test_the_soak_catches_slow_growth_but_not_warming_up():
    check_flat([{"kB": min(second, 200) * 100} for second in range(1200)], {"kB": 2048})
    with pytest.raises(AssertionError, match="grew"):
        check_flat([{"kB": second * 4} for second in range(1200)], {"kB": 2048})
