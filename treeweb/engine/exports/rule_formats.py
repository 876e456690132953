"""Every format in which rules leave TreeWeb, for the pages, the API and the command line."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from treeweb.engine.exports.code.dialects import DialectName
from treeweb.engine.exports.rule_tables import rules_csv, rules_json, rules_text, rules_xlsx
from treeweb.engine.progress import Progress, no_progress
from treeweb.engine.rules.rule import RuleSet
lazy from treeweb.engine.exports.code.pmml import pmml_bytes
lazy from treeweb.engine.exports.code.python import python_text
lazy from treeweb.engine.exports.code.sql import sql_text
lazy from treeweb.engine.exports.report.as_pdf import report_pdf
lazy from treeweb.engine.exports.report.page.document import report_html
lazy from treeweb.engine.exports.report.report import Report
lazy from treeweb.engine.exports.report.slides.story import report_slides

# A dataclass evaluates its annotations, which would load a lazy import.
if TYPE_CHECKING:
    from treeweb.engine.exports.pdf.render import Paper
    from treeweb.engine.trees.quality.evaluation import AnyEvaluation

Format = Literal["text", "csv", "xlsx", "pdf", "pptx", "html", "sql", "python", "pmml", "json"]

EXTENSIONS: dict[Format, str] = {
    "text": "txt",
    "csv": "csv",
    "xlsx": "xlsx",
    "pdf": "pdf",
    "pptx": "pptx",
    "html": "html",
    "sql": "sql",
    "python": "py",
    "pmml": "pmml",
    "json": "json",
}
# The formats that tell the finding, and not only the rules.
REPORTS: tuple[Format, ...] = ("pdf", "pptx", "html", "xlsx")


@dataclass(frozen=True)
class ExportOptions:
    """`title`, `data_name` and `evaluation` are for reports, which can do without each.

    A tree's own title goes before this one.
    """

    dialect: DialectName = "sqlite"
    table: str = "data"
    paper: Paper = "a4"
    for_excel: bool = True
    title: str = ""
    data_name: str = ""
    evaluation: AnyEvaluation | None = None


def export_rules(
    rule_set: RuleSet,
    format: Format,
    options: ExportOptions | None = None,
    progress: Progress = no_progress,
) -> bytes:
    options = options or ExportOptions()
    match format:
        case "text":
            return rules_text(rule_set).encode()
        case "csv":
            return rules_csv(rule_set, options.for_excel)
        case "json":
            return rules_json(rule_set)
        case "sql":
            return sql_text(rule_set, options.dialect, options.table).encode()
        case "python":
            return python_text(rule_set).encode()
        case "pmml":
            return pmml_bytes(rule_set)
    report = Report.of(rule_set, options.title, options.data_name, options.evaluation)
    match format:
        case "pdf":
            return report_pdf(report, options.paper, progress)
        case "pptx":
            return report_slides(report)
        case "html":
            return report_html(report)
        case "xlsx":
            return rules_xlsx(report)
