"""Recorded calls, and the search for an order of them that the model explains."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from faults import model

# A call that got no verdict may have been applied, at any time since it began.
UNKNOWN = "unknown"
# A move that was turned down for the state of its directories, which the model does not follow.
DECLINED = "declined"


@dataclass
class Call:
    operation: Callable
    arguments: dict
    answer: object
    start: float
    end: float
    door: str = ""

    def __str__(self):
        arguments = ", ".join(f"{name}={value}" for name, value in self.arguments.items())
        return f"{self.start:.4f}-{self.end:.4f} {self.door} {self.operation.__name__}({arguments}): {self.answer}"

    @property
    def deadline(self):
        return math.inf if self.answer == UNKNOWN else self.end

    def outcomes(self, state):
        """The states that can follow if this call comes next; none if it would have been answered otherwise."""
        if self.answer == DECLINED:
            return [state]
        try:
            after, answer = self.operation(state, **self.arguments)
        except model.RefusedError as refusal:
            return [state] if self.answer == UNKNOWN or self.answer in refusal.args else []
        if self.answer == UNKNOWN:
            return [state, after]
        return [after] if self.answer == answer else []


def check_linearizable(calls):
    """Fails unless the calls have an order that keeps to real time and in which the model gives every answer.

    A depth-first search that never visits the same calls done with the same state twice.
    """
    calls = sorted(calls, key=lambda call: call.start)
    stack, seen = [((), 0, {})], set()
    furthest = stack[0]
    while stack:
        # The calls not yet placed are those at the indexes `passed`, and all from `rest` on.
        passed, rest, state = place = stack.pop()
        if not passed and rest == len(calls):
            return
        furthest = max(furthest, place, key=lambda each: each[1] - len(each[0]))

        ready, horizon = list(passed), min((calls[index].deadline for index in passed), default=math.inf)
        while rest < len(calls) and calls[rest].start <= horizon:
            horizon = min(horizon, calls[rest].deadline)
            ready.append(rest)
            rest += 1
        for index in reversed(ready):
            others = tuple(other for other in ready if other != index)
            for after in calls[index].outcomes(state):
                if (key := (others, rest, frozenset(after.items()))) not in seen:
                    seen.add(key)
                    stack.append((others, rest, after))

    passed, rest, state = furthest
    before = "\n".join(str(calls[index]) for index in range(max(rest - 25, 0), rest) if index not in passed)
    stuck = "\n".join(str(calls[index]) for index in (*passed, *range(rest, min(rest + 3, len(calls)))))
    raise AssertionError(f"not linearizable. After\n{before}\nthe state is\n{state}\nand none of these fits:\n{stuck}")
