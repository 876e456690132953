"""Brings the Vietnamese catalogue up to date with the source, and compiles it.

Run with .venv/bin/python. Exits with 1 while any entry still needs a translator.
"""

import ast
import io
import sys
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog, Message
from babel.messages.extract import extract
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po
from django.utils.translation import templatize

ROOT = Path(__file__).parent.parent
SOURCE = ROOT / "treeweb/locale/vi/LC_MESSAGES/django.po"
COMPILED = SOURCE.with_suffix(".mo")

# Each marking function, and which of its arguments hold the context and the text.
MARKERS = {
    **dict.fromkeys(["_", "gettext", "gettext_lazy", "gettext_noop"]),
    **dict.fromkeys(["message", "InputError", "FormulaError", "TableLost", "Unanswered"]),
    **dict.fromkeys(["SourceError", "TooLarge"]),
    **dict.fromkeys(["ngettext", "ngettext_lazy"], (1, 2)),
    **dict.fromkeys(["pgettext", "pgettext_lazy"], ((1, "c"), 2)),
    "npgettext": ((1, "c"), 2, 3),
}


class Vietnamese(Catalog):
    """A catalogue whose header has no dates or versions, so equal texts give equal files."""

    mime_headers = [
        ("Language", "vi"),
        ("Plural-Forms", "nplurals=1; plural=0;"),
        ("Content-Type", "text/plain; charset=utf-8"),
    ]

    def __init__(self) -> None:
        comment = "# TreeWeb in Vietnamese, written by a language model. See docs/languages.md."
        super().__init__(locale="vi", header_comment=comment, fuzzy=False)


def _marking_calls(code: str) -> str:
    """The calls alone, one a line: Babel does not look inside f-strings."""
    calls = [
        node
        for node in ast.walk(ast.parse(code))
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) in MARKERS
    ]
    calls.sort(key=lambda call: call.lineno)
    return "\n".join(ast.unparse(ast.Call(call.func, call.args, [])) for call in calls)


def _sources() -> Iterator[tuple[Path, str]]:
    """Every file that can mark text, as Python."""
    for folder in ("apps", "treeweb"):
        for path in sorted((ROOT / folder).rglob("*.py")):
            yield path, _marking_calls(path.read_text(encoding="utf-8"))
    for path in sorted((ROOT / "templates").rglob("*.html")):
        calls = templatize(path.read_text(encoding="utf-8"))
        yield path, "\n".join(line.strip() for line in calls.splitlines())


def marked_texts() -> Catalog:
    found = Vietnamese()
    for path, code in _sources():
        for _line, text, _comments, context in extract(
            "python", io.BytesIO(code.encode()), MARKERS
        ):
            found.add(text, context=context, locations=[(path.relative_to(ROOT).as_posix(), None)])
    return found


def stored() -> Catalog:
    with SOURCE.open("rb") as file:
        return read_po(file, locale="vi", abort_invalid=True)


def merged(translations: Catalog) -> Catalog:
    """The marked texts with the translations that they have. Others are dropped."""
    catalogue = marked_texts()
    for entry in catalogue:
        if entry.id and (known := translations.get(entry.id, entry.context)):
            entry.string = (translation(known),) if entry.pluralizable else translation(known)
            entry.flags |= known.flags & {"fuzzy"}
    return catalogue


def translation(entry: Message) -> str:
    """Vietnamese has one form for any count."""
    return (entry.string[0] if isinstance(entry.string, tuple | list) else entry.string) or ""


def unfinished(catalogue: Catalog) -> list[Message]:
    return [entry for entry in catalogue if entry.id and (entry.fuzzy or not translation(entry))]


def compiled(catalogue: Catalog) -> bytes:
    file = io.BytesIO()
    write_mo(file, catalogue)
    return file.getvalue()


def save(catalogue: Catalog) -> None:
    with SOURCE.open("wb") as file:
        write_po(file, catalogue, width=100, include_lineno=False)
    COMPILED.write_bytes(compiled(catalogue))


def main() -> int:
    catalogue = merged(stored())
    save(catalogue)
    for entry in unfinished(catalogue):
        print(f"{entry.locations[0][0]}: {entry.id!r}")
    return 1 if unfinished(catalogue) else 0


if __name__ == "__main__":
    sys.exit(main())
