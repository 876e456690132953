import socket
import stat
from contextlib import suppress

import psutil
import requests

from tests.analyst import Analyst
from tests.servers import IS_WINDOWS, Server, wait_until


def test_first_start_keeps_its_data_private_and_its_workers_end_with_it(tmp_path):
    with Server(tmp_path / "data") as server:
        assert server.url.startswith("http://127.0.0.1:")
        assert "/account/sign-in/" in Analyst(server.url).get("/datasets/").url
        analyst = Analyst(server.url, server.link)
        assert "Traceback" not in analyst.session.get(f"{server.url}/nowhere/").text
        analyst.upload(b"a,b\n1,x\n2,y\n")
        children = psutil.Process(server.pid).children(recursive=True)
        assert children
        server.kill(alone=True)
        wait_until(lambda: not any(map(is_alive, children)))
    # Windows has no such bits: its data folder is private as a part of the user's profile.
    for path in () if IS_WINDOWS else (tmp_path / "data").rglob("*"):
        assert not path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO), path


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


def test_behind_an_https_proxy_cookies_are_secure_and_hosts_are_checked(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with Server(tmp_path, "--no-worker", port=port, TREEWEB_URL="https://trees.test") as server:

        def through_proxy(path, host="trees.test", scheme="https"):
            headers = {"Host": host, "X-Forwarded-Proto": scheme, "X-Forwarded-For": "127.0.0.9"}
            url = f"http://127.0.0.1:{port}{path}"
            return Analyst(url).session.get(url, headers=headers, allow_redirects=False)

        signed_in = through_proxy(server.link)
        assert {cookie.name: cookie.secure for cookie in signed_in.cookies} == {
            "treeweb_session": True,
            "treeweb_csrf": True,
        }
        assert "max-age" in signed_in.headers["Strict-Transport-Security"]
        assert through_proxy("/jobs/", scheme="http").headers["Location"].startswith("https://")
        assert through_proxy("/account/sign-in/", host="other.test").status_code == 400
        assert "GET /account/link/ 302" in server.log and "from=127.0.0.9" in server.log


def test_an_upload_past_the_limit_is_refused_and_the_server_goes_on(tmp_path):
    with Server(tmp_path, "--no-worker", TREEWEB_MAX_UPLOAD_MB=1) as server:
        analyst = Analyst(server.url, server.link)
        headers = {"Authorization": f"Bearer {analyst.token}"}
        url = f"{server.url}/api/v1/datasets"
        just_past = analyst.session.post(url, headers=headers, files={"file": b"1\n" * 600_000})
        assert "limit of 1 MiB" in just_past.json()["detail"]

        # Far past it, the answer comes before the body is sent.
        huge = requests.Request("POST", url, headers=headers).prepare()
        huge.headers["Content-Length"] = str(50 * 2**30)
        assert analyst.session.send(huge).status_code == 413
        assert analyst.api("GET", "datasets").json()["count"] == 0
        assert not list(tmp_path.glob("files/*/*"))
