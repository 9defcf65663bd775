"""What only AWS itself, or a failing service, would do. botocore checks every signature."""

import datetime
import json

import pytest

from storage_rig import StorageError, failure, listing, open_storage, paths, run_mock
from support.environment import S3_KEY, S3_SECRET
from support.process import wait_until

NO_KEYS = {"AWS_ACCESS_KEY_ID": None, "AWS_SECRET_ACCESS_KEY": None}


@pytest.fixture
def mock(monkeypatch):
    with run_mock() as running:
        monkeypatch.setenv("AWS_ENDPOINT_URL", running.url)
        yield running


@pytest.fixture
def storage(tmp_path, mock):
    with open_storage(tmp_path, f"[bucket slow]\nendpoint = {mock.url}\ntimeout = 1s") as opened:
        yield opened


def test_pages_share_a_connection_and_sign_an_unsorted_query(storage, mock):
    """libcurl 7.88 would sign this query in the order given."""
    first = listing("<Key>t/a+b%2B</Key>", "<Key>t/d/</Key>", "<Key>t/d_%24folder%24</Key>", token="1/+=")
    mock.script += [first, listing("<Key>t//x</Key>", "<Key>t/../x</Key>", token="2"), listing("<Key>t/z</Key>")]
    assert paths(storage.files("s3://b/t")) == ["a b+", "z"]
    assert [request.fields.get("continuation-token") for request in mock.requests] == [None, "1/+=", "2"]
    assert list(mock.requests[1].fields) != sorted(mock.requests[1].fields)
    assert {request.signer for request in mock.requests} == {(S3_KEY, "us-east-1", "s3")}
    assert len({request.peer for request in mock.requests}) == 1


def test_passing_faults_are_retried(storage, mock):
    short = (200, "<List", {"content-length": 99, "connection": "close"})
    mock.script += ["cut", failure(503, "SlowDown"), short, (500, ""), listing("<Key>a</Key>")]
    assert paths(storage.files("s3://b/")) == ["a"]
    mock.script += ["silent", listing("<Key>a</Key>")]
    assert paths(storage.files("s3://slow/")) == ["a"]


def test_retries_end(tmp_path, mock):
    mock.script += [failure(503, "SlowDown")] * 2
    with open_storage(tmp_path, AWS_MAX_ATTEMPTS=2) as storage, pytest.raises(StorageError, match="throttling"):
        storage.files("s3://b/")


def test_a_bad_listing_is_never_an_empty_one(storage, mock):
    unfinished = "<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>"
    for reply in (200, "<html></html>"), (200, ""), (200, unfinished), listing("<Key>elsewhere</Key>"):
        mock.script.append(reply)
        with pytest.raises(StorageError, match="listing"):
            storage.files("s3://b/t")


def test_a_bucket_is_followed_to_its_region(storage, mock):
    mock.script += [failure(301, "PermanentRedirect", {"x-amz-bucket-region": "eu-west-2"}), listing(), listing()]
    assert storage.files("s3://b/") == storage.files("s3://b/") == []
    assert [request.signer[1] for request in mock.requests] == ["us-east-1", "eu-west-2", "eu-west-2"]
    assert storage.access("s3://b/") == [mock.url, "eu-west-2", True]


def test_archived_objects_are_reported_and_not_retried(storage, mock):
    cold = "<StorageClass>GLACIER</StorageClass>"
    restored = "<RestoreStatus><RestoreExpiryDate>2999-01-01T00:00:00Z</RestoreExpiryDate></RestoreStatus>"
    mock.script += [listing(f"<Key>a</Key>{cold}{restored}", f"<Key>b</Key>{cold}"), failure(403, "InvalidObjectState")]
    assert [entry["archived"] for entry in storage.files("s3://b/")] == [False, True]
    storage.open("s3://b/b", 9)
    with pytest.raises(StorageError, match="ARCHIVED"):
        storage.read(0, 4)
    assert len(mock.requests) == 2


def test_deletes_go_in_thousands(storage, mock):
    mock.script += [listing(*(f"<Key>t/{n}</Key>" for n in range(1001))), *[(200, "<DeleteResult/>")] * 2]
    storage.delete("s3://b/t")
    assert [request.body.count("<Key>") for request in mock.requests[1:]] == [1000, 1]


def test_a_huge_object_is_copied_in_parts(storage, mock):
    """libcurl 7.88 would sign the copy headers out of order."""
    size = (5 << 30) + 1
    mock.script += [
        listing("<Key>t/f</Key>"),
        (200, "", {"content-length": size, "etag": '"e"', "x-amz-meta-by": "a  b"}),
        (200, "<InitiateMultipartUploadResult><UploadId>u+</UploadId></InitiateMultipartUploadResult>"),
        failure(200, "InternalError"),
        *[(200, "<CopyPartResult><ETag>p</ETag></CopyPartResult>")] * 6,
        (200, ' \n<?xml version="1.0"?><CompleteMultipartUploadResult/>'),
    ]
    storage.move("s3://b/t", "s3://b/u")
    assert mock.requests[2].headers["x-amz-meta-by"] == "a  b"
    ranges = [request.headers["x-amz-copy-source-range"] for request in mock.requests[4:10]]
    assert ranges == [f"bytes={start}-{min(start + (1 << 30), size) - 1}" for start in range(0, size, 1 << 30)]
    assert mock.requests[10].body.count("<Part>") == 6


