import pytest

from tests.promises.old_project import RELEASES, lay_out


@pytest.fixture(params=RELEASES, ids=lambda release: release.folder.name)
def release(request):
    return request.param


@pytest.fixture
def old(tmp_path, release):
    """The project that the release wrote."""
    return lay_out(tmp_path / "allotment", release)
