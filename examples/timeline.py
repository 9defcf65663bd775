#!/usr/bin/env python3
"""timeline.py FOLDER: writes two days of made-up events in the shape of GitHub's public timeline, a file an hour."""

import gzip
import json
import sys
from datetime import datetime, timedelta
from pathlib import Path

EVENTS_AN_HOUR = 50


def type_and_payload(number: int) -> tuple[str, dict[str, object]]:
    match number % 5:
        case 0:
            return "WatchEvent", {"action": "started"}
        case 1:
            labels = [{"name": name} for name in ("bug", "docs")[: number % 3]]
            return "IssuesEvent", {"action": "opened", "issue": {"number": number, "labels": labels}}
        case _:
            commits = [{"sha": f"{number:039x}{i}", "message": f"Change {i}"} for i in range(1 + number % 3)]
            return "PushEvent", {"ref": "refs/heads/main", "size": len(commits), "commits": commits}


def event(time: datetime, number: int) -> dict[str, object]:
    kind, payload = type_and_payload(number)
    repository = number**2 % 7
    return {
        "id": str(40_000_000_000 + number),
        "type": kind,
        "actor": {"id": number % 11, "login": f"user-{number % 11}"},
        "repo": {"id": repository, "name": f"example/project-{repository}"},
        "payload": payload,
        "public": True,
        "created_at": f"{time:%FT%TZ}",
    }


def write_hour(folder: Path, hours: int) -> None:
    start = datetime(2025, 1, 1) + timedelta(hours=hours)
    path = folder / f"day={start:%F}" / f"{start:%F}-{start.hour}.json.gz"
    path.parent.mkdir(parents=True, exist_ok=True)
    with gzip.open(path, "wt") as out:
        for i in range(EVENTS_AN_HOUR):
            print(json.dumps(event(start + timedelta(minutes=i), hours * EVENTS_AN_HOUR + i)), file=out)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for each in range(48):
        write_hour(Path(sys.argv[1]), each)
