import csv
import io
import unicodedata

import pytest

from treeweb import samples
from treeweb.engine.errors import InputError
from treeweb.engine.profiling.profile import profile_table

TARGETS = {"churn.csv": "Left", "computer-purchase.csv": "MuaMáy", "transport.csv": "Đi xe"}


def contents(table):
    return [(c.name, c.kind, c.labels, c.texts()) for c in table.columns]


def written(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def each_cell(rows, change):
    return [rows[0], *([change(cell) for cell in row] for row in rows[1:])]


def european(cell):
    if cell[:2] == "20" and cell.count("-") == 2:
        return ".".join(reversed(cell.split("-")))
    return cell.replace(".", ",") if cell[:1].isdigit() else cell


RESAVED = {
    "semicolons": lambda rows: written(rows, delimiter=";"),
    "tabs": lambda rows: written(rows, delimiter="\t"),
    "bars": lambda rows: written(rows, delimiter="|"),
    "sep line": lambda rows: "sep=~\r\n" + written(rows, delimiter="~"),
    "old Mac line ends": lambda rows: written(rows, lineterminator="\r"),
    "all quoted": lambda rows: written(rows, quoting=csv.QUOTE_ALL),
    "spaces after commas": lambda rows: written(rows, quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "padded cells": lambda rows: written(each_cell(rows, lambda cell: f" {cell}\xa0")),
    "byte-order mark": lambda rows: written(rows).encode("utf-8-sig"),
    "UTF-16": lambda rows: written(rows, delimiter="\t").encode("utf-16"),
    "decomposed": lambda rows: unicodedata.normalize("NFD", written(rows)),
    "European": lambda rows: written(each_cell(rows, european), delimiter=";"),
    "title and note": lambda rows: written([["Báo cáo"], [], *rows, [], ["Nguồn: khảo sát"]]),
    "trailing separator": lambda rows: written([[*row, ""] for row in rows]),
    "some capitals": lambda rows: written([*rows[:-1], [*rows[-1][:-1], rows[-1][-1].upper()]]),
}


@pytest.mark.parametrize("form", RESAVED)
@pytest.mark.parametrize("sample", TARGETS)
def test_a_resaved_sample_gives_the_same_table_and_profile(read, sample, form):
    with (samples.FOLDER / sample).open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file))[:300]
    clean, resaved = read(written(rows)).table, read(RESAVED[form](rows)).table
    assert contents(resaved) == contents(clean)
    target = TARGETS[sample]
    assert profile_table(resaved, target).to_json() == profile_table(clean, target).to_json()


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", ["Année de création", "Château d'été", "Crème brûlée à côté"]),
        ("cp1251", ["Доход семьи", "Высокий уровень", "Низкий уровень"]),
        ("cp932", ["年齢と性別", "東京に住んでいます", "大阪に住んでいます"]),
        ("cp1258", ["Công viê\u0323c cu\u0309a tôi", "Không có ngươ\u0300i", "Đươ\u0323c mua máy"]),
    ],
)
def test_windows_code_pages(read, encoding, words):
    reading = read("".join(f"{word};x\n" for word in words).encode(encoding))
    name, *cells = (unicodedata.normalize("NFC", word) for word in words)
    assert (reading.report.encoding, reading.table[name].texts()) == (encoding, cells)


def test_a_chosen_encoding_is_used_or_refused(read):
    assert read("a,b\n1,é\n".encode("mac-roman"), encoding="mac-roman").table["b"].labels == ("é",)
    with pytest.raises(InputError, match="not UTF-8 text"):
        read(b"a,b\n1,\xe9\n", encoding="utf8")
    with pytest.raises(InputError, match="no encoding “rot13”"):
        read("a,b\n1,2\n", encoding="rot13")


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ('a,b\n1,"two\r\nlines, too"\n2,x\n', "two\nlines, too"),
        ('a,b\n1,Screen 15"\n2,x\n', 'Screen 15"'),
        ('a,b\n1,"say ""hi"""\n2,x\n', 'say "hi"'),
        ('a,b\n1,"say \\"hi\\", ok"\n2,x\n', 'say "hi", ok'),
        ('a,b\n1,"C:\\"\n2,x\n', "C:\\"),
        ("a,b\n1,'Hue, Vietnam'\n2,'x y'\n", "Hue, Vietnam"),
        ("a,b\n1,O'Brien\n2,'t Zand\n", "O'Brien"),
        ("a,b\n1,x;y\n2,y;z\n", "x;y"),
        ("a;b\n1;x,y,z\n2;y,z,w\n", "x,y,z"),
        ("a  b\n1  x\n22 y\n", "x"),
        ("| a | b |\n|---|---|\n| 1 | x |\n| 2 | y |\n", "x"),
    ],
)
def test_quoting_and_separators(read, text, cell):
    table = read(text).table
    assert (table.names, len(table), table["b"].texts()[0]) == (["a", "b"], 2, cell)


