import numpy as np
import pandas as pd
import pytest

from treeweb.engine.profiling.advice import advise, choose_columns, leak_warnings
from treeweb.engine.profiling.headers import header_hint
from treeweb.engine.tables.frames import table_of

ROWS = 400


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def table_with(rng, rows=ROWS, **columns):
    """The columns beside two harmless ones and, unless given, a target `left`."""
    harmless = {"height": rng.normal(size=rows), "shop": rng.choice(list("abc"), rows)}
    target = {"left": rng.choice(["no", "yes"], rows)}
    return table_of(pd.DataFrame(harmless | target | columns))


def findings(table):
    return {name: (a.finding, a.use) for name, a in advise(table, "left").items()}


def words(rng, count):
    return " ".join(rng.choice(["late", "box", "was", "very", "kind", "the", "fine"], count))


def person(rng, *parts):
    return " ".join(rng.choice(part.split()) for part in parts)


RECORDS = {
    "running number": lambda rng: np.arange(1, ROWS + 1),
    "shuffled, with rows missing": lambda rng: rng.permutation(500)[:ROWS] + 10_001,
    "in steps of three": lambda rng: 500_000 + 3 * np.arange(ROWS),
    "in tens, shuffled, a few missing": lambda rng: 10 * rng.permutation(ROWS + 30)[:ROWS] + 10,
    "in thousands, falling": lambda rng: 9_000_007 - 1000 * np.arange(ROWS),
    "card numbers": lambda rng: rng.integers(4 * 10**14, 5 * 10**14, ROWS),
    "phones that lost their zero": lambda rng: rng.integers(3 * 10**8, 10**9, ROWS),
    "phones of returning customers": lambda rng: [f"0912 345 {i % 150:03}" for i in range(ROWS)],
    "codes": lambda rng: [f"KH{n}" for n in rng.integers(10**4, 10**5, ROWS)],
    "e-mail": lambda rng: [f"u{i % 200}@example.org" for i in range(ROWS)],
    "Vietnamese names, which repeat": lambda rng: [
        person(rng, "Nguyễn Trần Lê Phạm", "Văn Thị Minh", "Hoa An Bình Lài Ân Vy")
        for _ in range(ROWS)
    ],
    "free text": lambda rng: [words(rng, 9) for _ in range(ROWS)],
}
MEASURES = {
    "whole incomes, all different": lambda rng: 20_000 + rng.permutation(90_000)[:ROWS],
    "decimal incomes": lambda rng: rng.lognormal(10, 1, ROWS).round(2),
    "sorted measurements": lambda rng: np.sort(rng.permutation(5000)[:ROWS]),
    "round prices in đồng": lambda rng: (100_000 + rng.permutation(800_000)[:ROWS]) * 1000,
    "on a grid that repeats": lambda rng: 500_000 + 5 * rng.integers(ROWS, size=ROWS),
    "all different on a wide grid": lambda rng: 50 * rng.permutation(3 * ROWS)[:ROWS],
    "large amounts": lambda rng: rng.lognormal(21, 1, ROWS).round(),
    "seconds since 1970": lambda rng: rng.integers(16 * 10**8, 17 * 10**8, ROWS),
    "one date a row": lambda rng: pd.date_range("2020-01-01", periods=ROWS),
    "92 towns": lambda rng: [f"Town {n}" for n in rng.integers(92, size=ROWS)],
    "a tick or a blank": lambda rng: rng.choice(np.array(["x", None]), ROWS),
    "one odd value": lambda rng: np.arange(ROWS) == 123,
}


@pytest.mark.parametrize("kind", RECORDS)
def test_records_are_told_from_their_values_alone(rng, kind):
    columns, left_out, _ = choose_columns(table_with(rng, c=RECORDS[kind](rng)), "left")
    assert (columns, list(left_out)) == (("height", "shop"), ["c"])


@pytest.mark.parametrize("kind", MEASURES)
def test_measures_stay_whatever_their_header(rng, kind):
    assert findings(table_with(rng, c=MEASURES[kind](rng))) == {}


