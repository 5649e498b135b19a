"""The blocks of a Vue file, and the code that its template stands for."""

import re
from functools import partial
from typing import Final

from graphd.facts.names import words
from graphd.languages.typescript.component_names import MODEL, camel_case
from graphd.languages.typescript.components.markup import Attribute, Closing, Expression, Scanner, Span, Tag
from graphd.languages.typescript.components.writer import IF_DECLARED, Given, Open, Writer

_NATIVE: Final = words(
    b"a abbr address area article aside audio b base bdi bdo blockquote body br button canvas caption cite code col"
    b" colgroup data datalist dd del details dfn dialog div dl dt em embed fieldset figcaption figure footer form h1 h2"
    b" h3 h4 h5 h6 head header hgroup hr html i iframe img input ins kbd label legend li link main map mark math menu"
    b" meta meter nav noscript object ol optgroup option output p param picture pre progress q rp rt ruby s samp script"
    b" search section select slot small source span strong style sub summary sup table tbody td template textarea tfoot"
    b" th thead time title tr track u ul var video wbr component Component"
    b" animate animateMotion animateTransform circle clipPath defs desc ellipse filter foreignObject g image line"
    b" linearGradient marker mask metadata mpath path pattern polygon polyline radialGradient rect set stop svg switch"
    b" symbol text textPath tspan use view"
)
_SVG_FILTER: Final = re.compile(r"fe[A-Z]")
_DIRECTIVE: Final = re.compile(r"(?:v-(?P<name>[\w-]+):?|(?P<short>[:.@#]))(?P<argument>\[.*\]|[^.]*)")
_SHORTHANDS: Final = {":": "bind", ".": "bind", "@": "on", "#": "slot"}
_STRUCTURAL: Final = ("if", "else-if", "else", "for", "slot")
_PUG_TAG: Final = re.compile(rb"^[ \t]*+([A-Z]\w*+|[a-z]\w*+(?:-\w++)++)(?=[(.#\s])", re.MULTILINE)
_LOOP: Final = re.compile(rb"\s(?:in|of)\s")
_IN_A_STYLE: Final = re.compile(rb"""v-bind\(\s*+(?:"([^"\n]*+)"|'([^'\n]*+)'|([\w$.]++))\s*+\)""")


def write(text: bytes, is_careful: bool) -> Writer:
    scanner = Scanner(text, single_braces=False)
    writer, has_script = Writer(scanner, is_careful), False
    for tag in (token for token in scanner.tokens() if isinstance(token, Tag)):
        source = tag.attribute("src")
        if source and source.value and tag.name in ("script", "template"):
            writer.is_whole = False
            writer.regions.unread.append(source.value)
            if tag.name == "script":
                writer.write(b"(() => import(", tag.start)
                writer.quoted(scanner.value_of(tag, "src"), source.value.start)
                writer.write(b"));")
        if tag.name == "script":
            has_script = True
            writer.add_script(tag, is_per_instance=tag.attribute("setup") is not None)
        elif tag.raw is not None:
            for bound in _IN_A_STYLE.finditer(text, *tag.raw):
                writer.statement(bound.span(bound.lastindex or 0))
        elif tag.name == "template" and scanner.value_of(tag, "lang") in ("", "html") and not tag.is_empty:
            _Template(writer).write()
        elif tag.name == "template":
            _write_pug(writer, scanner.skip_content(tag))
        else:
            scanner.skip_content(tag)
    writer.dialect = writer.dialect if has_script else "ts"  # vue-tsc checks a template that stands alone
    return writer


def _write_pug(writer: Writer, template: Span) -> None:
    """Only its tags are read. Each may give any prop."""
    writer.regions.unread.append(template)
    for tag in _PUG_TAG.finditer(writer.scanner.text, *template):
        if (name := tag[1].decode()) not in _NATIVE:
            writer.component(partial(writer.quoted, name, tag.start(1)), [Given("", tag.start(1))])


