import pytest

from treeweb.engine.errors import InputError

PAGE = """
<html><head><style>td { color: red }</style></head><body>
<table><tr><td colspan=4><b>SỔ CHI TIẾT BÁN HÀNG</b></td></tr></table>
<TABLE border=1>
<tr><th rowspan=2>Khách<br>hàng<th rowspan=2>Ngày<th colspan=2>Số tiền
<tr><th>Nợ<th>Có
<tr><td rowspan="2">R&amp;D &lt;1&gt;<td>03/04/2025<td>1.200.000<td>&nbsp;
<tr><td>14/04/2025<td><table><tr><td>980</td></tr></table><td>5
<tr><td><a href="x">Hu</a>ế<script>let a = "<td>"</script><td>21/04/2025<td>75,5<td>7
<tr><td>Tổng cộng<td><td>1.201.055,5<td>12
</TABLE></body></html>"""

WORKBOOK = """<?xml version="1.0"?>
<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet">
<Worksheet ss:Name="Bìa"><Table><Row><Cell><Data ss:Type="String">Báo cáo</Data></Cell></Row>
</Table></Worksheet>
<Worksheet ss:Name="R&amp;D"><Table>
<Row ss:Index="3"><Cell><Data ss:Type="String">code</Data></Cell>
<Cell><Data ss:Type="String">day</Data></Cell><Cell><Data ss:Type="String">paid</Data></Cell>
<Cell><Data ss:Type="String"><![CDATA[a<b]]></Data></Cell></Row>
<Row><Cell ss:MergeDown="1"><Data ss:Type="String">007</Data></Cell>
<Cell><Data ss:Type="DateTime">2025-04-03T00:00:00.000</Data></Cell>
<Cell><Data ss:Type="Boolean">1</Data><Comment><ss:Data>Ask Lan</ss:Data></Comment></Cell>
<Cell><Data ss:Type="Number">1.234</Data></Cell></Row>
<Row><Cell ss:Index="2"><Data ss:Type="DateTime">2025-04-05T08:30:00.000</Data></Cell><Cell/>
<Cell><Data ss:Type="Number">2.5E3</Data></Cell></Row>
<Row><Cell><Data ss:Type="String">A & B</Data></Cell>
<Cell ss:Index="3"><Data ss:Type="Boolean">0</Data></Cell>
<Cell><Data ss:Type="Number">-3</Data></Cell></Row>
</Table></Worksheet></Workbook>"""


def cells(reading):
    return {column.name: column.texts() for column in reading.table.columns}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_web_page_is_read_as_excel_shows_it(read, encoding):
    reading = read(PAGE.encode(encoding))
    assert reading.report.format == "html"
    assert cells(reading) == {
        "Khách hàng": ["R&D <1>", "R&D <1>", "Huế"],
        "Ngày": ["2025-04-03", "2025-04-14", "2025-04-21"],
        "Số tiền Nợ": ["1200000", "980", "75.5"],
        "Số tiền Có": ["", "5", "7"],
    }


def test_a_page_can_name_its_encoding(read):
    page = '<meta charset="windows-1252"><table><tr><td>a<td>b<tr><td>£5<td>ñ</table>'
    assert cells(read(page.encode("cp1252"))) == {"a": ["5"], "b": ["ñ"]}


def test_a_header_without_its_row_tag(read):
    reading = read("<table><thead><th>a<th>b</thead><td>1<td>x</table>")
    assert cells(reading) == {"a": ["1"], "b": ["x"]}


def test_a_table_inside_a_frame_of_tables(read):
    inner = "<table><thead><th>a<th>b</thead><tr><td>1<td>x<tr><td>2<td>y</table>"
    reading = read(f"<div><table><tr><td>{inner}</td></tr></table></div>")
    assert cells(reading) == {"a": ["1", "2"], "b": ["x", "y"]}


def test_excel_2003_xml_keeps_its_types_and_places(read):
    reading = read(WORKBOOK)
    report = reading.report
    assert (report.format, report.sheet, report.header_row) == ("xml", "R&D", 3)
    assert cells(reading) == {
        "code": ["007", "007", "A & B"],
        "day": ["2025-04-03", "2025-04-05 08:30:00", ""],
        "paid": ["TRUE", "", "FALSE"],
        "a<b": ["1.234", "2500", "-3"],
    }


def test_a_header_with_tags_in_it_is_still_text(read):
    assert read("<b>a</b>,<script>\n1,2\n3,4\n").table.names == ["<b>a</b>", "<script>"]


def test_a_page_that_is_cut_short_or_spans_too_far_keeps_its_cells(read):
    reading = read("<table><tr><td>a<td>b<tr><td rowspan=9999999>1<td>x<tr><td>R&D")
    assert cells(reading) == {"a": ["1", "1"], "b": ["x", "R&D"]}


def test_spans_cannot_pass_the_limits(read):
    with pytest.raises(InputError, match="limit"):
        read("<table><tr><td colspan=999999 rowspan=999999>a<td>b</table>")
