"""Settings files: all are read and edited in memory before any is written."""

import codecs
import contextlib
import difflib
import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from tomlkit.exceptions import TOMLKitError

from graphd.frontends.setup.documents import Document, JsonDocument, TomlDocument
from graphd.protocol.errors import GraphdError

MAX_SETTINGS_BYTES = 1024 * 1024


@contextlib.contextmanager
def refusing(name: str) -> Iterator[None]:
    """Turn whatever is wrong with a settings file into a refusal that names it."""
    try:
        yield
    except (OSError, ValueError, RecursionError, TOMLKitError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise GraphdError("bad_request", f"{name}: {reason}. No file was changed; mend it and try again") from None


def locate(root: Path, name: str) -> Path:
    """The file itself, past any links."""
    target = Path(os.path.realpath(root / name))
    if not target.is_relative_to(root) or ".git" in target.relative_to(root).parts:
        raise ValueError(f"it leads through a link to {target}, which is not among the project's files")
    return target


class ProjectFile:
    """A file's text, which is written back with the line ends and the BOM that it had."""

    def __init__(self, root: Path, name: str) -> None:
        self.root, self.name = root, name
        self.target = locate(root, name)
        self.notes: list[str] = []
        """What was edited or left, for the user."""
        self._data = self._read()
        text = self._data.decode("utf-8-sig")
        self._crlf = text.count("\r\n") == text.count("\n") > 0
        self._before = self._unedited = self._text = text.replace("\r\n", "\n") if self._crlf else text

    @property
    def text(self) -> str:
        return self._text

    def rewrite(self, text: str) -> None:
        self._text = text

    @property
    def changed(self) -> bool:
        return self.text != self._unedited

    @property
    def is_spent(self) -> bool:
        """Whether nothing is left in it. A link's target is kept, or the link would dangle."""
        return "".join(self.text.split()) in ("", "{}") and not (self.root / self.name).is_symlink()

    def diff(self) -> list[str]:
        after = "" if self.is_spent else self.text
        lines = difflib.unified_diff(self._before.splitlines(), after.splitlines(), self.name, self.name, lineterm="")
        return [line.expandtabs(4) for line in lines] if self.changed else []

    def encoded(self) -> bytes:
        text = self.text.replace("\n", "\r\n") if self._crlf else self.text
        return text.encode("utf-8-sig" if self._data.startswith(codecs.BOM_UTF8) else "utf-8")

    def _read(self) -> bytes:
        if not os.path.lexists(self.target):
            return b""
        if not self.target.is_file():
            raise ValueError("it is not a regular file")
        if self.target.stat().st_size > MAX_SETTINGS_BYTES:
            raise ValueError(f"it is larger than {MAX_SETTINGS_BYTES >> 20} MiB")
        return self.target.read_bytes()


class SettingsFile(ProjectFile):
    """One that is edited value by value, through its document."""

    def __init__(self, root: Path, name: str) -> None:
        super().__init__(root, name)
        self.document: Document = (
            TomlDocument(self._before)
            if name.endswith(".toml")
            else JsonDocument(self._before if self._before.strip() else "{}\n")
        )
        self._unedited = self.document.text

    @property
    def text(self) -> str:
        return self.document.text

    def encoded(self) -> bytes:
        self.document.data()  # raises rather than write what cannot be read
        return super().encoded()


def save(files: Sequence[ProjectFile]) -> None:
    """Write every new version beside its file, and only then swap them in."""
    drafts = {file: file.target.with_name(f"{file.target.name}.graphd-{os.getpid()}") for file in files}
    try:
        for file, draft in drafts.items():
            with refusing(file.name):
                _write_draft(file, draft)
        for file, draft in drafts.items():
            draft.replace(file.target)
            if file.is_spent:
                file.target.unlink()
                for folder in file.target.parents:
                    if folder == file.root or any(folder.iterdir()):
                        break
                    folder.rmdir()
    finally:
        for draft in drafts.values():
            with contextlib.suppress(OSError):
                draft.unlink()


def _write_draft(file: ProjectFile, draft: Path) -> None:
    exists = file.target.exists()
    if exists and not os.access(file.target, os.W_OK):
        raise ValueError("it is read-only")
    draft.parent.mkdir(parents=True, exist_ok=True)
    with draft.open("xb") as stream:
        if exists:  # before the content, which may hold tokens
            shutil.copymode(file.target, draft)
        stream.write(file.encoded())
        stream.flush()
        os.fsync(stream.fileno())
