"""The text of the queries about places."""

from graphd.protocol.methods.places import Counts, FileSymbols, References, SiteRecord, Sites, Step, SymbolsAt, Way
from graphd.render.sheet import CYAN, DIM, Sheet, Span
from graphd.render.views.shared import draw_unresolved, kind_row
from graphd.render.words import counted, dotted_name


def draw_sites(sheet: Sheet, answer: Sites) -> None:
    if not answer["total"] and not answer["unresolved"]:
        sheet.line("No uses.")
    draw_unresolved(sheet, answer["unresolved"])
    sheet.section("uses", answer["sites"], _site_row, total=answer["total"], most=None)


def draw_references(sheet: Sheet, answer: References) -> None:
    draw_sites(sheet, answer)
    if answer["possible_count"] or answer["mention_count"]:
        possible, mentioning = (
            counted(answer["possible_count"], "possible use"),
            counted(answer["mention_count"], "file"),
        )
        sheet.line(f"Not resolved: {possible}, and mentions in {mentioning}. `impact` lists them.")


def draw_way(sheet: Sheet, answer: Way) -> None:
    if not answer["path"] and not answer["unresolved"]:
        sheet.line("No chain of resolved uses leads from the one to the other. Possible uses are not followed.")
    draw_unresolved(sheet, answer["unresolved"])
    sheet.section("path", answer["path"], _step_row, most=None)


def _step_row(step: Step) -> list[Span]:
    where = f"{step['file_path']}:{step.get('line', step['start_line'])}"
    use: list[Span] = [(f" {step['edge']}: ", DIM), step["text"]] if "edge" in step and "text" in step else []
    return [(where, CYAN), " ", dotted_name(step["id"]), *use]


def draw_counts(sheet: Sheet, answer: Counts) -> None:
    sheet.line(
        f"affected: {counted(answer['total_affected'], 'symbol')} ({answer['dependent_count']:,} direct, "
        f"{counted(answer['test_count'], 'test')}), {counted(answer['possible_count'], 'possible use')}"
    )
    if answer["mention_count"]:
        sheet.line(f"mentioned in {counted(answer['mention_count'], 'file')} other than docs")
    if answer["exposed_count"]:
        sheet.line("exposed to code outside the repository")
    draw_unresolved(sheet, answer["unresolved"])


def draw_file_symbols(sheet: Sheet, answer: FileSymbols) -> None:
    if not answer["symbols"]:
        sheet.line("The graph has no symbol there.")
    sheet.section("symbols", answer["symbols"], kind_row, most=None)


def draw_symbols_at(sheet: Sheet, answer: SymbolsAt) -> None:
    draw_file_symbols(sheet, answer)
    if enclosing := answer["enclosing"]:
        sheet.line("inside: ", *kind_row(enclosing))


def _site_row(site: SiteRecord) -> list[Span]:
    where = f"{site['file_path']}:{site['line']}:{site['column']}"
    return [
        (where, CYAN),
        " ",
        dotted_name(site["source"]),
        (f" {site['edge']} ", DIM),
        site["target"],
        (f"  {site['text']}", DIM),
    ]
