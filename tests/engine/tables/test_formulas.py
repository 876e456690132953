"""Formula columns: what Excel gives, the two ways to type them, and faults at their place."""

import math
import unicodedata
from datetime import datetime

import numpy as np
import pytest

from treeweb.engine.errors import InputError
from treeweb.engine.i18n import use_language
from treeweb.engine.tables.formula_steps import formula_step, renamed_formula, with_formulas
from treeweb.engine.tables.formulas.syntax import FormulaError
from treeweb.engine.tables.formulas.tokens import shown
from treeweb.engine.tables.preparation import prepare
from treeweb.engine.tables.step_checks import check_steps
from treeweb.engine.tables.steps import BandNumber, source_columns
from treeweb.engine.tables.table import Column, Table
from treeweb.engine.tables.values import to_seconds


def column(name, *cells):
    if any(isinstance(cell, str) for cell in cells):
        labels = sorted({cell for cell in cells if cell})
        codes = [labels.index(cell) if cell else -1 for cell in cells]
        return Column.from_codes(name, np.array(codes), labels)
    if isinstance(cells[0], datetime):
        return Column(name, "date", np.array([to_seconds(cell) for cell in cells]))
    return Column(name, "number", np.array(cells, dtype=float))


ROW = Table(
    (
        *(column("x", 2), column("one", 1), column("zero", 0), column("gap", math.nan)),
        *(column("unit price", 2.675), column("a]b", 7), column("Tuổi", 30)),
        *(column("city", "Hòa Bình"), column("none", ""), column("member", "True")),
        *(column("start", datetime(2024, 2, 28, 18)), column("end", datetime(2024, 3, 1, 6))),
    )
)


def result(typed):
    return prepare(ROW, [formula_step(ROW, "new", typed)])["new"].texts()[0]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("=1+x*3", "7"),
        ("-x^2", "4"),
        ("0-x^2", "-4"),
        ("x^3^2", "64"),
        ("x^-1", "0.5"),
        ("x*50%", "1"),
        ("x^200%", "4"),
        ("8/x/2", "2"),
        ("1+x&3", "33"),
        ('x&1="21"', "TRUE"),
        ("--(x>1)+(x>=3)+(x<=2)+(x<>2)", "2"),
        ("x × 3 − 1 ≥ 5", "TRUE"),
        ("x/zero", ""),
        ("zero^0", ""),
        ("zero^x", "0"),
        ("(-x)^0.5", ""),
        ("(-x)^3", "-8"),
        ("x^5000", ""),
        ("x^-5000", "0"),
        ("one^gap", ""),
        ("SQRT(x*8)+LN(one)", "4"),
        ("round([UNIT PRICE], 2)", "2.68"),
        ("ROUND(one*1.005, 2)", "1.01"),
        ("ROUND(-x-0.5, 0)", "-3"),
        ("ROUND(x*625, -2)", "1300"),
        ("ROUND(-0.2*one, 0)", "0"),
        ("ROUND(x*1e14+1, 0)", "200000000000001"),
        ("INT(-x-0.5)&MOD(-x, 3)", "-31"),
        ("one*0.1+0.2=0.3", "TRUE"),
        ("one-0.9-0.1", "0"),
        ("[a]]b]+[@x]+[@[Tuổi]]", "39"),
        (unicodedata.normalize("NFD", "tuổi+1"), "31"),
        ("gap+1", ""),
        ('IF(gap>1, "a", "b")', ""),
        ('IF(gap="", "a", "b")', "a"),
        ('IF(zero=0, "", x/zero)', ""),
        ("IF(x>5, 1)", "0"),
        ('IF(x>5, "a", x)', "2"),
        ("IFERROR(x/zero, -1)", "-1"),
        ("OR(ISBLANK(gap), gap>1)", "TRUE"),
        ("AND(x>5, gap>1)", "FALSE"),
        ("AND(x>1, gap>1)", ""),
        ("NOT(zero)", "TRUE"),
        ("MAX(gap, x, one)&MIN(gap, x, 5)&SUM(gap, x)&AVERAGE(gap, x, one)", "2221.5"),
        ("MIN(x/zero, 1)", ""),
        ("SUM(gap, gap)", ""),
        ('city="HOÀ BÌNH"', "TRUE"),
        ('city<"i"', "TRUE"),
        ('none<>"North"', "TRUE"),
        ("ISBLANK(none)", "TRUE"),
        ('LEFT(city, 3)&“/”&RIGHT(city)&MID(city, 5, 2)&LEN(city)&""""', 'Hòa/hBì8"'),
        ("LEFT(city, -1)", ""),
        ("RIGHT(city, 99)", "Hòa Bình"),
        ("LEFT(x*35000, 2)", "70"),
        ('-x/3&" "&gap&x*0.9999999&" "&-x/1e9', "-0.666667 2 0"),
        ("IF(member, 1, 0)+member*2+(member=TRUE)", "4"),
        ("end-start", "1.5"),
        ("DAYS(end, start)", "2"),
        ("start+x", "2024-03-01 18:00:00"),
        ("start+1e9", ""),
        ("MAX(start, end)", "2024-03-01 06:00:00"),
        ('AND(end>"2024-03-01", start<DATE(2024, 2, 29))', "TRUE"),
        ("DATE(2023, 12+x, 30)", "2024-03-01"),
        ("YEAR(start)&MONTH(start)&DAY(start+1)", "2024229"),
    ],
)
def test_reference_values(typed, expected):
    assert result(typed) == expected


