"""`treeweb serve`: the web server and a worker, with no set-up."""

import argparse
import socket
import tempfile
import threading
import webbrowser
from contextlib import suppress
from contextvars import copy_context
from typing import Any

import waitress
from django.conf import settings

from apps.jobs.compilers import start_compiling
from treeweb import startup
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import gettext as _
from treeweb.environment import LOOPBACK
from treeweb.web import spooling
from treeweb.web.unavailable import PREPARING

USUAL_PORTS = range(8000, 8020)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help=_("address to listen on"))
    parser.add_argument("--port", type=int, help=_("port; otherwise the first free from 8000"))
    startup.add_data_dir_argument(parser)
    parser.add_argument("--no-browser", action="store_true", help=_("do not open the browser"))
    parser.add_argument(
        "--no-worker", action="store_true", help=_("leave jobs to separate worker commands")
    )


def run(options: argparse.Namespace) -> None:
    compiled = start_compiling()
    startup.start_django(options.data_dir)
    from apps.jobs.worker import Supervisor

    listener = _listen(options.host, options.port)
    startup.migrate()
    startup.stop_on_terminate()
    supervisor = Supervisor(settings.JOB_SLOTS, compiled)
    worker = threading.Thread(target=supervisor.run, name="worker", daemon=True)
    if not options.no_worker:
        worker.start()
    try:
        with suppress(KeyboardInterrupt):
            server = _web_server(listener)
            _announce(listener, open_browser=not options.no_browser)
            # In a copy of the context, which holds the language.
            warm_up = [_warm_up, compiled]
            threading.Thread(target=copy_context().run, args=warm_up, daemon=True).start()
            server.run()
    finally:
        supervisor.stopping.set()
        if worker.is_alive():
            worker.join()


def _listen(host: str, port: int | None) -> socket.socket:
    if host not in LOOPBACK and not settings.PUBLIC_URL:
        raise InputError(
            "To listen on %(host)s, set TREEWEB_URL to the address that people will type, such as "
            "https://trees.example.org, or http://localhost:8000 for a container.",
            host=host,
        )
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # A proxy expects one port; on a laptop any free one will do.
    ports = [port] if port is not None else USUAL_PORTS[: 1 if settings.PUBLIC_URL else None]
    for candidate in ports:
        try:
            return socket.create_server((host, candidate), family=family, backlog=1024)
        except OSError as error:
            cause = (error.strerror or str(error)).partition(" (while attempting")[0]
        except OverflowError as error:
            cause = str(error)
    raise InputError(
        "Cannot listen on %(address)s (%(cause)s). Choose another --port or --host.",
        address=f"{host}:{ports[0]}",
        cause=cause,
    )


def _web_server(listener: socket.socket) -> Any:
    from treeweb.wsgi import application

    # An upload waits in a temporary file, and the system's folder for those may be in memory.
    tempfile.tempdir = str(settings.SCRATCH_DIR)
    behind_proxy = {
        "url_scheme": "https",
        "trusted_proxy": settings.TRUSTED_PROXY,
        "trusted_proxy_headers": {"x-forwarded-for", "x-forwarded-proto"},
    }
    server = waitress.create_server(
        application,
        sockets=[listener],
        threads=settings.WEB_THREADS,
        connection_limit=400,
        max_request_body_size=settings.MAX_UPLOAD_BYTES + 2**20,
        recv_bytes=2**20,
        ident="TreeWeb",
        **(behind_proxy if settings.PUBLIC_URL.startswith("https:") else {}),
    )
    server.channel_class = spooling.Channel
    return server


def _announce(listener: socket.socket, open_browser: bool) -> None:
    from apps.accounts.links import first_administrator, sign_in_link

    host, port = listener.getsockname()[:2]
    url = settings.PUBLIC_URL or f"http://{f'[{host}]' if ':' in host else host}:{port}"
    print(_("TreeWeb is running. Stop it with Ctrl+C."))
    print(_("Data folder: %(folder)s") % {"folder": settings.DATA_DIR})
    administrator = first_administrator()
    # A team's server prints into a log that others read.
    if settings.PUBLIC_URL and administrator.has_usable_password():
        print(url, flush=True)
        return
    link = sign_in_link(administrator, url)
    print(_("Sign in with this link, which works for an hour:"), link, sep="\n  ", flush=True)
    if open_browser and not settings.PUBLIC_URL:
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()


def _warm_up(compiled: threading.Event) -> None:
    from apps.jobs.warm_up import DRAWING, load_kernels, warm_up

    def have_compiled() -> None:
        print(PREPARING, flush=True)
        warm_up(*DRAWING)
        compiled.wait()
        print(_("The engine is ready."), flush=True)

    load_kernels(have_compiled)
    warm_up(*DRAWING)
