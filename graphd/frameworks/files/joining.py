"""The paths that a file puts together from strings.

Languages differ little in this: strings, `/`, `+`, and calls that join, open or list. So one reader serves them all.
It reads tokens, which spares each file that may name a path a second parse.
"""

import re
from collections.abc import Callable
from itertools import islice
from typing import Final, NamedTuple

from graphd.frameworks.files.written import Start, Written

# A value's text may begin with one of these.
_HERE: Final = "\1"
_WORKING: Final = "\2"
_CLASS: Final = "\3"
_CLASS_PATH: Final = "\4"
_ELSEWHERE: Final = "\5"
"""Outside the repository, as a temporary folder is."""
_HOLE: Final = "\0"
_STARTS: Final = {_HERE: Start.HERE, _WORKING: Start.WORKING, _CLASS: Start.CLASS, _CLASS_PATH: Start.CLASS_PATH}
_THIS_FILE: Final = f"{_HERE}/_"
_MAX_DEPTH: Final = 50
_MAX_LENGTH: Final = 300
_TOKENS_PER_PAUSE: Final = 2000

_TOKEN: Final = re.compile(
    r"[\s&?]*+(?:"  # in one step, rather than by trying each alternative at each space
    r'''(?P<skipped>\Z|"""(?s:.*?)(?:"""|\Z)|\'\'\'(?s:.*?)(?:\'\'\'|\Z)|//.*|\#(?![\w\[]).*|/\*[\s*](?s:.*?)(?:\*/|\Z))'''
    r"""|(?:\b[rbfuRBFU]{1,2}\#?)?(?P<string>"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n]){0,400}+'|`[^`]{0,9000}+`)"""
    r"|(?P<bound>(?<![\w$])[A-Za-z_$][\w$]*+)(?:: [\w&'<>\[\]. ]{1,40}?)? ?:?=(?![=>])"
    r"|(?P<name>import\.meta\.\w+|(?:self\.|this\.|cls\.)(?=\w)|[\w$]+)!?"
    r"|(?P<sign>\.\.\.|::|[=!]==?|.))"
)
_FIELD: Final = re.compile(r"\$?\{([^{}]*)\}|%(?:\(\w+\))?[0-9]*[sdv]")
_KNOWN: Final = {
    **dict.fromkeys(("__file__", "__filename", "import.meta.url", "import.meta.filename"), _THIS_FILE),
    **dict.fromkeys(("__dirname", "import.meta.dirname", "import.meta.dir"), _HERE),
}
_TEMPORARY: Final = re.compile(r"(?i)tmp|temp(?!l)|home")
_JOINING: Final = frozenset({"join", "Join", "joinpath", "resolve", "Path", "PurePath", "File", "Paths", "PathBuf"})
_CONVERTING: Final = frozenset(
    {"str", "abspath", "realpath", "normpath", "fspath", "fileURLToPath", "normalize", "FromSlash", "Abs", "Clean"}
)
_KEEPING: Final = frozenset({"absolute", "as_posix", "toString", "toFile", "toPath", "unwrap", "pathname", "href"})
_FORMATTING: Final = frozenset({"format", "Sprintf", "formatted"})
_IN_A_PACKAGE: Final = re.compile(r"files|get_data|(?:read|open)_(?:text|binary)|resource_(?:filename|str\w+)")
_INCLUDING: Final = frozenset({"include_str", "include_bytes"})
_COMPARING: Final = frozenset({"==", "!=", "===", "!==", "in", "not"})
_IMPORTING: Final = frozenset({"import", "require", "import.meta.glob"})
_OPENING: Final = re.compile(
    r"[oO]pen|OpenFile|[rR]eadFile(?:Sync)?|read_(?:to_string|text|bytes|csv|json)|createReadStream|File\w*(?:Stream|Reader)"
    r"|Parse(?:Files|Glob)|readAll\w+|readString"
)
_LISTING: Final = re.compile(r"(?i)(?:list|scan|iter|read_?)dir(?:Sync)?|list(?:Files)?")
_WALKING: Final = re.compile(r"(?i)walk(?:dir|FileTree)?|copytree|DirFS|include_dir")
_GLOBBING: Final = re.compile(r"(?i)[ir]?glob(?:by)?(?:Sync)?")
_NOT_READING: Final = re.compile(
    r"(?i)write\w*|create(?:_dir\w*|WriteStream)?|mkdir\w*|makedirs|touch|unlink\w*|remove\w*|rm\w*|(?:starts|ends)_?with"
    r"|Has(?:Suffix|Prefix)|describe|it|test|print\w*|mock|chdir|insert|assert(?!Template|_?File)\w*"
    r"|to(?:Be|Equal|Contain|Match)"
)
_WRITING_MODE: Final = re.compile(r"[wax][bt+]*")
_HAS_A_SUFFIX: Final = re.compile(r"\.\w+\Z")
_NO_PATH: Final = re.compile(r"[\s<>|\"'\\]|://|^/")


