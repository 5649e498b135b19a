"""A Mermaid diagram of changed symbols and their nearest dependents, small enough to read."""

from collections import Counter

from graphd.protocol.methods.impact import Changes
from graphd.render.words import clip, dotted_name, printable

MAX_NODES = 20
MAX_BRANCHES = 6  # from one node, so that a hub leaves room for the rest
MAX_LABEL_CHARACTERS = 40
STYLES = {"changed": "fill:#fff3bf,stroke:#b08800,color:#000", "broken": "fill:#ffd8d8,stroke:#c92a2a,color:#000"}


def draw_diagram(answer: Changes) -> tuple[str, int]:
    """The diagram (empty if nothing depends on the change), and how many affected symbols it leaves out."""
    tiers = answer.get("by_depth") or {}
    broken = [(use["target"], use["id"]) for use in answer["broken"]]
    direct = [(entry["via"], entry["id"]) for entry in tiers.get("1", ())]
    deeper = [(entry["via"], entry["id"]) for depth, tier in tiers.items() if depth != "1" for entry in tier]
    changed = {symbol["id"] for symbol in answer["changed_symbols"]} | {used for used, _ in broken + direct}

    nodes: dict[str, str] = {}
    arrows = []
    branches: Counter[str] = Counter()
    for used, user in dict.fromkeys(broken + direct + deeper):
        connected = used in changed or used in nodes
        if connected and branches[used] < MAX_BRANCHES and len(nodes.keys() | {used, user}) <= MAX_NODES:
            branches[used] += 1
            ends = [nodes.setdefault(symbol, f"n{len(nodes)}") for symbol in (used, user)]
            arrows.append(f"  {' --> '.join(ends)}")
    if not arrows:
        return "", 0

    classes = dict.fromkeys(changed, ":::changed") | {user: ":::broken" for _, user in broken}
    lines = ["flowchart LR"]
    lines += [f'  {node}["{_label(symbol)}"]{classes.get(symbol, "")}' for symbol, node in nodes.items()]
    lines += arrows + [f"  classDef {name} {style}" for name, style in STYLES.items()]
    drawn = nodes.keys() & {user for _, user in direct + deeper}
    return "\n".join(lines), answer["total_affected"] - len(drawn)


def _label(symbol_id: str) -> str:
    return f"{_text(dotted_name(symbol_id))}<br>{_text(symbol_id.partition('::')[0])}"


def _text(text: str) -> str:
    """Labels are read as Mermaid, Markdown and HTML in turn, so all punctuation goes as numeric entities."""
    text = clip(printable(text), MAX_LABEL_CHARACTERS)
    return "".join(char if char.isalnum() or char in "/…" else f"#{ord(char)};" for char in text)
