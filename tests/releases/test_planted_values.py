"""Release 0.1.0 kept every value of a table in its trees. See record_planted.py."""

import io
import json
import zlib
from types import SimpleNamespace

from tests.analyst import PASSWORD, Analyst
from tests.planted import PLANTED
from tests.releases.record_planted import FOLDER
from tests.servers import Server, query
from tests.site.routes import ROUTES, VIEW
from tests.site.test_access import readable
from treeweb.cli import main


def test_an_old_file_loses_its_values_when_it_is_read(capsys):
    assert len(PLANTED.findall((FOLDER / "tree.json").read_text())) > 400
    assert main(["rules", str(FOLDER / "tree.json"), "--format", "json"]) == 0
    exported = capsys.readouterr().out
    assert not PLANTED.search(exported)
    assert [rule["sentence"] for rule in json.loads(exported)["rules"]] == [
        "If Age < 30, then Buys is No",
        "If Age ≥ 30 and Size is not S, then Buys is Yes",
        "If Age ≥ 30 and Size is S, then Buys is No",
    ]


def test_a_viewer_finds_none_after_the_upgrade(installation_from, tmp_path):
    settings = installation_from(FOLDER)
    routes = [r for r in ROUTES if r.method == "GET" and r.needs == {"tree": VIEW}]
    paths = [route.path.format(tree=SimpleNamespace(pk=1)) for route in routes]
    # Only a refreshed tree has a change.
    paths.remove("/api/v1/trees/1/change")
    with Server(tmp_path, **settings) as server:
        viewer = Analyst(server.url)
        viewer.get("/account/sign-in/")
        viewer.post("/account/sign-in/", username="teammate", password=PASSWORD)
        viewer.make_token()
        headers = {"Authorization": f"Bearer {viewer.token}"}
        for path in (*paths, "/trees/1/predict/files/1/"):
            content = viewer.send("GET", path, headers=headers).content
            assert not PLANTED.search(readable(io.BytesIO(content))), path
        # What was kept beside the tree is still taken to be about it.
        assert (
            "Tested by cross-validation" in viewer.get("/trees/1/quality/?on=cross-validation").text
        )
        assert "Otherwise" in viewer.get("/trees/1/rules/export/?format=text&set=short").text

    history = query(tmp_path, "SELECT packed FROM history_snapshot", **settings)
    assert len(history) == 3
    assert not any(PLANTED.search(zlib.decompress(packed).decode()) for packed in history)
