"""The frameworks, one file or folder each. A new one is registered in FRAMEWORKS and named nowhere else.

Every process that reads files imports them all, so they must not import a parser, or do work, at the top level.
"""

from typing import Final

from graphd.frameworks.aspnet import ASP_NET
from graphd.frameworks.celery import CELERY
from graphd.frameworks.django import DJANGO
from graphd.frameworks.dotted_paths import DOTTED_PATHS
from graphd.frameworks.fastapi import FASTAPI
from graphd.frameworks.files.named import NamedFiles
from graphd.frameworks.files.runners import GoTest, JavaScriptRunners, ManualMocks, PhpUnit, Pytest, RubyHelpers
from graphd.frameworks.files.snapshots import Snapshots
from graphd.frameworks.flask import FLASK
from graphd.frameworks.framework import Framework
from graphd.frameworks.go_web import GO_WEB
from graphd.frameworks.javascript import JAVASCRIPT
from graphd.frameworks.jinja import JINJA
from graphd.frameworks.php_web import PHP_WEB
from graphd.frameworks.pydantic import PYDANTIC
from graphd.frameworks.python_clients import PYTHON_CLIENTS
from graphd.frameworks.rails import RAILS
from graphd.frameworks.routing.links import Links
from graphd.frameworks.routing.names import RouteNames
from graphd.frameworks.routing.requests import Requests
from graphd.frameworks.routing.table import Routing
from graphd.frameworks.rust_web import RUST_WEB
from graphd.frameworks.spring import SPRING
from graphd.frameworks.sqlalchemy import SQLALCHEMY
from graphd.frameworks.templates import Templates
from graphd.graph.conventions import Convention
from graphd.graph.resources import FileUse
from graphd.graph.set_up import SetUp

FRAMEWORKS: Final[tuple[Framework, ...]] = (
    ASP_NET,
    CELERY,
    DJANGO,
    DOTTED_PATHS,
    FASTAPI,
    *JAVASCRIPT,
    FLASK,
    GO_WEB,
    JINJA,
    PHP_WEB,
    PYDANTIC,
    PYTHON_CLIENTS,
    RAILS,
    RUST_WEB,
    SPRING,
    SQLALCHEMY,
)

ROUTING: Final = Routing(
    styles={style.name: style for framework in FRAMEWORKS for style in framework.styles},
    file_routes=[routes for framework in FRAMEWORKS for routes in framework.file_routes],
)
CONVENTIONS: Final[tuple[Convention, ...]] = (
    Requests(ROUTING),
    Links(ROUTING),
    RouteNames(ROUTING),
    Templates(),
    *(convention for framework in FRAMEWORKS for convention in framework.conventions),
)
FILE_USES: Final[tuple[FileUse, ...]] = (NamedFiles(), Snapshots())
SET_UPS: Final[tuple[SetUp, ...]] = (Pytest(), JavaScriptRunners(), ManualMocks(), PhpUnit(), GoTest(), RubyHelpers())