class _Template:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._end_of_branch = -1
        """Where in the code the last `v-if` ended, as only there can an `else` stand."""

    def write(self) -> None:
        writer = self._writer
        writer.push("template", lambda _: None)
        for token in writer.scanner.tokens():
            if isinstance(token, Expression):
                writer.statement(token)
            elif isinstance(token, Closing):
                writer.close(token.name)
            elif isinstance(token, Tag) and token.attribute("v-pre"):
                writer.scanner.skip_content(token)
            elif isinstance(token, Tag):
                self._element(token)
            if not writer.open:
                return
        writer.regions.has_errors = True

    def _element(self, tag: Tag) -> None:
        writer = self._writer
        structural = {
            name: attribute for attribute in tag.attributes if (name := _directive(attribute)[0]) in _STRUCTURAL
        }
        ending, condition = b"", structural.get("if") or structural.get("else-if")
        if structural.keys() & {"else", "else-if"} and self._end_of_branch == len(writer.regions.code):
            writer.write(b" else ")
        if condition is not None or "else" in structural:
            ending = b"}"
            if condition and condition.value:
                writer.branch(condition.value)
            else:
                writer.write(b"{")
        may_go_on = bool(condition and condition.value)
        if (loop := structural.get("for")) and loop.value:
            ending = self._loop(loop.value) + ending
        self._attributes(tag)
        slot = structural.get("slot") or tag.attribute("slot-scope")
        if slot and slot.value:
            writer.code(slot.value, b"((", b") => {", rest=b"});")
            ending = b"});" + ending

        def finish(_: Open) -> None:
            if ending:
                writer.write(ending)
                self._end_of_branch = len(writer.regions.code) if may_go_on else -1

        writer.push(tag.name, finish)
        if tag.is_empty:
            writer.close(tag.name)

    def _loop(self, value: Span) -> bytes:
        """Returns what ends it."""
        text = self._writer.scanner.text
        if (word := _LOOP.search(text, *value)) is None:
            self._writer.statement(value)
            return b""
        names = text[value.start : word.start()]
        start, end = word.start() - len(names.lstrip()), value.start + len(names.rstrip())
        is_bracketed = text.startswith(b"(", start) and text.endswith(b")", start, end)
        self._writer.loop((start + is_bracketed, end - is_bracketed), (word.end(), value.end))
        return b"}"

    def _attributes(self, tag: Tag) -> None:
        writer = self._writer
        is_component = tag.name not in _NATIVE and not _SVG_FILTER.match(tag.name)
        props: list[Given] = []
        events: list[Given] = []
        for attribute in tag.attributes:
            (directive, argument), value = _directive(attribute), attribute.value
            start = attribute.start + max(attribute.name.find(argument), 0)
            if is_computed := argument.startswith("["):
                writer.statement((start + 1, start + len(argument.encode()) - 1))
            name = "" if is_computed else camel_case(argument)
            if not directive:
                writer.mention(attribute)
                if attribute.name == "ref" and value:
                    self._use_if_declared(writer.scanner.value_of(tag, "ref"), value.start)
                elif (is_component or tag.name == "component") and attribute.name != "slot-scope":
                    props.append(Given(camel_case(attribute.name), start, partial(writer.text_of, attribute)))
            elif directive == "on" and argument:
                events += [Given(name, start)] if name else []
                if value:
                    writer.code(value, b"(($event) => {", b"});", b"")
            elif directive in ("bind", "model"):
                name = MODEL if directive == "model" and not argument else name
                if value and is_computed:  # It may give any prop.
                    writer.statement(value)
                    props.append(Given("", start))
                elif value:
                    props.append(Given(name, start, partial(writer.value, value)))
                elif name.isidentifier():  # `:title` is short for `:title="title"`
                    props.append(Given(name, start, partial(writer.write, name.encode(), start)))
            elif directive not in _STRUCTURAL:
                self._use_if_declared(camel_case(f"v-{directive}"), attribute.start)
                if value:
                    writer.statement(value)
        chosen = next((given for given in props if given.name == "is"), None)
        if tag.name == "component" and chosen and chosen.write_value:
            writer.component(chosen.write_value, [given for given in props if given is not chosen], events)
        elif not is_component:
            writer.plain_element(props)
        elif "." in tag.name:
            writer.component(partial(writer.value, tag.name_span), props, events)
        else:
            writer.component(partial(writer.quoted, tag.name, tag.start), props, events)

    def _use_if_declared(self, name: str, origin: int) -> None:
        self._writer.write(b"%b(" % IF_DECLARED.encode(), origin)
        self._writer.quoted(name, origin)
        self._writer.write(b");")


def _directive(attribute: Attribute) -> tuple[str, str]:
    """Its name and its argument. Both are empty for a plain attribute."""
    match = _DIRECTIVE.match(attribute.name)
    return (match["name"] or _SHORTHANDS[match["short"]], match["argument"]) if match else ("", "")
