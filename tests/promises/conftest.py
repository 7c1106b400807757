import pytest

from tests.promises.old_project import lay_out


@pytest.fixture
def old(tmp_path):
    """The project that 0.1.0 wrote."""
    return lay_out(tmp_path / "allotment")