def test_a_copy_that_fails_under_status_200_is_an_error(storage, mock):
    mock.script += [listing("<Key>t/f</Key>"), (200, "", {"etag": '"e"'}), failure(200, "AccessDenied")]
    with pytest.raises(StorageError, match="DENIED"):
        storage.move("s3://b/t", "s3://b/u")
    assert [request.method for request in mock.requests] == ["GET", "HEAD", "PUT"]


def test_whatever_may_pass_is_retried_under_status_200_too(storage, mock):
    deleted = "<DeleteResult><Error><Key>t/f</Key><Code>ServiceUnavailable</Code></Error></DeleteResult>"
    mock.script += [failure(200, "SlowDown"), listing("<Key>t/f</Key>"), (200, deleted), (200, "<DeleteResult/>")]
    storage.delete("s3://b/t")
    mock.script += [listing("<Key>t/f</Key>"), (200, "", {"etag": '"e"'}), (200, "  "), (200, "<CopyObjectResult/>")]
    storage.move("s3://b/t", "s3://b/u")


@pytest.mark.parametrize("code", ["RequestLimitExceeded", "TooManyRequestsException", "PriorRequestNotComplete"])
def test_the_sdks_other_throttling_codes_are_retried(storage, mock, code):
    mock.script += [failure(400, code), listing("<Key>a</Key>")]
    assert paths(storage.files("s3://b/")) == ["a"]


def test_a_signature_that_aged_in_retries_is_made_again(storage, mock):
    mock.script += ["cut", failure(403, "RequestTimeTooSkewed"), listing(), *[failure(403, "RequestTimeTooSkewed")] * 2]
    assert storage.files("s3://b/") == []
    with pytest.raises(StorageError, match=r"CREDENTIALS: .*clock"):
        storage.files("s3://b/")


def test_a_key_that_xml_cannot_hold_is_deleted_by_itself(storage, mock):
    mock.script += [listing("<Key>t/%EF%BF%BF</Key>", "<Key>t/%01</Key>"), (204, ""), (204, "")]
    storage.delete("s3://b/t")
    assert [request.path for request in mock.requests[1:]] == ["/b/t/%EF%BF%BF", "/b/t/%01"]


def test_a_service_that_ignores_ranges_is_not_taken_for_a_damaged_file(storage, mock):
    mock.script.append((200, "x" * 70_000))
    storage.open("s3://b/f", 70_000)
    with pytest.raises(StorageError, match=r"IO: .*ignores ranges"):
        storage.read(0, 4)


def test_keys_are_read_again_when_a_reply_with_no_body_refuses_them(tmp_path, mock):
    """S3 says why only in a body, which the reply to HEAD lacks."""
    (tmp_path / "config").write_text(f"[default]\ncredential_process = cat '{tmp_path}/keys'")
    (tmp_path / "keys").write_text(keys_json("first"))
    with open_storage(tmp_path, AWS_CONFIG_FILE=tmp_path / "config", **NO_KEYS) as storage:
        assert listed_as(mock, storage) == "first"
        (tmp_path / "keys").write_text(keys_json("second"))
        mock.script += [listing("<Key>t/f</Key>"), (400, ""), (200, "", {"etag": '"e"'}), (200, "<CopyObjectResult/>")]
        storage.move("s3://b/t", "s3://b/u")
    assert mock.requests[-1].signer[0] == "second"


def test_json_calls_are_signed_and_retried(storage, mock):
    mock.script += [(400, '{"__type": "aws#ThrottlingException"}'), (200, '{"TableList": []}')]
    assert storage.glue("AWSGlue.GetTables", {"DatabaseName": "d"}) == {"TableList": []}
    assert mock.requests[1].signer == (S3_KEY, "us-east-1", "glue")
    assert json.loads(mock.requests[1].body) == {"DatabaseName": "d"}


def keys_json(key, lasting=3600):
    end = datetime.datetime.now(datetime.UTC) + datetime.timedelta(seconds=lasting)
    return json.dumps({"AccessKeyId": key, "SecretAccessKey": S3_SECRET, "Token": "t", "Expiration": end.isoformat()})


def keys_xml(key):
    fields = json.loads(keys_json(key)) | {"SessionToken": "session"}
    elements = "".join(f"<{name}>{value}</{name}>" for name, value in fields.items())
    return 200, f"<Result><Credentials>{elements}</Credentials></Result>"


