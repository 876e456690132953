"""A request's body waits in a temporary file, which must not keep a full disk full.

Left to itself, waitress drops the connection when that file cannot grow, and does not close the
file of a request that never ends.
"""

import io
from contextlib import suppress
from typing import IO, Any

from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser


class _LostBody(io.RawIOBase):
    """Passes the failure on to whoever reads the body, who can explain it to the user."""

    def __init__(self, error: OSError) -> None:
        self._error = error

    def read(self, size: int = -1) -> bytes:
        raise self._error


class _Spool(OverflowableBuffer):
    """After a failure it discards the rest, because a browser reads no answer until all is sent."""

    _lost: _LostBody | None = None
    _received = 0

    def __len__(self) -> int:
        return self._received

    def append(self, data: bytes) -> None:
        self._received += len(data)
        if self._lost is None:
            try:
                super().append(data)
            except OSError as error:
                self._lost = _LostBody(OSError(error.errno, error.strerror))
                self.close()

    def getfile(self) -> IO[bytes] | _LostBody:
        return self._lost or super().getfile()

    def close(self) -> None:
        # Closing tries the failed write again, and closes the file all the same.
        with suppress(OSError):
            super().close()


class _Parser(HTTPRequestParser):
    def parse_header(self, header: bytes) -> None:
        super().parse_header(header)
        if self.body_rcv is not None:
            self.body_rcv.buf = _Spool(self.adj.inbuf_overflow)


class Channel(HTTPChannel):
    parser_class = _Parser
    request: Any

    def handle_close(self) -> None:
        if self.request is not None:
            self.request.close()
        super().handle_close()
