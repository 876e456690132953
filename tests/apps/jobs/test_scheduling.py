import pytest

from apps.jobs.running import start_job
from apps.jobs.scheduling import next_jobs
from tests.job_functions import add_user
from treeweb.engine.i18n import message


@pytest.fixture
def queued(settings, owner, teammate):
    settings.JOBS_INLINE = False
    return [start_job(add_user, user, message("Working")).pk for user in (owner, owner, teammate)]


def test_first_come_first_served_when_nobody_is_busy(queued):
    assert next_jobs([], slots=6) == queued


def test_whoever_has_less_under_way_goes_first(queued, owner):
    assert next_jobs([owner.pk], slots=6) == [queued[2], queued[0], queued[1]]


def test_half_the_slots_are_kept_for_newcomers(queued, owner):
    assert next_jobs([owner.pk] * 3, slots=6) == [queued[2]]
