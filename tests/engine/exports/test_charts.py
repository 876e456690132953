from xml.etree import ElementTree

import numpy as np
import pytest
from django.template import Context, Engine

from treeweb.engine.exports.charts import Chart, class_scale
from treeweb.engine.exports.palette import INK, class_colour
from treeweb.engine.i18n import use_language

AWKWARD = ["R&D", "<=50K", 'Screen 15"', "C:\\", "O'Brien", "<script>", "年齢", "constructor"]


def bars(names, title="Rows"):
    values = [{"name": name, "rows": np.float64(2500.5)} for name in names]
    encoding = {
        "y": {"field": "name", "type": "nominal", "sort": None, "title": title},
        "x": {"field": "rows", "type": "quantitative", "axis": {"format": ",.1f"}},
        "color": {"field": "name", "type": "nominal", "scale": class_scale(names)},
    }
    mark = {"type": "bar", "clip": True}
    return Chart({"data": {"values": values}, "mark": mark, "encoding": encoding}, title)


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def test_users_text_stays_text():
    title = "\"><b a='\\"
    svg = bars([*AWKWARD, "bell\x07"], title).svg()
    assert {*AWKWARD, "bell", title} <= set(texts(svg))
    assert ElementTree.fromstring(svg).get("aria-label") == title


def test_numbers_have_the_readers_marks():
    assert "2,000.0" in texts(bars(["a"]).svg())
    with use_language("vi"):
        assert "2.000,0" in texts(bars(["a"]).svg())


def test_a_page_gets_theme_colours_but_class_colours_and_text_stay():
    chart = bars([f'id="{INK}"'])
    page = Engine().from_string("{{ chart }}").render(Context({"chart": chart}))
    assert f'fill="var(--bs-body-color, {INK})"' in page
    assert f'fill="{class_colour(0)}"' in page
    assert texts(page) == texts(chart.svg())
    assert "var(" not in chart.svg()


def test_charts_on_one_page_share_no_ids():
    first, second = (
        {element.get("id") for element in ElementTree.fromstring(str(chart)).iterfind(".//*[@id]")}
        for chart in (bars(["a"]), bars(["a", "b"]))
    )
    assert first and not first & second
    assert all(f"url(#{name})" in str(bars(["a"])) for name in first)


def test_a_faulty_definition_is_an_error():
    with pytest.raises(RuntimeError, match="Vega-Lite"):
        Chart({"no": "mark"}, "").svg()