def test_running_number_beside_rows_sorted_by_class_is_an_identifier(rng):
    table = table_with(rng, n=np.arange(1, ROWS + 1), left=np.repeat(["no", "yes"], ROWS // 2))
    assert findings(table) == {"n": ("identifier", False)}


@pytest.mark.parametrize(
    ("header", "first"), [("c", 1985), ("c", 18), ("age", 1), ("ThuNhập", 1000), ("so_du", 0)]
)
def test_consecutive_years_ages_and_named_measures_stay(rng, header, first):
    assert findings(table_with(rng, 40, **{header: np.arange(first, first + 40)})) == {}


@pytest.mark.parametrize("header", ["customerID", "MãKH", "ma_khach_hang", "So CMND", "Order No"])
def test_header_settles_numbers_that_could_be_amounts(rng, header):
    values = 100_000 + rng.permutation(800_000)[:ROWS]
    assert findings(table_with(rng, **{header: values})) == {header: ("identifier", False)}


@pytest.mark.parametrize("header", ["store_id", "Mã vùng", "product name", "Phone", "notes"])
def test_header_alone_leaves_nothing_out(rng, header):
    assert findings(table_with(rng, **{header: rng.choice(list("pqrstuv"), ROWS)})) == {}


@pytest.mark.parametrize(
    "header", ["SốNgườiGĐ", "Số dư tài khoản", "number of orders", "card_limit", "paid", "valid"]
)
def test_headers_that_only_resemble_an_identifier(header):
    assert header_hint(header) in ("measure", "")


def test_empty_and_constant_columns(rng):
    table = table_with(rng, none=np.full(ROWS, np.nan), one=np.ones(ROWS), word=["a"] * ROWS)
    assert findings(table) == {
        "none": ("empty", False),
        "one": ("constant", False),
        "word": ("constant", False),
    }


def test_bare_array_keeps_every_column_that_varies(rng):
    table = table_with(rng, a=np.arange(ROWS), b=np.arange(ROWS), c=np.ones(ROWS))
    assert list(choose_columns(table, "left", named=False)[1]) == ["c"]


def test_same_number_in_another_unit_is_a_repeat(rng):
    celsius = rng.normal(20, 8, ROWS)
    table = table_with(rng, c=celsius, f=celsius * 1.8 + 32, below=-celsius)
    reasons = {name: str(reason) for name, reason in choose_columns(table, "left")[1].items()}
    assert reasons == {"f": "It only repeats “c”.", "below": "It only repeats “c”."}


def test_two_measures_that_rise_together_both_stay(rng):
    table = table_with(rng, a=np.sort(rng.normal(size=ROWS)), b=np.sort(rng.normal(size=ROWS)))
    assert findings(table) == {}


def test_columns_that_differ_in_one_unsampled_row_both_stay(rng):
    first = rng.integers(5, size=50_000)
    second = first.copy()
    second[31_337] = (first[31_337] + 1) % 5
    labels = np.array(list("vwxyz"))[second]
    assert findings(table_with(rng, 50_000, a=first, b=labels)) == {}


def test_label_is_kept_over_its_code(rng):
    codes = rng.integers(3, size=ROWS)
    table = table_with(rng, area_code=codes, region=np.array(["North", "South", "West"])[codes])
    assert findings(table) == {"area_code": ("repeat", False)}


def test_number_with_a_telling_order_is_kept_over_its_label(rng):
    grade = rng.integers(12, size=ROWS)
    left = np.where(grade + rng.normal(0, 2, ROWS) > 6, "yes", "no")
    table = table_with(rng, school=[f"s{g}" for g in grade], grade=grade, left=left)
    assert findings(table) == {"school": ("repeat", False)}


@pytest.mark.parametrize(("rows", "leavers"), [(16, 6), (400, 100), (100_000, 300)])
def test_date_filled_only_for_those_who_left_is_left_out_with_a_warning(rng, rows, leavers):
    left = rng.permutation(rows) < leavers
    dates = pd.Series(pd.to_datetime(rng.integers(19_000, 20_000, rows), unit="D")).where(left)
    table = table_with(rng, rows, cancel_date=dates, left=np.where(left, "yes", "no"))
    _, left_out, advice = choose_columns(table, "left")
    warnings = leak_warnings(advice)
    assert list(left_out) == ["cancel_date"]
    assert "only where “left” is “yes”" in str(left_out["cancel_date"])
    assert "likely leak" in str(*warnings)


def test_blank_income_that_decides_the_class_is_flagged_and_used(rng):
    blank = rng.random(ROWS) < 0.3
    income = np.where(blank, np.nan, rng.normal(50, 9, ROWS))
    table = table_with(rng, income=income, left=np.where(blank, "yes", "no"))
    assert findings(table) == {"income": ("leak", True)}


def test_target_under_another_name_is_left_out_with_its_twins(rng):
    left = rng.random(ROWS) < 0.3
    status = np.where(left, "Gone", "Active")
    table = table_with(rng, status=status, left_flag=left * 1, left=np.where(left, "yes", "no"))
    assert findings(table) == {"status": ("leak", False), "left_flag": ("leak", False)}


@pytest.mark.parametrize(("rows", "expected"), [(20, {}), (ROWS, {"x": ("leak", True)})])
def test_column_that_honestly_decides_the_class_is_used(rng, rows, expected):
    x = rng.normal(size=rows)
    assert findings(table_with(rng, rows, x=x, left=np.where(x > 0, "yes", "no"))) == expected


def test_strong_predictor_is_no_leak(rng):
    left = rng.random(ROWS) < 0.5
    smell = np.where(left ^ (np.arange(ROWS) % 20 == 0), "foul", "none")
    assert findings(table_with(rng, smell=smell, left=np.where(left, "yes", "no"))) == {}


def test_suspicion_never_takes_the_only_column():
    frame = pd.DataFrame({"result": [0, 1] * 50, "left": ["no", "yes"] * 50})
    assert choose_columns(table_of(frame), "left")[0] == ("result",)


@pytest.mark.parametrize("header", ["zip_code", "store_id", "product name", "Mã hàng", "notes"])
def test_hundreds_of_kinds_with_many_rows_each_stay(rng, header):
    kinds = 1000 + 7 * rng.integers(300, size=4000)
    for values in (kinds, [f"K{kind}" for kind in kinds]):
        assert findings(table_with(rng, 4000, **{header: values})) == {}


@pytest.mark.parametrize("header", ["customer_id", "userid", "Mã KH"])
def test_customers_who_come_back_are_still_identifiers(rng, header):
    table = table_with(rng, 4000, **{header: 1000 + 7 * rng.integers(300, size=4000)})
    assert findings(table) == {header: ("identifier", False)}


def test_codes_are_counted_on_all_rows_of_a_large_table(rng):
    table = table_with(rng, 300_000, item_id=7 * rng.integers(30_000, size=300_000))
    assert findings(table) == {}


@pytest.mark.parametrize("header", ["customer_ltv", "policy_excess", "Invoice VAT"])
def test_an_amount_of_a_record_is_not_its_number(rng, header):
    assert findings(table_with(rng, **{header: rng.integers(10**4, 10**5, ROWS)})) == {}


def test_long_numbers_stay_if_their_size_tells_the_class_and_not_their_place(rng):
    amounts = rng.integers(10**9, 9 * 10**9, ROWS)
    left = np.where(amounts * rng.uniform(0.5, 1.5, ROWS) > 5e9, "yes", "no")
    assert findings(table_with(rng, c=amounts, left=left)) == {}
    in_order = table_with(rng, c=np.sort(amounts), left=np.sort(left))
    assert findings(in_order) == {"c": ("identifier", False)}


def test_schools_are_no_people(rng):
    schools = [f"Trường {a}{b}" for a in "BCDGHKLM" for b in ("an", "inh", "ao", "ê", "u", "i")]
    assert findings(table_with(rng, c=rng.choice(schools, ROWS))) == {}


@pytest.mark.parametrize(
    ("header", "target"), [("exam_mark", "exam_passed"), ("Column A", "Column F"), ("vip", "y")]
)
def test_a_deciding_column_is_only_flagged_without_a_sign_of_hindsight(rng, header, target):
    decides = rng.integers(2, size=ROWS)
    noise = {f"n{place}": rng.normal(size=ROWS) for place in range(6)}
    table = table_of(pd.DataFrame(noise | {header: decides, target: decides}))
    columns, _, advice = choose_columns(table, target)
    warnings = leak_warnings(advice)
    assert header in columns
    assert "may be a leak" in str(*warnings)


@pytest.mark.parametrize("header", ["PatientNbr", "pid"])
def test_numbers_of_many_lengths_are_codes_under_a_header_that_says_so(rng, header):
    numbers = rng.integers(10**5, 10**8, ROWS)
    assert findings(table_with(rng, **{header: numbers})) == {header: ("identifier", False)}
    assert findings(table_with(rng, c=numbers)) == {}


@pytest.mark.parametrize("header", ["id", "Patient ID", "subject", "Mã KH"])
def test_people_with_many_rows_each_are_identifiers(rng, header):
    table = table_with(rng, **{header: np.repeat(np.arange(1, 41), 10)})
    assert findings(table) == {header: ("identifier", False)}


def test_counts_of_people_stay(rng):
    assert findings(table_with(rng, household=rng.geometric(0.12, ROWS))) == {}


@pytest.mark.parametrize(
    ("header", "hint"),
    [("townid", "record"), ("docno", "record"), ("unpaid", ""), ("citric acid", ""), ("bid", "")],
)
def test_headers_run_together(header, hint):
    assert header_hint(header) == hint


@pytest.mark.parametrize("filler", [None, "?", "N/A"])
def test_particulars_noted_only_for_one_class_are_left_out(rng, filler):
    left = rng.random(ROWS) < 0.4
    desks = np.where(left, [f"desk {n}" for n in rng.integers(20, size=ROWS)], filler)
    table = table_with(rng, c=desks, left=np.where(left, "yes", "no"))
    assert findings(table) == {"c": ("leak", False)}


def test_numbers_issued_to_part_of_one_class_are_left_out_and_a_measure_is_not(rng):
    left = rng.random(ROWS) < 0.5
    tagged = left & (rng.random(ROWS) < 0.3)
    tags = np.where(tagged, 3 * tagged.cumsum() + rng.integers(2, size=ROWS), np.nan)
    for values, expected in ((tags, {"c": ("leak", False)}), (tags / 7, {})):
        assert findings(table_with(rng, c=values, left=np.where(left, "yes", "no"))) == expected
