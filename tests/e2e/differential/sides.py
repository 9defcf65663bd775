"""One metastore under comparison, and its answers in a form that can be compared with the other's."""

import copy
import json
import os
import shutil
from dataclasses import dataclass

from thrift.Thrift import TApplicationException, TException

from support import metastore
from support.postgres import query

# Stands for each side's own warehouse, in arguments and in answers.
ROOT = "/WAREHOUSE"

# Clocks, and fields that Hive 2.3 does not have.
IGNORED_FIELDS = {
    *("createTime", "lastAnalyzed", "grantTime", "lockid", "catName", "catalogName", "writeId", "id", "engine"),
    *("isStatsCompliant", "managedLocationUri", "authorizer", "temporary", "rewriteEnabled", "accessType"),
}
IGNORED_IN = {"Table": {"ownerType"}, "Database": {"type"}, "PrincipalPrivilegeSet": {"groupPrivileges"}}


@dataclass
class Outcome:
    error: str | None = None  # the exception's class, less "Exception"
    value: object = None  # the answer, or the exception's text

    def __str__(self):
        return f"{self.error or 'ok'}: {json.dumps(self.value, default=str)[:1500]}"


def replace_text(value, old, new):
    """A copy of a Thrift value with the replacement made in every string."""
    if isinstance(value, str):
        return value.replace(old, new)
    if isinstance(value, list | tuple):
        return [replace_text(item, old, new) for item in value]
    if isinstance(value, dict):
        return {key: replace_text(item, old, new) for key, item in value.items()}
    if hasattr(value, "thrift_spec"):
        changed = copy.copy(value)
        vars(changed).update(replace_text(vars(value), old, new))
        return changed
    return value


def plain(value):
    """Thrift structs as dictionaries, without what cannot be compared."""
    if isinstance(value, list):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        fields = {key: plain(item) for key, item in value.items() if item != []}
        if "transient_lastDdlTime" in fields:
            fields["transient_lastDdlTime"] = "set"
        if "COLUMN_STATS_ACCURATE" in fields:
            fields["COLUMN_STATS_ACCURATE"] = json.loads(fields["COLUMN_STATS_ACCURATE"]) or None
        return fields
    if hasattr(value, "thrift_spec"):
        ignored = IGNORED_FIELDS | IGNORED_IN.get(type(value).__name__, set())
        return {key: plain(item) for key, item in vars(value).items() if item is not None and key not in ignored}
    return value


def first_difference(a, b, path=""):
    """Says where two plain values differ, or gives None."""
    if isinstance(a, dict) and isinstance(b, dict):
        inside = (first_difference(a.get(key), b.get(key), f"{path}.{key}") for key in sorted({*a, *b}, key=str))
    elif isinstance(a, list) and isinstance(b, list) and len(a) == len(b):
        inside = (first_difference(x, y, f"{path}[]") for x, y in zip(a, b, strict=True))
    else:
        return None if a == b else f"{path}: Hive {str(a)[:300]}, skep {str(b)[:300]}"
    return next(filter(None, inside), None)


class Side:
    def __init__(self, server):
        self.uri, self.warehouse, self.connection = server.thrift_uri, server.warehouse, None
        self.locks = []  # the ids given out, which differ between the sides

    def reconnect(self):
        self.close()
        self.connection = metastore.connect(self.uri)
        self.client = self.connection.__enter__()

    def close(self):
        if self.connection:
            self.connection.__exit__(None, None, None)

    def raw(self, method, *arguments):
        answer = getattr(self.client, method)(*replace_text(arguments, ROOT, str(self.warehouse)))
        return replace_text(answer, str(self.warehouse), ROOT)

    def call(self, method, *arguments):
        try:
            answer = self.raw(method, *(a(self) if callable(a) else a for a in arguments))
        except TException as error:
            if type(error).__module__.startswith("thrift.") and not isinstance(error, TApplicationException):
                raise ConnectionError(f"{type(self).__name__} did not answer {method}") from error
            return Outcome(type(error).__name__.removesuffix("Exception"), error.message)
        if method == "lock":
            self.locks.append(answer.lockid)
        return Outcome(value=plain(answer))

    def path(self, location):
        return self.warehouse / location.removeprefix("file:").removeprefix(ROOT + "/")

    def tree(self, prefix):
        """The files and directories whose top level starts with the prefix. Directories end with a slash."""
        found = set()
        for top in self.warehouse.glob(prefix + "*"):
            for directory, _, files in os.walk(top):
                relative = os.path.relpath(directory, self.warehouse)
                found |= {relative + "/", *(f"{relative}/{name}" for name in files)}
        return found

    def remove_tree(self, prefix):
        for top in self.warehouse.glob(prefix + "*"):
            shutil.rmtree(top, ignore_errors=True)


class HiveSide(Side):
    def __init__(self, server):
        super().__init__(server)
        self.database = server.postgres_uri

    def reconnect(self):
        """A failed call can leave a transaction open. Later writes would vanish in it, or wait for its locks."""
        super().reconnect()
        left_open = "datname = current_database() AND state LIKE 'idle in transaction%' AND backend_xid IS NOT NULL"
        query(self.database, f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {left_open}")
