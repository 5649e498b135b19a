"""The distributions that pyproject.toml and requirements files ask for, and the modules that they bring."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any, Final

from graphd.facts.language import Dependencies, Files
from graphd.facts.requirements import ImportPath, Requirement, Requirements
from graphd.languages.tables import read_toml, table_at

_PROJECT: Final = "pyproject.toml"
_REQUIREMENTS_FILE: Final = re.compile(r"(?:.*[-_.])?(?:requirements|constraints)(?:[-_.].*)?\.(?:txt|in)")
_REQUIREMENT: Final = re.compile(r"\s*([A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?)\s*((?:[\[(<>=!~;@]|--).*)?", re.DOTALL)
_COMMENT: Final = re.compile(r"(?:^|\s)#.*")
_HASH: Final = re.compile(r"\s--hash[= ]\S+")
_AFFIXES: Final = re.compile(r"^(?:python|types)-|-(?:python|py|binary|stubs)$")

# The installed metadata would tell, but a virtual environment is not watched, so answers cannot rest on it.
_MODULES: Final = {
    "apache-airflow": "airflow",
    "attrs": "attr attrs",
    "beautifulsoup4": "bs4",
    "biopython": "Bio",
    "cython": "Cython cython",
    "django-cors-headers": "corsheaders",
    "django-filter": "django_filters",
    "djangorestframework": "rest_framework",
    "djangorestframework-simplejwt": "rest_framework_simplejwt",
    "dnspython": "dns",
    "gitpython": "git",
    "google-api-python-client": "googleapiclient",
    "grpcio": "grpc",
    "ipython": "IPython",
    "matplotlib": "matplotlib mpl_toolkits pylab",
    "mysqlclient": "MySQLdb",
    "opencv-contrib-python": "cv2",
    "opencv-python": "cv2",
    "opencv-python-headless": "cv2",
    "pillow": "PIL",
    "protobuf": "google.protobuf",
    "pycryptodome": "Crypto",
    "pygithub": "github",
    "pyjwt": "jwt",
    "pymongo": "pymongo bson gridfs",
    "pymupdf": "pymupdf fitz",
    "pynacl": "nacl",
    "pyopenssl": "OpenSSL",
    "pyserial": "serial",
    "pytest": "pytest _pytest",
    "pyyaml": "yaml",
    "pyzmq": "zmq",
    "scikit-image": "skimage",
    "scikit-learn": "sklearn",
    "setuptools": "setuptools pkg_resources",
    "websocket-client": "websocket",
}


def _home(path: str) -> str | None:
    directory, file_name = posixpath.split(path)
    if posixpath.basename(directory) == "requirements" and file_name.endswith((".txt", ".in")):
        return posixpath.dirname(directory)
    return directory if file_name == _PROJECT or _REQUIREMENTS_FILE.fullmatch(file_name) else None


def _read(text: str, file_name: str) -> Requirements:
    if file_name == _PROJECT:
        return _read_project(read_toml(text))
    lines = [_HASH.sub("", _COMMENT.sub("", line)).strip() for line in text.replace("\\\n", " ").split("\n")]
    rest = list(filter(None, lines))
    return Requirements(_take_from_list(rest, ""), rest)


def _read_project(data: dict[str, Any]) -> Requirements:
    lists = {
        "dependencies": table_at(data, "project").get("dependencies"),
        "uv": table_at(data, "tool", "uv").get("dev-dependencies"),
    }
    for path in (("project", "optional-dependencies"), ("dependency-groups",), ("tool", "pdm", "dev-dependencies")):
        lists |= {f"{path[-1]}.{group}": entries for group, entries in table_at(data, *path).items()}
    listed = [found for section, entries in lists.items() for found in _take_from_list(entries, section)]
    for section, table in _poetry_tables(table_at(data, "tool", "poetry")):
        listed += [Requirement(name, str(table.pop(name)), section) for name in list(table) if name != "python"]
    return Requirements(listed, data)


def _poetry_tables(poetry: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    for section in ("dependencies", "dev-dependencies"):
        yield section, table_at(poetry, section)
    for group in table_at(poetry, "group"):
        yield f"group.{group}", table_at(poetry, "group", group, "dependencies")


def _take_from_list(entries: object, section: str) -> list[Requirement]:
    """It leaves what is no requirement in the list: options, paths and included groups."""
    if not isinstance(entries, list):
        return []
    matches = [_REQUIREMENT.fullmatch(entry) if isinstance(entry, str) else None for entry in entries]
    entries[:] = [entry for entry, match in zip(entries, matches, strict=True) if match is None]
    return [Requirement(match[1], match[2] or "", section) for match in matches if match]


def _normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _import_paths(name: str) -> list[ImportPath]:
    usual = _normalised(name)
    bare = _AFFIXES.sub("", usual)
    if known := _MODULES.get(usual) or _MODULES.get(bare):
        modules = known.split()
    else:
        spellings = (name, usual, bare, bare.removeprefix("django-"))
        modules = [spelling.replace("-", joint) for spelling in spellings for joint in "_."]
    return [tuple(module.split(".")) for module in dict.fromkeys(modules)]


def _imported(files: Files, importer: str, specifier: str) -> list[ImportPath]:
    return [] if specifier.startswith(".") else [tuple(specifier.split("."))]


DEPENDENCIES: Final = Dependencies(
    file_names=(_PROJECT,),
    home=_home,
    read=_read,
    import_paths=_import_paths,
    imported=_imported,
    normalised=_normalised,
)
