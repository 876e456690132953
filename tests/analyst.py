"""Someone using a real server over HTTP, through its pages' forms and its API."""

import re
import socket
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter, Retry

from tests.servers import wait_until
from treeweb import samples

PASSWORD = "a longer phrase"


def churn_csv(copies=1):
    header, _, rows = (samples.FOLDER / "churn.csv").read_bytes().partition(b"\n")
    return header + b"\n" + rows * copies


class Analyst:
    def __init__(self, url, link=None, certificate=True):
        self.url = url
        self.session = requests.Session()
        self.session.trust_env = False
        self.session.verify = certificate
        # Just after an install, the server asks us to wait for its engine.
        patience = Retry(total=100, connect=0, read=False, allowed_methods=None)
        self.session.mount(f"{urlsplit(url).scheme}://", HTTPAdapter(max_retries=patience))
        self.token = None
        if link:
            self.get(link)
            self.make_token()

    def send(self, method, path, may_fail=False, **options):
        response = self.session.request(method, self.url + path, timeout=240, **options)
        assert response.ok or may_fail, (
            f"{method} {path}: {response.status_code} {response.text[-500:]}"
        )
        return response

    def get(self, path, **query):
        return self.send("GET", path, params=query)

    def post(self, path, fragment=False, files=None, may_fail=False, **form):
        headers = {"X-CSRFToken": self.session.cookies["treeweb_csrf"], "Origin": self.url}
        headers |= {"HX-Request": "true"} if fragment else {}
        return self.send("POST", path, may_fail, data=form, files=files, headers=headers)

    def hidden_field(self, path, name):
        return re.search(rf'name="{name}" value="([^"]*)"', self.get(path).text)[1]

    def api(self, method, path, **options):
        headers = {"Authorization": f"Bearer {self.token}"}
        return self.send(method, f"/api/v1/{path}", headers=headers, **options)

    def make_token(self):
        self.token = _secret(self.post("/account/tokens/", name="script"))

    def invitation(self, username):
        link = _secret(self.post("/account/people/", username=username))
        return link[link.index("/account/") :]

    def invite(self, username):
        invited = Analyst(self.url, certificate=self.session.verify)
        form = invited.get(self.invitation(username)).url.removeprefix(self.url)
        invited.post(form, new_password1=PASSWORD, new_password2=PASSWORD)
        invited.make_token()
        return invited

    def start_upload(self, content):
        return self.api("POST", "datasets", files={"file": ("rows.csv", content)}).json()["id"]

    def start_training(self, dataset, target="Left", **order):
        order |= {"dataset": dataset, "target": target}
        return self.api("POST", "trees", json=order).json()["id"]

    def job(self, job_id):
        return self.api("GET", f"jobs/{job_id}").json()

    def result_of(self, job_id):
        wait_until(lambda: self.job(job_id)["state"] not in ("queued", "running"))
        job = self.job(job_id)
        assert job["state"] == "done", job
        return job["result"]

    def upload(self, content):
        return self.result_of(self.start_upload(content))["dataset"]

    def train(self, dataset, **order):
        return self.result_of(self.start_training(dataset, **order))["tree"]

    def document(self, tree):
        return self.api("GET", f"trees/{tree}/document").json()

    def predictions(self, tree, content):
        files = {"file": ("new.csv", content)}
        job = self.api("POST", f"trees/{tree}/predict-file", files=files).json()["id"]
        self.result_of(job)
        return self.api("GET", f"jobs/{job}/download").content

    def revision(self, tree):
        return revision_in(self.get(f"/trees/{tree}/"))

    def edit(self, tree, revision, action, node=0, **fields):
        """Gives the revision after the edit."""
        form = {"revision": revision, "action": action, "node": node, **fields}
        return revision_in(self.post(f"/trees/{tree}/edit/", fragment=True, **form))


def send_half_an_upload(analyst):
    request = requests.Request(
        "POST",
        f"{analyst.url}/api/v1/datasets",
        headers={"Authorization": f"Bearer {analyst.token}", "Host": "localhost"},
        files={"file": ("cut.csv", churn_csv(10))},
    ).prepare()
    head = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
    connection = socket.create_connection(("127.0.0.1", int(analyst.url.rpartition(":")[2])))
    connection.sendall(f"POST {request.path_url} HTTP/1.1\r\n{head}\r\n".encode())
    connection.sendall(request.body[: len(request.body) // 2])
    return connection


def revision_in(response):
    return int(re.search(r'id="revision"[^>]* value="(\d+)"', response.text)[1])


def _secret(response):
    return re.search(r'id="secret" value="([^"]+)"', response.text)[1]
