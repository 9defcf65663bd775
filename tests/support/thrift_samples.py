"""Hive's structs with their fields filled in, made from the descriptions in the generated stubs."""

import re
from collections.abc import Callable
from typing import Any

from hive_metastore import ThriftHiveMetastore
from thrift.Thrift import TType

from support.environment import ROOT

SCALARS = {TType.BOOL: True, TType.BYTE: 1, TType.I16: 1, TType.I32: 1, TType.I64: 1, TType.DOUBLE: 1.5}

Path = tuple[str, ...]


def served_methods() -> list[str]:
    """Those that skep serves and the stubs know."""
    page = (ROOT / "docs/thrift-methods.md").read_text().partition("## Refused")[0]
    return [name for name in re.findall(r"^\| `(\w+)`", page, re.M) if hasattr(ThriftHiveMetastore, f"{name}_args")]


def sample(struct_type: Any, text: Callable[[Path], str | None] = lambda path: path[-1], path: Path = ()) -> Any:
    """Each container has one member. `text` gives each string, from the names of the fields that lead to it.

    Where it gives None the string is left out, and so is whatever held nothing but such strings and numbers.
    """
    given: list[str | None] = []

    def noted(at: Path) -> str | None:
        given.append(text(at))
        return given[-1]

    def value(kind: int, detail: Any, at: Path) -> Any:
        start = len(given)
        made = make(kind, detail, at)
        return None if given[start:] and not any(given[start:]) else made

    def make(kind: int, detail: Any, at: Path) -> Any:
        if kind == TType.STRUCT:
            return sample(detail[0], noted, at)
        if kind in (TType.LIST, TType.SET):
            return [value(detail[0], detail[1], at)]
        if kind == TType.MAP:
            key, entry = value(detail[0], detail[1], (*at, "key")), value(detail[2], detail[3], (*at, "value"))
            key = key or (["k"] if detail[0] == TType.LIST else "k")
            entry = entry or ([] if detail[2] == TType.LIST else "v")
            return {tuple(key) if isinstance(key, list) else key: entry}
        if kind == TType.STRING:
            string = noted(at)
            return string.encode() if string and detail == "BINARY" else string
        return None if re.search("(txn|write)_?id", at[-1], re.I) else SCALARS[kind]

    fields = [field for field in struct_type.thrift_spec or () if field and field[2] not in path]  # some structs nest
    return struct_type(**{name: value(kind, detail, (*path, name)) for _, kind, name, detail, _ in fields})
