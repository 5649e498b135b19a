"""The crates that a Cargo.toml asks for."""

import re
from typing import Final

from graphd.facts.language import Dependencies, Files
from graphd.facts.requirements import ImportPath, Requirement, Requirements
from graphd.languages.paths import beside
from graphd.languages.rust.layout import SEPARATOR
from graphd.languages.rust.manifests import MANIFEST, crate_name
from graphd.languages.tables import read_toml, table_at

_SECTIONS: Final = ("dependencies", "dev-dependencies", "build-dependencies", "dev_dependencies", "build_dependencies")
_LIBRARY_NAMES: Final = {"md_5": "md5", "sha_1": "sha1", "rust_ini": "ini", "xml_rs": "xml"}


def _read(text: str, file_name: str) -> Requirements:
    data = read_toml(text)
    holders = {"": data, "workspace.": table_at(data, "workspace")}
    holders |= {f"{platform}.": table_at(data, "target", platform) for platform in table_at(data, "target")}
    listed = []
    for prefix, holder in holders.items():
        for section in _SECTIONS:
            for name, wanted in table_at(holder.pop(section, None)).items():
                settings = table_at(wanted)
                is_own_copy = settings.get("workspace") is not True
                original = str(settings.get("package", ""))
                listed.append(Requirement(name, str(wanted), prefix + section, original, is_own_copy))
    return Requirements(listed, data)


def _import_paths(name: str) -> list[ImportPath]:
    crate = crate_name(name)
    return [(spelling,) for spelling in (crate, _LIBRARY_NAMES.get(crate)) if spelling]


def _imported(files: Files, importer: str, specifier: str) -> list[ImportPath]:
    word, *operands = specifier.split(SEPARATOR)
    return [(operands[0],)] if word == "extern" else []


def _written(path: ImportPath) -> str:
    """The paths in attributes, as in `#[tokio::main]`, are no uses."""
    return rf"^\s*#!?\[.*(?<![\w:]){re.escape(path[0])}::"


DEPENDENCIES: Final = Dependencies(
    file_names=(MANIFEST,),
    home=beside(MANIFEST),
    read=_read,
    import_paths=_import_paths,
    imported=_imported,
    imports_bring_methods=True,
    has_top_level_code=False,
    normalised=crate_name,
    written=_written,
)
