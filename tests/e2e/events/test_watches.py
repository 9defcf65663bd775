"""Local folders, watched. tests/unit/test_file_events.c has the finer points."""

import shutil
import signal
from pathlib import Path

import pytest

from catalog.objects import table
from events.fresh import Crawler, await_queued, crawling, outage, parquet, write
from support.process import scratch_directory, unique_name, wait_until
from support.skep import Server

ROW = parquet(1)


@pytest.fixture(scope="module")
def watcher(postgres):
    with scratch_directory() as home:
        flags = ("--crawl-root", home / "lakes", "--log-level", "debug")
        (home / "lakes").mkdir()
        with Server(home, *flags, postgres=postgres.create_database()) as running:
            yield running


@pytest.fixture
def lake(watcher):
    path = watcher.home / "lakes" / unique_name()
    write(path / "orders/day=1/a.parquet", ROW)
    return path


def started(crawler):
    """Returns the last run of those that begin a watch."""
    await_queued(crawler.server, crawler.name)
    crawler.await_days(1)
    return crawler.settle()


def test_only_the_folders_that_changed_are_looked_at(watcher, lake, db_name):
    with crawling(watcher, db_name, lake, exclude=["*.log"]) as crawler:
        first = started(crawler)
        for noise in "_SUCCESS", "job.log", "_temporary/0/day=3/a.parquet":
            write(lake / "orders" / noise, ROW)
        write(lake / "orders/day=2/a.parquet", ROW)
        (lake / "orders/_temporary/0/day=3").rename(lake / "orders/day=3")
        crawler.await_days(1, 2, 3)
        assert crawler.folders_since(first) == {f"file:{lake}/orders/day={day}" for day in (2, 3)}


def test_a_new_table_makes_way_for_the_name_of_one_far_from_its_folder(watcher, lake, db_name):
    with crawling(watcher, db_name, lake) as crawler, watcher.client() as client:
        started(crawler)
        client.create_table(table(db_name, "refunds", f"{watcher.home}/{db_name}", external=True))
        write(lake / "refunds/a.parquet", ROW)
        wait_until(lambda: len(client.get_all_tables(db_name)) == 3, "the new table")


def test_new_columns_new_tables_and_deletions_follow(watcher, lake, db_name):
    with crawling(watcher, db_name, lake, on_delete="delete") as crawler, watcher.client() as client:
        started(crawler)
        write(lake / "orders/day=2/a.parquet", parquet(2, note=["new"]))
        write(lake / "users/a.csv", b"name,age\nann,31\n")
        crawler.await_days(1, 2)
        wait_until(lambda: client.get_all_tables(db_name) == ["orders", "users"], "the new table")
        assert [column.name for column in client.get_table(db_name, "orders").sd.cols] == ["id", "note"]
        shutil.rmtree(lake / "orders/day=1")
        crawler.await_days(2)


def test_a_burst_loses_nothing(watcher, lake, db_name):
    with crawling(watcher, db_name, lake) as crawler:
        started(crawler)
        for day in range(2, 500):
            write(lake / f"orders/day={day}/a.parquet", ROW)
        crawler.await_days(*range(1, 500))


def test_an_overflow_of_the_kernels_queue_brings_a_full_pass(watcher, lake, db_name):
    with crawling(watcher, db_name, lake) as crawler:
        started(crawler)
        watcher.daemon.process.send_signal(signal.SIGSTOP)
        try:
            for n in range(2 * int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())):
                (lake / f".{n % 2}").open("a").close()
            write(lake / "orders/day=2/a.parquet", ROW)
        finally:
            watcher.daemon.process.send_signal(signal.SIGCONT)
        crawler.await_days(1, 2)
        assert "fs.inotify.max_queued_events" in watcher.log()


def test_changes_wait_while_the_database_is_away(watcher, lake, db_name, postgres):
    with crawling(watcher, db_name, lake) as crawler:
        started(crawler)
        with outage(postgres, watcher):
            write(lake / "orders/day=2/a.parquet", ROW)
            wait_until(lambda: "file events are delayed" in watcher.log(), "the warning")
        crawler.await_days(1, 2)


def test_a_crawler_of_registered_tables_watches_their_locations(watcher, lake, db_name, skep):
    skep("crawl", lake, "--database", db_name, "--metastore", watcher.thrift_uri)
    with crawling(watcher, db_name, tables=[f"{db_name}.orders"]) as crawler:
        first = started(crawler)
        write(lake / "orders/day=2/a.parquet", ROW)
        crawler.await_days(1, 2)
        assert crawler.folders_since(first) == {f"file:{lake}/orders/day=2"}


def test_a_link_out_of_the_roots_is_not_watched(watcher, lake, db_name, scratch):
    (lake / "elsewhere").symlink_to(scratch)
    with crawling(watcher, db_name, lake):
        await_queued(watcher, db_name)
        assert any("is not watched" in line and f"{lake}/elsewhere" in line for line in watcher.log().splitlines())


def test_serve_keeps_fresh_with_too_few_watches_and_across_a_restart(start_server, scratch):
    lake = scratch / "shop"
    for day in range(1, 9):
        write(lake / f"orders/day={day}/a.parquet", ROW)
    server = start_server("--crawl", lake, "--max-watches", 4)
    crawler = Crawler(server, "shop")
    wait_until(lambda: "fs.inotify.max_user_watches" in server.log(), "the warning")
    crawler.await_days(*range(1, 9))
    for day in range(9, 13):
        write(lake / f"orders/day={day}/a.parquet", ROW)
        crawler.await_days(*range(1, day + 1))
    server.stop()
    write(lake / "orders/day=13/a.parquet", ROW)
    server.start()
    crawler.await_days(*range(1, 14))
