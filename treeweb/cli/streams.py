"""Standard output, which is UTF-8 on every system."""

import io
import sys


def write_utf8() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")


def needs_byte_order_mark() -> bool:
    """For CSV. Without it, PowerShell 5 takes `> scored.csv` for text in a DOS code page."""
    return sys.platform == "win32" and not sys.stdout.isatty()
