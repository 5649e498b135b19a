"""Answers of any size, with any names, shaped as the daemon gives them."""

from graphd.protocol.registry import METHODS
from graphd.render import formats

FRESH = {"complete": True, "barrier_wait_ms": 0, "generation": 7}
LAGGING = {
    **FRESH,
    "complete": False,
    "graph_freshness": "failed",
    "freshness_scope": "relations",
    "pending_files": ["big.py"],
    "pending_file_count": 1,
    "recovery_hint": "big.py is too large; raise max_file_bytes",
}
ODD_PIECES = [
    *"\t\n\r\\\"',:#-[]{}|`<>&*_$@;%  é日😀\x00\x1b\x7f\x85\x9b\u2028\u202e\ufeff",
    *("GCX1", "true", "null", "1", "1e3", "\\n", "\\t", "```", "-->", "a"),
]


def odd_text(random):
    return "".join(random.choices(ODD_PIECES, k=random.randint(1, 6)))


def symbol(path, name, **extra):
    return {
        "id": f"{path}::{name}",
        "name": name,
        "kind": "function",
        "file_path": path,
        "start_line": 1,
        "end_line": 2,
        **extra,
    }


def reach(target, paths, total):
    """Three tiers, in which each path has a dependent of the one in the tier before."""
    by_depth = {
        str(depth): [
            symbol(
                path,
                f"user{depth}",
                via=f"{path}::user{depth - 1}" if depth > 1 else target,
                edge="calls",
                line=9,
                text="fee()",
            )
            for path in paths
        ]
        for depth in (1, 2, 3)
    }
    sites = [{"id": f"{path}::maybe", "file_path": path, "line": 4} for path in paths]
    return {
        "by_depth": by_depth,
        "by_depth_counts": dict.fromkeys(by_depth, total),
        "total_affected": 3 * total,
        "importers": paths,
        "importer_count": total,
        "possible": [{"name": "fee", "total": total, "sites": sites}],
        "mentions": [],
        "exposed": [],
        "exposed_count": 0,
        "problems": [],
        "test_files": paths,
        "risk": "HIGH",
        "risk_reason": "many symbols depend on it",
        "syntax_errors": [],
        "truncated": total > len(paths),
    }


def impact(paths, total=None, label=FRESH):
    target = symbol("bank.py", "fee")
    return {
        **label,
        "symbols": [target],
        "symbol_count": 1,
        "unresolved": [],
        **reach(target["id"], paths, total or len(paths)),
    }


def changes(paths, total=None, label=FRESH, name="fee"):
    target = symbol(
        "bank.py", name, change="deleted", signature_changed=False, signature="", previous_signature="def f()"
    )
    total = total or len(paths)
    use = {
        "line": 9,
        "target": target["id"],
        "reason": "deleted",
        "detail": f"`{name}` no longer exists.",
        "text": "fee()",
    }
    return {
        **label,
        "changed_files": ["bank.py"],
        "file_changes": [{"path": "bank.py", "change_kind": "modified"}],
        "unindexed_files": [],
        "changed_symbols": [target],
        "changed_symbol_count": 1,
        "implied_symbol_count": 0,
        "broken": [{"id": f"{path}::user1", "file_path": path, **use} for path in paths],
        "broken_count": total,
        "suspects": [],
        "suspect_count": 0,
        "tests": [symbol(path, "test_it", reason="calls it", run=f"{path}::test_it") for path in paths],
        "test_count": total,
        "untested": [target["id"]],
        **reach(target["id"], paths, total),
    }


def everything(text, count):
    """A diff's answer in which each list has `count` entries, and each string holds `text`."""
    paths = [f"{text}{number}.py" for number in range(count)]
    answer = changes(paths, name=text)
    uses = [use | {"detail": f"`{use['id']}` is {text}.", "text": text} for use in answer["broken"]]
    headers = {"signature": f"{text}(b)", "previous_signature": f"{text}(a)", "previous_id": f"old::{text}"}
    sites = [{"file_path": path, "line": 1, "kind": "other", "text": text} for path in paths]
    return answer | {
        "broken": uses,
        "suspects": uses,
        "suspect_count": count,
        "changed_symbols": [symbol(path, text, change="added", signature_changed=False, **headers) for path in paths],
        "changed_symbol_count": count,
        "mentions": [{"name": text, "file_count": count, "sites": sites}],
        "exposed": [{"id": path, "how": f"a {text}"} for path in paths],
        "exposed_count": count,
        "problems": [{"file_path": path, "error": f"a {text}"} for path in paths],
    }


def render(method, answer, format):
    return formats.render(METHODS[method], answer, format)
