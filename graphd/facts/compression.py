"""How text and larger facts are kept. An answer may quote 200 files, and zlib is five times slower to read."""

from typing import Final

from zstandard import ZstdCompressor, ZstdDecompressor

# Neither may be used by two threads at once. Facts are made in workers, and read on the event loop.
compress: Final = ZstdCompressor(level=1).compress
decompress: Final = ZstdDecompressor().decompress
