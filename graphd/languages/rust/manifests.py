"""What a Cargo.toml says of its crates and of those they depend on."""

from typing import Any, Final

MANIFEST: Final = "Cargo.toml"
TARGET_FOLDERS: Final = {"bin": "src/bin", "test": "tests", "example": "examples", "bench": "benches"}

_DEPENDENCY_TABLES: Final = ("dependencies", "dev-dependencies", "build-dependencies", "dev_dependencies")


def read(text: str) -> dict[str, Any]:
    import tomli  # only parsers need it, and the daemon imports this module as it starts

    data = tomli.loads(text)
    package, library, workspace = _table(data, "package"), _table(data, "lib"), _table(data, "workspace")
    name = _string(package, "name")
    platforms = [data, *_tables(data, "target").values()]
    patches = [_dependencies(_table(data, "patch"), source) for source in _table(data, "patch")]
    return {
        "package": name,
        "is_2015": bool(package) and package.get("edition", "2015") == "2015",
        "library_name": _string(library, "name"),
        "library": _string(library, "path") or "src/lib.rs",
        "build": _string(package, "build") or "build.rs",
        "targets": {
            _string(target, "path"): [kind, _string(target, "name")]
            for kind in TARGET_FOLDERS
            for target in (data[kind] if isinstance(data.get(kind), list) else ())
            if isinstance(target, dict) and _string(target, "path")
        },
        "dependencies": {
            key: dependency
            for platform in platforms
            for table in _DEPENDENCY_TABLES
            for key, dependency in _dependencies(platform, table).items()
        },
        "features": _features(data, platforms),
        "target_settings": {
            f"{kind} {_string(target, 'name')}": _target_settings(target)
            for kind in TARGET_FOLDERS
            for target in (data[kind] if isinstance(data.get(kind), list) else ())
            if isinstance(target, dict)
        }
        | {"lib ": _target_settings(library)},
        "workspace": _string(package, "workspace"),
        "shared": _dependencies(workspace, "dependencies") if "workspace" in data else None,
        "patches": {key: dependency for patch in patches for key, dependency in patch.items()},
    }


def crate_name(package: str) -> str:
    return package.replace("-", "_")


def _features(data: dict[str, Any], platforms: list[dict[str, Any]]) -> dict[str, list[str]]:
    """Each with what it turns on. An optional dependency is a feature too, unless one names it with `dep:`."""
    listed = {name: _strings(entries) for name, entries in _table(data, "features").items()}
    entries = {entry for own in listed.values() for entry in own}
    return listed | {
        name: []
        for platform in platforms
        for table in _DEPENDENCY_TABLES
        for name, settings in _tables(platform, table).items()
        if settings.get("optional") is True and name not in listed and f"dep:{name}" not in entries
    }


def _target_settings(target: dict[str, Any]) -> dict[str, Any]:
    return {"required": _strings(target.get("required-features")), "has_harness": target.get("harness") is not False}


def _strings(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def _dependencies(data: dict[str, Any], key: str) -> dict[str, dict[str, Any]]:
    detailed = _tables(data, key)
    return {crate_name(name): _dependency(detailed.get(name, {})) for name in _table(data, key)}


def _dependency(settings: dict[str, Any]) -> dict[str, Any]:
    return {
        "path": _string(settings, "path"),
        "package": crate_name(_string(settings, "package")),
        "inherited": settings.get("workspace") is True,
    }


def _table(data: dict[str, Any], key: str) -> dict[str, Any]:
    value = data.get(key)
    return value if isinstance(value, dict) else {}


def _tables(data: dict[str, Any], key: str) -> dict[str, dict[str, Any]]:
    return {name: value for name, value in _table(data, key).items() if isinstance(value, dict)}


def _string(data: dict[str, Any], key: str) -> str:
    value = data.get(key)
    return value if isinstance(value, str) else ""
