"""The storage layer as a Python object, a scripted stand-in for AWS, and a faulty way to MinIO, all on loopback."""

import contextlib
import functools
import http.client
import http.server
import json
import re
import subprocess
import threading
import urllib.parse
from types import SimpleNamespace

from botocore.auth import S3SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from support.environment import ROOT, S3_SECRET, SKEP
from support.skep import assert_no_report, environment

KINDS = re.findall(r"^ +SKEP_ERROR_(\w+),", (ROOT / "common/error.h").read_text(), re.MULTILINE)


class StorageError(Exception):
    """Reads "KIND: message"."""


class Storage:
    """Each method is a verb of tests/support/storage_shell.c."""

    def __init__(self, process):
        self._process = process

    def __getattr__(self, verb):
        return functools.partial(self._call, verb)

    def _call(self, *words):
        print(json.dumps(words), file=self._process.stdin, flush=True)
        answer = json.loads(self._process.stdout.readline())
        if "kind" in answer:
            raise StorageError(f"{KINDS[answer['kind']]}: {answer['message']}")
        return answer["result"]


@contextlib.contextmanager
def open_storage(home, settings="", **variables):
    (home / "skep.conf").write_text(settings)
    argv = [SKEP.parent / "storage_shell", "--config", home / "skep.conf"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(argv, env=environment(variables), encoding="utf-8", **pipes) as process:
        try:
            yield Storage(process)
        finally:
            assert_no_report(process.communicate(timeout=120)[1])
    assert process.returncode == 0


def paths(entries):
    return sorted(entry["path"] for entry in entries)


def listing(*contents, token=None):
    more = f"<NextContinuationToken>{token}</NextContinuationToken>" if token else ""
    items = "".join(f"<Contents>{item}</Contents>" for item in contents)
    truncated = f"<IsTruncated>{str(bool(token)).lower()}</IsTruncated>"
    return 200, f"<ListBucketResult>{truncated}{more}{items}<EncodingType>url</EncodingType></ListBucketResult>"


def failure(status, code, headers=None):
    return status, f"<Error><Code>{code}</Code><Message>scripted</Message></Error>", headers or {}


class _Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _signer(self, url):
        """(key, region, service), once botocore has reached the same signature from S3_SECRET."""
        pattern = r"AWS4-HMAC-SHA256 Credential=(\w+)/\d+/([\w-]+)/(\w+)/.*SignedHeaders=(.*), Signature=(\w+)"
        found = re.match(pattern, self.headers.get("authorization", ""))
        if not found:
            return None
        key, region, service, names, signature = found.groups()
        request = AWSRequest(self.command, url, headers={name: self.headers[name] for name in names.split(";")})
        request.context["timestamp"] = self.headers["x-amz-date"]
        auth = S3SigV4Auth(Credentials(key, S3_SECRET), service, region)
        expected = auth.signature(auth.string_to_sign(request, auth.canonical_request(request)), request)
        return (key, region, service) if signature == expected else "wrong signature"

    def _answer(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        url = urllib.parse.urlsplit(f"http://{self.headers['host']}{self.path}")
        self.server.requests.append(
            request := SimpleNamespace(
                method=self.command,
                path=url.path,
                fields=dict(urllib.parse.parse_qsl(url.query or body, keep_blank_values=True)),
                headers=self.headers,
                body=body,
                signer=self._signer(url.geturl()),
                peer=self.client_address,
            )
        )
        reply = self._reply_to(request)
        if reply == "silent":
            self.rfile.read()
        if reply in ("cut", "silent"):
            self.close_connection = True
            return
        status, text, headers = (*reply, {})[:3]
        self.send_response(status)
        for name, value in {"content-length": len(text), **headers}.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text if isinstance(text, bytes) else text.encode())

    def _reply_to(self, _request):
        return self.server.script.pop(0) if self.server.script else failure(400, "NotScripted")

    do_GET = do_PUT = do_POST = do_HEAD = do_DELETE = _answer

    def log_message(self, *_):
        pass


class _Relay(_Handler):
    def _reply_to(self, request):
        request.forward = functools.partial(self._forward, request)
        return self.server.fault(request) or request.forward()

    def _forward(self, request):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.server.minio_port)) as minio:
            minio.request(self.command, self.path, request.body.encode(), dict(self.headers))
            reply = minio.getresponse()
            headers = {name.lower(): value for name, value in reply.getheaders()}
            return reply.status, reply.read(), headers | {"transfer-encoding": None}


class _Server(http.server.ThreadingHTTPServer):
    request_queue_size = 256


@contextlib.contextmanager
def run_relay(minio):
    """Passes each request on to MinIO, unless `.fault(request)` gives a reply; it may call `request.forward()`."""
    with run_mock(_Relay) as relay:
        relay.minio_port, relay.fault = minio.port, lambda _: None
        yield relay


@contextlib.contextmanager
def run_mock(handler=_Handler):
    """Answers from `.script` in order: (status, body[, headers]), "cut" or "silent". `.requests` keeps what came."""
    with _Server(("127.0.0.1", 0), handler) as mock:
        mock.script, mock.requests, mock.url = [], [], f"http://127.0.0.1:{mock.server_port}"
        threading.Thread(target=mock.serve_forever, args=(0.01,)).start()
        try:
            yield mock
        finally:
            mock.shutdown()
    assert not mock.script
    assert "wrong signature" not in [request.signer for request in mock.requests]
