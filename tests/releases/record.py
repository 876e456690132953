"""Records what this release stores, for every later release to open.

    python -m tests.releases.record

Run it just before a release. The folders of released versions are never made again.
"""

import csv
import io
import json
import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path
from urllib.parse import urlsplit

from tests.analyst import Analyst, churn_csv
from tests.servers import Server, query, treeweb, wait_until
from treeweb import samples

RELEASES = Path(__file__).parent
STEPS = [
    {"step": "band", "column": "Age", "cuts": [40], "labels": ["young", "old"]},
    {"step": "merge", "column": "Region", "values": ["North", "South"], "into": "Outer"},
]
TRAINING = {
    "auto": ("churn.csv", {"target": "Left", "set_aside": 0.2}),
    "prepared": ("churn.csv", {"target": "Left", "method": "c45", "steps": STEPS}),
    "costs": ("churn.csv", {"target": "Left", "method": "cart", "costs": {"Yes": {"No": 3}}}),
    "vietnamese": ("computer-purchase.csv", {"target": "MuaMáy", "method": "threshold-id3"}),
}


def predicted(scored_csv):
    rows = csv.DictReader(io.StringIO(scored_csv.decode("utf-8-sig")))
    return "|".join(row["prediction"] for row in rows)


def path_of(response):
    return urlsplit(response.url).path


def after_job(analyst, response):
    """The page that a job leads to."""
    job_page = path_of(response)
    return wait_until(
        lambda: (page := path_of(analyst.get(job_page))).startswith("/trees") and page
    )


def do_some_work(analyst, folder):
    (folder / "churn.csv").write_bytes(b"".join(churn_csv().splitlines(keepends=True)[:601]))
    shutil.copy(samples.FOLDER / "computer-purchase.csv", folder)
    datasets = {path.name: analyst.upload(path.read_bytes()) for path in folder.glob("*.csv")}
    trees, pages = {}, []
    for name, (source, order) in TRAINING.items():
        tree = analyst.train(datasets[source], name=name, **order)
        analyst.edit(tree, analyst.revision(tree), "describe", name="Tất cả")
        (folder / f"{name}.json").write_bytes(analyst.api("GET", f"trees/{tree}/document").content)
        scored = analyst.predictions(tree, (folder / source).read_bytes())
        trees[name] = {"id": tree, "file": source, "predicted": predicted(scored)}
        pages += [f"/trees/{tree}/{page}" for page in ("", "rules/?set=short", "quality/")]

    first = f"/trees/{trees['auto']['id']}"
    revision = analyst.revision(trees["auto"]["id"])
    analyst.post(f"{first}/versions/", action="name", name="Bản đầu", revision=revision)
    after_job(analyst, analyst.post(f"{first}/quality/cross-validate/"))
    after_job(analyst, analyst.post(f"{first}/quality/compare/start/", kind="methods"))
    cases = {"file": ("cases.csv", (folder / "churn.csv").read_bytes())}
    pages += [after_job(analyst, analyst.post(f"{first}/predict/files/", files=cases))]
    pages += [f"{first}/quality/compare/", f"{first}/quality/?on=cross-validation"]

    profile = f"/datasets/{datasets['churn.csv']}/profile/"
    key = analyst.hidden_field(f"{profile}target/", "key")
    analyst.post(f"{profile}target/", column=12, key=key)
    pages += [profile, *(f"/datasets/{dataset}/" for dataset in datasets.values())]

    decision = path_of(analyst.post("/decisions/new/", example="investment"))
    pages += [decision, f"{decision}results/"]
    (folder / "decision.json").write_bytes(analyst.get(f"{decision}export/").content)

    analyst.invite("teammate")
    analyst.post(f"/account/share{first}/", person=2, role="view")
    for page in pages:
        analyst.get(page)
    return {"datasets": datasets, "trees": trees, "pages": pages}


def pack(data, folder):
    """The data folder and its backup. Nothing of the machine that made them goes along."""
    for statement in ("UPDATE jobs_job SET worker = ''", "DELETE FROM django_session", "VACUUM"):
        query(data, statement)
    treeweb("backup", folder / "backup.zip", "--data-dir", data).check_returncode()
    (data / "secret-key").unlink()
    shutil.make_archive(folder / "data-folder", "zip", data)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder, data = Path(scratch, "release"), Path(scratch, "data")
        folder.mkdir()
        with Server(data) as server:
            expected = do_some_work(Analyst(server.url, server.link), folder)
            server.stop()
        pack(data, folder)
        text = json.dumps(expected, ensure_ascii=False, indent=1)
        (folder / "expected.json").write_text(text + "\n", encoding="utf-8")
        print(shutil.copytree(folder, RELEASES / version("treeweb"), dirs_exist_ok=True))


if __name__ == "__main__":
    main()
