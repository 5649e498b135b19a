"""A small project, and its edits."""

OVEN = """\
def heat(degrees):
    return degrees


class Oven:
    def __init__(self, size):
        self.size = size

    def bake(self):
        return heat(200) + heat(20)


class StoneOven(Oven):
    def bake(self):
        return 0
"""

BREAD = """\
from oven import Oven, heat as warm


def loaf(tray):
    tray.bake()
    return Oven(1).bake() + warm(30)
"""

FILES = {
    "oven.py": OVEN,
    "bread.py": BREAD,
    "till.py": "def ring():\n    return 1\n",
    "test_bread.py": "from bread import loaf\n\n\ndef test_loaf():\n    assert loaf(None)\n",
    ".gitignore": "build/\n",
}

TOAST = "from oven import heat\n\n\ndef toast():\n    return heat(90)\n"
OVEN_RENAMED = OVEN.replace("heat", "fire")