def test_the_calendar_agrees_with_numpy():
    days = np.concatenate([np.arange(-800, 12_000), np.arange(-719_162, 2_932_896, 997)])
    table, _steps = with_formulas(
        Table((Column("d", "date", days * 86_400.0 + 5),)),
        ["n = YEAR(d)*10000 + MONTH(d)*100 + DAY(d)", "back = DATE(YEAR(d), MONTH(d), DAY(d))"],
    )
    expected = [int(str(day).replace("-", "")) for day in days.astype("datetime64[D]")]
    assert table["n"].data.tolist() == expected
    assert table["back"].data.tolist() == (days * 86_400).tolist()


@pytest.mark.parametrize("language", ["en", "vi"])
@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("=round(X*1,5;2)", "ROUND(x * 1.5, 2)"),
        ("round(x*1.5,2)", "ROUND(x * 1.5, 2)"),
        ("ROUND(x/2,1)", "ROUND(x / 2, 1)"),
        ("x*1,5", "x * 1.5"),
        ("ABS(x-1,5)", "ABS(x - 1.5)"),
        ("IF(x>1,5,0)", "IF(x > 1, 5, 0)"),
        ('IF(x>1,125;"a;b,c";-.5)', 'IF(x > 1.125, "a;b,c", -0.5)'),
        ('IF(city=";",x,[a]]b])', 'IF(city = ";", x, [a]]b])'),
    ],
)
def test_both_of_excels_spellings_are_read_in_both_languages(language, typed, stored):
    with use_language(language):
        assert formula_step(ROW, "new", typed).formula == stored
        assert formula_step(ROW, "new", shown(stored)).formula == stored


