"""What the API takes and gives."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from django.urls import reverse
from ninja import Field, Schema
from pydantic import BaseModel, ConfigDict

from apps.accounts.access import Access, Owned
from apps.datasets.models import Dataset
from apps.jobs.models import Job, State
from apps.trees.models import StoredTree
from treeweb.engine.tables.row_ranges import RowRanges
from treeweb.engine.tables.values import Kind
from treeweb.engine.trees.settings import Aim, Criterion, Method

MAX_CASES = 1000


class Order(BaseModel):
    """A misspelt field is refused, because ignoring it would quietly give another result."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class TrainingOrder(Order):
    dataset: int
    target: str
    name: str = Field("", max_length=200)
    columns: list[str] | None = Field(None, description="Exactly these; otherwise the advised ones")
    method: Method = "auto"
    aim: Aim | None = Field(
        None,
        description="Tell how likely one outcome is, or name the class; otherwise by the table",
    )
    outcome: str | None = Field(None, description="The class to look for; otherwise the rarer")
    criterion: Criterion | None = None
    max_depth: int | None = None
    min_samples_leaf: int | None = None
    max_rules: int | None = None
    prune: bool = True
    class_weight: Literal["balanced"] | dict[str, float] | None = None
    costs: dict[str, dict[str, float]] | None = Field(None, description="[actual][predicted]")
    set_aside: float | None = Field(
        None, description="Share of the rows kept for testing; otherwise as on the pages"
    )
    group: str | None = Field(
        None,
        description="Rows with one value of this column are set aside and folded together; "
        'otherwise an identifier that repeats, and with "" none',
    )
    steps: list[dict[str, Any]] = Field([], description="Preparation steps, as in a tree's JSON")

    model_config = ConfigDict(json_schema_extra={"example": {"dataset": 1, "target": "Left"}})


class AimOrder(Order):
    aim: Aim = "rates"
    outcome: str | None = Field(
        None, description="The class to look for; otherwise the present one, or the rarer"
    )

    model_config = ConfigDict(json_schema_extra={"example": {"outcome": "Yes"}})


class PredictionOrder(Order):
    cases: list[dict[str, str | bool | float | None]] = Field(max_length=MAX_CASES)

    model_config = ConfigDict(
        json_schema_extra={"example": {"cases": [{"Contract": "Monthly", "Support calls": 5}]}}
    )


class Prediction(Schema):
    prediction: str
    confidence: float
    rule: int
    chance: float | None = Field(None, description="Of the outcome; only from a tree of rates")
    segment: str | None = Field(None, description="The rule's name; only from a tree of rates")
    sentence: str
    notes: list[str]


class JobOut(Schema):
    id: UUID
    state: State
    progress: float
    note: str | None = Field(description="Why the job takes longer than usual")
    error: str | None = Field(description="Why the job failed")
    result: dict[str, Any] = Field(
        description='When done, such as {"tree": 7}', examples=[{"tree": 7}]
    )
    download: str | None = Field(description="The address of the file that the job made")

    @staticmethod
    def resolve_note(job: Job) -> str | None:
        return job.delay or None

    @staticmethod
    def resolve_error(job: Job) -> str | None:
        return job.error or None

    @staticmethod
    def resolve_download(job: Job) -> str | None:
        return reverse("api:download_result", args=[job.pk]) if job.result_file else None


class OwnedOut(Schema):
    id: int
    name: str
    owner: str = Field(alias="owner.username")
    access: Literal["view", "edit", "own"]
    updated: datetime
    page: str = Field(alias="get_absolute_url")

    @staticmethod
    def resolve_access(item: Owned) -> str:
        return Access(item.access).name.lower()


class ColumnOut(Schema):
    name: str
    type: Kind = Field(alias="kind")
    blanks: int


class QuestionOut(Schema):
    option: str = Field(description="The reading option that settles it")
    column: str
    row: int
    cell: str
    answers: list[str | int | RowRanges | list[str]] = Field(
        description="Values of the option. What is offered for skip_rows or merge_spellings can go "
        "in keep_rows or keep_spellings instead"
    )

    @staticmethod
    def resolve_answers(question: Any) -> list[str | int | RowRanges | list[str]]:
        if question.option == "header_row":
            return [question.row, 0]
        if question.option == "merge_spellings":
            return [[question.column]]
        if question.option == "century":
            return list(map(int, question.readings))
        return [question.rows] if question.rows else list(question.readings)


class DatasetOut(OwnedOut):
    rows: int = Field(alias="current.rows")
    columns: list[ColumnOut] = Field(alias="current.columns")
    warnings: list[str]
    questions: list[QuestionOut] = Field(alias="current.report.questions")

    @staticmethod
    def resolve_warnings(dataset: Dataset) -> list[str]:
        return list(map(str, dataset.current.report.warnings))


class TreeSummary(OwnedOut):
    target: str = Field(alias="summary.target")
    method: str = Field(alias="summary.method")
    rules: int = Field(alias="summary.rules")
    accuracy: float = Field(alias="summary.accuracy")
    baseline: float = Field(alias="summary.baseline", description="Of always guessing one class")
    measured_on: str = Field(alias="summary.source")


class TreeOut(TreeSummary):
    classes: list[str] = Field(alias="tree.classes")
    aim: Aim
    outcome: str | None = Field(alias="tree.target.outcome", description="The class looked for")
    columns: list[str] = Field(alias="tree.settings.columns")
    group: str | None = Field(description="The column whose rows were kept together in tests")
    left_out: dict[str, str] = Field(
        description="Columns not used, each with the reason",
        examples=[{"Customer ID": "It is an identifier."}],
    )
    doubts: dict[str, str] = Field(
        description="Columns used that may mislead",
        examples=[{"Cancel date": "It may give the answer away."}],
    )

    @staticmethod
    def resolve_aim(stored: StoredTree) -> Aim:
        return stored.tree.settings.aim or "classes"

    @staticmethod
    def resolve_group(stored: StoredTree) -> str | None:
        return stored.tree.settings.group or None

    @staticmethod
    def resolve_left_out(stored: StoredTree) -> dict[str, str]:
        return {name: str(reason) for name, reason in stored.tree.left_out.items()}

    @staticmethod
    def resolve_doubts(stored: StoredTree) -> dict[str, str]:
        return {name: str(reason) for name, reason in stored.tree.doubts.items()}
