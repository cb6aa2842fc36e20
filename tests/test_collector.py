"""A query pauses the garbage collector, which belongs to the whole process, and puts it back."""

import gc
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import abduce
from abduce.logic import budget
from abduce.logic.budget import uncollected

TEXT = "0.1::a. 0.2::b. g :- a. g :- b."


@pytest.fixture(autouse=True)
def _alone(monkeypatch):
    """Other tests, and the test runner, may have left threads."""
    others, count = threading.active_count() - 1, threading.active_count
    monkeypatch.setattr(threading, "active_count", lambda: max(1, count() - others))
    yield
    gc.enable()


@pytest.mark.parametrize("running", [True, False])
def test_it_is_put_back_after_nesting_and_an_interrupt(running):
    gc.enable() if running else gc.disable()
    with pytest.raises(KeyboardInterrupt), uncollected():
        abduce.loads(TEXT).explain("g")
        assert not gc.isenabled()
        raise KeyboardInterrupt
    assert gc.isenabled() == running


def test_it_runs_while_a_stream_waits():
    stream = abduce.loads(TEXT).stream("g")
    next(stream)
    assert gc.isenabled()


def test_it_is_left_alone_beside_other_threads():
    def running():
        with uncollected():
            return gc.isenabled()

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(running).result()
        assert running()


def test_what_the_program_froze_stays_frozen(monkeypatch):
    monkeypatch.setattr(budget, "_MANY", -1)
    gc.freeze()
    try:
        abduce.loads(TEXT).explain("g")
        assert gc.get_freeze_count()
    finally:
        gc.unfreeze()
    abduce.loads(TEXT).explain("g")
    assert not gc.get_freeze_count()
