"""Two web processes behind nginx and two workers, which share nothing but PostgreSQL and S3."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from threading import Barrier

import psycopg
import pytest

from tests.analyst import PASSWORD, Analyst, churn_csv
from tests.operation.proxy import HOST, free_ports, nginx
from tests.servers import Process, Server, treeweb, wait_until

pytestmark = pytest.mark.services


class Team:
    def __init__(self, stack, folder, settings):
        port, *web_ports = free_ports(3)
        self.url = f"https://{HOST}:{port}"
        self.settings = settings = settings | {"TREEWEB_URL": self.url}
        # Started together on an empty database, so they also race to migrate it.
        self.workers = [
            stack.enter_context(Process("worker", "--data-dir", folder / name, **settings))
            for name in ("worker-1", "worker-2")
        ]
        self.servers = [
            stack.enter_context(
                Server(folder / f"web-{each}", "--no-worker", port=each, **settings)
            )
            for each in web_ports
        ]
        self.certificate = stack.enter_context(nginx(folder / "nginx", port, web_ports))
        self.database = stack.enter_context(
            psycopg.connect(settings["DATABASE_URL"], autocommit=True)
        )
        self.owner = Analyst(self.url, self.servers[0].link, self.certificate)
        wait_until(lambda: self.owner.get("/health/").json()["workers"] == 2)

    def rows(self, statement, *values):
        return self.database.execute(statement, values).fetchall()

    def sign_in(self, username, password=PASSWORD):
        visitor = Analyst(self.url, certificate=self.certificate)
        visitor.get("/account/sign-in/")
        return visitor, visitor.post("/account/sign-in/", username=username, password=password)

    def change(self, username, change):
        [(person,)] = self.rows("SELECT id FROM accounts_user WHERE username = %s", username)
        return self.owner.post(f"/account/people/{person}/{change}/")


@pytest.fixture
def team(new_installation, tmp_path):
    with ExitStack() as stack:
        team = Team(stack, tmp_path, new_installation())
        yield team
        for process in (*team.servers, *team.workers):
            assert "Traceback" not in process.log, process.log
        assert all(" GET /" in server.log for server in team.servers)


def is_signed_in(analyst):
    """Asked twice, so that each web process answers."""
    [answer] = {"/account/sign-in/" not in analyst.get("/jobs/").url for _ in range(2)}
    return answer


def token_works(analyst):
    [status] = {analyst.api("GET", "trees", may_fail=True).status_code for _ in range(2)}
    return status == 200


def at_once(*actions):
    start = Barrier(len(actions))
    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(lambda action: (start.wait(), action())[1], actions))


def test_signing_in_and_out_holds_on_every_web_process(team):
    team.owner.invite("mai")
    mai, _page = team.sign_in("Mai")
    assert is_signed_in(mai) and all(cookie.secure for cookie in mai.session.cookies)
    cookies = mai.session.cookies.copy()
    mai.post("/account/sign-out/")
    mai.session.cookies = cookies
    assert not is_signed_in(mai)

    for _ in range(5):
        assert "do not match" in team.sign_in("mai", "mistyped")[1].text
    mai, page = team.sign_in("mai")
    assert "Too many wrong passwords" in page.text and not is_signed_in(mai)


def test_switching_off_ends_sessions_tokens_and_links_for_good(team):
    mai = team.owner.invite("mai")
    invitation = team.owner.invitation("lan")
    assert is_signed_in(mai) and token_works(mai)
    for change in ("deactivate", "activate"):
        for name in ("mai", "lan"):
            team.change(name, change)
        assert not is_signed_in(mai) and not token_works(mai)
        page = Analyst(team.url, certificate=team.certificate).send("GET", invitation, True)
        assert "new_password1" not in page.text
        assert is_signed_in(team.sign_in("mai")[0]) == (change == "activate")


def test_of_racing_edits_one_is_saved_and_a_deletion_breaks_none(team):
    owner = team.owner
    dataset = owner.upload(churn_csv())
    tree = owner.train(dataset, max_depth=2, aim="classes")

    def edits(revision):
        """Each from its own tab, which shows this revision."""
        form = {"fragment": True, "may_fail": True, "revision": revision, "node": 0}
        address = f"/trees/{tree}/edit/"
        return [
            partial(owner.post, address, action="describe", name=f"{revision}-{tab}", **form)
            for tab in range(6)
        ]

    for _ in range(3):
        revision = owner.revision(tree)
        statuses = [answer.status_code for answer in at_once(*edits(revision))]
        assert sorted(statuses) == [200, 409, 409, 409, 409, 409]
        assert owner.document(tree)["nodes"][0]["name"] == f"{revision}-{statuses.index(200)}"
        assert owner.revision(tree) == revision + 1

    duplicate = partial(owner.post, f"/trees/{tree}/duplicate/", may_fail=True)
    shorten = partial(owner.send, "GET", f"/trees/{tree}/rules/?set=short", may_fail=True)
    for doomed in (f"datasets/{dataset}", f"trees/{tree}"):
        delete = partial(owner.api, "DELETE", doomed)
        answers = at_once(delete, duplicate, shorten, *edits(owner.revision(tree)))
        assert max(answer.status_code for answer in answers) < 500
    assert team.rows("SELECT id FROM history_snapshot WHERE object_id = %s", tree) == []


def test_a_job_whose_worker_is_killed_completes_exactly_once(team, s3, tmp_path):
    analyst = team.owner
    dataset = analyst.upload(churn_csv())

    # The lock holds the job at the worst moment: trained, and half way through its commit.
    with team.database.transaction():
        team.database.execute("LOCK trees_storedtree IN EXCLUSIVE MODE")
        job = analyst.start_training(dataset)
        held = "SELECT 1 FROM pg_locks WHERE relation = 'trees_storedtree'::regclass"
        wait_until(lambda: team.rows(f"{held} AND NOT granted"))
        [(name,)] = team.rows("SELECT worker FROM jobs_job WHERE id = %s", job)
        [victim] = [worker for worker in team.workers if f":{worker.pid}:" in name]
        victim.kill()

    tree = analyst.result_of(job)["tree"]
    assert team.rows("SELECT id FROM trees_storedtree") == [(tree,)]
    assert team.rows("SELECT attempt FROM jobs_job WHERE id = %s", job) == [(2,)]

    revision = analyst.edit(tree, analyst.revision(tree), "prune")
    assert (analyst.revision(tree), len(analyst.document(tree)["nodes"])) == (revision, 1)
    assert analyst.predictions(tree, churn_csv()).count(b"\n") == 4001
    assert analyst.get(f"/datasets/{dataset}/original/").content == churn_csv()
    assert not list(tmp_path.glob("*/files/*")) + list(tmp_path.glob("*/*.sqlite3"))

    stored = s3.Bucket(team.settings["TREEWEB_S3_BUCKET"]).objects
    assert len(list(stored.all())) == 3
    analyst.api("DELETE", f"datasets/{dataset}")
    analyst.api("DELETE", f"trees/{tree}")
    assert list(stored.all()) == []


def test_a_table_that_the_bucket_lost_is_rebuilt(team, s3):
    dataset = team.owner.upload(churn_csv())
    [(name,)] = team.rows("SELECT parquet FROM datasets_datasetversion")
    s3.Object(team.settings["TREEWEB_S3_BUCKET"], f"treeweb/{name}").delete()
    assert "The table as it was read" in team.owner.get(f"/datasets/{dataset}/").text


def test_a_backup_carries_a_laptop_to_a_team_server_and_back(new_installation, tmp_path):
    with Server(tmp_path / "laptop") as server:
        analyst = Analyst(server.url, server.link)
        dataset = analyst.upload(churn_csv())
        tree = analyst.train(dataset)
        expected = analyst.predictions(tree, churn_csv())
    source = {"TREEWEB_DATA_DIR": tmp_path / "laptop"}
    for place, settings in (("team", new_installation()), ("home", {})):
        target = settings | {"TREEWEB_DATA_DIR": tmp_path / place}
        for command, where in (("backup", source), ("restore", target)):
            ended = treeweb(command, tmp_path / f"{place}.zip", **where)
            assert (ended.returncode, ended.stderr) == (0, "")
        with Server(tmp_path / place, **settings) as server:
            # The old token came along.
            analyst.url = server.url
            assert analyst.predictions(tree, churn_csv()) == expected
            assert analyst.train(dataset, max_depth=1) > tree
        source = target


def test_a_server_that_is_still_given_a_redis_address_runs_jobs(new_installation, tmp_path):
    team = new_installation() | {"REDIS_URL": f"unix://{tmp_path}/no-redis.sock"}
    with Server(tmp_path, **team) as server:
        analyst = Analyst(server.url, server.link)
        assert analyst.upload(churn_csv()) == 1
        health = analyst.get("/health/").json()
        assert (health["status"], health["queue"]) == ("ok", True)
