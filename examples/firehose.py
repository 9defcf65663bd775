#!/usr/bin/env python3
"""firehose.py FOLDER DAY: writes a day of made-up page views, laid out as Amazon Data Firehose delivers them.

From 2025-03-03 on, the records have one more field.
"""

import gzip
import json
import sys
import uuid
from datetime import datetime, timedelta
from pathlib import Path

PAGES = ("/", "/", "/pricing", "/docs", "/docs", "/")


def view(time: datetime, number: int) -> dict[str, object]:
    record: dict[str, object] = {
        "time": f"{time:%FT%TZ}",
        "page": PAGES[number % len(PAGES)],
        "ms": 20 + number % 7 * 15,
        "device": {"os": ("android", "ios", "linux")[number % 3], "mobile": number % 3 != 2},
    }
    if time >= datetime(2025, 3, 3):
        record["campaign"] = "spring" if number % 4 == 0 else None
    return record


def deliver(folder: Path, hour: datetime) -> None:
    name = f"views-1-{hour:%Y-%m-%d-%H-%M-%S}-{uuid.uuid5(uuid.NAMESPACE_URL, str(hour))}.gz"
    path = folder / f"{hour:%Y/%m/%d/%H}" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with gzip.open(path, "wt") as out:
        out.writelines(json.dumps(view(hour + timedelta(minutes=minute), minute)) + "\n" for minute in range(60))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    for hours in range(24):
        deliver(Path(sys.argv[1]), datetime.fromisoformat(sys.argv[2]) + timedelta(hours=hours))
