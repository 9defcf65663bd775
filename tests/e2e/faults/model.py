"""What a catalog would answer if it took one call at a time.

A state maps a path to what is there: (database,) and (database, table, partition) to a stamp, and (database, table) to
a Table. Every write carries a stamp of its own, so a read shows which write it saw.
"""

from typing import NamedTuple

DONE = "done"
MISSING, EXISTS, CHANGED, NOT_EMPTY = "missing", "exists", "changed", "not empty"


class Table(NamedTuple):
    stamp: str
    marks: frozenset = frozenset()  # of the patches since it was last replaced
    version: int = 0


class RefusedError(Exception):
    """Its arguments are all the reasons that apply. A server may give any one of them."""


def refuse_if(**reasons):
    if found := [reason.replace("_", " ") for reason, applies in reasons.items() if applies]:
        raise RefusedError(*found)


def children(state, path):
    return {key[-1]: value for key, value in state.items() if key[:-1] == path}


def without(state, path):
    return {key: value for key, value in state.items() if key[: len(path)] != path}


def moved(state, path, target):
    return {(target + key[len(path) :] if key[: len(path)] == path else key): value for key, value in state.items()}


def differs(found, expected):
    """`expected` is None, a stamp, or some of a Table's fields as a dict."""
    if found is None or expected is None:
        return False
    if isinstance(expected, dict):
        return any(getattr(found, field) != value for field, value in expected.items())
    return found != expected


def shown(value):
    return (value.stamp, value.marks) if isinstance(value, Table) else value


# Each operation returns the new state and the answer.


def get(state, path):
    refuse_if(missing=path not in state)
    return state, shown(state[path])


def contents(state, path, among=None, lenient=False):
    """Hive lists nothing for a missing parent in some calls, which `lenient` marks."""
    refuse_if(missing=bool(path) and path not in state and not lenient)
    return state, {name: shown(value) for name, value in children(state, path).items() if not among or name in among}


def names(state, path, lenient=False):
    return state, sorted(contents(state, path, lenient=lenient)[1])


def create(state, path, stamp):
    refuse_if(exists=path in state, missing=len(path) > 1 and path[:-1] not in state)
    return {**state, path: Table(stamp) if len(path) == 2 else stamp}, DONE


def replace(state, path, stamp, expected=None):
    refuse_if(missing=path not in state, changed=differs(state.get(path), expected))
    return {**state, path: Table(stamp, version=state[path].version + 1) if len(path) == 2 else stamp}, DONE


def patch(state, path, stamp):
    refuse_if(missing=path not in state)
    table = state[path]
    return {**state, path: Table(table.stamp, table.marks | {stamp}, table.version + 1)}, DONE


def drop(state, path, expected=None, cascade=True):
    not_empty = not cascade and children(state, path)
    refuse_if(missing=path not in state, changed=differs(state.get(path), expected), not_empty=not_empty)
    return without(state, path), DONE


def rename(state, path, target, stamp):
    refuse_if(missing=path not in state or target[:-1] not in state, exists=target in state)
    return replace(moved(state, path, target), target, stamp)


def exchange(state, path, target):
    refuse_if(missing=path not in state or target[:-1] not in state, exists=target in state)
    return moved(state, path, target), DONE


def add_partitions(state, path, among, stamp, lenient=False):
    """All or none, unless `lenient`: then the answer is those passed over."""
    taken = sorted(set(among) & set(children(state, path)))
    refuse_if(missing=path not in state, exists=taken and not lenient)
    return {**{(*path, name): stamp for name in among}, **state}, taken if lenient else DONE


def alter_partitions(state, path, among, stamp, lenient=False):
    absent = sorted(set(among) - set(children(state, path)))
    refuse_if(missing=path not in state or (absent and not lenient))
    return {**state, **{(*path, name): stamp for name in among if name not in absent}}, absent if lenient else DONE


def drop_partitions(state, path, among, lenient=False):
    _, answer = alter_partitions(state, path, among, "", lenient)
    return {key: value for key, value in state.items() if key[:-1] != path or key[-1] not in among}, answer
