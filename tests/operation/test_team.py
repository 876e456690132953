"""Two web processes and two workers that share nothing but PostgreSQL and S3."""

from contextlib import ExitStack

import psycopg
import pytest

from tests.analyst import Analyst, churn_csv
from tests.servers import Process, Server, treeweb, wait_until

pytestmark = pytest.mark.services


def test_a_job_whose_worker_is_killed_completes_exactly_once(new_installation, s3, tmp_path):
    team = new_installation()
    with ExitStack() as stack:
        # Started together on an empty database, so they also race to migrate it.
        workers = [
            stack.enter_context(Process("worker", "--data-dir", tmp_path / name, **team))
            for name in ("worker-1", "worker-2")
        ]
        first, second = (
            stack.enter_context(Server(tmp_path / name, "--no-worker", **team))
            for name in ("web-1", "web-2")
        )
        database = stack.enter_context(psycopg.connect(team["DATABASE_URL"], autocommit=True))
        analyst = Analyst(first.url, first.link)
        wait_until(lambda: analyst.get("/health/").json()["workers"] == 2)
        dataset = analyst.upload(churn_csv())
        analyst.url = second.url

        # The lock holds the job at the worst moment: trained, and half way through its commit.
        with database.transaction():
            database.execute("LOCK trees_storedtree IN EXCLUSIVE MODE")
            job = analyst.start_training(dataset)
            held = "SELECT 1 FROM pg_locks WHERE relation = 'trees_storedtree'::regclass"
            held += " AND NOT granted"
            wait_until(lambda: database.execute(held).fetchone())
            [name] = database.execute("SELECT worker FROM jobs_job WHERE id = %s", [job]).fetchone()
            [victim] = [worker for worker in workers if f":{worker.pid}:" in name]
            victim.kill()

        tree = analyst.result_of(job)["tree"]
        assert database.execute("SELECT id FROM trees_storedtree").fetchall() == [(tree,)]
        attempts = database.execute("SELECT attempt FROM jobs_job WHERE id = %s", [job])
        assert attempts.fetchone() == (2,)

        revision = analyst.edit(tree, analyst.revision(tree), "prune")
        analyst.url = first.url
        assert (analyst.revision(tree), len(analyst.document(tree)["nodes"])) == (revision, 1)
        assert analyst.predictions(tree, churn_csv()).count(b"\n") == 4001
        assert analyst.get(f"/datasets/{dataset}/original/").content == churn_csv()
        assert not list(tmp_path.glob("*/files/*")) + list(tmp_path.glob("*/*.sqlite3"))

        stored = s3.Bucket(team["TREEWEB_S3_BUCKET"]).objects
        assert len(list(stored.all())) == 3
        analyst.api("DELETE", f"datasets/{dataset}")
        analyst.api("DELETE", f"trees/{tree}")
        assert list(stored.all()) == []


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
