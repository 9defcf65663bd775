"""A client that has its databases to itself, and so knows what they must hold after any fault."""

import itertools
from pathlib import Path

from faults import model
from faults.doors import DOORS, Glue, Rest, Thrift
from faults.history import DECLINED, UNKNOWN
from faults.workload import TABLES, WRITES, Caller

# Renames are where files are at risk, so there are more of them.
MIX = [(operation, depth, weight * (3 if operation is model.rename else 1)) for operation, depth, weight in WRITES]


def shown(state):
    return {path: model.shown(value) for path, value in state.items()}


class Ledger(Caller):
    """Puts a file in the directory of each table and partition that it makes, as an engine would."""

    def __init__(self, server, name):
        super().__init__(name, [door(server) for door in DOORS], (f"{name}_x", f"{name}_y"), MIX)
        self.state, self.files = {}, {}  # both by path
        self.in_doubt = None
        self.acknowledged = self.doubts = 0

    def _directory(self, path):
        return Path(self.doors[0].location(path).removeprefix("file:"))

    def _moves_no_files(self, door, operation):
        """The catalog and the files would part ways, as they should, but beyond what this follows."""
        dropping = operation in (model.drop, model.drop_partitions)
        return (isinstance(door, Glue) and dropping) or (isinstance(door, Rest) and operation is model.rename)

    def _files_after(self, call, state):
        files = self.files
        if state != self.state and call.operation in (model.rename, model.exchange):
            files = model.moved(files, call.arguments["path"], call.arguments["target"])
        return {path: files.get(path) for path in state if len(path) > 1}

    def _accept(self, call, state):
        self.files, self.state = self._files_after(call, state), state
        for path in [path for path, name in self.files.items() if not name]:
            self.files[path] = f"rows_{next(self.stamps)}"
            self._directory(path).mkdir(parents=True, exist_ok=True)
            (self._directory(path) / self.files[path]).touch()

    def write(self):
        """One call. False if its outcome is unknown; then audit() must come before the next."""
        door, operation, arguments = self.draw()
        if self._moves_no_files(door, operation):
            return True
        call = door.call(operation, **arguments)
        if call.answer == UNKNOWN:
            self.in_doubt = call
            return False
        assert call.answer != DECLINED or "already exists" in door.last_failure, door.last_failure
        outcomes = call.outcomes(self.state)
        assert outcomes, f"{call} does not follow from {self.state}"
        self.acknowledged += outcomes[0] != self.state
        self._accept(call, outcomes[0])
        return True

    def _read(self):
        """None while the server cannot answer."""
        found = {}
        with Thrift(self.doors[0].server) as door:
            for path in [(name,) for name in self.levels[0]] + list(itertools.product(self.levels[0], TABLES)):
                value = door.call(model.get, path=path).answer
                inside = door.call(model.contents, path=path).answer if len(path) == 2 else {}
                if UNKNOWN in (value, inside):
                    return None
                if value != model.MISSING:
                    found |= {path: value} | {(*path, name): stamp for name, stamp in inside.items()}
        return found

    def audit(self):
        """Every acknowledged write is there, the one in doubt wholly or not at all, and every file is in its place.

        False if the server does not answer yet.
        """
        if (found := self._read()) is None:
            return False
        call, self.in_doubt = self.in_doubt, None
        possible = call.outcomes(self.state) if call else [self.state]
        fitting = [state for state in possible if shown(state) == found]
        assert fitting, f"after {call} the catalog holds\n{found}\nand not one of\n{possible}"
        if call:
            self.doubts += 1
            self._accept(call, fitting[0])
        lost = [path for path, name in self.files.items() if not (self._directory(path) / name).exists()]
        assert not lost, f"after {call} these have lost their files: {lost}"
        for door in self.doors:
            door.close()
        return True

    def stray_files(self):
        """Those of dropped tables and partitions that are still there."""
        present = {file for name in self.levels[0] for file in self._directory((name,)).rglob("rows_*")}
        return present - {self._directory(path) / name for path, name in self.files.items()}
