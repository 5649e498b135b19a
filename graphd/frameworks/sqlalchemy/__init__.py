"""SQLAlchemy, SQLModel and Flask-SQLAlchemy."""

from pathlib import Path
from typing import Final

from graphd.facts.plugin import Plugin, stub_for
from graphd.frameworks.framework import Framework

_PLUGIN: Final = Plugin(
    language="python",
    reading=f"{__name__}.reading",
    stubs=stub_for(
        Path(__file__).with_name("sqlalchemy.stub"),
        "sqlalchemy sqlalchemy.orm sqlalchemy.orm.session sqlalchemy.sql sqlalchemy.sql.expression sqlalchemy.future"
        " sqlalchemy.ext sqlalchemy.ext.asyncio sqlalchemy.ext.asyncio.session sqlmodel sqlmodel.ext.asyncio.session"
        " flask_sqlalchemy",
    ),
    members_of_records={"DeclarativeBase": r"query|metadata|registry", "SQLModel": r"metadata|sqlmodel_update"},
)

SQLALCHEMY: Final = Framework(name="SQLAlchemy", plugins=(_PLUGIN,))
