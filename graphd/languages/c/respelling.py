"""Takes out the macros that stand where the grammar allows no name, as in `API int f(void) NOTHROW;`.

They are known by their place alone, since the headers that define them cannot be read from here.
"""

import re
from typing import Final

from graphd.languages.c import vocabulary
from graphd.languages.c.preprocessor import Preprocessed

_PRIMITIVES, _TAGS, _STATEMENTS, _OPENERS, _KEYWORDS = (
    frozenset(word.encode() for word in listed)
    for listed in (
        vocabulary.PRIMITIVES,
        vocabulary.TAGS,
        vocabulary.STATEMENTS,
        vocabulary.OPENERS,
        vocabulary.KEYWORDS,
    )
)
_MAX_HEAD_BYTES: Final = 4000
"""A longer declaration is left as it is."""


def _nested(opening: bytes, closing: bytes, never: bytes = b"") -> bytes:
    """A pattern for brackets with up to four levels inside."""
    other, pattern = b"[^" + opening + closing + never + b"]++", b"(?!)"
    for _ in range(5):
        pattern = opening + b"(?:" + other + b"|" + pattern + b")*+" + closing
    return pattern


_ROUND, _ANGLED = _nested(rb"\(", rb"\)", b";{}"), _nested(b"<", b">", b";{}")
_CAPITALS: Final = rb"(?:_*[A-Z][A-Z0-9_]{2,}|__\w+|_[A-Z]\w*_)\b"
_LOOKS_LIKE_A_MACRO: Final = re.compile(_CAPITALS)
_SAYS_HOW_TO_LINK: Final = re.compile(rb"API|EXPORT|EXTERN|INLINE|CALL|DECL|PUBLIC|UNUSED|ATTR|CONST|^__")
_IS_NEVER_A_TYPE: Final = re.compile(
    rb"[A-Z_0-9]*(?:_API|EXPORT|INLINE|CONSTEXPR\d*|CONSTEVAL|DEPRECATED|NODISCARD|NORETURN|EXPLICIT|_NAMESPACE)_?"
)
_TEMPLATE_PARAMETER: Final = re.compile(rb"(?:(?<=<)|,)\s*+[A-Z_]*(?:_IF|REQUIRES)\w*\s*+" + _ROUND + rb"(?=\s*+>)")
_DELIMITER: Final = re.compile(rb"[{};]")
_BRACE: Final = re.compile(rb"[{}]")
_SPACE: Final = re.compile(rb"(?:\s+|(?:public|private|protected)\s*:)*+")
_QT_SECTION: Final = re.compile(rb"\b(?:(?:public|private|protected)\s+(slots|Q_SLOTS)|(signals|Q_SIGNALS))\s*:(?!:)")
_ATTRIBUTE: Final = re.compile(rb"\b(?:__attribute__|__declspec|alignas|_Alignas)\s*" + _ROUND + rb"|\[\[[^\[\]]*\]\]")
_INVOCATION: Final = re.compile(rb"(\w+)\s*(" + _ROUND + rb")(\s*)")
_AHEAD_OF_AN_INVOCATION: Final = re.compile(rb"[A-Z]++_[A-Z_]++ *+\n\s*+(?=" + _CAPITALS + rb"\s*\()")
_DECLARED_NEXT: Final = re.compile(rb"[\s*]*(?:[A-Z_]+\s+)?(\w+)\s*(?:[(\[=]|\Z)")
_PROTOTYPE_MACRO: Final = re.compile(rb"\w\s+(" + _CAPITALS + rb"\s*\()\s*\((?:[^()]|" + _ROUND + rb")*+\)\s*(\))\s*\Z")
_NAME: Final = re.compile(
    rb"(?:::\s*)?~?[A-Za-z_]\w*+(?:\s*" + _ANGLED + rb")?(?:\s*::\s*~?\w++(?:" + _ANGLED + rb")?)*+"
)
_RUN: Final = re.compile(rb"(?<![\w.])" + _NAME.pattern + rb"(?:\s*+(?<=[\s>])" + _NAME.pattern + rb")++")
_AFTER_A_STAR: Final = re.compile(rb"[*&]\s*(?:const\s+)?(\w+)\s+(\w+)\b(\s*" + _ROUND + rb")?")
_AFTER_PARAMETERS: Final = re.compile(
    rb"[)\]](?:\s*(?:const|noexcept|override|final)\b)*+((?:\s*" + _CAPITALS + rb"(?:\s*" + _ROUND + rb")?)++)"
    rb"(?=\s*(?:\Z|=|:|const\b|override\b|final\b|noexcept\b|->))"
)
_NEXT: Final = re.compile(rb"\s*(" + _ROUND + rb"|\S?)")
_OPENS_A_SCOPE: Final = re.compile(rb'\b(?:class|struct|union|namespace)\b(?:<[^;]*>|[^()=])*+\Z|extern\s*"[ ]*"\s*\Z')
_TEMPLATE_HEAD: Final = re.compile(rb"\btemplate\s*" + _ANGLED)
_BLOCK_MACRO: Final = re.compile(
    rb"[;{}]\s*+(?!(?:if|for|while|switch|catch|return|else|do|new|alignas)\b)"
    rb"(?:(?:\w++ ?"
    + _ROUND
    + rb"|[A-Z]++_[A-Z_]++(?= \{))( )\s*+(?=\{|(?!const|noexcept|override)[a-z])|(\w++ ?"
    + _ROUND
    + rb")(?=\n\s*+[{\w]))"
)
_TYPE_ARGUMENT: Final = re.compile(
    rb"([(,])\s*+((?:(?:const|unsigned|signed|struct|union|enum|long|volatile)\s++)*)\w++([\s*]*+)(?<![\w])([,)])"
    rb"|([(,])\s*+((?:(?:const|unsigned|signed|struct|union|enum|long|volatile)\s++)+)\w++()([,)])"
)
_UNKNOWN_TO_THE_GRAMMAR: Final = {
    b"::*": rb"\b(\w++::)\*",
    b"->*": rb"(->)\*",
    b".*": rb"(\.)\*(?=[A-Za-z_(])",
    b"new ": rb"new [\w:]++ ?(\*+) ?\[",
    b"* =": rb"(\*) =(?=\s*(?:nullptr|0|NULL)\s*[>,)])",
    b"typename ": rb"(typename) (?=\w++(?:<|::))",
    b"CONSTEXPR": rb"(?:if|[;{}])\s++([A-Z_]*CONSTEXPR\w*) [(\w]",
    b"extern template": rb"(extern template [^;{}]{0,500};)",
    b"emit ": rb"[;{}):e]\s++(emit) (?=[\w>-]++\()",
    b"Q_EMIT ": rb"(Q_EMIT) ",
    b"enum :": rb"enum (: [\w:]++)",
}
"""Each pattern's group is taken out. It is tried only on a file that holds its key."""
_EMPTY_DEFAULT: Final = re.compile(rb"= ?(\{\})(?=\s*[,)])")
_CALLING_CONVENTION: Final = re.compile(rb"\(\s*+(" + _CAPITALS + rb")\s*+\*\s*+\w++\s*+\)\s*+\(")
_GENERATED_CONSTANTS: Final = re.compile(rb"(?<=[{,])\s*+((?:\w++\s*+" + _ROUND + rb"\s*+)++,?)")
_TAKES_STATEMENTS: Final = re.compile(rb"(?=\w+\s*\([^()]*[;{])" + _CAPITALS + rb"\s*" + _nested(rb"\(", rb"\)"))
_NAME_IN_BRACKETS: Final = re.compile(rb"[^()=]*[ *\n](\()\w++(\))\s*+\(")
_CALLED_NAME: Final = re.compile(rb"\w+\Z")


