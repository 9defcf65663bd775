"""Drops and renames in a bucket that fails."""

import itertools

import pytest
from hive_metastore.ttypes import InvalidOperationException, MetaException

from catalog.objects import rename, table
from storage_rig import failure, run_relay

REFUSALS = (MetaException, InvalidOperationException)
FILES = ("a", "b", "c")


@pytest.fixture(scope="module")
def relay(minio):
    with run_relay(minio) as running:
        yield running


@pytest.fixture
def filled(start_server, relay, minio, bucket):
    """A server with the managed table t, and a function that gives the bucket's files."""
    relay.fault = lambda _: None
    server = start_server(warehouse=f"s3://{bucket}/w", env={"AWS_ENDPOINT_URL": relay.url, "AWS_MAX_ATTEMPTS": 2})
    with server.client() as client:
        client.create_table(table("default", "t"))
    for name in FILES:
        minio.client.put_object(Bucket=bucket, Key=f"w/t/{name}", Body=b"rows")
    return server, lambda: {key for key in minio.keys(bucket) if not key.endswith("/")}


def files_of(name):
    return {f"w/{name}/{file}" for file in FILES}


def test_a_rename_that_storage_fails_leaves_the_table_whole_and_can_be_repeated(filled, relay):
    server, files = filled
    replies = (failure(503, "SlowDown"), failure(400, "ExpiredToken"), failure(200, "InternalError"), "cut")
    steps = (
        lambda request: request.fields.get("prefix") == "w/t/" and "delimiter" not in request.fields,
        lambda request: request.method == "PUT" and request.path.endswith("/u/b"),
    )
    with server.client() as client:
        for reply, is_struck in itertools.product(replies, steps):
            relay.fault = lambda request, reply=reply, is_struck=is_struck: is_struck(request) and reply
            with pytest.raises(REFUSALS, match="s3://"):
                rename(client, "default", "t", "u")
            assert client.get_all_tables("default") == ["t"] and files() >= files_of("t")
        relay.fault = lambda _: None
        rename(client, "default", "t", "u")
    assert files() == files_of("u")


@pytest.mark.parametrize("kept", [[], ["u"]], ids=["drop", "rename"])
def test_files_that_could_not_be_deleted_are_reported(filled, relay, kept):
    server, files = filled
    partly = (200, "<DeleteResult><Error><Key>w/t/b</Key><Code>AccessDenied</Code></Error></DeleteResult>")
    relay.fault = lambda request: "delete" in request.fields and partly
    with server.client() as client:
        with pytest.raises(REFUSALS, match="AccessDenied"):
            rename(client, "default", "t", "u") if kept else client.drop_table("default", "t", True)
        assert client.get_all_tables("default") == kept
    assert files() == files_of("t").union(*map(files_of, kept))
