"""Everything that is bundled passes `check`, `fmt --check` and `test`."""

from pathlib import Path

import pytest

from abduce.authoring import check, run_tests
from abduce.cli import main

ROOT = Path(__file__).parent.parent
LIBRARIES = sorted(path.name for path in (ROOT / "kb").iterdir() if path.is_dir())
MODULES = sorted(f"{path.parent.name}.{path.stem}" for path in ROOT.glob("kb/*/*.tac"))


@pytest.mark.parametrize("name", LIBRARIES)
def test_a_library_has_no_problem(name):
    assert list(map(str, check(name))) == []


@pytest.mark.parametrize("name", MODULES)
def test_a_module_can_be_used_alone(name):
    assert [str(problem) for problem in check(name) if problem.severity == "error"] == []


@pytest.mark.parametrize("name", LIBRARIES)
def test_a_library_passes_its_tests_and_each_tactic_has_both_kinds(name):
    outcomes, untested = run_tests(name)
    assert outcomes
    assert [str(failure) for outcome in outcomes for failure in outcome.failures] == []
    assert untested == {}


def test_libraries_and_examples_are_formatted():
    assert main(["fmt", "--diff", str(ROOT / "kb"), str(ROOT / "examples")]) == 0
