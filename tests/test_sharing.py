import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_causal.members.sharing import share_out


@given(st.lists(st.integers()), st.integers(1, 5))
def test_every_job_is_done_once_on_no_more_threads_than_allowed(jobs, threads):
    done = []

    def work(job):
        done.append(threading.get_ident())
        return -job

    before = threading.active_count()
    assert sorted(share_out(work, iter(jobs), threads)) == sorted((job, -job) for job in jobs)
    assert len(done) == len(jobs) and len(set(done)) <= threads
    assert threading.active_count() == before


def test_a_single_job_starts_no_thread():
    assert list(share_out(lambda job: threading.get_ident(), [0], 8)) == [
        (0, threading.get_ident())
    ]


@pytest.mark.parametrize("bad", [0, 5, 19])
def test_a_failure_reaches_the_caller(bad):
    with pytest.raises(ZeroDivisionError):
        list(share_out(lambda job: 1 / (job - bad), range(20), 3))
