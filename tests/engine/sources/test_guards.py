"""What a source may not do, and how it fails. Every file and server here is the test's own."""

import subprocess
import sys
import traceback
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.sources import EMBEDDED, PASSWORD, SERVERS, Place
from treeweb.engine.errors import Cancelled, InputError
from treeweb.engine.sources.address import Address, Guard
from treeweb.engine.sources.database import SourceError
from treeweb.engine.sources.engines import connect
from treeweb.engine.sources.relation import schema_of
from treeweb.engine.sources.sampling import first_sample
from treeweb.engine.sources.source import open_source

ROWS = pa.table({"id": range(2000), "town": ["Hue", "Hanoi"] * 1000})
SLOW = "SELECT SUM(a.id * b.id + c.id * d.id) AS total FROM sales a, sales b, sales c, sales d"
ENGINES = pytest.mark.parametrize("engine", [*EMBEDDED, *SERVERS])


def shop(engine, folder):
    place = Place(engine, folder)
    place.create("sales", ROWS)
    return place


def answer(database, query):
    return list(database.ask(query, schema_of([pa.int64()])))


@ENGINES
def test_a_query_cannot_write(engine, tmp_path):
    place, written = shop(engine, tmp_path), tmp_path / "written"
    statements = ["DELETE FROM sales", "DROP TABLE sales", "CREATE TABLE more AS SELECT 1 AS a"]
    disguised = [
        "SELECT 1; DELETE FROM sales",
        "WITH gone AS (DELETE FROM sales RETURNING id) SELECT * FROM gone",
        "SELECT * INTO more FROM sales",
        f"SELECT * FROM sales INTO OUTFILE '{written}'",
        f"COPY sales TO '{written}'",
        f"ATTACH '{written}' AS other",
        "SELECT 1) source; DELETE FROM sales; --",
        "SELECT * FROM sales FOR UPDATE",
    ]
    for text in statements + disguised:
        with connect(place.address, Guard(folders=(tmp_path,))) as database:
            with pytest.raises(InputError, match=r"one SELECT|cannot be read near"):
                open_source(database, query=text)
            # The connection refuses by itself, should a statement ever get past the parser.
            if text in statements:
                with pytest.raises(SourceError, match=r"(?i)read.only|not authorized"):
                    answer(database, text)
    assert place.run("SELECT COUNT(*) FROM sales") == [(2000,)]
    assert not written.exists()


@pytest.mark.parametrize("engine", SERVERS)
def test_a_query_cannot_write_through_a_function(engine, tmp_path):
    place = shop(engine, tmp_path)
    body = "LANGUAGE sql AS 'DELETE FROM sales; SELECT 1'"
    body = body if engine == "postgresql" else "BEGIN DELETE FROM sales; RETURN 1; END"
    place.run(f"CREATE FUNCTION wipe() RETURNS int {body}")
    with connect(place.address) as database, pytest.raises(SourceError, match=r"(?i)read.only"):
        open_source(database, query="SELECT wipe() AS a").copy()
    assert place.run("SELECT COUNT(*) FROM sales") == [(2000,)]


@pytest.mark.parametrize("engine", SERVERS)
def test_an_account_that_can_reach_files_runs_no_queries_for_others(engine, tmp_path):
    place = shop(engine, tmp_path)
    with connect(place.address, Guard(folders=())) as database:
        assert len(open_source(database, query="SELECT id FROM sales;").copy().table) == 2000
    with (
        connect(Address.parse(place.administrator_url), Guard(folders=())) as database,
        pytest.raises(InputError, match="can reach the server's files"),
    ):
        open_source(database, query="SELECT 1 AS a")


def test_only_allowed_folders_are_read_and_never_the_private_one(tmp_path):
    allowed, other = tmp_path / "allowed", tmp_path / "allowed-not"
    own = allowed / "treeweb"
    for folder in (allowed, other, own):
        folder.mkdir()
        pq.write_table(ROWS, folder / "rows.parquet")
        shop("sqlite", folder), shop("duckdb", folder)
    (allowed / "link.parquet").symlink_to(other / "rows.parquet")
    guard = Guard(folders=(allowed,), private=(own,))
    for engine, name in (
        ("file", "rows.parquet"),
        ("sqlite", "shop.sqlite"),
        ("duckdb", "shop.duckdb"),
    ):
        for folder in (other, own, allowed / ".." / other.name, tmp_path / "missing"):
            with pytest.raises(InputError, match="outside the folders"):
                connect(Address(engine, str(folder / name)), guard).__enter__()
    with connect(Address("file", str(allowed)), guard) as database:
        assert list(database.tables()) == ["rows.parquet"]
        assert open_source(database).rows == 2000
        for name in ("link.parquet", "treeweb", f"../{other.name}", str(other)):
            with pytest.raises(InputError, match="no CSV or Parquet"):
                open_source(database, name)
    # Not even an allowed file: it may be another connection's.
    for folder in (other, own, allowed):
        for reader in ("read_parquet({})", "read_blob({})", "glob({})", "{}"):
            query = "SELECT * FROM " + reader.format(f"'{folder}/rows.parquet'")
            with (
                connect(Address("duckdb", str(allowed / "shop.duckdb")), guard) as database,
                pytest.raises(SourceError, match="disabled by configuration"),
            ):
                open_source(database, query=query).copy()


