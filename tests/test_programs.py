import pytest

from tests.helpers import ROOT, python


@pytest.mark.slow
@pytest.mark.parametrize("program", sorted(ROOT.glob("tests/programs/*.py")), ids=lambda path: path.stem)
def test_a_program_for_an_earlier_release_runs(program, tmp_path):
    python(program, cwd=tmp_path)
