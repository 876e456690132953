import zipfile

import numpy as np
import pandas as pd
import pyreadstat
from django.urls import reverse
from playwright.sync_api import expect

from apps.datasets.models import Dataset
from tests.trees import stored_tree


def test_a_zipped_spss_file_is_read_with_its_labels_and_scored(page, owner, tmp_path):
    often = np.arange(200) % 4 + 1.0
    pyreadstat.write_sav(
        pd.DataFrame({"q1": often, "buys": (often > 2) * 1.0}),
        survey := tmp_path / "survey.sav",
        column_labels={"q1": "How often do you <b>shop</b> here?"},
        variable_value_labels={
            "q1": {1: "Never", 2: "Seldom", 3: "Often", 4: "Always"},
            "buys": {0: "No", 1: "Yes"},
        },
        variable_measure={"q1": "ordinal"},
    )
    with zipfile.ZipFile(packed := tmp_path / "survey.zip", "w") as archive:
        archive.write(survey, survey.name)

    page.goto(reverse("datasets:list"))
    page.set_input_files("[type=file]", packed)
    page.get_by_role("link", name="Data", exact=True).click()
    expect(page.locator(".column-label")).to_have_text("How often do you <b>shop</b> here?")
    expect(page.locator(".data-table").first.locator("tbody tr").nth(1).locator("td")).to_have_text(
        ["Seldom", "No"]
    )

    stored = stored_tree(owner, Dataset.objects.get(), "buys", ["q1"], method="cart")
    assert stored.tree.root.split.groups == (("Never", "Seldom"), ("Often", "Always"))
    page.goto(reverse("scoring:predict", args=[stored.pk]))
    page.set_input_files("[type=file]", survey)
    expect(page.get_by_text("200 rows scored.")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    scored = pd.read_csv(download.value.path())
    assert scored["q1"][:2].tolist() == ["Never", "Seldom"]
    assert scored["prediction"].tolist() == ["No", "No", "Yes", "Yes"] * 50
