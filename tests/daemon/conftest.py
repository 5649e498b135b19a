import pytest

from tests.daemon.orchard import FILES


@pytest.fixture
def orchard(project):
    return project(FILES)


@pytest.fixture(params=["inotify", "scan"])
def watcher_env(request):
    return {"GRAPHD_WATCHER": request.param}
