"""What the API takes and gives."""

from datetime import datetime
from typing import Any, Literal, Self
from uuid import UUID

from django.urls import reverse
from ninja import Field, Schema
from pydantic import BaseModel, ConfigDict, model_validator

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


class TestRowsOrder(Order):
    column: str
    values: list[str | float] | None = Field(
        None, description='Rows with these values or, for a date, in periods such as "2025-03"'
    )
    start: str | float | None = Field(
        None, alias="from", description="Rows from this date or number on"
    )

    @model_validator(mode="after")
    def choose_one_way(self) -> Self:
        if (self.values is None) == (self.start is None):
            raise ValueError("give either values or from")
        return self


class LabelOrder(Order):
    label: str = Field("", description="Stands for the column's name on pages and in reports")
    values: dict[str, str] = Field({}, description="The same for its values")


class TrainingOrder(Order):
    dataset: int
    target: str
    name: str = Field("", max_length=200)
    columns: list[str] | None = Field(None, description="Exactly these; otherwise the advised ones")
    method: Method = "auto"
    aim: Aim | None = Field(
        None,
        description="Tell an outcome's rate, the class or a number's mean; otherwise by the table",
    )
    outcome: str | None = Field(None, description="The class to look for; otherwise the rarer")
    band: bool | list[str | float] = Field(
        False, description="Predict ranges of a number: at these limits, or three of equal size"
    )
    weight: str | None = Field(
        None,
        description="The column that says how many cases each row stands for. A table that looks "
        'like one of counts needs it, or "" if each row is one case',
    )
    sampling_weight: str | None = Field(None, description="Corrects a sample to its population")
    true_rate: float | None = Field(None, description="The outcome's share in real life")
    amounts: list[str] = Field([], description="Columns to total in every node")
    averages: list[str] = Field([], description="Columns to average in every node")
    criterion: Criterion | None = None
    max_depth: int | None = None
    min_samples_leaf: int | None = None
    min_samples_split: int | None = Field(None, description="CHAID: fewest cases to split")
    alpha_merge: float | None = Field(None, description="CHAID: values merge while p is above it")
    alpha_split: float | None = Field(None, description="CHAID: the largest adjusted p of a split")
    max_rules: int | None = None
    prune: bool = True
    class_weight: Literal["balanced"] | dict[str, float] | None = None
    costs: dict[str, dict[str, float]] | None = Field(None, description="[actual][predicted]")
    set_aside: float | None = Field(
        None, description="Share of the rows kept for testing; otherwise as on the pages"
    )
    test_rows: TestRowsOrder | None = Field(None, description="In place of a share set aside")
    group: str | None = Field(
        None,
        description="Rows with one value of this column are set aside and folded together; "
        'otherwise an identifier that repeats, and with "" none',
    )
    steps: list[dict[str, Any]] = Field([], description="Preparation steps, as in a tree's JSON")
    labels: dict[str, LabelOrder] = Field({}, description="By column")
    formulas: list[str] = Field(
        [],
        max_length=100,
        description='Columns to add after the steps, each as "NAME = EXPRESSION" in Excel\'s way',
    )

    model_config = ConfigDict(json_schema_extra={"example": {"dataset": 1, "target": "Left"}})

    @model_validator(mode="after")
    def choose_test_rows_once(self) -> Self:
        if self.set_aside and self.test_rows:
            raise ValueError("give either set_aside or test_rows")
        return self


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
    prediction: str | float
    confidence: float | None = Field(None, description="Not for a number")
    low: float | str | None = Field(None, description="Only for a number; see high")
    high: float | str | None = Field(
        None, description="From low to high lie 80% of the rule's rows"
    )
    rule: int
    chance: float | None = Field(None, description="Of the outcome; only from a tree of rates")
    segment: str | None = Field(None, description="The rule's name; for rates and numbers")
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
    rows: int = Field(alias="current.all_rows")
    stored_rows: int = Field(alias="current.rows", description="Fewer for a large source: a sample")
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
    accuracy: float | None = Field(None, alias="summary.accuracy", description="For classes")
    baseline: float | None = Field(
        None, alias="summary.baseline", description="Of always guessing one class"
    )
    r2: float | None = Field(None, alias="summary.r2", description="For a number")
    error: float | None = Field(None, alias="summary.error", description="Root mean square")
    baseline_error: float | None = Field(
        None, alias="summary.baseline_error", description="Of always guessing the mean"
    )
    measured_on: str = Field(alias="summary.source")


class TreeOut(TreeSummary):
    classes: list[str] = Field(alias="tree.classes")
    aim: Aim
    outcome: str | None = Field(alias="tree.target.outcome", description="The class looked for")
    columns: list[str] = Field(alias="tree.settings.columns")
    group: str | None = Field(description="The column whose rows were kept together in tests")
    weight: str | None
    sampling_weight: str | None
    true_rate: float | None
    amounts: list[str]
    averages: list[str]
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
    def resolve_weight(stored: StoredTree) -> str | None:
        return stored.tree.settings.weight or None

    @staticmethod
    def resolve_sampling_weight(stored: StoredTree) -> str | None:
        return stored.tree.settings.sampling_weight or None

    @staticmethod
    def resolve_true_rate(stored: StoredTree) -> float | None:
        return stored.tree.settings.true_rate or None

    @staticmethod
    def resolve_amounts(stored: StoredTree) -> list[str]:
        return list(stored.tree.settings.amounts or ())

    @staticmethod
    def resolve_averages(stored: StoredTree) -> list[str]:
        return list(stored.tree.settings.averages or ())

    @staticmethod
    def resolve_left_out(stored: StoredTree) -> dict[str, str]:
        return {name: str(reason) for name, reason in stored.tree.left_out.items()}

    @staticmethod
    def resolve_doubts(stored: StoredTree) -> dict[str, str]:
        return {name: str(reason) for name, reason in stored.tree.doubts.items()}
