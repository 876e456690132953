"""The main job on a real `treeweb serve`. CI also runs this on the command from the wheel."""

import pypdf
import pytest
from playwright.sync_api import expect

from tests.servers import Server
from treeweb import samples

# A new install compiles its kernels meanwhile.
PATIENCE_MS = 200_000


@pytest.fixture
def first_visit(browser, browser_errors, tmp_path):
    with Server(tmp_path / "data") as server, browser.new_context(base_url=server.url) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on(
            "console", lambda line: line.type == "error" and browser_errors.append(line.text)
        )
        context.on("weberror", lambda failure: browser_errors.append(str(failure.error)))
        page = context.new_page()
        page.goto(server.link)
        yield page
        assert server.stop() == 0
        assert "Traceback" not in server.log


def test_from_the_sign_in_link_to_the_rule_pdf(first_visit):
    page = first_visit
    page.locator("input[type=file]").set_input_files(samples.FOLDER / "computer-purchase.csv")
    page.get_by_role("button", name="MuaMáy").click()
    page.get_by_text("Options", exact=True).click()
    page.get_by_label("Method").select_option("threshold-id3")
    page.get_by_role("button", name="Train a tree").click()
    page.locator("svg text", has_text="CôngViệc").first.wait_for()
    page.get_by_role("link", name="Rules", exact=True).click()
    with page.expect_download() as report:
        page.get_by_role("link", name="PDF report").click()
    words = " ".join(each.extract_text() for each in pypdf.PdfReader(report.value.path()).pages)
    assert "CôngViệc is SvCNTT Có" in " ".join(words.split())

    # The rest of what the package has to carry: samples, the API's reference and translations.
    page.goto("/datasets/")
    page.locator("[name=sample][value='churn.csv']").click()
    page.get_by_role("button", name="Left").wait_for()
    page.goto("/api/v1/")
    expect(page.get_by_text("/api/v1/trees/{id}/predict-file")).to_be_visible()
    vietnamese = page.request.get("/datasets/", headers={"Accept-Language": "vi"})
    assert "dữ liệu" in vietnamese.text().lower()