class _Value(NamedTuple):
    text: str
    offset: int = -1
    """Of its last string or known name. Without one, nothing of it is written here."""
    is_joined: bool = False
    name: str = ""
    """The variable that it was just read from."""


_UNKNOWN: Final = _Value(_HOLE)


class _Variable(NamedTuple):
    value: _Value
    until: int


def joined_paths(
    text: str, is_test_code: bool, scope_end: Callable[[int], int], give_way: Callable[[], None]
) -> list[Written]:
    """`scope_end` gives the offset at which the function around an offset ends. `give_way` is called now and then."""
    return _Reader(text, is_test_code, scope_end, give_way).read()


class _Reader:
    def __init__(
        self, text: str, is_test_code: bool, scope_end: Callable[[int], int], give_way: Callable[[], None]
    ) -> None:
        self._tokens: list[tuple[str, str, int]] = []
        matches = _TOKEN.finditer(text)
        while some := list(islice(matches, _TOKENS_PER_PAUSE)):
            give_way()
            kinds = ((match.lastgroup or "", match) for match in some)
            self._tokens += [(kind, match[kind], match.start(kind)) for kind, match in kinds if kind != "skipped"]
        self._give_way, self._next_pause = give_way, _TOKENS_PER_PAUSE
        self._tokens += [("end", "", len(text))] * 2
        self._next = 0
        self._is_test_code, self._scope_end = is_test_code, scope_end
        self._variables: dict[str, list[_Variable]] = {}
        self._unused: dict[str, _Value] = {}
        """Folders that were only given a name. Another file may read anything in them."""
        self._found: list[Written] = []

    def read(self) -> list[Written]:
        while self._tokens[self._next][0] != "end":
            for value in self._items(0):
                self._note(value, is_loose=True)
        for value in self._unused.values():
            self._note(value)
        return list(dict.fromkeys(self._found))

    # Expressions.

    def _takes(self, *signs: str) -> str:
        kind, text, _ = self._tokens[self._next]
        if kind != "sign" or text not in signs:
            return ""
        self._next += 1
        return text

    def _items(self, depth: int) -> list[_Value]:
        """The values up to a closing bracket."""
        values = []
        while not self._takes(")", "]") and (token := self._tokens[self._next])[0] != "end":
            kind, text, offset = token
            if self._next > self._next_pause:
                self._next_pause += _TOKENS_PER_PAUSE
                self._give_way()
            if kind == "bound":
                before = self._tokens[self._next - 1][1]
                self._next += 1
                value = self._expression(depth)
                if before in ("(", ","):  # an argument that is passed by name
                    self._note(value)
                else:
                    self._bind(text, value, self._tokens[-1][2] if before.endswith(".") else self._scope_end(offset))
            elif kind == "string" and self._tokens[self._next + 1][1] in _COMPARING:
                self._next += 1
            elif kind != "sign" or (text in "([" and depth < _MAX_DEPTH):
                values.append(self._expression(depth))
            else:
                self._next += 1
                if text in _COMPARING and self._tokens[self._next][0] == "string":
                    self._next += 1
        return values

    def _expression(self, depth: int) -> _Value:
        value = self._operand(depth)
        while sign := self._takes("/", "+", "%"):
            right = self._operand(depth)
            if sign != "%":
                value = _joined([value, right], "/" if sign == "/" else "")
        return value

    def _operand(self, depth: int) -> _Value:
        kind, text, offset = self._tokens[self._next]
        if kind in ("end", "bound") or (kind == "sign" and (text not in "([" or depth >= _MAX_DEPTH)):
            return _UNKNOWN
        self._next += 1
        name = owner = ""
        if kind == "sign":
            inner = self._items(depth + 1)
            value = inner.pop() if text == "(" and len(inner) == 1 else _UNKNOWN
            for other in inner:
                self._note(other, is_loose=True)
        elif kind == "string":
            value = self._string(text[1:-1], offset + 1)
        else:
            if text.endswith(".") and self._tokens[self._next][0] == "name":
                text = self._tokens[self._next][1]
                self._next += 1
            name, value = text, self._variable(text, offset)
        receiver = _UNKNOWN
        while depth < _MAX_DEPTH:
            if sign := self._takes(".", "::", "(", "["):
                if sign == "(":
                    value, name = self._call(owner, name, receiver, self._items(depth + 1), offset), ""
                elif sign == "[":
                    levels, index = self._tokens[self._next][1], self._items(depth + 1)
                    is_above = name == "parents" and len(index) == 1 and levels in tuple("0123456789")
                    value, name = _above(receiver, int(levels) + 1) if is_above else _UNKNOWN, ""
                elif self._tokens[self._next][0] == "name":
                    owner, (_, name, offset), receiver = name, self._tokens[self._next], value
                    self._next += 1
                    value = self._member(receiver, name)
            else:
                break
        return value

    def _string(self, text: str, offset: int) -> _Value:
        if len(text) > _MAX_LENGTH:
            return _UNKNOWN
        text = _FIELD.sub(lambda field: self._variable(field[1] or "", offset).text, text)
        if text.startswith("classpath:"):
            text = f"{_CLASS_PATH}/{text.removeprefix('classpath:')}"
        return _Value(text, offset)

    def _variable(self, name: str, offset: int) -> _Value:
        if name in _KNOWN:
            return _Value(_KNOWN[name], offset, True)
        if name in ("__name__", "__package__"):
            return _Value(_HOLE, name=name)
        bindings = self._variables.get(name)
        while bindings and bindings[-1].until < offset:
            bindings.pop()
        if bindings:
            self._unused.pop(name, None)
            value = bindings[-1].value
            return value._replace(offset=offset, name=name) if value.offset >= 0 else value
        return _Value(_ELSEWHERE) if _TEMPORARY.search(name) else _UNKNOWN

    def _bind(self, name: str, value: _Value, until: int) -> None:
        if _HAS_A_SUFFIX.search(value.text):
            self._note(value)
        elif value.is_joined or "/" in value.text:
            self._unused[name] = value._replace(name="")
        if not (value.is_joined or "/" in value.text or name.isupper() or value.text == _ELSEWHERE):
            # A short string in a variable is often one of several that it is given.
            value = _Value(_ELSEWHERE) if _TEMPORARY.search(name) else _UNKNOWN
        self._variables.setdefault(name, []).append(_Variable(value, until))

    def _member(self, receiver: _Value, name: str) -> _Value:
        if name == "parent":
            return _above(receiver)
        return receiver if name in _KEEPING else _Value(_ELSEWHERE) if _TEMPORARY.search(name) else _UNKNOWN

    def _call(self, owner: str, name: str, receiver: _Value, arguments: list[_Value], offset: int) -> _Value:
        if (built := _built(owner, name, receiver, arguments, offset)) is not None:
            return built
        if _NOT_READING.fullmatch(name):
            return _UNKNOWN
        values = [value for value in (receiver, *arguments) if value.offset >= 0]
        if not values:
            return _Value(_ELSEWHERE) if _TEMPORARY.search(name) else _UNKNOWN
        if name in _INCLUDING:
            is_rooted = values[0].text.startswith(_WORKING)
            self._note(values[0] if is_rooted else _joined([_Value(_HERE), values[0]]), is_needed=True)
        elif name in _IMPORTING:
            if values[0].text.startswith(("./", "../", _HERE)):
                self._note(values[0] if values[0].text[0] == _HERE else _joined([_Value(_HERE), values[0]]))
        elif _GLOBBING.fullmatch(name):
            between = [_Value("**")] if name == "rglob" else []
            self._note(_joined([*values[:-1], *between, values[-1]]) if receiver in values else values[0], True)
        elif _WALKING.fullmatch(name) or _WALKING.fullmatch(owner):
            self._note(_joined([values[0], _Value("**")]), True)
        elif _LISTING.fullmatch(name) and (values[0].is_joined or name != "list"):
            # What it lists may be folders, which the code goes on to read.
            self._note(_joined([values[0], _Value("**")]), True)
        elif is_opened := bool(_OPENING.fullmatch(name)):
            if not any(_WRITING_MODE.fullmatch(value.text) for value in values):
                self._note(values[0], is_opened)
        else:
            for value in values:
                if not (value.name and value is receiver):
                    self._note(value)
        return _UNKNOWN

    # Paths.

    def _note(self, value: _Value, is_opened: bool = False, is_needed: bool = False, is_loose: bool = False) -> None:
        text = value.text
        if value.offset < 0 or not text or _ELSEWHERE in text:
            return
        start = _STARTS.get(text[0]) or (Start.WORKING if is_opened and text[0] != _HOLE else Start.UNKNOWN)
        if text[0] in _STARTS or text.startswith(f"{_HOLE}/"):
            text = text.lstrip(_HOLE + "".join(_STARTS) + "/")
        if not text or _NO_PATH.search(text) or any(mark in text for mark in _STARTS):
            return
        path = re.sub(f"(?:/{_HOLE}+)+/?\\Z", "/**", text)
        path = re.sub(f"{_HOLE}+", "*", path).rstrip("/")
        is_a_path = is_opened or value.is_joined or "/" in text
        if "*" in path:
            is_fit = is_a_path and (is_opened or self._is_test_code or start is Start.HERE or path[-1] != "*")
            self._found += [Written(start, path, value.offset)] if is_fit else []
        elif _HAS_A_SUFFIX.search(path):
            # The code that a variable's value is written in stands for it.
            if is_opened or not value.name:
                self._found.append(Written(start, path, value.offset, is_needed, is_loose and not value.is_joined))
        elif is_a_path:
            self._found.append(Written(start, path, value.offset, is_needed))
            # Behind an unknown start, a string that joins nothing is more often a URL.
            if self._is_test_code and (value.is_joined or value.text[0] != _HOLE):
                self._found.append(Written(start, f"{path}/**", value.offset))


