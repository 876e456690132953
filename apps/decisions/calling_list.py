"""The rows of a scored file that a campaign acts on, as a download."""

from pathlib import PurePath

from django.utils.translation import gettext as _

from apps.jobs.running import Run, job
from apps.scoring.models import ScoredFile
from apps.scoring.tasks import named_for, offer_table
from treeweb.engine.decisions.campaign import listed_rows
from treeweb.engine.exports.scored_file import Format, ScoredTable


def list_name(scored: ScoredFile, form: Format) -> str:
    stem = _("%(name)s - list to act on") % {"name": PurePath(scored.name).stem}
    return named_for(stem, form, scored.summary)


def read_list(scored: ScoredFile, order: list[int], limit: int) -> ScoredTable:
    return scored.read_table().take(listed_rows(scored.read_rule_numbers(), order, limit))


@job
def prepare_list(run: Run, file_id: int, order: list[int], limit: int, form: Format) -> None:
    scored = ScoredFile.objects.get_for(run.user, file_id)
    table = read_list(scored, order, limit)
    offer_table(run, table, list_name(scored, form), form, run.progress)
