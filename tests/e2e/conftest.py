"""The fixtures of the end-to-end tests; docs/testing.md lists them. Nothing starts until a test asks for it."""

import contextlib
import os
import tempfile

import pytest

from support import environment
from support.glue import glue_client
from support.hms import run_hms
from support.minio import run_minio
from support.postgres import run_postgres
from support.process import free_port, scratch_directory, unique_name
from support.skep import Server, run_skep
from support.spark import run_spark
from support.trino import run_trino, standard_catalogs

# Fixed before MinIO starts, so that the shared server and the engines can reach it whenever it does.
S3_PORT = free_port()
S3_ENDPOINT = f"http://127.0.0.1:{S3_PORT}"
# Likewise, so that MinIO's webhook can lead to the shared server.
HTTP_PORT = free_port()
# And so that Trino can have catalogs in the Java metastore.
HMS_PORT = free_port()
ENGINES = ("spark", "trino")


def _peers_of(item):
    """Counts a fixture's name among the parameters, for tests that look it up as they run."""
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    return {*item.fixturenames, *(value for value in parameters if isinstance(value, str))}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A worker takes whole files, and one worker takes all that need the same JVMs, so that each starts once."""
    groups = {item.path: "hms" for item in items if "hms" in _peers_of(item)}
    groups |= {item.path: "engines" for item in items if _peers_of(item).intersection(ENGINES)}
    for item in items:
        item.add_marker(pytest.mark.xdist_group(groups.get(item.path, item.path.stem)))
    items.sort(key=lambda item: groups.get(item.path, "~"))  # the long groups first


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup():
    try:
        return (yield)
    except environment.MissingPeerError as missing:
        pytest.skip(str(missing))


@pytest.fixture(scope="session", autouse=True)
def _isolated():
    environment.isolate(S3_ENDPOINT)
    with scratch_directory() as home:
        # GLib's slab allocator would hide its blocks from the sanitizers.
        os.environ.update(G_SLICE="always-malloc", UBSAN_OPTIONS="print_stacktrace=1")
        os.environ.update(XDG_CACHE_HOME=str(home / "cache"), XDG_CONFIG_HOME=str(home / "config"))
        (home / "config/skep").mkdir(parents=True)
        (home / "config/skep/skep.conf").touch()  # hides /etc/skep/skep.conf
        yield


@pytest.fixture(autouse=True)
def _shared_server_survives(request):
    """Blames a crash on the test that caused it."""
    shared = request.getfixturevalue("server") if _peers_of(request.node) & {"server", *ENGINES} else None
    yield
    if shared:
        shared.assert_running()


@pytest.fixture
def scratch():
    """Like tmp_path, but PostgreSQL's user can enter it."""
    with scratch_directory() as path:
        yield path


@pytest.fixture
def db_name():
    """A database name that no other test uses. The database does not exist yet."""
    return unique_name()


@pytest.fixture(scope="session")
def postgres():
    with run_postgres(fsync="off", max_connections=300) as cluster:
        yield cluster


@pytest.fixture(scope="session")
def server(postgres):
    """Shared by all tests, so keep to your own databases and do not stop it."""
    flags = ("--crawl-root", tempfile.gettempdir())
    with (
        scratch_directory() as home,
        Server(home, *flags, postgres=postgres.create_database(), http_port=HTTP_PORT) as shared,
    ):
        yield shared


@pytest.fixture
def client(server):
    with server.client() as connected:
        yield connected


@pytest.fixture(scope="session")
def glue(server):
    """A boto3 client of the shared server, which holds every reply to botocore's model."""
    return glue_client(server.http_url)


@pytest.fixture
def start_server(postgres):
    """start_server(*flags, postgres=, warehouse=, env=, wait=True) gives a Server for this test alone.

    It gets a new database unless `postgres` is another's URI, or None for skep's private PostgreSQL.
    """
    with contextlib.ExitStack() as cleanup:

        def start(*arguments, wait=True, **options):
            if "postgres" not in options:
                options["postgres"] = postgres.create_database()
            private = Server(cleanup.enter_context(scratch_directory()), *arguments, **options)
            cleanup.callback(private.stop)
            return private.start(wait)

        yield start


@pytest.fixture(scope="session")
def skep():
    """skep(*arguments, check=True, env=, input=, cwd=) runs the command line and returns a CompletedProcess."""
    return run_skep


@pytest.fixture(scope="session")
def minio():
    """The AWS_* variables of every process that a test starts already lead here."""
    with run_minio(S3_PORT, HTTP_PORT) as running:
        yield running


@pytest.fixture
def bucket(minio):
    return minio.create_bucket()


@pytest.fixture(scope="session")
def hms(postgres):
    with run_hms(postgres, port=HMS_PORT) as running:
        yield running


@pytest.fixture(scope="session")
def spark(server):
    with run_spark(server.thrift_uri, server.warehouse) as running:
        yield running


@pytest.fixture(scope="session")
def trino(server):
    catalogs = standard_catalogs(server.thrift_uri, f"http://127.0.0.1:{server.http_port}", S3_ENDPOINT)
    in_hms = {"hive.metastore.uri": f"thrift://127.0.0.1:{HMS_PORT}"}
    with run_trino(catalogs | {f"hms_{name}": {**catalogs[name], **in_hms} for name in ("hive", "iceberg")}) as running:
        yield running


@pytest.fixture(params=ENGINES)
def engine(request):
    """Runs the test with Spark, then with Trino. In both, `database.table` names a Hive table."""
    return request.getfixturevalue(request.param)
