"""A TCP proxy on loopback that can delay, lose or cut its traffic, in front of a server that the test started."""

import queue
import socket
import socketserver
import threading
import time
from contextlib import contextmanager, suppress
from urllib.parse import urlparse


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        proxy = self.server
        with suppress(OSError), socket.create_connection(("127.0.0.1", proxy.port_behind)) as behind:
            proxy.sockets |= {self.request, behind}
            if not proxy.is_cut:
                threading.Thread(target=self.copy, args=(behind, self.request, "answers"), daemon=True).start()
                self.copy(self.request, behind, "requests")

    def copy(self, source, target, direction):
        under_way = queue.SimpleQueue()
        deliverer = threading.Thread(target=_deliver, args=(under_way, target), daemon=True)
        deliverer.start()
        with suppress(OSError):
            while data := source.recv(2**16):
                if self.server.losing != direction:
                    delay = self.server.delay if direction == "answers" else 0
                    under_way.put((time.monotonic() + delay, data))
        under_way.put(None)
        deliverer.join()


def _deliver(under_way, target):
    with suppress(OSError):
        for due, data in iter(under_way.get, None):
            time.sleep(max(due - time.monotonic(), 0))
            target.sendall(data)
    _close(target)


def _close(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


class Proxy(socketserver.ThreadingTCPServer):
    daemon_threads, request_queue_size = True, 128
    delay = 0
    """How many seconds each answer takes."""

    def __init__(self, url):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.url, self.sockets = f"http://127.0.0.1:{self.server_address[1]}", set()
        self.mend(url)

    def lose(self, direction):
        """The connections stay open, and their "requests" or their "answers" vanish."""
        self.losing = direction

    def cut(self):
        self.is_cut = True
        while self.sockets:
            _close(self.sockets.pop())

    def mend(self, url):
        self.port_behind, self.losing, self.is_cut = urlparse(url).port, None, False


@contextmanager
def proxy_to(url):
    with Proxy(url) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.cut()
            proxy.shutdown()
