"""Pydantic."""

from pathlib import Path
from typing import Final

from graphd.facts.plugin import Plugin, stub_for
from graphd.frameworks.framework import Framework

_PLUGIN: Final = Plugin(
    language="python",
    reading=f"{__name__}.reading",
    stubs=stub_for(Path(__file__).with_name("pydantic.stub"), "pydantic pydantic.main pydantic.v1"),
    members_of_records=dict.fromkeys(
        ("BaseModel", "BaseSettings"), r"model_.*|dict|json|copy|schema.*|parse_.*|construct|validate|from_orm|Config"
    ),
)

PYDANTIC: Final = Framework(name="Pydantic", plugins=(_PLUGIN,))