def respell(file: Preprocessed) -> None:
    """Goes from one declaration to the next, and passes over the bodies of functions in one step."""
    text, start = file.text, 0
    for sign, pattern in _UNKNOWN_TO_THE_GRAMMAR.items():
        for found in list(re.finditer(pattern, text)) if sign in text else ():
            file.withhold(*found.span(1))
    for found in list(_EMPTY_DEFAULT.finditer(text)):
        text[found.start(1) : found.end(1)] = b"0 "
    while (start := _skip_space(text, start, len(text))) < len(text):
        if with_statements := _TAKES_STATEMENTS.match(text, start, start + _MAX_HEAD_BYTES):
            file.withhold(*with_statements.span())
            continue
        delimiter = _DELIMITER.search(text, start)
        end, ending = (delimiter.start(), bytes(delimiter[0])) if delimiter else (len(text), b"}")
        is_short = 2 < end - start - text.count(b" ", start, end) < _MAX_HEAD_BYTES
        if is_short:
            _respell_head(file, start, end, ending)
        if ending == b"{":
            head = _TEMPLATE_HEAD.sub(b"", b" ".join(text[start:end].split())) if is_short else b""
            is_an_enum = b"enum" in head.split() and b"(" not in head and b"=" not in head
            if is_an_enum or not _OPENS_A_SCOPE.search(head):
                start, end = end, _closing_brace(text, end)
                (_respell_constants if is_an_enum else _respell_body)(file, start, end)
        start = end + 1


