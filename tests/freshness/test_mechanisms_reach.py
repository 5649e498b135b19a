"""The reads that are kept to a directory, or to the files that seem to extend a type."""

import pytest

from tests.freshness.test_mechanisms import assert_ignored, assert_noticed, impact_of

GO = {
    "go.mod": "module m\n",
    "a/a.go": "package a\ntype Cart struct{}\nfunc Base() {}\nfunc price() { Base() }\nfunc Sum(c Cart) { c.Add() }\n",
    "a/b.go": "package a\n",
    "z/z.go": "package z\ntype Other struct{}\nfunc (Other) Add() {}\n",
}
RUST = {
    "Cargo.toml": '[package]\nname = "m"\nedition = "2021"\n',
    "src/lib.rs": "mod a;\nmod b;\npub struct Cart;\nfn sum(cart: Cart) { cart.put() }\n",
    "src/a.rs": "pub trait Store { fn put(&self) {} }\n",
    "src/b.rs": "",
}


@pytest.mark.parametrize("path", ["a/b.go", "a/new.go"])
def test_a_file_beside_a_private_name_may_come_to_use_it(path):
    assert_noticed(GO, {path: "package a\nfunc f() { price() }\n"}, impact_of("a/a.go::price"))


def test_a_file_beside_a_private_name_may_cease_to_use_it():
    files = GO | {"a/b.go": "package a\nfunc f() { price() }\n"}
    assert_noticed(files, {"a/b.go": "package a\n"}, impact_of("a/a.go::price"))


def test_a_file_beside_a_type_may_extend_it():
    assert_noticed(GO, {"a/b.go": "package a\nfunc (Cart) Add() {}\n"}, impact_of("z/z.go::Other.Add"))


def test_another_package_may_spell_private_names_and_the_types_that_were_resolved():
    changes = {"y/y.go": "package y\ntype Cart struct{}\nfunc price() {}\n"}
    assert_ignored(GO | {"y/y.go": "package y\n"}, changes, impact_of("a/a.go::Base"))
    assert_ignored(GO | {"y/y.go": "package y\n"}, changes, impact_of("z/z.go::Other.Add"))


@pytest.mark.parametrize(
    "text",
    [
        "impl crate::a::Store for crate::Cart {}",
        "use crate::{a::Store, Cart};\nimpl<'a> Store\n    for /* { */ &'a Cart\n{\n}",
        "use crate::{\n    a::Store, // why\n    Cart as Trolley,\n};\nimpl Store for Trolley {}",
        "type Trolley = crate::Cart;\nimpl crate::a::Store for Trolley {}",
    ],
)
def test_any_file_may_extend_a_type_of_rust(text):
    assert_noticed(RUST, {"src/b.rs": text}, impact_of("src/a.rs::Store.put"))


def test_a_file_that_only_uses_a_type_of_rust_does_not_extend_it():
    text = "#[derive(Debug)]\nstruct B(crate::Cart);\nfn f(x: impl Into<Cart>) -> Option<Cart> { None }\n"
    assert_ignored(RUST, {"src/b.rs": text}, impact_of("src/a.rs::Store.put"))