def _built(owner: str, name: str, receiver: _Value, arguments: list[_Value], offset: int) -> _Value | None:
    """The path that a call gives, if it is one that makes paths."""
    first = arguments[0] if arguments else _UNKNOWN
    is_a_method = receiver.offset >= 0 or receiver.text == _ELSEWHERE
    if name in ("cwd", "getcwd") or (name == "env" and first.text == "CARGO_MANIFEST_DIR"):
        return _Value(_WORKING, offset, True)
    if name in _KEEPING or (name == "resolve" and not arguments):
        return receiver
    if name in ("parent", "getParent"):
        return _above(receiver)
    if not arguments:
        return None
    if name in _CONVERTING:
        return first
    if name in ("dirname", "Dir"):
        return _above(first)
    if name == "with_name":
        return _joined([_above(receiver), first])
    if name == "URL" and arguments[-1].text == _THIS_FILE:
        return _joined([_Value(_HERE), first])
    if name == "concat":
        return _joined(arguments, "")._replace(is_joined=True)
    if name in _FORMATTING:
        pattern, values = (receiver, arguments) if is_a_method else (first, arguments[1:])
        for value in values if len(values) == pattern.text.count(_HOLE) == 1 else ():
            pattern = pattern._replace(text=pattern.text.replace(_HOLE, value.text))
        return pattern
    if name in ("getResource", "getResourceAsStream", "ClassPathResource"):
        is_relative = name != "ClassPathResource" and not first.text.startswith("/")
        return _joined([_Value(_CLASS if is_relative else _CLASS_PATH), first])
    if _IN_A_PACKAGE.fullmatch(name) and (
        owner in ("resources", "importlib_resources", "pkgutil", "pkg_resources", "")
    ):
        if first.name in ("__name__", "__package__"):
            return _joined([_Value(_HERE, offset), *arguments[1:2]])
        if not is_a_method and (owner or name == "files"):
            return _joined([_UNKNOWN, first._replace(text=first.text.replace(".", "/")), *arguments[1:2]])
    if name in _JOINING or (owner in _JOINING and name in ("get", "of", "new", "from")):
        if is_a_method and not receiver.is_joined and len(receiver.text) < 3 and receiver.text != _ELSEWHERE:
            return None  # `", ".join(words)`
        return _joined([receiver, *arguments] if is_a_method or name == "joinpath" else arguments)
    return None


def _joined(values: list[_Value], between: str = "/") -> _Value:
    text = between.join([value.text for value in values])
    if len(text) > _MAX_LENGTH:
        return _UNKNOWN
    is_joined = bool(between) or any(value.is_joined for value in values)
    return _Value(text, max(value.offset for value in values), is_joined)


def _above(value: _Value, levels: int = 1) -> _Value:
    return value if value.offset < 0 else _joined([value, *[_Value("..")] * levels])
