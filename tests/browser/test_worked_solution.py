import pytest
from pypdf import PdfReader

from tests.trees import stored_tree


@pytest.mark.parametrize(
    ("file", "target", "method", "figures"),
    [
        ("computer-purchase.csv", "MuaMáy", "threshold-id3", ["0.9403", "0.2467", "0.1022"]),
        ("transport.csv", "Đi xe", "id3", ["1.5850", "0.7094", "0.6175", "0.6995", "0.1710"]),
    ],
)
def test_a_textbook_tree_has_a_worked_solution(page, owner, file, target, method, figures):
    page.goto(stored_tree(owner, file, target, method=method).get_absolute_url())
    page.get_by_role("button", name="Export", exact=True).click()
    with page.expect_download() as waiting:
        page.get_by_text("Worked solution").click()
    text = "".join(each.extract_text() for each in PdfReader(waiting.value.path()).pages)
    assert [figure for figure in figures if figure not in text] == []
