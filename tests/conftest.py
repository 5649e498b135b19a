import pytest

from tests.project import Project


@pytest.fixture
def project(tmp_path):
    """Makes projects: `project({path: text})` is committed to git, served and indexed, unless told otherwise."""
    projects = []

    def make(files=None, *, git=True, start=True, root=None, env=None):
        place = tmp_path / str(len(projects))
        made = Project(root or place / "root", place / "home", env)
        projects.append(made)
        made.write(files or {})
        if git:
            made.git("init", "-q", "-b", "main")
            made.commit()
        return made.start() if start else made

    yield make
    for made in projects:
        made.stop()
