"""The one error type that crosses the socket."""


class GraphdError(Exception):
    """A request failed. `code` is for programs; `message` says what is wrong and what to do.

    The daemon sends the codes `bad_request`, `unknown_method`, `require_fresh`, `git`, `cancelled` and `internal`.
    The client adds `unavailable` (no daemon could be reached) and `timeout`.
    """

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"

    @classmethod
    def parse(cls, text: str) -> "GraphdError":
        """The error whose `str()` is `text`."""
        code, separator, message = text.partition(": ")
        return cls(code, message) if separator else cls("internal", text)
