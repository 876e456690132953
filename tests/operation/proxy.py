"""nginx on loopback, ending HTTPS with the configuration that the deployment guide gives."""

import re
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.servers import wait_until

GUIDE = Path(__file__).parents[2] / "docs" / "deployment.md"
HOST = "127.0.0.1"
CONFIGURATION = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    upstream web { %(servers)s }
    server {
        listen %(address)s ssl;
        ssl_certificate certificate.pem;
        ssl_certificate_key key.pem;
        %(location)s
    }
}
"""


def free_ports(count):
    with ExitStack() as held:
        listeners = [held.enter_context(socket.create_server((HOST, 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in listeners]


@contextmanager
def nginx(folder, port, web_ports):
    """Requests go to the web processes in turn. Gives the certificate for clients to trust."""
    folder.mkdir()
    certify = "openssl req -x509 -newkey rsa:2048 -noenc -keyout key.pem -out certificate.pem"
    certify += f" -subj /CN=TreeWeb -addext subjectAltName=IP:{HOST}"
    subprocess.run(certify.split(), cwd=folder, check=True, capture_output=True)
    location = re.search(r"```nginx\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.DOTALL)[1]
    parts = {
        "address": f"{HOST}:{port}",
        "servers": " ".join(f"server {HOST}:{each};" for each in web_ports),
        "location": re.sub(r"proxy_pass .*;", "proxy_pass http://web;", location),
    }
    (folder / "nginx.conf").write_text(CONFIGURATION % parts)

    with subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as server:
        try:
            wait_until(lambda: (folder / "nginx.pid").exists() or server.poll() is not None)
            assert server.poll() is None
            yield str(folder / "certificate.pem")
        finally:
            server.kill()
