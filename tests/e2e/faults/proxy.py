"""A loopback TCP proxy in front of PostgreSQL that can delay, cut and swallow what passes."""

import contextlib
import socket
import threading
import time
from urllib.parse import urlparse


class Link:
    """One proxied connection. Once `silent`, it passes nothing on, not even its end, as across a dead network."""

    def __init__(self, client, upstream):
        self.client, self.upstream = client, upstream
        self.silent = False
        self.loses_reply = False

    def cut(self):
        for side in (self.client, self.upstream):
            with contextlib.suppress(OSError):
                side.shutdown(socket.SHUT_RDWR)


class Proxy:
    """`uri` leads to the database through it. Tests set:

    - `delay`, a function that gives the seconds for which to hold each message to PostgreSQL;
    - `watch`, a function that sees each link and message to PostgreSQL before it is passed on;
    - `silent`, which makes new connections silent.
    """

    def __init__(self, uri):
        self.direct_uri, self.upstream_port = uri, urlparse(uri).port
        self.listener = socket.create_server(("127.0.0.1", 0), backlog=128)
        self.uri = uri.replace(f":{self.upstream_port}/", f":{self.listener.getsockname()[1]}/")
        self.links, self.delay, self.watch, self.silent = [], None, None, False
        self.closed = threading.Event()
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.closed.set()
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()
        self.cut()

    def cut(self):
        for link in list(self.links):
            link.cut()

    def fall_silent(self):
        self.silent = True
        for link in list(self.links):
            link.silent = True

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=(self.listener.accept()[0],), daemon=True).start()

    def _serve(self, client):
        with contextlib.suppress(OSError), client, socket.create_connection(("127.0.0.1", self.upstream_port)) as up:
            link = Link(client, up)
            self.links.append(link)
            link.silent = self.silent
            back = threading.Thread(target=self._pass, args=(link, up, client), daemon=True)
            back.start()
            self._pass(link, client, up)
            back.join()
            self.links.remove(link)

    def _pass(self, link, source, sink):
        with contextlib.suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(65536):
                if source is link.client and self.watch:
                    self.watch(link, data)
                if source is link.client and self.delay:
                    time.sleep(self.delay())
                if link.silent or (source is link.upstream and link.loses_reply):
                    break
                sink.sendall(data)
        if link.silent:
            self.closed.wait()
        link.cut()
