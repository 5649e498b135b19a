"""A small project: `peel` <- `bake` <- `serve`, and a shed that has nothing to do with them."""

import os

PEEL = "orchard/fruit.py::peel"
BAKE = "orchard/pie.py::bake"
SWEEP = "shed/broom.py::sweep"

FILES = {
    "orchard/__init__.py": "",
    "orchard/fruit.py": "def peel(apple):\n    return apple[1:]\n",
    "orchard/pie.py": "from orchard.fruit import peel\n\ndef bake(apple):\n    return [peel(apple)]\n",
    "orchard/table.py": "from orchard.pie import bake\n\ndef serve():\n    return bake('gala')\n",
    "shed/broom.py": "def sweep():\n    pass\n",
}

# The Python grammar takes time quadratic in the number of consecutive comment lines.
HANGS_THE_PARSER = "x = 1\n" + "# comment\n" * 100_000

# Root without these capabilities is bound by file modes like anyone else.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []


def caller(name="juice"):
    return f"from orchard.fruit import peel\n\ndef {name}():\n    peel('fuji')\n"