def listed_as(mock, storage):
    mock.script.append(listing())
    storage.files("s3://b/")
    return mock.requests[-1].signer[0]


def test_a_profile_assumes_a_role(tmp_path, mock):
    config, keys = tmp_path / "config", tmp_path / "credentials"
    config.write_text(
        "\ufeff[profile lake]\r\n; note\r\nrole_arn = arn:role\r\nsource_profile=base\r\nexternal_id = x\r\n"
        "s3 =\r\n  addressing_style = path\r\nregion = eu-north-1\r\n"
    )
    keys.write_text(f"[base]\naws_access_key_id = base\naws_secret_access_key = {S3_SECRET}\n")
    variables = {"AWS_CONFIG_FILE": config, "AWS_SHARED_CREDENTIALS_FILE": keys, "AWS_PROFILE": "lake", **NO_KEYS}
    mock.script.append(keys_xml("assumed"))
    with open_storage(tmp_path, AWS_REGION=None, AWS_DEFAULT_REGION=None, **variables) as storage:
        assert listed_as(mock, storage) == listed_as(mock, storage) == "assumed"
    assert mock.requests[0].signer == ("base", "eu-north-1", "sts")
    assert mock.requests[0].fields.items() >= {"Action": "AssumeRole", "RoleArn": "arn:role", "ExternalId": "x"}.items()
    assert mock.requests[1].headers["x-amz-security-token"] == "session"


def test_a_profile_runs_a_process(tmp_path, mock):
    (tmp_path / "keys").write_text(keys_json("printed"))
    (tmp_path / "config").write_text(f"[default]\ncredential_process = cat '{tmp_path}/keys'")
    with open_storage(tmp_path, AWS_CONFIG_FILE=tmp_path / "config", **NO_KEYS) as storage:
        assert listed_as(mock, storage) == "printed"


def test_a_web_identity_is_read_again_when_its_keys_are_refused(tmp_path, mock):
    token = tmp_path / "token"
    with open_storage(tmp_path, AWS_WEB_IDENTITY_TOKEN_FILE=token, AWS_ROLE_ARN="arn:role", **NO_KEYS) as storage:
        token.write_text("one\n")
        mock.script.append(keys_xml("first"))
        assert listed_as(mock, storage) == "first"
        token.write_text("two\n")
        mock.script += [failure(400, "ExpiredToken"), keys_xml("second")]
        assert listed_as(mock, storage) == "second"
    assert [request.fields["WebIdentityToken"] for request in mock.requests if not request.signer] == ["one", "two"]


def test_container_keys_are_renewed_unasked(tmp_path, mock):
    variables = {"AWS_CONTAINER_CREDENTIALS_FULL_URI": f"{mock.url}/keys", "AWS_CONTAINER_AUTHORIZATION_TOKEN": "pass"}
    with run_mock() as s3, open_storage(tmp_path, AWS_ENDPOINT_URL_S3=s3.url, **variables, **NO_KEYS) as storage:
        mock.script += [(200, keys_json("first", lasting=2)), (200, keys_json("second"))]
        wait_until(lambda: listed_as(s3, storage) == "second", "the renewed keys")
    assert s3.requests[0].signer[0] == "first"
    assert [request.headers["authorization"] for request in mock.requests] == ["pass", "pass"]


def test_an_instance_gives_its_role(tmp_path, mock):
    variables = {"AWS_EC2_METADATA_SERVICE_ENDPOINT": mock.url, "AWS_EC2_METADATA_DISABLED": None, **NO_KEYS}
    mock.script += [(200, "session"), (200, "reader\n"), (200, keys_json("instance"))]
    with open_storage(tmp_path, **variables) as storage:
        assert listed_as(mock, storage) == "instance"
    assert mock.requests[2].path == "/latest/meta-data/iam/security-credentials/reader"
    assert mock.requests[2].headers["x-aws-ec2-metadata-token"] == "session"


def test_a_busy_instance_service_does_not_turn_requests_anonymous(tmp_path, mock):
    variables = {"AWS_EC2_METADATA_SERVICE_ENDPOINT": mock.url, "AWS_EC2_METADATA_DISABLED": None, **NO_KEYS}
    mock.script.append((429, ""))
    with open_storage(tmp_path, **variables) as storage, pytest.raises(StorageError, match=r"instance's role.*thrott"):
        storage.files("s3://b/")


def test_a_refused_role_never_falls_back_to_other_keys(tmp_path, mock):
    mock.script.append(failure(403, "AccessDenied"))
    with (
        open_storage(tmp_path, "[bucket b]\nrole-arn = arn:role") as storage,
        pytest.raises(StorageError, match="cannot get credentials from the role arn:role: access denied"),
    ):
        storage.files("s3://b/")
    assert len(mock.requests) == 1
