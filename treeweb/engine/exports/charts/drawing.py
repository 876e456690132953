"""Runs in a helper process: the renderer holds the GIL, and aborts on text it cannot measure."""

import vl_convert


def draw(definition: str, decimal: str, thousands: str) -> str:
    marks = {"decimal": decimal, "thousands": thousands, "grouping": [3], "currency": ["", ""]}
    return vl_convert.vegalite_to_svg(definition, allowed_base_urls=[], format_locale=marks)
