"""Totals are skipped in any language, rows of data never are, and what is between is asked."""

import random
from pathlib import Path

import pytest

from treeweb.engine.tables.options import ReadingOptions
from treeweb.engine.tables.reading import read_file, read_table
from treeweb.engine.tables.report import Unanswered

FAULTS = Path(__file__).parents[3] / "faults"
REGIONS = ["East", "North", "South", "West"]


def sales(count, seed=0):
    draw = random.Random(seed)
    return [
        [REGIONS[4 * n // count], draw.choice(["Tea", "Rice"]), *draw.sample(range(5, 900), 2)]
        for n in range(count)
    ]


def sums(rows):
    return [sum(row[column] for row in rows) for column in (2, 3)]


def text(rows, header="Region,Product,Units,Sales"):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)])


@pytest.fixture
def outcome(save):
    """outcome(text) gives the count of rows kept, and the rows asked about."""

    def read(content):
        reading = read_file(save(content), can_ask=True)
        return len(reading.table), [row for asked in reading.report.questions for row in asked.rows]

    return read


@pytest.mark.parametrize(
    ("name", "rows"), [("total_knee.xlsx", 200), ("dated_total.xlsx", 20), ("subtotals.xlsx", 40)]
)
def test_workbooks_with_and_without_totals(name, rows):
    assert len(read_table(FAULTS / name)) == rows


@pytest.mark.parametrize("count", [8, 40, 5000])
@pytest.mark.parametrize("labels", [["All regions", ""], ["Yhteensä", "Kaikki"], ["", ""]])
@pytest.mark.parametrize("on_top", [False, True])
def test_a_sum_is_a_total_whatever_it_is_called(outcome, count, labels, on_top):
    rows = sales(count)
    total = [*labels, *sums(rows)]
    assert outcome(text([total, *rows] if on_top else [*rows, total])) == (count, [])


@pytest.mark.parametrize("count", [12, 9000])
@pytest.mark.parametrize("product", ["", "alle"])
@pytest.mark.parametrize("on_top", [False, True])
def test_subtotals_and_their_grand_total(outcome, count, product, on_top):
    rows, lines = sales(count), []
    for region in REGIONS:
        group = [row for row in rows if row[0] == region]
        subtotal = [[f"{region} Ergebnis", product and f"{product} {region}", *sums(group)]]
        lines += subtotal + group if on_top else group + subtotal
    assert outcome(text([*lines, ["Gesamt", "", *sums(rows)]])) == (count, [])


def test_four_figures_and_their_sum(outcome):
    assert outcome("region,sales\nN,120\nS,340\nE,215\nW,410\nAll regions,1085") == (4, [])


def test_a_real_total_does_not_vouch_for_a_row_that_adds_up_by_chance(outcome):
    rows = [["a", "x", 1, 1], ["b", "y", 2, 2], ["c", "", 3, 3], *sales(20)]
    assert outcome(text([*rows, ["Alle", "", *sums(rows)]])) == (23, [])


def test_two_levels_of_subtotals(outcome):
    rows, lines = sales(48), []
    for region in REGIONS:
        for product in ("Tea", "Rice"):
            group = [row for row in rows if row[:2] == [region, product]]
            lines += [*group, [region, "", *sums(group)]]
        lines.append([f"合計 {region}", "", *sums([row for row in rows if row[0] == region])])
    assert outcome(text([*lines, ["総計", "", *sums(rows)]])) == (48, [])


def test_a_total_can_hold_a_count_and_an_average(outcome):
    rows = [[*row, 20 + row[2] % 31] for row in sales(30)]
    total = ["Alle", "", 30, sums(rows)[1], round(sum(row[4] for row in rows) / 30, 1)]
    assert outcome(text([*rows, total], "Region,Product,Units,Sales,Age")) == (30, [])


def test_statistics_below_a_total_or_alone(outcome):
    rows = sales(21)
    means = ["Moyenne", "", *(round(total / 21, 2) for total in sums(rows))]
    most = ["Le plus", "", *(max(row[column] for row in rows) for column in (2, 3))]
    assert outcome(text([*rows, means])) == (21, [])
    assert outcome(text([*rows, ["Somme", "", *sums(rows)], means, most])) == (21, [])
    assert outcome(text([*rows, most])) == (22, [])


def test_a_total_of_unrounded_figures_with_decimal_commas(outcome):
    shares = [random.Random(n).uniform(900, 5000) for n in range(25)]
    lines = [f"P{chr(65 + n)};{share:,.1f}" for n, share in enumerate([*shares, sum(shares)])]
    swapped = "\n".join(lines).translate(str.maketrans(",.", ".,"))
    assert outcome(f"Tỉnh;Dân số\n{swapped}") == (25, [])


