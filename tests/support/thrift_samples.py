"""Hive's structs with every field filled in, made from the descriptions in the generated stubs."""

from collections.abc import Callable
from typing import Any

from thrift.Thrift import TType

SCALARS = {TType.BOOL: True, TType.BYTE: 1, TType.I16: 1, TType.I32: 1, TType.I64: 1, TType.DOUBLE: 1.5}

Path = tuple[str, ...]


def sample(struct_type: Any, text: Callable[[Path], str] = lambda path: path[-1], path: Path = ()) -> Any:
    """Each container has one member. `text` gives each string, from the names of the fields that lead to it."""

    def value(kind: int, detail: Any, at: Path) -> Any:
        if kind == TType.STRUCT:
            return sample(detail[0], text, at)
        if kind in (TType.LIST, TType.SET):
            return [value(detail[0], detail[1], at)]
        if kind == TType.MAP:
            key = value(detail[0], detail[1], (*at, "key"))
            return {tuple(key) if isinstance(key, list) else key: value(detail[2], detail[3], (*at, "value"))}
        if kind == TType.STRING:
            return text(at).encode() if detail == "BINARY" else text(at)
        return SCALARS[kind]

    fields = [field for field in struct_type.thrift_spec or () if field and field[2] not in path]  # some structs nest
    return struct_type(**{name: value(kind, detail, (*path, name)) for _, kind, name, detail, _ in fields})
