"""The manual's pages, and the examples in them."""

import re
from pathlib import Path


def manual_page(name):
    return (Path(__file__).parents[1] / "docs" / f"{name}.md").read_text(encoding="utf-8")


def examples(page, language=r"\w+"):
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
