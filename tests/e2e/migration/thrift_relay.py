"""A metastore that misbehaves: it passes Thrift calls on to a real one, but for those that a test answers itself."""

import contextlib
import socketserver
import threading

from hive_metastore import ThriftHiveMetastore
from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.transport import TSocket, TTransport


class _Forwarder:
    def __init__(self, client, answers):
        self.client, self.answers = client, answers

    def __getattr__(self, method):
        real, answer = getattr(self.client, method), self.answers.get(method)
        return (lambda *arguments: answer(real, *arguments)) if answer else real


class ThriftRelay(socketserver.ThreadingTCPServer):
    """answers[method](real, *arguments) stands in for a method. `server` may be changed between connections."""

    def __init__(self, server):
        super().__init__(("127.0.0.1", 0), None)
        self.server, self.answers, self.uri = server, {}, f"thrift://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.02,)).start()

    def finish_request(self, request, _):
        link = TSocket.TSocket()
        link.setHandle(request)
        protocol = TBinaryProtocol(TTransport.TBufferedTransport(link))
        with self.server.client() as client, contextlib.suppress(TTransport.TTransportException):
            processor = ThriftHiveMetastore.Processor(_Forwarder(client, self.answers))
            while True:
                processor.process(protocol, protocol)

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
