import os
from contextlib import closing

import pytest

from treeweb.engine.helper_process import Helper, HelperFailed, HelperPool, HelperTimedOut


def test_one_other_process_serves_call_after_call():
    process_id = HelperPool("os:getpid", time_limit=60)
    assert process_id() == process_id() != os.getpid()


def test_an_error_is_reported_and_the_next_call_works():
    root = HelperPool("math:sqrt", time_limit=60)
    with pytest.raises(HelperFailed, match="ValueError"):
        root(-1)
    assert root(9) == 3


def test_a_process_that_dies_is_replaced():
    leave = HelperPool("os:_exit", time_limit=60, processes=1)
    for code in (3, 4):
        with pytest.raises(HelperFailed, match=f"code {code}"):
            leave(code)


def test_work_past_the_limit_is_stopped():
    with pytest.raises(HelperTimedOut):
        HelperPool("time:sleep", time_limit=0.2)(600)


def test_a_call_that_is_cancelled_ends_its_process():
    def cancel(_seconds):
        raise KeyboardInterrupt

    with closing(Helper("time:sleep")) as helper:
        with pytest.raises(KeyboardInterrupt):
            helper.call(600, waiting=cancel)
        assert helper.process.poll() is not None
