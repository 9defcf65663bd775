"""Whatever storage does to a crawl, the catalog loses nothing, and the crawl does not pass for a clean one."""

import ctypes
import itertools
import json
import threading

import pytest

from lakes.reports import assert_settled, warnings
from lakes.writers import delta_commit, parquet
from storage_rig import failure, run_relay

# The policies under which a crawl removes most.
FOLLOW = ("--on-change", "apply", "--on-delete", "delete", "--no-cache", "--json")
USUAL, WIDER = parquet({"id": [1, 2]}), parquet({"id": [3], "late": [4]})
FILES = {
    "orders/day=1/a.parquet": USUAL,
    "orders/day=2/a.parquet": USUAL,
    "orders/day=2/b.parquet": WIDER,
    "orders/day=3/a.parquet": USUAL,
    "refunds/a.parquet": USUAL,
    "refunds/b.parquet": WIDER,
}


def everything(crawling):
    tables = [crawling.table(name) for name in crawling.tables()]
    return tables, [crawling.client.get_partitions(crawling.database, table.tableName, -1) for table in tables]


@pytest.fixture
def lake(crawling):
    for path, content in FILES.items():
        crawling.put(path, content)
    delta_commit(crawling.lake, "stock", 0, {"id": "long"}, add={"a.parquet": USUAL})
    return crawling


@pytest.fixture
def relay(lake, minio, bucket):
    """With crawl(), which crawls the lake through it."""
    minio.upload(lake.root, bucket, "lake/")
    with run_relay(minio) as running:
        variables = {"AWS_ENDPOINT_URL": running.url, "AWS_MAX_ATTEMPTS": 2}
        running.crawl = lambda: lake.run(
            f"s3://{bucket}/lake", "--database", lake.database, *FOLLOW, env=variables, check=False
        )
        assert running.crawl().returncode == 0
        assert lake.tables() == ["orders", "refunds", "stock"]
        yield running


def at(place, reply):
    """Strikes the requests whose key or prefix holds `place`. `reply` may be a function of the request."""

    def fault(request):
        if place in request.path.replace("%3D", "=") + " " + request.fields.get("prefix", ""):
            return reply(request) if callable(reply) else reply
        return None

    return fault


def halved(request, **headers):
    status, body, real = request.forward()
    return status, body[: len(body) // 2], real | {"content-length": len(body), "connection": "close"} | headers


def halved_with_no_length(request):
    return halved(request, **{"content-length": None})


PLACES = ("lake/orders/", "day=2/b.parquet", "_delta_log/0")
PASSING = {
    "throttling": failure(503, "SlowDown"),
    "a cut connection": "cut",
    "a cut body": halved,
    "a cut body of no stated length": halved_with_no_length,
}
LASTING = {
    "expired credentials": failure(400, "ExpiredToken"),
    "revoked keys": failure(403, "InvalidAccessKeyId"),
    "a deleted bucket": failure(404, "NoSuchBucket"),
    "a gateway's page": (404, "<html>no such route</html>"),
}


def test_a_fault_that_lasts_fails_the_crawl_and_changes_nothing(lake, relay):
    before = everything(lake)
    for (name, reply), place in itertools.product((PASSING | LASTING).items(), PLACES):
        relay.fault = at(place, reply)
        done = relay.crawl()
        assert done.returncode != 0 and "s3://" in done.stderr, (name, place, done.stderr)
        assert everything(lake) == before, (name, place)


def test_a_fault_that_passes_leaves_no_trace(relay):
    usual_warnings = relay.crawl().stderr
    for name, reply in PASSING.items():
        struck = set()

        def first_try(request, reply=reply, struck=struck):
            if (target := (request.path, str(request.fields))) in struck:
                return None
            struck.add(target)
            return reply(request) if callable(reply) else reply

        relay.fault = first_try
        done = relay.crawl()
        assert (done.returncode, done.stderr) == (0, usual_warnings), name
        assert_settled(json.loads(done.stdout))


def test_what_is_forbidden_or_archived_is_reported_and_stays_registered(lake, relay):
    before = everything(lake)
    for code, place in [
        *(("AccessDenied", place) for place in (*PLACES, "refunds/b.parquet", "day=3/a.parquet")),
        ("InvalidObjectState", "b.parquet"),
    ]:
        relay.fault = at(place, failure(403, code))
        assert code in warnings(json.loads(relay.crawl().stdout)), place
        assert everything(lake) == before, place


def test_files_compacted_between_listing_and_reading_are_not_gone(lake, relay, minio, bucket):
    def compact(request):
        key = request.path.replace("%3D", "=").removeprefix(f"/{bucket}/")
        minio.client.copy_object(Bucket=bucket, Key=f"{key}.new", CopySource={"Bucket": bucket, "Key": key})
        minio.client.delete_object(Bucket=bucket, Key=key)

    before = everything(lake)
    for place in "b.parquet", "a.parquet":
        relay.fault = at(place, compact)
        assert "came and went" in warnings(json.loads(relay.crawl().stdout)), place
        assert everything(lake) == before, place


def test_local_files_that_keep_being_replaced_are_not_gone(lake):
    lake.crawl()
    before, stop = lake.partitions("orders"), threading.Event()

    def replace_files():
        file = lake.root / "orders/day=3/a.parquet"
        for number in itertools.takewhile(lambda _: not stop.is_set(), itertools.count()):
            file = file.rename(file.with_name(f"{number}.parquet"))

    thread = threading.Thread(target=replace_files)
    thread.start()
    try:
        for _ in range(5):
            lake.crawl(*FOLLOW)
            assert lake.partitions("orders") == before
    finally:
        stop.set()
        thread.join()


def heed_permissions():
    """Takes from root, in a child about to start, its right to read everything."""
    pr_capbset_drop, cap_dac_override, cap_dac_read_search = 24, 1, 2
    for capability in cap_dac_override, cap_dac_read_search:
        ctypes.CDLL(None).prctl(pr_capbset_drop, capability, 0, 0, 0)


def test_unreadable_folders_and_files_are_reported_and_stay_registered(lake):
    lake.crawl()
    before = everything(lake)
    for path, mode in [
        *((path, 0) for path in ("orders", "orders/day=2", "orders/day=2/b.parquet", "stock/_delta_log", "")),
        ("orders/day=2", 0o444),
    ]:
        (lake.root / path).chmod(mode)
        done = lake.run(lake.root, "--database", lake.database, *FOLLOW, check=False, preexec_fn=heed_permissions)
        (lake.root / path).chmod(0o755)
        assert "Permission denied" in done.stderr and bool(done.returncode) == (not path), path
        assert everything(lake) == before, path


def test_loops_of_links_add_nothing(lake):
    lake.crawl()
    before = everything(lake)
    for link, target in {"orders/day=4": ".", "orders/day=1/up": "../..", "refunds/x": "y", "refunds/y": "x"}.items():
        (lake.root / link).symlink_to(target)
    assert lake.crawl(*FOLLOW)["counts"]["files"] == len(FILES)
    assert everything(lake) == before
