"""Numbers that both ends of the socket rely on."""

MAX_REQUEST_BYTES = 16 * 1024 * 1024

WAIT_MS = 250  # the longest that a query waits for lagging files
REQUIRE_FRESH_WAIT_MS = 5_000  # the same under `require_fresh`, unless `wait_deadline` says otherwise
MAX_PENDING_FILES = 16  # named in a label

DEFAULT_DEPTH = 3
MAX_DEPTH = 10
DEFAULT_LIMIT = 50
PAGE_LIMIT = 5_000  # the default for `html`, which folds its own lists

MAX_TEXT_CHARACTERS = 12_000  # of a `text` answer at the default limit

MAX_SOCKET_PATH_BYTES = 100  # sun_path holds 104 bytes on macOS and 108 on Linux
