"""The work that can take more than a second."""

from pathlib import PurePath
from typing import Any
from urllib.parse import urlencode

import msgspec
from django.urls import reverse
from django.utils.translation import gettext as _

from apps.datasets.reading import local_copy
from apps.decisions.models import DecisionModel
from apps.decisions.study import study
from apps.jobs.running import Run, job
from treeweb.engine.decisions.files import read_model
from treeweb.engine.decisions.solving.evaluation import evaluate
from treeweb.engine.exports.decisions.report import decision_pdf
from treeweb.engine.exports.pdf.render import Paper
from treeweb.engine.rules.wording import one_line
from treeweb.engine.tables.options import ReadingOptions


@job
def import_file(run: Run, options: dict[str, Any]) -> None:
    with local_copy(run.job.upload) as path:
        model, warnings = read_model(path, msgspec.convert(options, ReadingOptions))
    name = one_line(PurePath(run.job.upload_name).stem).strip() or _("Untitled decision")
    with run.commit() as result:
        stored = DecisionModel.store(run.user, name, model)
        result.url = stored.get_absolute_url() + (f"?job={run.job.pk}" if warnings else "")
        result.data = {"decision": stored.pk, "warnings": warnings}


@job
def write_report(run: Run, pk: int, paper: Paper) -> None:
    stored = DecisionModel.objects.get_for(run.user, pk)
    report = decision_pdf(stored.name, evaluate(stored.model), paper, run.progress)
    run.offer_download(report, f"{stored.name}.pdf")


@job
def run_study(run: Run, pk: int, question: dict[str, str]) -> None:
    stored = DecisionModel.objects.get_for(run.user, pk)
    found = study(evaluate(stored.model), question, run.progress)
    with run.commit() as result:
        page = reverse("decisions:sensitivity", args=[pk])
        result.url = f"{page}?{urlencode(question | {'job': run.job.pk})}"
        result.data = {"decision": pk, "revision": stored.revision, "study": found}
