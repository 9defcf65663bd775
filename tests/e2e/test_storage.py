"""The storage drivers on a real disk and a real MinIO."""

import json
import os
from types import SimpleNamespace

import pytest

from storage_rig import StorageError, open_storage, paths
from support.environment import S3_KEY, S3_SECRET
from support.process import free_port

AWKWARD = ["a b", "a+b", "100%", "%20", "é/日本", "k=v&w/<x>'\"", "q?#", "tab\there", "~*()!", " edge "]


@pytest.fixture
def storage(tmp_path):
    with open_storage(tmp_path) as opened:
        yield opened


@pytest.fixture(params=["local", "s3"])
def lake(request, tmp_path):
    """`.root`, `.put(path, text)` and `.files()`, none of which goes through skep."""
    if request.param == "s3":
        minio, bucket = request.getfixturevalue("minio"), request.getfixturevalue("bucket")
        return SimpleNamespace(
            root=f"s3a://{bucket}",
            put=lambda path, text: minio.client.put_object(Bucket=bucket, Key=path, Body=text.encode()),
            files=lambda: sorted(key for key in minio.keys(bucket) if not key.endswith("/")),
        )
    root = tmp_path / "lake"

    def put(path, text):
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)

    return SimpleNamespace(
        root=f"file:{root}",
        put=put,
        files=lambda: sorted(str(path.relative_to(root)) for path in root.rglob("*") if path.is_file()),
    )


def test_awkward_names_are_listed_read_moved_and_deleted(storage, lake):
    for name in AWKWARD:
        lake.put(f"t +%/{name}", f"<{name}>")
    lake.put("t +%2/neighbour", "x")
    entries = storage.files(f"{lake.root}/t +%")
    assert paths(entries) == sorted(AWKWARD)
    for entry in entries:
        location = f"{lake.root}/t +%/{entry['path']}"
        assert storage.stat(location)["stamp"] == entry["stamp"]
        storage.open(location, entry["size"])
        assert storage.read(1, entry["size"] - 2) == entry["path"]
    children = storage.children(f"{lake.root}/t +%")
    assert paths(entry for entry in children if entry["kind"] == "directory") == ["k=v&w", "é"]

    storage.move(f"{lake.root}/t +%", f"{lake.root}/new/é +")
    storage.delete(f"{lake.root}/t +%")  # S3 only copies
    assert lake.files() == sorted([f"new/é +/{name}" for name in AWKWARD] + ["t +%2/neighbour"])
    storage.delete(f"{lake.root}/new")
    storage.delete(f"{lake.root}/t +%")
    assert lake.files() == ["t +%2/neighbour"]
    storage.delete(f"{lake.root}/t +%2/neighbour")
    assert lake.files() == []


def test_directories_are_made_once_and_removed_only_when_empty(storage, lake):
    directory = f"{lake.root}/db/t"
    assert storage.stat(directory)["kind"] == "absent"
    assert [storage.make_directory(directory) for _ in range(2)] == [True, False]
    assert storage.stat(directory)["kind"] == "directory"
    assert storage.files(f"{lake.root}/db") == storage.children(directory) == []
    storage.move(directory, f"{directory}2")
    storage.delete(directory)
    assert paths(storage.children(f"{lake.root}/db")) == ["t2"]
    assert not storage.remove_if_empty(f"{lake.root}/db")
    assert storage.remove_if_empty(f"{directory}2")
    assert storage.stat(f"{directory}2")["kind"] == "absent"
    lake.put("db/t/file", "x")
    assert not storage.make_directory(directory)
    assert not storage.remove_if_empty(directory)
    storage.move(f"{lake.root}/missing", f"{lake.root}/other")
    with pytest.raises(StorageError, match="inside the other"):
        storage.move(directory, f"{directory}/inner")
    assert lake.files() == ["db/t/file"]


def test_changed_and_vanished_files_are_noticed(storage, lake):
    lake.put("f", "0123456789")
    with pytest.raises(StorageError, match="CONFLICT"):
        storage.open(f"{lake.root}/f", 8)
        storage.read(0, 4)
    storage.open(f"{lake.root}/f", 10)
    assert storage.read(0, 4) == "0123"
    with pytest.raises(StorageError, match="DAMAGED"):
        storage.read(8, 3)
    lake.put("f", "abcdefghij" if lake.root.startswith("s3") else "ab")
    with pytest.raises(StorageError, match="CONFLICT"):
        storage.read(4, 4)
    with pytest.raises(StorageError, match="NOT_FOUND"):
        storage.open(f"{lake.root}/gone", 10)
        storage.read(0, 4)


