"""Random calls on a few objects, so that they meet often."""

import itertools
import random

from faults import model
from faults.doors import Glue, Rest, Thrift

TABLES, PARTITIONS = ("t", "u"), ("a", "b", "c", "d")

# An operation, the depth of its path, and its weight.
WRITES = [
    (model.create, 1, 6),
    (model.replace, 1, 2),
    (model.drop, 1, 0.7),
    (model.create, 2, 10),
    (model.replace, 2, 6),
    (model.patch, 2, 8),
    (model.rename, 2, 6),
    (model.drop, 2, 3),
    (model.create, 3, 4),
    (model.replace, 3, 3),
    (model.rename, 3, 5),
    (model.exchange, 3, 5),
    (model.drop, 3, 3),
    (model.add_partitions, 2, 7),
    (model.alter_partitions, 2, 3),
    (model.drop_partitions, 2, 3),
]
READS = [
    (model.names, 0, 1),
    (model.get, 1, 3),
    (model.names, 1, 6),
    (model.contents, 1, 4),
    (model.get, 2, 10),
    (model.names, 2, 6),
    (model.contents, 2, 10),
    (model.get, 3, 4),
]
STAMPED = (model.create, model.replace, model.patch, model.rename, model.add_partitions, model.alter_partitions)
BATCHES = (model.add_partitions, model.alter_partitions, model.drop_partitions)


class Caller:
    """A client whose calls follow from its seed, which also makes its stamps unique."""

    def __init__(self, seed, doors, databases, mix=(*WRITES, *READS)):
        self.random, self.doors, self.mix = random.Random(seed), doors, mix
        self.levels = (databases, TABLES, PARTITIONS)
        self.stamps = (f"{seed}_{number}" for number in itertools.count())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for door in self.doors:
            door.close()

    def _path(self, depth):
        return tuple(self.random.choice(level) for level in self.levels[:depth])

    def _target(self, operation, path):
        """Partitions are renamed within their table, and keep their name in an exchange."""
        while True:
            target = self._path(len(path))
            if len(path) == 3:
                target = (*target[:2], path[2]) if operation is model.exchange else (*path[:2], target[2])
            if target != path:
                return target

    def _condition(self, door, operation, path):
        conditional = {Thrift: (model.replace,), Glue: (model.replace,), Rest: (model.replace, model.drop)}
        if operation in conditional[type(door)] and path in door.conditions and self.random.random() < 0.5:
            return {"expected": door.conditions[path][0]}
        return {}

    def draw(self):
        """The next call: a door, an operation and its arguments."""
        arguments = None
        while arguments is None:
            ((operation, depth, _),) = self.random.choices(self.mix, [weight for _, _, weight in self.mix])
            door, path = self.random.choice(self.doors), self._path(depth)
            arguments = door.offers(operation, path)
        arguments |= {"path": path, **self._condition(door, operation, path)}
        if operation in STAMPED:
            arguments["stamp"] = next(self.stamps)
        if operation in (model.rename, model.exchange):
            arguments["target"] = self._target(operation, path)
        if operation in BATCHES or (operation is model.contents and self.random.random() < 0.6):
            choices = self.levels[depth]
            arguments["among"] = sorted(self.random.sample(choices, self.random.randint(1, len(choices) - 1)))
        if operation is model.drop and depth == 1 and not isinstance(door, Glue):
            arguments["cascade"] = self.random.random() < 0.6
        return door, operation, arguments

    def call(self):
        door, operation, arguments = self.draw()
        return door.call(operation, **arguments)


def read_everything(door, databases):
    """Calls that between them show all that is in these databases."""
    calls = [door.call(model.get, path=(database,)) for database in databases]
    for path in itertools.product(databases, TABLES):
        calls += [door.call(model.get, path=path), door.call(model.contents, path=path)]
    return calls