def test_one_column_stays_whole(read):
    assert read("weight\n1,5\n2,25\n3\n").table["weight"].data.tolist() == [1.5, 2.25, 3]
    assert read("town\nHue, Vietnam\nOslo\nLa Paz\n").table["town"].texts()[0] == "Hue, Vietnam"


@pytest.mark.parametrize(
    "text", ['a,b\n1,x\n2,"y\n3,z\n4,w\n', 'a,b\n1,x\n"2,y\n3,z\n', 'a,b\n1,x\n2,"y\n3,z\n4,"w"\n']
)
def test_a_quote_left_open_loses_no_rows_in_silence(read, text):
    with pytest.raises(InputError, match="quotation mark in row 3"):
        read(text)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf\n \n,,\n", "empty"),
        (b"a,b,c\n", "header but no rows"),
        (b"%PDF-1.7\n1 0 obj", "PDF"),
        (b"\x89PNG\r\n", "picture"),
        (b"Rar!\x1a", "compressed"),
        (b"<html><p>Sign in</p>", "web page"),
        (b"MIME-Version: 1.0\n", "web archive"),
        (b"% weather\n@relation w\n", "ARFF"),
        (b'[{"a": 1}]', "JSON"),
        (bytes(range(256)), "binary"),
    ],
)
def test_what_is_no_table_is_named(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@pytest.mark.parametrize("text", ["a:b:c\n1:x:2\n3:y:4\n", "a,b,c;;\n1,x,2;;\n3,y,4;;\n"])
def test_colons_and_lines_that_a_spreadsheet_left_in_one_cell(read, text):
    assert contents(read(text).table) == contents(read("a,b,c\n1,x,2\n3,y,4\n").table)


def test_tab_separated_text_without_quoting_keeps_its_quotation_marks(read):
    titles = ['"Best" film', '"Open', "Plain"]
    text = "title\tyear\n" + "".join(f"{title}\t1999\n" for title in titles)
    assert read(text).table["title"].texts() == titles


def test_columns_that_were_not_told_apart_are_pointed_out(read):
    reading = read("name     town\nAnn Lee  Rome\nBob      New York\n")
    assert "choose the separator" in str(reading.report.warnings[0])


def test_figures_do_not_drown_the_few_words_that_show_the_encoding(read):
    rows = [f"{('Élevé', 'Hélène')[n % 2]};{n};{n * 7919}\n" for n in range(200)]
    reading = read(("Catégorie;id;x\n" + "".join(rows)).encode("cp1252"))
    assert reading.table["Catégorie"].labels == ("Hélène", "Élevé")


def test_code_pages_that_fit_alike_are_asked_about(read):
    content = ("name,city\n" + "Ann,London\nBob,Paris\n" * 10 + "Dvořák,Plzeň\n").encode("cp1250")
    with pytest.raises(InputError, match=r"row 22 .*cp1250.*--encoding"):
        read(content)
    assert "Dvořák" in read(content, encoding="cp1250").table["name"].labels


def test_code_pages_that_give_the_same_letters_are_not(read):
    content = ("name,city\n" + "Ann,London\nBob,Paris\n" * 10 + "Müller,Köln\n").encode("cp1252")
    assert "Müller" in read(content).table["name"].labels


def test_a_separator_that_fits_every_row_wins_over_one_that_the_header_lacks(read):
    rows = "".join(f"Hue, Vietnam, zone {n};{'ab'[n % 2]}\n" for n in range(30))
    table = read("place;kind\n" + rows).table
    assert (table.names, len(table)) == (["place", "kind"], 30)
