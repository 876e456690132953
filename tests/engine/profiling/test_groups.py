from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from treeweb.engine.profiling.advice import choose_columns
from treeweb.engine.profiling.groups import find_group
from treeweb.engine.profiling.profile import profile_table
from treeweb.engine.tables.frames import table_of
from treeweb.engine.tables.reading import read_table

FAULTS = Path(__file__).parents[2] / "faults"


def visits(header, spell, people=60, each=10, fixed=True):
    """Each person has an age and a town. With `fixed`, the outcome is the person's too."""
    rng = np.random.default_rng(3)
    who = rng.permutation(np.repeat(np.arange(people), each))
    risk = rng.integers(2, size=people) if fixed else rng.uniform(0.1, 0.9, people)
    columns = {
        header: [spell(n + 1) for n in who],
        "age": rng.integers(20, 80, people)[who],
        "town": rng.choice(list("abcd"), people)[who],
        "pulse": rng.integers(50, 100, len(who)),
        "y": np.where(rng.random(len(who)) < risk[who], "ill", "well"),
    }
    return table_of(pd.DataFrame(columns))


@pytest.mark.parametrize(
    ("header", "spell", "options"),
    [
        ("Patient ID", int, {"people": 12, "each": 50, "fixed": False}),
        ("patient", "P{:02}".format, {"fixed": False}),
        ("Mã khách hàng", "KH{:04}".format, {"people": 300, "each": 2, "fixed": False}),
        ("company_id", int, {"each": 40, "fixed": False}),
        ("Invoice no", lambda n: 50_000 + n, {"people": 200, "each": 3}),
        ("email", "u{}@example.org".format, {"people": 200, "each": 3, "fixed": False}),
        ("device_id", lambda n: 7 * n + 100, {}),
        ("cow", int, {}),
        ("hộ", "H-{:03}".format, {}),
    ],
)
def test_an_identifier_that_repeats_is_the_group_and_no_input(header, spell, options):
    table = visits(header, spell, **options)
    assert find_group(table, "y") == header
    assert choose_columns(table, "y")[0] == ("age", "town", "pulse")


@pytest.mark.parametrize(
    ("header", "spell", "options"),
    [
        ("city", lambda n: "Port " + "aeiouy"[n % 6] + "bcdfghjklmn"[n // 6], {}),
        ("product_id", "SP{:04}".format, {"fixed": False}),
        ("product_id", "SP{:04}".format, {"people": 300, "each": 3, "fixed": False}),
        ("store_id", int, {"fixed": False}),
        ("customer zip code", lambda n: 70_000 + n, {"people": 200, "each": 3, "fixed": False}),
        ("subject", lambda n: ["Maths", "Art", "Latin", "Music", "Law", "Sport"][n % 6], {}),
        ("Customer ID", int, {"people": 600, "each": 1}),
    ],
)
def test_kinds_of_thing_are_no_groups(header, spell, options):
    assert find_group(visits(header, spell, **options), "y") is None


def test_a_number_that_decides_the_outcome_is_no_group():
    x = np.arange(600) % 50 + 1
    frame = pd.DataFrame({"x": x, "square": x**2, "tens": x // 10, "y": x > 20})
    assert find_group(table_of(frame), "y") is None


def test_a_ticket_that_some_people_share_is_no_group():
    tickets = [f"T{n % 450:05}" for n in range(600)]
    frame = pd.DataFrame(
        {"Ticket": tickets, "age": np.arange(600) % 70, "y": np.arange(600) % 7 < 3}
    )
    assert find_group(table_of(frame), "y") is None


def test_of_customers_and_their_orders_the_customers_are_the_groups():
    row = np.arange(900)
    frame = pd.DataFrame({"Order ID": row // 3 + 1, "Customer ID": row // 9 + 1, "y": row % 2})
    assert find_group(table_of(frame), "y") == "Customer ID"


def test_gains_of_a_patients_own_columns_are_within_chance():
    profile = profile_table(read_table(FAULTS / "patients.csv"), "outcome")
    assert profile.group == profile.to_json()["group"] == "Patient ID"
    assert [c.name for c in profile.inputs if c.advised and not c.within_chance] == []


def test_an_evenly_stepped_number_is_left_out():
    assert choose_columns(read_table(FAULTS / "stepped_number.csv"), "y")[0] == ("lương", "zone")