@pytest.mark.parametrize(
    ("language", "typed", "part", "words"),
    [
        ("en", "x*1,500", "1,500", "two ways"),
        ("vi", "x*1.500", "1.500", "1500"),
        ("en", "MIN(x;1.500)", "1.500", "two ways"),
        ("en", "MAX(x,1,000)", "1,000", "one number or two"),
        ("en", "MAX(x, 2,500)", "2,500", "one number or two"),
        ("vi", "MAX(x, 1,5)", "1,5", "1,5"),
        ("en", "x*1,500,000", "1,500,000", "thousands"),
        ("en", "IF(x>1;x,2)", ",", "not both"),
        ("en", "unit price*2", "unit price", "square brackets"),
        ("en", "1+citty", "citty", "Did you mean city"),
        ("en", "city=North", "North", "quotation marks"),
        ("en", "city='North'", "'", "double quotation"),
        ("en", 'city="North', '"', "never closed"),
        ("en", "ABS((x)", "ABS(", "never closed"),
        ("en", "x)", ")", "never opened"),
        ("en", "x+*2", "*", "missing"),
        ("en", "x+", "+", "missing"),
        ("en", "x*city", "city", "a number is needed"),
        ("en", "start*2", "start", "a date"),
        ("en", "start+end", "end", "a date"),
        ("en", "city=12", "=", "compares text"),
        ("en", "IF(city, 1, 2)", "city", "A test"),
        ("en", "ROUND(x, one)", "one", "fixed number"),
        ("en", "MAX(x)", "MAX(", "too few"),
        ("en", "ABS(x, 1)", "ABS(", "too many"),
        ("en", "TODAY()-start", "TODAY(", "every day"),
        ("en", "__import__(x)", "__import__(", "no function"),
        ("en", "x*1e999", "1e999", "too large"),
        ("en", "(" * 65 + "x" + ")" * 65, "(", "64 deep"),
        ("en", "x" + "+1" * 500, "1", "1,000 characters"),
    ],
)
def test_a_fault_is_named_at_its_place(language, typed, part, words):
    with use_language(language), pytest.raises(FormulaError, match=words) as caught:
        formula_step(ROW, "new", typed)
    assert typed[caught.value.start : caught.value.end] == part


def test_any_text_gives_a_column_or_a_message():
    rng = np.random.default_rng(0)
    parts = [*'x()+-*/^%&=<>,;"[] 1.', "city", "start", "gap", "IF(", "MAX(", "LEFT(", '""', "1e9"]
    made = 0
    for _ in range(6000):
        try:
            result("".join(rng.choice(parts, rng.integers(1, 7))))
            made += 1
        except FormulaError:
            pass
    assert made > 50


def test_the_longest_formulas_are_calculated_and_can_be_stored():
    assert result("x" + "+1" * 499) == "501"
    assert result("-" * 998 + "x") == "2"


def test_formulas_build_on_each_other_and_on_other_steps():
    table = Table((column("a", 1, 4, 9), column("b", 2, 0, 3), column("c", "ab", "AB", "AB")))
    made, steps = with_formulas(table, ["a per b = a/b", "[big=1] = =[a per b]>1", "l=LEFT(c)"])
    assert made["big=1"].texts() == ["FALSE", "", "TRUE"]
    assert made["l"].texts() == ["A", "A", "A"]
    assert source_columns(steps, ["big=1", "c"]) == ["a", "b", "c"]
    assert prepare(table.select(["a", "c"]), steps, keep_rows=True).names == ["a", "c", "l"]
    faults = check_steps(table, [BandNumber("a", (2.0,), ("low", "high")), *steps]).faults
    assert "another type" in str(faults[1]) and list(faults) == [1, 2]


@pytest.mark.parametrize(
    ("definition", "words"),
    [
        ("x*2", "NAME = EXPRESSION"),
        ("X = one", "already a column"),
        ("new = 1 + 2", "uses no column"),
        ("new = x/zero", "blank in every row"),
        ("new = x + yy", r"character 5 \(“yy”\)"),
    ],
)
def test_a_definition_that_is_of_no_use_is_refused(definition, words):
    with pytest.raises(InputError, match=words):
        with_formulas(ROW, [definition])


def test_a_formula_follows_its_columns_to_new_names():
    step = renamed_formula(formula_step(ROW, "new", 'x&"x"&one'), {"x": "@a [b]", "one": "x"})
    table = Table((column("@a [b]", 5), column("x", 6)))
    assert prepare(table, [step])["new"].texts() == ["5x6"]
