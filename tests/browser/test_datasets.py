from datetime import date

from playwright.sync_api import expect

from tests.datasets import make_dataset

DROP = """text => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], "sales.csv"));
  const drop = new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true});
  document.body.dispatchEvent(drop);
}"""
PASTE = """text => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  document.body.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true}));
}"""


def test_a_dropped_file_goes_on_by_itself_and_its_question_is_answered(page):
    page.goto("/")
    page.evaluate(DROP, "Report\n\nday,size,bought\n03/04/2025,1,Yes\n05/06/2025,2,No\n")
    page.get_by_role("button", name="April 3, 2025").click()
    expect(page.get_by_role("heading", name="What do you want to predict?")).to_be_visible()
    expect(page.get_by_text("Skipped above the table: “Report”")).to_be_visible()

    page.get_by_role("link", name="Data", exact=True).click()
    expect(page.get_by_role("cell", name="2025-04-03")).to_be_visible()
    page.get_by_role("button", name="Type of size").click()
    page.get_by_role("button", name="Category", exact=True).click()
    expect(page.get_by_role("button", name="Type of size: category")).to_be_visible()

    page.get_by_label("Last row").fill("4")
    page.get_by_role("button", name="Read again").click()
    expect(page.get_by_text("1 row ·")).to_be_visible()


def test_pasted_cells_survive_a_refusal(page):
    page.goto("/")
    page.evaluate(PASTE, "size\tbought\n1\tyes\textra\n2\tno\n")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Row 2 has more cells")).to_be_visible()
    cells = page.get_by_label("Cells copied from a spreadsheet")
    cells.fill(cells.input_value().replace("\textra", ""))
    page.get_by_role("button", name="Read these cells").click()
    expect(page.get_by_role("heading", name="What do you want to predict?")).to_be_visible()


def test_a_file_past_the_limit_is_refused_before_it_is_sent(page, settings):
    settings.MAX_UPLOAD_BYTES = 2**20
    page.goto("/")
    sent = []
    page.on("request", lambda request: request.method == "POST" and sent.append(request))
    page.evaluate(DROP, "x" * (2**20 + 1))
    expect(page.get_by_role("alert")).to_contain_text("limit of 1 MiB")
    assert sent == []


def test_deleting_asks_first(page, owner):
    make_dataset(owner, name="households")
    page.goto("/")
    page.get_by_role("button", name="Actions for households").click()
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("dialog", name="Delete “households”?").get_by_text(
        "Delete", exact=True
    ).click()
    expect(page.get_by_text("Deleted “households”.")).to_be_visible()
    expect(page.get_by_role("link", name="households")).to_have_count(0)


def test_a_row_is_skipped_from_the_table_and_kept_again(page, owner):
    rows = "".join(f"k{n},{n % 7},{'ab'[n % 2]}\n" for n in range(120))
    page.goto(make_dataset(owner, "key,size,kind\n" + rows).get_absolute_url() + "?page=2")
    page.get_by_role("button", name="Skip row 70").click()
    expect(page.get_by_text("119 rows ·")).to_be_visible()
    page.get_by_role("button", name="Keep row 70").click()
    expect(page.get_by_text("120 rows ·")).to_be_visible()


def test_questions_about_case_centuries_and_times_are_answered_one_by_one(page):
    year = (date.today().year + 18) % 100
    rows = [f"{['Rr', 'rr', 'WW'][n % 3]},25/12/{year},{n}:30,{n % 9:02}" for n in range(20)]
    page.goto("/")
    page.evaluate(DROP, "\n".join(["gene,day,took,visits", *rows, f"WW,26/12/{year},1:02:15,03"]))
    expect(page.get_by_role("heading", name="Are these one value: Rr, rr?")).to_be_visible()
    page.get_by_role("button", name="Keep them apart").click()
    page.get_by_role("button", name="In the 1900s").click()
    page.get_by_role("button", name="Minutes and seconds").click()
    expect(page.get_by_role("heading", name="What do you want to predict?")).to_be_visible()

    page.get_by_role("link", name="Data", exact=True).click()
    for cell in ("Rr", f"19{year}-12-26", "62.25"):
        expect(page.get_by_role("cell", name=cell, exact=True).first).to_be_visible()
    page.get_by_role("button", name="Read as numbers").click()
    expect(page.get_by_role("button", name="Type of visits: number")).to_be_visible()
