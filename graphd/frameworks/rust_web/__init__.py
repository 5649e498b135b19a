"""Rust's web libraries: axum, actix-web, and their clients."""

from typing import Final

from graphd.frameworks.framework import Framework
from graphd.frameworks.rust_web import actix, axum, clients

RUST_WEB: Final = Framework(
    name="Rust's web libraries",
    styles=(axum.STYLE, actix.STYLE),
    recognisers=(axum.RECOGNISER, actix.RECOGNISER, clients.RECOGNISER),
)
