import pytest

from tests.daemon.orchard import FILES


@pytest.fixture
def injected(project, tmp_path):
    """Makes a project, not yet started, whose Python processes run some code first."""

    def make(code, **env):
        (tmp_path / "injected").mkdir()
        (tmp_path / "injected/sitecustomize.py").write_text(code)
        made = project(FILES, start=False, env=env)
        made.env["PYTHONPATH"] = ":".join(filter(None, (str(tmp_path / "injected"), made.env.get("PYTHONPATH"))))
        return made

    return make
