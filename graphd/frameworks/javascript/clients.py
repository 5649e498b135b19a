"""Requests in JavaScript: `fetch`, the libraries, generated clients, test tools, and a project's own wrappers."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Final, NamedTuple

from graphd.facts.expressions import Defined, either
from graphd.facts.wires import REQUEST, Argument, Client, Handed, Local, Place, Request, Text
from graphd.frameworks.framework import Framework
from graphd.frameworks.javascript import code
from graphd.frameworks.javascript.code import FAMILY, SPREAD, VERBS
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

_FETCHES: Final = ("fetch", "$fetch", "ofetch", "useFetch", "useLazyFetch", "EventSource", "sendBeacon", "httpResource")
"""They send a URL as it is."""
_HOOKS: Final = ("useSWR", "useSWRImmutable", "useSWRInfinite", "useSWRMutation")
_LIBRARIES: Final = ("axios", "ky", "got", "superagent", "$", "jQuery", "$http", "$axios", "ajax")
_VISITS: Final = ("goto", "visit")
_METHODS: Final = {
    **{name: verb.upper() for verb in VERBS for name in (verb, verb.upper(), f"${verb}")},
    "del": "DELETE",
    "getJSON": "GET",
    "postForm": "POST",
}
_CLIENT: Final = re.compile(r"api|http|client|request|axios|fetch|ajax|agent|instance|^ky$|^\$$|jquery", re.IGNORECASE)
_URL_NAME: Final = re.compile(r"url|uri|path|endpoint|route|resource|input|href|request", re.IGNORECASE)
_NO_REQUESTS: Final = re.compile(
    r"push|replace|redirect|navigate\w*|join|resolve|(?:starts|ends)With|includes|indexOf|split|test|it|describe|use"
    r"|\$|jQuery|route|all|require|import|log|to[A-Z]\w*|expect\w*|assert\w*|intercept|waitFor\w*|match|URL|Request|revalidatePath"
)
_MOCKS: Final = ("msw", "nock", "fetch-mock", "axios-mock-adapter")
_BASES: Final = ("baseURL", "baseUrl", "prefixUrl")

_PATH: Final = rb"""(?:["'`](?:/[\w$]|https?://(?:localhost|127\.))|`\$\{[^}\n]{1,80}\}/\w|[\w.]++ \+ ["'`]/\w)"""
_CALL_WITH_A_PATH: Final = rb"""\(\s*+(?:["'][A-Za-z]{3,7}["'],\s*+)?%b""" % _PATH
_HANDING_ON: Final = rb"\(\s*+(?:url|path|endpoint)[,)]"
_CALLED: Final = re.compile(rb"(?<![\w$])[\w$]++(?=[<(])")
_CALL_OF_A_CLIENT: Final = (
    rb"\.(?=\$?(?:%b|getJSON|ajax|request|defaults)[<(.])(?:(?<=[aA]pi\.)|(?<=API\.)|(?<=ttp\.)|(?<=lient\.)|(?<=ky\.)"
    rb"|(?<=equest\.)|(?<=gent\.)|(?<=nstance\.)|(?<=ervice\.)|(?<=xios\.)|(?<=\$\.)|(?<=jQuery\.))"
    % "|".join(VERBS).encode()
)


class _Sent(NamedTuple):
    """What a call passes."""

    url: "Term"
    verb: str
    is_open: bool
    """It passes options that may hold a verb."""
    base: "Term | None"


def _requests(reading: "Reading") -> None:
    names = (*_FETCHES, *_HOOKS, *_LIBRARIES, *_VISITS, *_METHODS, "request", "inject", "open")
    called = {name.decode() for name in _CALLED.findall(reading.source)}
    sounding = [name for name in called if re.search("(?i)fetch|request|api", name)]
    calls = [
        *reading.calls(*names, *sorted(sounding)),
        *_calls_around(reading, _CALL_WITH_A_PATH, _HANDING_ON, rb"url:|path:"),
    ]
    for call in dict.fromkeys(calls):
        if call.name in _VISITS or not _NO_REQUESTS.fullmatch(call.name):
            _request(reading, call)
    for name, base in reading.bindings(*_BASES):
        _client(reading, name, base)


def _calls_around(reading: "Reading", *patterns: bytes) -> "Iterable[Term]":
    """Those that a match opens the arguments of, or that it is a key in an argument of."""
    for match in re.finditer(b"|".join(patterns), reading.source):
        node = reading.finder.spanning(match.start(), match.start() + 1)
        for kind in ("pair", "object", "arguments", "call_expression"):
            around = node and reading.finder.parent(node)
            node = around if around and around.type == kind else node
        if node is not None and (term := reading.term(node)).is_call:
            yield term


def _request(reading: "Reading", call: "Term") -> None:
    if (sent := _sent(call)) is None or _start_of(call).startswith(_MOCKS):
        return
    receiver = call.receiver
    is_exact = _sends_as_it_is(reading, call)
    is_sure = is_exact or _is_a_library(call) or (receiver is not None and _is_a_library(receiver))
    # A name is all that tells a client that is passed in, or that a library has made.
    is_likely = call.name in _METHODS or sent.url not in call.arguments or call.name in ("request", "inject")
    sounding = (call,) if receiver is None or call.name not in _METHODS else (receiver, receiver.value)
    is_likely &= any(_CLIENT.search(one.name or one.code[-20:]) for one in sounding) or bool(
        sent.verb and sent.url not in call.arguments
    )
    client = None if is_exact else _client_of(call)
    usual = "POST" if call.name == "sendBeacon" else "" if sent.is_open or call.name == "useSWRMutation" else "GET"
    for text in _urls(reading, sent):
        if call.name in _VISITS and len(text) > 1 and not isinstance(text[0], str):
            text = text[1:]  # the site's own address
        has_a_path = _may_be_a_path(sent.url, text, is_likely and receiver is not None)
        is_one = is_sure or (is_likely and has_a_path)
        is_relative = isinstance(text[0], str) and text[0][0].isalpha()
        request = Request(text, sent.verb, client, not is_one, is_relative or not is_exact, usual)
        is_a_word = is_relative and len(text) == 1 and (is_likely or _CLIENT.search(call.name))
        may_be_one = is_one or (client is not None and (has_a_path or is_a_word))
        if may_be_one and not _wraps(reading, call, request):
            reading.add(sent.url, request)


def _may_be_a_path(url: "Term", text: Text, is_likely: bool) -> bool:
    """Of one that is all in constants or parameters, only their names tell."""
    if any(isinstance(piece, str) for piece in text):
        return any(isinstance(piece, str) and "/" in piece for piece in text)
    return is_likely or url.name.isupper() or _URL_NAME.search(url.code) is not None


def _sent(call: "Term") -> _Sent | None:
    arguments, verb = call.arguments, _METHODS.get(call.name, "")
    if arguments and arguments[0].value.is_call and arguments[0].value.name == "Request":
        arguments = arguments[0].value.arguments
    is_given_a_verb = len(arguments) > 1 and not verb and arguments[0].name == "method"
    if len(arguments) > 1 and not verb and (_verb(arguments[0]) or is_given_a_verb):
        verb, arguments = _verb(arguments[0]), arguments[1:]
    elif call.name == "open":
        return None
    is_a_handler = call.name.isupper() and call.receiver is None and code.origin(call).endswith(f".{call.name}")
    if not arguments or is_a_handler or (call.name in _METHODS and _adds_a_route(call)):
        return None
    described = next((one for one in arguments[:2] if code.is_object(one.value)), None)
    options = code.entries(described)
    url = options.get("url") or (options.get("path") if "method" in options else None)
    if url is None or (described is not arguments[0] and not arguments[0].name[:1].isupper()):
        url = arguments[0]
        options = {key: value for one in arguments[1:] for key, value in code.entries(one).items()}
        options = {} if call.name in _HOOKS else options
        verb = verb or next(filter(None, map(_verb, arguments[1:2])), "")
    elif "handler" in options:
        return None
    method = options.get("method") or options.get("type")
    verb = verb or (_verb(method) if method else "")
    base = next((options[name] for name in _BASES if name in options), None)
    return _Sent(url, verb, SPREAD in options or "method" in options or is_given_a_verb, base)


def _verb(term: "Term") -> str:
    verb = (term.assigned.literal or (term.name if term.name.isupper() else "")).lower()
    return verb.upper() if verb in VERBS else ""


def _adds_a_route(call: "Term") -> bool:
    """jQuery and Node's own clients take a callback too."""
    receiver = call.receiver
    if receiver is None or _is_a_library(receiver):
        return False
    is_a_router = re.search(r"(?i)(?:app|router|server|fastify)\Z", receiver.name) and not receiver.is_call
    return call.arguments[-1].value.is_function or bool(is_a_router and len(call.arguments) > 1)


def _start_of(call: "Term") -> str:
    """The module that a chain of calls starts from."""
    return code.origin(code.end_of_steps(call, _receiver).assigned)


def _receiver(term: "Term") -> "Term | None":
    return term.receiver


def _is_a_library(term: "Term") -> bool:
    return term.name in _LIBRARIES or code.origin(term) in _LIBRARIES


def _sends_as_it_is(reading: "Reading", call: "Term") -> bool:
    receiver = call.receiver
    if call.name in _FETCHES or call.name in _HOOKS:
        is_own = isinstance(call.target, Defined) or code.origin(call).startswith((".", "@/", "~"))
        return not is_own and (receiver is None or not _CLIENT.search(receiver.name))
    if call.name in _VISITS or call.name == "open":
        return receiver is not None
    if receiver is None or not (made := receiver.assigned).is_call:
        return receiver is not None and call.name in ("inject", "request") and receiver.name in ("app", "cy", "fastify")
    # An application that a test sets up by itself may lack the prefix that the real one is given.
    return code.origin(made).startswith("supertest") and b"createNestApplication" not in reading.source


def _client_of(call: "Term") -> Place:
    """The function that is called may be a wrapper, and what it is called on a library's client."""
    if call.receiver is None:
        callee = call.file.term(call.node.children[0])
        is_a_local = call.target is None and code.parameter_position(callee) is None
        return code.place(callee) if is_a_local else call.target
    held = code.place(call.receiver) if code.parameter_position(call.receiver) is None else None
    if isinstance(held, Local):
        is_made_here = any(name in code.entries(call.receiver.value.argument(0)) for name in _BASES)
        return held if is_made_here else either(call.target, held.made_by)
    return call.target if isinstance(held, Handed) else either(call.target, held)


def _urls(reading: "Reading", sent: _Sent) -> list[Text]:
    url = sent.url.assigned if sent.url.assigned.name == "computed" else sent.url.value
    if url.is_call and url.name == "computed" and url.arguments:
        url = url.arguments[0]
    options = url.results if url.is_function else [url]
    options = [item for one in options for item in _branches(one)]
    options = [item for one in options for item in (one.arguments[:1] if one.node.type == "array" else [one])]
    texts = [text for option in options for text in reading.texts(option) if text and text != (None,)]
    return [(*base, *text) for base in reading.texts(sent.base) for text in texts]


def _branches(term: "Term") -> "list[Term]":
    is_a_choice = term.node.type == "ternary_expression"
    return [term.file.term(node) for node in term.node.named_children[1:]] if is_a_choice else [term]


def _wraps(reading: "Reading", call: "Term", request: Request) -> bool:
    """Records the function around as a client, if the URL is what that is passed, behind a base."""
    passed = [(at, piece.position) for at, piece in enumerate(request.url) if isinstance(piece, Argument)]
    for function in (term for term in call.ancestors() if passed and term.is_function):
        names = [parameter.code for parameter in code.parameters(function)]
        for at, position in passed:
            rest = request.url[at + 1 : at + 2]
            is_the_base = bool(rest) and isinstance(rest[0], str) and not rest[0].startswith("?")
            if is_the_base or not _URL_NAME.search("".join(names[position : position + 1])):
                continue
            if position == 0 or names[0] == "method":
                base, verb = request.url[:at], request.verb or request.usual_verb
                through = request.client, request.needs_client, request.has_base
                reading.add(call, Client(function.place, base, verb, *through))
            return True
    return False


def _client(reading: "Reading", name: "Term", base: "Term") -> None:
    """`create({baseURL})`, or `client.defaults.baseURL = ...`."""
    if name.receiver is not None and name.receiver.name == "defaults":
        made, through = name.receiver.receiver, None
    else:
        made = next((term for term in name.ancestors() if term.is_call or term.is_function), None)
        through = code.place(made.receiver) if made and made.receiver and made.name == "setConfig" else None
    if made is not None and not made.is_function:
        for text in reading.texts(base):
            reading.add(base, Client(through or code.place(made), text))


CLIENTS: Final = Framework(
    name="JavaScript's HTTP clients",
    recognisers=(
        Recogniser(
            family=FAMILY,
            signs=(
                *(b"etch", b"useSWR", b"url:", b"baseU", b"prefixUrl", b"(url, {", b"(path, {", b"(endpoint, {"),
                *(b"'/", b'"/', b"`/", b"}/", b"//localhost", b"//127."),
                *code.method_signs(*VERBS, "$get", "$post", "$put", "$patch", "$delete", "getJSON", "ajax", "request"),
                b".defaults.",
            ),
            pattern=(
                rb"etch\w{0,12}[<(]",
                rb"useSWR",
                rb":(?<=[lL]:)(?:(?<=url:) *%b|(?<=baseURL:)|(?<=baseUrl:)|(?<=prefixUrl:))" % _PATH,
                rb", \{(?:(?<=\(url, \{)|(?<=\(path, \{)|(?<=\(endpoint, \{))",
                _CALL_WITH_A_PATH,
                _CALL_OF_A_CLIENT,
            ),
            kinds=(REQUEST,),
            read=_requests,
        ),
    ),
)
