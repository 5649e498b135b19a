"""The web frameworks and HTTP clients of JavaScript and TypeScript."""

from typing import Final

from graphd.frameworks.javascript.angular import ANGULAR
from graphd.frameworks.javascript.clients import CLIENTS
from graphd.frameworks.javascript.express import EXPRESS
from graphd.frameworks.javascript.file_routes import FILE_ROUTES
from graphd.frameworks.javascript.links import LINKS
from graphd.frameworks.javascript.nest import NEST

JAVASCRIPT: Final = (ANGULAR, CLIENTS, EXPRESS, FILE_ROUTES, LINKS, NEST)
