import gzip
import io
import tarfile
import zipfile

import pytest

from treeweb.engine.errors import InputError
from treeweb.engine.tables import limits
from treeweb.engine.tables.parquet import digest_of

CSV = "town;spend\nHuế;1,5\nVinh;20,25\n".encode()
README = b"Sales of March, by town.\nAsk Accounts.\nAll in dong, rounded, net.\n"


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tarred(content):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        entry = tarfile.TarInfo("sales.csv")
        entry.size = len(content)
        archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


MACOS = {"sales/": b"", "__MACOSX/sales/._sales.csv": b"\0\5", "sales/.DS_Store": b"\0\1"}
PACKINGS = {
    "gzip": gzip.compress,
    "zip": lambda content: zipped({"../anything": content}),
    "macOS": lambda content: zipped(MACOS | {"sales/sales.csv": content}),
}


@pytest.mark.parametrize("pack", PACKINGS.values(), ids=PACKINGS)
def test_a_packed_table_reads_as_the_table(read, xlsx, pack):
    for content in (CSV, xlsx([["town", "spend"], ["Huế", 1.5], ["Vinh", 20.25]])):
        packed, plain = read(pack(content)), read(content)
        assert digest_of(packed.table.columns) == digest_of(plain.table.columns)
        assert packed.report == plain.report


@pytest.mark.parametrize("name", ["sales.CSV", "sales.txt"])
def test_files_that_are_no_tables_are_passed_over_and_named(read, name):
    reading = read(zipped({"readme.txt": README, name: CSV, "codes.pdf": b"%PDF-1.7"}))
    assert reading.table["spend"].data.tolist() == [1.5, 20.25]
    assert str(reading.report.notes[0]).endswith("also holds: readme.txt, codes.pdf.")


def with_password(content):
    packed = bytearray(zipped({"a.csv": content}))
    packed[packed.index(b"PK\1\2") + 8] |= 1
    return bytes(packed)


REFUSED = {
    "several tables: jan.csv, feb.txt. ": zipped(MACOS | {"jan.csv": CSV, "feb.txt": CSV}),
    "No table was found.*readme.txt, a.png": zipped({"readme.txt": README, "a.png": b"\x89PNG"}),
    "archive is empty": zipped(MACOS),
    "file is empty": gzip.compress(b""),
    "This is a PDF": zipped({"report.pdf": b"%PDF-1.7"}),
    "a document": zipped({"[Content_Types].xml": b"<a/>", "word/document.xml": b"<a/>"}),
    "has a password": with_password(CSV),
    "packed in a way": zipped({"a.csv": CSV}, zipfile.ZIP_BZIP2),
    "damaged or cut short": gzip.compress(CSV * 50)[:-12],
    "is damaged": zipped({"a.csv": CSV}, zipfile.ZIP_STORED).replace(b"Vinh", b"Hinh"),
    "compressed archive": gzip.compress(gzip.compress(CSV)),
    "Unpack it": tarred(CSV),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_its_cause(read, cause):
    with pytest.raises(InputError, match=cause):
        read(REFUSED[cause])


@pytest.mark.parametrize("pack", PACKINGS.values(), ids=PACKINGS)
def test_a_bomb_is_refused_before_it_is_unpacked(read, monkeypatch, pack):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 10_000)
    monkeypatch.delattr("shutil.copyfileobj")
    with pytest.raises(InputError, match="table in the archive is larger than the limit"):
        read(pack(b"1,2\n" * 100_000))
