import pytest_asyncio

from tests.editors.session import EditorSession


@pytest_asyncio.fixture
async def edit(project):
    """Starts `graphd lsp` on a project, under pytest-lsp's client."""
    sessions = []

    async def start(made, **settings):
        sessions.append(EditorSession(made))
        await sessions[-1].start(**settings)
        return sessions[-1]

    yield start
    for session in sessions:
        await session.stop()
