"""The default server is killed while it receives, reads, trains and saves edits."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import requests

from tests.analyst import Analyst, churn_csv, send_half_an_upload
from tests.servers import Server, query, wait_until


def keep_editing(analyst, tree, acknowledged):
    revision = analyst.revision(tree)
    with suppress(requests.RequestException):
        for number in count():
            revision = analyst.edit(tree, revision, "describe", name=number)
            acknowledged.append(number)


def test_every_acknowledged_change_survives_a_kill(tmp_path):
    large = churn_csv(100)
    acknowledged = []
    with ThreadPoolExecutor() as pool, Server(tmp_path) as server:
        analyst = Analyst(server.url, server.link)
        tree = analyst.train(analyst.upload(churn_csv()), max_depth=2)
        dataset = analyst.upload(large)
        editing = pool.submit(keep_editing, analyst, tree, acknowledged)
        wait_until(lambda: len(acknowledged) > 3 or editing.done())
        with send_half_an_upload(analyst):
            reading = analyst.start_upload(large)
            training = analyst.start_training(dataset)
            running = "SELECT id FROM jobs_job WHERE state = 'running'"
            wait_until(lambda: training.replace("-", "") in query(tmp_path, running))
            second_reading = analyst.start_upload(large)
            server.kill()
        editing.result()
    assert len(query(tmp_path, "SELECT id FROM jobs_job WHERE finished IS NULL")) >= 2

    with Server(tmp_path) as server:
        # The same session and token go on working.
        analyst.url = server.url
        assert int(analyst.document(tree)["nodes"][0]["name"]) - acknowledged[-1] in (0, 1)
        for job in (reading, second_reading):
            uploaded = analyst.result_of(job)["dataset"]
            assert analyst.api("GET", f"datasets/{uploaded}").json()["rows"] == 400_000
        assert analyst.revision(analyst.result_of(training)["tree"]) >= 0
        counts = [analyst.api("GET", kind).json()["count"] for kind in ("datasets", "trees")]
        assert counts == [4, 2]
        assert server.stop() == 0
        assert "Traceback" not in server.log
    assert query(tmp_path, "PRAGMA integrity_check") == ["ok"]
