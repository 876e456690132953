"""The forms of the export dialog."""

from typing import Self

from django import forms
from django.utils.translation import gettext_lazy as _

from treeweb.engine.exports.code.dialects import DIALECTS
from treeweb.engine.trees.editing.combining import combine_texts
from treeweb.engine.trees.editing.edits import tidy_words
from treeweb.engine.trees.tree import MAX_CONCLUSION, MAX_TITLE, Tree

FORMATS = {
    "pdf": _("PDF report, with the finding on its first page"),
    "pptx": _("PowerPoint slides that you can edit"),
    "html": _("One offline web page to explore and mail"),
    "xlsx": _("Excel workbook"),
    "csv": _("CSV"),
    "text": _("Plain text"),
    "sql": _("SQL query that scores a table in your database"),
    "python": _("Python function that needs no libraries"),
    "pmml": _("PMML, for scoring engines"),
    "json": _("Tree JSON, which TreeWeb can import again"),
}


class ExportForm(forms.Form):
    format = forms.ChoiceField(
        label=_("Format"), choices=FORMATS, widget=forms.RadioSelect, initial="pdf"
    )
    paper = forms.ChoiceField(
        label=_("Paper"), choices={"a4": "A4", "letter": "Letter"}, required=False
    )
    dialect = forms.ChoiceField(
        label=_("Database"), choices={name: d.title for name, d in DIALECTS.items()}, required=False
    )
    table = forms.CharField(label=_("Table"), initial="data", max_length=200, required=False)
    whole = forms.BooleanField(label=_("Ignore the filters and export every rule"), required=False)


class ReportWordsForm(forms.Form):
    """The `was_` fields hold what was saved when the form was shown."""

    title = forms.CharField(
        label=_("Title"), required=False, widget=forms.TextInput({"maxlength": MAX_TITLE})
    )
    conclusion = forms.CharField(
        label=_("Conclusion"),
        help_text=_("What you recommend, for the first page. Both are saved with the tree."),
        required=False,
        widget=forms.Textarea({"rows": 3, "maxlength": MAX_CONCLUSION}),
    )
    was_title = forms.CharField(required=False, widget=forms.HiddenInput)
    was_conclusion = forms.CharField(required=False, widget=forms.HiddenInput)

    @classmethod
    def showing(cls, tree: Tree, **typed: str) -> Self:
        saved = {"title": tree.title, "conclusion": tree.conclusion}
        return cls(initial=saved | {f"was_{name}": text for name, text in saved.items()} | typed)

    def combined_with(self, tree: Tree) -> tuple[str, str, bool]:
        """The typed title and conclusion with all that was saved meanwhile, and if they clash."""
        self.is_valid()
        get = self.cleaned_data.get
        was = tidy_words(get("was_title", ""), get("was_conclusion", ""))
        typed = tidy_words(get("title", was[0]), get("conclusion", was[1]))
        title, titles_clash = combine_texts(was[0], typed[0], tree.title, " / ")
        conclusion, conclusions_clash = combine_texts(was[1], typed[1], tree.conclusion, "\n")
        return title, conclusion, titles_clash or conclusions_clash