def test_no_extension_is_installed_or_loaded(tmp_path):
    place = shop("duckdb", tmp_path)
    with connect(place.address, Guard(folders=(tmp_path,))) as database:
        with pytest.raises(SourceError, match="not in the catalog"):
            open_source(database, query=f"SELECT * FROM sqlite_scan('{place.path}', 'sales')")
        with pytest.raises(SourceError, match="locked"):
            answer(database, "SET autoinstall_known_extensions = true")


def running_queries(place):
    listed = {
        "postgresql": "pg_stat_activity WHERE state = 'active' AND query",
        "mysql": "information_schema.processlist WHERE info",
    }
    query = f"SELECT COUNT(*) FROM {listed[place.engine]} LIKE 'SELECT SUM%'"
    return place.run(query)[0][0]


@ENGINES
def test_a_query_stops_at_its_time_limit_or_when_cancelled(engine, tmp_path):
    place, seen = shop(engine, tmp_path), []

    def cancel_once_it_runs():
        seen.append(len(seen) > 1 if engine in EMBEDDED else running_queries(place))
        if seen[-1]:
            raise Cancelled

    with connect(place.address) as database:
        database.heartbeat = cancel_once_it_runs
        with pytest.raises(Cancelled):
            answer(database, SLOW)
        assert engine in EMBEDDED or not running_queries(place)
    with (
        connect(place.address, Guard(seconds=1)) as database,
        pytest.raises(SourceError, match="time limit of 1 seconds"),
    ):
        answer(database, SLOW)


@ENGINES
def test_a_dropped_table_or_a_changed_column_is_named(engine, tmp_path):
    place = shop(engine, tmp_path)
    with connect(place.address) as database:
        source = open_source(database, "sales", sample_rows=500)
        table, shape = first_sample(source)[0].table, source.shape

    def resume():
        with connect(place.address) as database:
            open_source(database, "sales").resume(shape, table)

    place.run("ALTER TABLE sales ADD COLUMN extra INTEGER")
    resume()
    place.run("ALTER TABLE sales DROP COLUMN town")
    with pytest.raises(SourceError, match="“town” is no longer in the source"):
        resume()
    place.run("ALTER TABLE sales ADD COLUMN town INTEGER")
    with pytest.raises(SourceError, match="“town” has changed its type"):
        resume()
    place.run("DROP TABLE sales")
    with pytest.raises(SourceError, match="no table “sales”"):
        resume()


@pytest.mark.services
@pytest.mark.parametrize("engine", ["postgresql", "mysql"])
def test_a_server_that_stops_is_a_lost_connection(engine, tmp_path, monkeypatch):
    variable = "TEST_MYSQL_URL" if engine == "mysql" else "TEST_DATABASE_URL"
    script = Path(__file__).parents[3] / ".ci/with-services"
    command = [sys.executable, script, "--only", engine, "sh", "-c", f"echo ${variable}; read _"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as own:
        monkeypatch.setenv(variable, own.stdout.readline().strip())
        place = shop(engine, tmp_path)
        with connect(place.address) as database:
            source = open_source(database, "sales")
            own.communicate("\n")
            with pytest.raises(SourceError, match="connection to the database was lost"):
                source.copy()
    with pytest.raises(SourceError, match="cannot be reached") as refusal:
        connect(place.address).__enter__()
    assert PASSWORD not in "".join(traceback.format_exception(refusal.value))


def test_a_password_is_in_no_message():
    address = Address.parse("postgres://ann:s3%2Fcret@127.0.0.1:5/shop?sslmode=require&token=t0ken")
    assert (address.engine, address.password) == ("postgresql", "s3/cret")
    assert address.url() == "postgresql://ann@127.0.0.1:5/shop?sslmode=require"
    assert Address.parse(address.url(with_secrets=True)) == address
    assert "cret" not in repr(address)
    assert address.without_secrets("s3/cret s3%2Fcret t0ken") == "*** *** ***"
    for url in ("ann:s3cret@host/db", "mysql://ann:s3cret/x@host/db", "mysql://ann:12#s3cret@host"):
        with pytest.raises(InputError, match="not of the form") as refusal:
            Address.parse(url)
        assert "s3cret" not in str(refusal.value)


def test_a_missing_driver_is_named_with_its_install_line(monkeypatch):
    monkeypatch.delitem(sys.modules, "treeweb.engine.sources.engines.mysql", raising=False)
    for module in ("pymysql", "pyodbc"):
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=r'pip install "\.\[mysql\]"'):
        connect(Address("mysql"))
    with pytest.raises(InputError, match=r'pip install "ibis-framework\[mssql\]"'):
        connect(Address("mssql")).__enter__()
    with pytest.raises(InputError, match="no engine “paper”"):
        connect(Address("paper")).__enter__()
