"""What a package manager does to a project's folder. Nothing is downloaded."""

import random
import re
import shutil
from pathlib import Path

_PACKAGES = 8
_VERSION = re.compile(rb"(?<=\d\.)\d+")


def install(folder: Path, rng: random.Random) -> None:
    """Remove `node_modules` or a virtual environment, and mostly make it anew, with a lock file."""
    version = rng.randrange(2)
    if rng.random() < 0.5:
        home, files = folder / "node_modules", {"../package-lock.json": f'{{"version": "1.{version}.0"}}\n'}
        for number in range(_PACKAGES):
            files[f"part{number}/package.json"] = f'{{"name": "part{number}", "version": "1.{version}.0"}}\n'
            files[f"part{number}/index.js"] = f"export function part{number}() {{ return {version}; }}\n"
    else:
        home, files = folder / ".venv", {"pyvenv.cfg": "home = /usr/bin\n", "../uv.lock": f"version = {version}\n"}
        for number in range(_PACKAGES):
            files[f"lib/site-packages/part{number}/__init__.py"] = f"def part{number}():\n    return {version}\n"
        files[".gitignore"] = "*\n"  # last, so that the others are held for a moment
    shutil.rmtree(home, ignore_errors=True)
    if rng.random() < 0.75:
        home.mkdir(exist_ok=True)
        for path, text in files.items():
            (home / path).parent.mkdir(parents=True, exist_ok=True)
            (home / path).write_text(text)


def bumped(manifest: bytes, number: int) -> bytes:
    """The manifest with one of its version numbers raised."""
    versions = list(_VERSION.finditer(manifest))
    if not versions:
        return manifest
    version = random.Random(number).choice(versions)
    return b"%s%d%s" % (manifest[: version.start()], int(version[0]) + 1, manifest[version.end() :])
