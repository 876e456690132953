"""Cells as SpreadsheetML. Text is always an inline string, so it is never a formula."""

import re
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treeweb.engine.errors import InputError
from treeweb.engine.exports.spreadsheet.cells import (
    Renderer,
    TextColumn,
    by_label,
    constant,
    joined,
    number_texts,
    text_array,
)
from treeweb.engine.tables.table import Column
from treeweb.engine.tables.values import DAY

LONGEST_TEXT = 32_767
_EMPTY = "<c/>"
_SERIAL_OF_1970 = 25_569
# Excel has no earlier dates, and disagrees with the calendar until 1 March 1900.
_FIRST_SOUND_SERIAL = 61
_NOT_XML = "[\x00-\x08\x0b-\x1f\ufffe\uffff]"


class Style(IntEnum):
    """In the order of `cellXfs` in STYLES."""

    PLAIN = 0
    HEADER = 1
    WRAPPED = 2
    PERCENT = 3
    DECIMAL = 4
    COUNT = 5
    DATE = 6
    DATE_AND_TIME = 7


def _format(number_format: int) -> str:
    return f'<xf numFmtId="{number_format}" applyNumberFormat="1" applyAlignment="1">{_TOP}/></xf>'


_TOP = '<alignment vertical="top"'
STYLES = (
    '<numFmts><numFmt numFmtId="164" formatCode="0.00%"/>'
    '<numFmt numFmtId="165" formatCode="yyyy\\-mm\\-dd"/>'
    '<numFmt numFmtId="166" formatCode="yyyy\\-mm\\-dd\\ hh:mm:ss"/></numFmts>'
    '<fonts><font><sz val="11"/><name val="Calibri"/></font>'
    '<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills><fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill>'
    '<fill><patternFill patternType="solid"><fgColor rgb="FFE7EEF1"/></patternFill></fill></fills>'
    f"<borders><border/></borders><cellStyleXfs>{_format(0)}</cellStyleXfs><cellXfs>"
    f'{_format(0)}<xf fontId="1" fillId="2" applyFont="1" applyFill="1" applyAlignment="1">'
    f'{_TOP} wrapText="1"/></xf><xf applyAlignment="1">{_TOP} wrapText="1"/></xf>'
    f"{_format(164)}{_format(2)}{_format(3)}{_format(165)}{_format(166)}</cellXfs>"
    '<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>'
)


def renderer(column: Column | TextColumn, style: Style) -> Renderer:
    if isinstance(column, TextColumn):
        return lambda start, stop: text_cells(column.block(start, stop), style)
    if column.kind == "number":
        return lambda start, stop: _number_cells(column.data[start:stop], style)
    if column.kind == "date":
        serials = column.data / DAY + _SERIAL_OF_1970
        if not (serials < _FIRST_SOUND_SERIAL).any():
            style = Style.DATE_AND_TIME if (column.data % DAY > 0).any() else Style.DATE
            return lambda start, stop: _number_cells(serials[start:stop], style)
    return by_label(column.as_category(), lambda labels: text_cells(labels, style))


def text_cells(texts: pa.Array, style: Style) -> pa.Array:
    if (pc.max(pc.utf8_length(texts)).as_py() or 0) > LONGEST_TEXT:
        raise InputError(
            "A cell has more than the %(limit)s characters that Excel can hold. Choose CSV.",
            limit=LONGEST_TEXT,
        )
    if pc.any(pc.match_substring_regex(texts, f"[&<>]|_x|{_NOT_XML}")).as_py():
        texts = _escaped(texts)
    start = f'<c{_styled(style)} t="inlineStr"><is><t xml:space="preserve">'
    cells = joined(start, texts, "</t></is></c>")
    return pc.if_else(pc.equal(texts, constant("")), constant(_EMPTY), cells)


def _number_cells(values: np.ndarray, style: Style) -> pa.Array:
    cells = joined(f"<c{_styled(style)}><v>", number_texts(values), "</v></c>")
    return pc.coalesce(cells, constant(_EMPTY))


def _styled(style: Style) -> str:
    return f' s="{style.value}"' if style else ""


def _escaped(texts: pa.Array) -> pa.Array:
    for sign, entity in (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;")):
        texts = pc.replace_substring(texts, sign, entity)
    # Excel spells a control character _x0001_, so text that looks like that needs escaping too.
    texts = pc.replace_substring_regex(texts, "_(x[0-9A-Fa-f]{4}_)", r"_x005F_\1")
    if not pc.any(pc.match_substring_regex(texts, _NOT_XML)).as_py():
        return texts
    spelled = [re.sub(_NOT_XML, lambda c: f"_x{ord(c[0]):04X}_", t) for t in texts.to_pylist()]
    return text_array(spelled)
