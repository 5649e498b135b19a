"""The reads that are kept to a directory, or to the files whose bytes show that they may matter."""

import pytest

from graphd.queries.page import Page
from graphd.queries.sites import dependencies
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


def test_a_comment_of_rust_extends_no_type():
    text = "/// The type of a Cart, in an impl for Cart\nfn f() {}\n"
    assert_ignored(RUST, {"src/b.rs": text}, impact_of("src/a.rs::Store.put"))


BARRELS = {
    "index.ts": 'export * from "./money";\nexport * from "./other";\n',
    "money/index.ts": 'export * from "./price";\nexport * from "./tax";\n',
    "money/price.ts": "export function price() {}\n",
    "money/tax.ts": "export function tax() {}\n",
    "other.ts": "export function other() {}\n",
    "aside.ts": "export function cost() {}\n",
    "cart.ts": 'import { price, cost } from ".";\nexport function total() {\n  price();\n  cost();\n}\n',
}


def what_total_uses(graph):
    return [site["target"] for site in dependencies(graph, ["cart.ts::total"], Page())["sites"]]


@pytest.mark.parametrize(
    "text",
    [
        "export function cost() {}",
        "export declare /* why */ function cost(): void",
        "export const first = 1, cost = () => {};",
        "export const { cost } = { cost() {} };",
        "function own() {}\nexport { own as cost };",
        'export * from "../aside";',
        "exports.cost = function () {};",
    ],
)
def test_a_file_behind_a_barrel_may_come_to_give_a_name(text):
    assert_noticed(BARRELS, {"money/tax.ts": text}, what_total_uses)


@pytest.mark.parametrize("text", ["export function price() {}", 'export * from "./aside";'])
def test_a_file_behind_a_barrel_may_give_a_name_that_another_has(text):
    files = BARRELS | {"money/tax.ts": "export function cost() {}\n"}
    assert_noticed(files, {"other.ts": text}, what_total_uses)


@pytest.mark.parametrize("path", ["money/price.ts", "money/index.ts"])
def test_a_file_behind_a_barrel_may_cease_to_give_a_name(path):
    assert_noticed(BARRELS, {path: "export {};\n"}, what_total_uses)


def test_the_other_files_behind_a_barrel_may_change_and_use_its_names():
    files = BARRELS | {"money/tax.ts": "export function cost() {}\n"}
    text = 'import { price } from "./money";\nexport function more() {\n  price();\n}\n'
    assert_ignored(files, {"other.ts": text}, what_total_uses)


GLOBAL = {"cart.ts": "export function total() {\n  track();\n}\n", "b.ts": "export {};\n"}


@pytest.mark.parametrize(
    "text",
    [
        "declare function track(): void;",
        "/*\nimport a from 'a';\n*/\nfunction track() {}",
        "export {};\ndeclare global {\n  function track(): void;\n}",
    ],
)
def test_a_script_or_an_augmentation_may_give_a_global(text):
    assert_noticed(GLOBAL, {"b.ts": text}, what_total_uses)


def test_a_module_that_spells_a_global_does_not_give_it():
    assert_ignored(GLOBAL, {"b.ts": '// Why.\nimport "a";\nfunction track() {}\n'}, what_total_uses)


PUBLISHED = {
    "package.json": '{"name": "shop", "main": "index.ts"}',
    "index.ts": "export {};\n",
    "list.ts": "export function price() {}\n",
    "b.ts": "export {};\n",
}


@pytest.mark.parametrize(
    "text",
    [
        'export * from "./list";',
        'export { price } from "./list";',
        'import * as all from "./list";\nexport { all };',
        'import { price as cost } from "./list";\nexport { cost };',
    ],
)
def test_a_file_may_come_to_re_export_a_symbol(text):
    files = PUBLISHED | {"index.ts": 'export * from "./b";\n'}
    assert_noticed(files, {"b.ts": text}, lambda graph: impact_of("list.ts::price")(graph)["exposed"])


def test_a_file_that_re_exports_nothing_may_spell_the_name_of_a_module():
    assert_ignored(PUBLISHED, {"b.ts": "export const b = list.length;\n"}, impact_of("list.ts::price"))
