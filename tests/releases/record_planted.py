"""Records a shared tree of release 0.1.0, which kept every value of its table.

TEST_COMMAND="the command of that release" python -m tests.releases.record_planted
"""

import tempfile
from pathlib import Path

from tests.analyst import Analyst
from tests.planted import TRAINING, new_cases, planted_csv
from tests.releases.record import RELEASES, after_job, pack
from tests.servers import Server

FOLDER = RELEASES / "0.1.0-planted"


def share_a_tree(owner):
    dataset = owner.upload(planted_csv())
    tree = owner.train(dataset, **TRAINING)
    (FOLDER / "tree.json").write_bytes(owner.api("GET", f"trees/{tree}/document").content)
    owner.post(f"/trees/{tree}/versions/", action="name", name="First", revision=1)
    revision = owner.edit(tree, 1, "describe", name="All")
    revision = owner.edit(tree, revision, "prune")
    owner.edit(tree, revision, "undo")
    owner.get(f"/trees/{tree}/rules/?set=short")
    after_job(owner, owner.post(f"/trees/{tree}/quality/cross-validate/"))

    viewer = owner.invite("teammate")
    owner.post(f"/account/share/trees/{tree}/", person=2, role="view")
    cases = {"file": ("cases.csv", new_cases())}
    after_job(viewer, viewer.post(f"/trees/{tree}/predict/files/", files=cases))


def main():
    FOLDER.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch)
        with Server(data) as server:
            share_a_tree(Analyst(server.url, server.link))
            server.stop()
        pack(data, FOLDER)


if __name__ == "__main__":
    main()