def _closing_brace(text: bytearray, opening: int) -> int:
    depth = 0
    for brace in _BRACE.finditer(text, opening):
        depth += 1 if brace[0] == b"{" else -1
        if not depth:
            return brace.start()
    return len(text)


def _skip_space(text: bytearray, start: int, end: int) -> int:
    space = _SPACE.match(text, start, end)
    return space.end() if space else start


def _respell_head(file: Preprocessed, start: int, end: int, ending: bytes) -> None:
    """A head is a declaration as far as its `;` or its `{`."""
    text = file.text
    for section in list(_QT_SECTION.finditer(text, start, end)):
        file.withhold(start, section.start())
        file.blank(*(section.span(1) if section[1] else section.span()))
    if bracketed := _NAME_IN_BRACKETS.match(text, start, end):  # `int (f)(void)`
        text[bracketed.start(1)] = text[bracketed.start(2)] = ord(" ")
    first = _drop_invocations(file, start, end, ending)
    for attribute in list(_ATTRIBUTE.finditer(text, first, end)):
        file.withhold(*attribute.span())
    for parameter in list(_TEMPLATE_PARAMETER.finditer(text, first, end)):
        file.withhold(*parameter.span())
    if convention := _CALLING_CONVENTION.search(text, first, end):
        file.withhold(*convention.span(1))
    if old_style := _PROTOTYPE_MACRO.search(text, first, end):  # `int f OF((int a));`
        file.withhold(*old_style.span(1))
        file.blank(*old_style.span(2))
    trailing = _AFTER_PARAMETERS.search(text, first, end)
    if trailing and b"=" not in text[first : trailing.start()].partition(b"(")[0].partition(b"operator")[0]:
        file.withhold(*trailing.span(1))
    if ending == b"}" and not text[first:end].translate(None, b"\t\n _0123456789").strip(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ"):
        file.withhold(first, end)
    for run in list(_RUN.finditer(text, first, end)):
        _thin_out(file, *run.span(), end, ending)
    for pair in list(_AFTER_A_STAR.finditer(text, first, end)):
        if _KEYWORDS.isdisjoint((bytes(pair[1]), bytes(pair[2]))):
            is_last = _LOOKS_LIKE_A_MACRO.match(pair[2]) and not _LOOKS_LIKE_A_MACRO.match(pair[1])
            file.withhold(*((pair.start(2), pair.end()) if is_last else pair.span(1)))
    if first < (now_first := _skip_space(text, first, end)) < end and b":" not in text[first:now_first]:
        file.starts[now_first] = first


def _drop_invocations(file: Preprocessed, start: int, end: int, ending: bytes) -> int:
    """The macros with arguments that a head starts with. Returns where the declaration itself starts."""
    text = file.text
    first = _skip_space(text, start, end)
    if alone := _AHEAD_OF_AN_INVOCATION.match(text, first, end):
        file.withhold(*alone.span())
        first = alone.end()
    while (call := _INVOCATION.match(text, first, end)) and bytes(call[1]) not in _KEYWORDS:
        name, arguments, is_all = bytes(call[1]), bytes(call[2]), call.end() == end
        is_a_macro = bool(_LOOKS_LIKE_A_MACRO.match(name))
        if is_all and ending == b"{":
            if is_a_macro and (b'"' in arguments or b"TEST" in name or b" " not in arguments.replace(b", ", b"")):
                file.withhold(call.start(2) + 1, call.end(2) - 1)  # it stays, as a function with no parameters
            break
        if is_all and not (is_a_macro and (b"_" in name or ending == b"}" or b'"' in arguments)):
            break  # a constructor, as far as can be told
        following = _NAME.match(text, call.end(), end)
        if not is_all and (not following or following[0] in (b"noexcept", b"try", b"requires", b"throw")):
            break
        if not is_a_macro and following and _AFTER_PARAMETERS.match(text, call.end(2) - 1, end):
            break
        declared = _DECLARED_NEXT.match(text, call.end(), end)
        may_be_a_type = b"," not in arguments and (b"\n" not in call[3] or _SAYS_HOW_TO_LINK.search(name))
        if declared and may_be_a_type and not _LOOKS_LIKE_A_MACRO.match(declared[1]):  # `API(int) f(void)`
            file.withhold(first, call.start(2) + 1)
            file.blank(call.end(2) - 1, call.end(2))
            break
        has_own_line = is_all or b"\n" in call[3]
        file.withhold(first, call.end(2))
        if is_all and ending == b";":
            file.blank(end, end + 1)
        if not has_own_line:
            break
        first = _skip_space(text, call.end(), end)
    return first


def _thin_out(file: Preprocessed, start: int, end: int, head_end: int, ending: bytes) -> None:
    """Of names side by side, one can be the type and one what is declared. Any more are macros."""
    text = file.text
    names: list[tuple[bytes, int, int]] = []
    room, tag = 2, b""
    for match in list(_NAME.finditer(text, start, end)):
        word = bytes(match[0])
        if word.partition(b"<")[0].rstrip() in _OPENERS or word in _TAGS:
            for _, *extent in names:
                file.withhold(*extent)
            names, tag = [], word
        elif word.endswith(b"operator"):  # the name, and with any word after it the type too
            for _, *extent in names[: len(names) - (room == 2 and match.end() == end)]:
                file.withhold(*extent)
            return
        elif word in _STATEMENTS:
            return
        elif match.end() < end and _IS_NEVER_A_TYPE.fullmatch(word):
            file.withhold(*match.span())
        elif word in _PRIMITIVES:
            room = 1
        elif word not in _KEYWORDS:
            names.append((word, *match.span()))
    if not names:
        return
    after = _NEXT.match(text, end, head_end)
    following = bytes(after[1]) if after else b""
    if after and following[:1] == b"(" and _LOOKS_LIKE_A_MACRO.match(names[-1][0]):
        is_a_note = len(names) > room or (tag in _TAGS and len(names) == 1)
        follows_a_macro = len(names) > 1 and _LOOKS_LIKE_A_MACRO.match(names[-2][0])
        if is_a_note and not follows_a_macro:  # `int n GUARDED_BY(mutex)`
            file.withhold(names.pop()[1], after.end())
    is_a_class_head = tag in _TAGS and (following == b":" or (not following and (ending == b"{" or tag == b"class")))
    if following in (b"*", b"&") or is_a_class_head or following.lstrip(b"( ")[:1] == b"*":
        room -= 1
    elif len(names) > 1 and following[:1] == b"(" and _is_a_constructor(names[-1][0]):
        room = 1
    names.sort(key=lambda name: _likelihood_of_a_macro(name[0]), reverse=True)
    for _, *extent in names[: max(len(names) - room, 0)]:
        file.withhold(*extent)


def _is_a_constructor(written: bytes) -> bool:
    *outer, name = written.split(b"::")
    return name[:1] == b"~" or outer[-1:] == [name]


def _likelihood_of_a_macro(word: bytes) -> int:
    if not _LOOKS_LIKE_A_MACRO.fullmatch(word):
        return 0
    return 2 if _SAYS_HOW_TO_LINK.search(word) else 1


def _respell_constants(file: Preprocessed, start: int, end: int) -> None:
    for found in list(_GENERATED_CONSTANTS.finditer(file.text, start, end)):
        file.withhold(*found.span(1))


def _respell_body(file: Preprocessed, start: int, end: int) -> None:
    text = file.text
    for block in list(_BLOCK_MACRO.finditer(text, start, end)):  # `list_for_each(item, list) {`
        if block[1]:
            text[block.start(1)] = ord(";")
        elif text[block.end() + 1] in b" \t":
            text[block.end() + 1] = ord(";")
    for found in list(_TYPE_ARGUMENT.finditer(text, start, end)):  # `cast(char *, p)`
        opening, words, stars, closing = (1, 2, 3, 4) if found[1] else (5, 6, 7, 8)
        if found[opening] == b"(" and found[closing] == b")":
            called = _CALLED_NAME.search(text, max(found.start() - 12, 0), found.start())
            if called is None or bytes(called[0]) in _KEYWORDS:
                continue
        if found[words] or b"*" in found[stars]:
            file.blank(*found.span(words))
            file.blank(*found.span(stars))
