"""The bundled soccer library. Each tactic's match and near miss are `test` blocks beside it."""

from abduce import authoring
from abduce.language.loader import locate

FOLDER = locate("soccer")


def test_the_library_is_free_of_warnings_and_passes_its_tests():
    assert list(authoring.check(FOLDER)) == []
    assert [test.name for test in authoring.run_tests(FOLDER).outcomes if test.failures] == []
