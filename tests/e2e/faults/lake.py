"""Crawls as a part of a load."""

import shutil

from faults import model
from faults.doors import Thrift
from scheduler.rig import write_json
from support.rest import Api, send


class Lake:
    """A folder that gains a partition and loses one in each round, and the saved crawler that follows it."""

    def __init__(self, server, root):
        self.server, self.root, self.days = server, root, []
        self.grow(0)
        crawler = {"name": "lake", "database": "lake", "targets": [str(root)], "on_delete": "delete"}
        Api(server.http_url).ok("POST", "/crawlers", crawler)

    def grow(self, day):
        self.days.append(str(day))
        for table in ("clicks", "views"):
            write_json(self.root / f"{table}/p={day}/rows.json", day=day)
            for old in self.days[:-20]:
                shutil.rmtree(self.root / f"{table}/p={old}")
        del self.days[:-20]

    def start_crawl(self):
        """Unless one is under way, or was cut short by a crash and waits for its lease to end."""
        send(self.server.http_url, "POST", "/api/v1/crawlers/lake/runs")

    def is_crawled(self):
        self.start_crawl()
        with Thrift(self.server) as door:
            found = [door.call(model.names, path=("lake", table)).answer for table in ("clicks", "views")]
        return found == [sorted(self.days)] * 2
