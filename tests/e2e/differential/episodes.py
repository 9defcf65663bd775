"""Plays episodes on both sides. An episode starts with a few tables, and ends early if the two sides part ways."""

import json
import random
import shutil
from collections import Counter
from dataclasses import dataclass, field

from differential.calls import MAKERS
from differential.known import KNOWN
from differential.sides import Outcome, first_difference
from differential.world import World

EPISODE_CALLS = 200

# Hive promises no order for these.
UNORDERED = {
    *("get_table_meta", "get_table_objects_by_name", "get_table_objects_by_name_req", "get_table_names_by_filter"),
    *("get_functions", "list_roles", "get_role_grants_for_principal", "get_principals_in_role", "list_privileges"),
    *("get_privilege_set", "add_partitions_req", "get_table_statistics_req", "get_partitions_statistics_req"),
    *("get_aggr_stats_for", "get_partition_values", "get_foreign_keys", "drop_partitions_req"),
}


@dataclass
class Difference:
    method: str
    arguments: list
    world: World  # as it was before the call
    hive: Outcome
    skep: Outcome
    where: str  # starts with "error", "answer", "catalog" or "files"

    def __str__(self):
        return f"{self.method}{str(self.arguments)[:2500]}\n  {self.where}\n  Hive {self.hive}\n  skep {self.skep}"


@dataclass
class Tally:
    calls: Counter = field(default_factory=Counter)
    refused: int = 0
    explained: Counter = field(default_factory=Counter)
    unexplained: list = field(default_factory=list)


def in_order(value):
    if isinstance(value, list):
        return sorted(map(in_order, value), key=lambda item: json.dumps(item, sort_keys=True, default=str))
    return {key: in_order(item) for key, item in value.items()} if isinstance(value, dict) else value


def compare_answers(method, hive, skep):
    if hive.error or skep.error:
        return None if hive.error == skep.error else "error"
    values = [in_order(outcome.value) if method in UNORDERED else outcome.value for outcome in (hive, skep)]
    return first_difference(*values, "answer")


def contents(side, keys):
    def one(key):
        table = side.call("get_table", *key)
        if table.error:
            return None
        return table.value | {"partitions": side.call("get_partitions", *key, -1).value}

    return {".".join(key): one(key) for key in keys}


class Episode:
    def __init__(self, hive, skep, seed, prefix):
        self.sides, self.world = (hive, skep), World(random.Random(seed), prefix)
        self.hive, self.skep = hive, skep

    def write_a_file(self):
        world = self.world
        partitions = [partition for listed in world.partitions.values() for partition in listed]
        holders = [*partitions, *(table for table in world.tables.values() if not table.partitionKeys)]
        if locations := [holder.sd.location for holder in holders if holder.sd.location]:
            location, name = world.pick(locations), world.pick(["data", "more", "_hidden"])
            for side in self.sides:
                side.path(location).mkdir(parents=True, exist_ok=True)
                (side.path(location) / name).write_text(name)

    def compare_files(self, refused):
        theirs, ours = (side.tree(self.world.prefix) for side in self.sides)
        if refused and ours <= theirs and all(path.endswith("/") for path in theirs - ours):
            for path in sorted(theirs - ours, reverse=True):  # Hive leaves the directories that it made
                shutil.rmtree(self.hive.warehouse / path, ignore_errors=True)
        elif theirs != ours:
            return f"files: only Hive has {sorted(theirs - ours)}, only skep has {sorted(ours - theirs)}"
        return None

    def compare_state(self, after, refused):
        before = self.world
        changed = [
            key
            for key in {*before.tables, *after.tables}
            if (before.tables.get(key), before.partitions.get(key))
            != (after.tables.get(key), after.partitions.get(key))
        ]
        catalog = first_difference(*(contents(side, changed) for side in self.sides), "catalog")
        return catalog or self.compare_files(refused)

    def step(self, tally):
        """Makes one call, and says whether the sides are still alike."""
        world = self.world
        if world.chance(0.1):
            self.write_a_file()
        [(maker, _, may_write)] = world.random.choices(MAKERS, [weight for _, weight, _ in MAKERS])
        method, arguments = maker(world)
        hive, skep = (side.call(method, *arguments) for side in self.sides)
        tally.calls[method] += 1
        tally.refused += bool(skep.error)
        if hive.error and may_write:
            self.hive.reconnect()

        after = World(world.random, world.prefix)
        where = compare_answers(method, hive, skep)
        if may_write:
            after.refresh(self.skep)
            where = where or self.compare_state(after, hive.error)
        if where:
            difference = Difference(method, list(arguments), world, hive, skep, where)
            title = next((title for title, explains in KNOWN if explains(difference)), None)
            if title:
                tally.explained[title] += 1
            else:
                tally.unexplained.append(difference)
            if may_write and not (hive.error and skep.error and not self.compare_state(after, True)):
                return False
        if may_write:
            after.made, self.world = world.made, after
        # Hive's threads go on making a refused batch's directories, at no time that can be waited for.
        return not (hive.error and method.startswith("add_partitions"))

    def play(self, tally):
        beginning = self.world.beginning()
        for side in self.sides:
            side.reconnect()
            side.locks.clear()
            for method, argument in beginning:
                side.call(method, argument)
        self.world.refresh(self.skep)
        alike = all(self.step(tally) for _ in range(EPISODE_CALLS))
        for side in self.sides:
            side.reconnect()
            # After taking a change that skep refused, Hive can loop for ever over what it cannot drop.
            for database in self.world.databases if alike or side is self.skep else []:
                side.call("drop_database", database, False, True)
            side.remove_tree(self.world.prefix)


def compare(hive, skep, seed, calls, prefix):
    """Plays episodes until this many calls have been made."""
    tally = Tally()
    episode = 0
    while tally.calls.total() < calls:
        episode += 1
        Episode(hive, skep, f"{seed}.{episode}", f"{prefix}e{episode}x").play(tally)
    for side in (hive, skep):
        side.close()
    return tally