def test_links_are_followed_by_listings_but_not_by_deletes(storage, tmp_path):
    table, outside = tmp_path / "table", tmp_path / "outside"
    for directory in table, outside:
        directory.mkdir()
        (directory / "file").write_text("x")
    for name, target in {"out": outside, "up": "..", "self": "self", "broken": "nothing"}.items():
        (table / name).symlink_to(target)
    (outside / "back").symlink_to(table)
    os.mkfifo(table / "pipe")
    assert paths(storage.files(f"file:{table}")) == ["file", "out/file"]
    assert paths(storage.children(f"file:{table}/out")) == ["file"]
    storage.delete(f"file:{table}")
    assert not table.exists()
    assert (outside / "file").exists()
    with pytest.raises(StorageError, match="NOT_FOUND"):
        storage.files(f"file:{table}")


def test_a_local_move_never_overwrites(storage, tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "file").write_text(name)
    with pytest.raises(StorageError, match="ALREADY_EXISTS"):
        storage.move(f"file:{tmp_path}/a", f"file:{tmp_path}/b")
    assert [(tmp_path / name / "file").read_text() for name in "ab"] == ["a", "b"]


def test_a_whole_bucket_is_never_deleted(storage, minio, bucket):
    minio.client.put_object(Bucket=bucket, Key="f", Body=b"x")
    with pytest.raises(StorageError, match="whole file system or bucket"):
        storage.delete(f"s3://{bucket}/")
    assert minio.keys(bucket) == ["f"]


def test_read_only_keys_serve_an_existing_lake(tmp_path, minio, bucket):
    minio.client.put_object(Bucket=bucket, Key="t/f", Body=b"rows")
    with open_storage(tmp_path, **minio.read_only_keys()) as reader:
        assert paths(reader.files(f"s3://{bucket}/")) == ["t/f"]
        assert not reader.make_directory(f"s3://{bucket}/t")
        for call in reader.delete, lambda location: reader.move(location, f"{location}2"):
            with pytest.raises(StorageError, match="DENIED"):
                call(f"s3://{bucket}/t")
    assert minio.keys(bucket) == ["t/f"]


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({}, "NOT_FOUND: cannot list s3://no-such-bucket/t: the bucket does not exist"),
        ({"AWS_SECRET_ACCESS_KEY": "wrong"}, "CREDENTIALS: .*wrong credentials"),
        ({"AWS_ACCESS_KEY_ID": "wrong"}, "CREDENTIALS: .*wrong credentials"),
        ({"AWS_SECRET_ACCESS_KEY": None}, "the secret key is missing"),
        ({"AWS_ACCESS_KEY_ID": None, "AWS_SECRET_ACCESS_KEY": None}, "no credentials were found"),
        ({"AWS_ENDPOINT_URL_S3": "127.0.0.1:9000"}, "endpoint '127.0.0.1:9000' is not a URL"),
        ({"AWS_PROFILE": "typo"}, "profile 'typo'"),
    ],
)
@pytest.mark.usefixtures("minio")
def test_errors_name_the_cause(tmp_path, variables, message):
    with open_storage(tmp_path, **variables) as storage, pytest.raises(StorageError, match=message):
        storage.files("s3://no-such-bucket/t")


def test_a_bucket_has_settings_of_its_own(tmp_path, minio, bucket):
    public = minio.create_bucket()
    rule = {"Effect": "Allow", "Principal": "*", "Action": "s3:ListBucket", "Resource": f"arn:aws:s3:::{public}"}
    minio.client.put_bucket_policy(Bucket=public, Policy=json.dumps({"Version": "2012-10-17", "Statement": [rule]}))
    endpoint, nowhere = f"http://localhost:{minio.port}", f"http://127.0.0.1:{free_port()}"
    settings = f"""
        [bucket {bucket}]
        endpoint = {endpoint}/
        addressing = virtual
        access-key = {S3_KEY}
        secret-key = {S3_SECRET}
        [bucket {public}]
        endpoint = {minio.endpoint}
        anonymous = true
    """
    with open_storage(tmp_path, settings, AWS_ENDPOINT_URL=nowhere, AWS_SECRET_ACCESS_KEY="wrong") as storage:
        assert storage.make_directory(f"s3://{bucket}/t")
        assert minio.keys(bucket) == ["t/"]
        assert storage.access(f"s3://{bucket}/t") == [endpoint, "us-east-1", False]
        assert storage.files(f"s3://{public}/") == []
        with pytest.raises(StorageError, match=f"UNAVAILABLE: .*cannot reach {nowhere}"):
            storage.files("s3://other/")
        with pytest.raises(StorageError, match="endpoints differ"):
            storage.move(f"s3://{bucket}/t", "s3://other/t")