@pytest.mark.parametrize("last", [["Total", "", 99999, ""], ["Grand total", "", 5, 5]])
def test_a_row_called_total_goes_even_if_it_is_out_of_date(outcome, last):
    assert outcome(text([*sales(12), last])) == (12, [])


@pytest.mark.parametrize(
    "content",
    [
        "item,n\nA,1\nB,2\nC,3",
        "x,y\n10,5\n20,9\n30,2\n60,4",
        "size,n\n" + "\n".join(f"{chr(65 + n)},{2**n}" for n in range(14)),
        "n,f\nA,55\nB,89\nC,144\nD,233\nE,377\nF,610\nG,987\nH,1597\nI,2584",
        "grade,town,y\nGood,Hue,a\nAverage,,b\nPoor,Vinh,a\nGood,Hue,b\nPoor,Vinh,a",
        "name,level\n" + "\n".join(f"N{n},{n % 3 + 1}" for n in range(60)),
        "town,kind,n\nHue,a,10\nVinh,b,20\nOslo,a,30\nRome,b,5\nBonn,a,65",
        "firm,sector,sales\nShell,oil,380\nBP,oil,250\nTotal,,280\nEni,gas,130\nEon,gas,90",
        "who,unit,pay\nLan,a,12\nMai,b,15\nHoa,a,11\nTổng giám đốc,,25",
    ],
)
def test_data_that_add_up_by_chance_or_sound_like_totals_stay(outcome, content):
    assert outcome(content) == (content.count("\n"), [])


@pytest.mark.parametrize(
    "content",
    [
        "region,sales\nNorth,10\nSouth,20\nEast,30\nWest,40\nOnline,100",
        "firm,sales\nShell,380\nBP,250\nEni,130\nEon,90\nTotal,280",
        "day,what,sum\n"
        + "".join(
            f"2025-01-1{n},Invoice,{amount}\n" for n, amount in enumerate([1203, 877, 964, 1511])
        )
        + "2025-01-31,Payment,4555",
    ],
)
def test_a_row_that_can_be_either_is_kept_until_the_user_says(save, outcome, content):
    assert outcome(content) == (5, [6])
    path = save(content)
    with pytest.raises(Unanswered, match=r"Row 6 .*--keep-rows or --skip-rows"):
        read_table(path)
    assert (len(read_table(path, keep_rows=[6])), len(read_table(path, skip_rows=[6]))) == (5, 4)


@pytest.mark.parametrize("seed", range(60))
def test_random_tables_of_small_numbers_and_blanks_lose_no_row(save, seed):
    draw = random.Random(seed)
    top, count = draw.choice([1, 5, 30, 500]), draw.choice([4, 7, 30, 300])

    def row():
        cells = [draw.choice(["a", "b"]), *(draw.randint(0, top) for _column in range(3))]
        first = draw.choice(["Total knee", "Hip", "Sum assured"])
        return [first, *("" if draw.random() < 0.1 else cell for cell in cells)]

    path = save(text([row() for _row in range(count)], "case,kind,x,y,z"))
    assert len(read_file(path, ReadingOptions(), can_ask=True).table) == count


def test_a_tax_between_two_totals_is_asked_about(outcome):
    net = sums(rows := sales(30))[1]
    closing = [["Netto", "", "", net], ["MwSt", "", "", 412], ["Brutto", "", "", net + 412]]
    assert outcome(text([*rows, *closing])) == (31, [33])


def test_a_mean_below_a_long_table(outcome):
    rows = sales(3000)
    means = [round(total / 3000, 2) for total in sums(rows)]
    assert outcome(text([*rows, ["Mittelwert", "", *means]])) == (3000, [])


def test_a_sum_below_a_single_column_is_asked_about(outcome):
    amounts = [row[3] for row in sales(30)]
    assert outcome(text([[n] for n in (*amounts, sum(amounts))], "Sales")) == (31, [32])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("huge", [999_999, 4_000_000_000])
def test_a_huge_value_that_comes_again_is_no_sum(outcome, seed, huge):
    rows, draw = sales(120, seed), random.Random(seed)
    for row in rows:
        row[3] = draw.randint(-1, 1)
    for place, row in enumerate(draw.sample(rows, 6)):
        row[1], row[3] = "" if place % 2 else row[1], huge
    assert outcome(text(rows)) == (120, [])
