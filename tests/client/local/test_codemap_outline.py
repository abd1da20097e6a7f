import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from teamlore.local.codemap.outline import outline_of
from teamlore_core import limits
from teamlore_core.models.code import Export

PYTHON = '''#!/usr/bin/env python
# Copyright 2024 The Shop authors. Licensed under the MIT licence.
"""Prices a :class:`~Cart`.

Example:
    total(cart, coupon="hunter-two")
"""
from shop.money import Money as Money

LIMIT = 5
try:
    def total(cart):
        """Add up the lines. Tax is left out."""
except ImportError:
    pass

@final
class Cart:
    owner: str
    def add(self): return "marmot"
    def _audit(self): ...

def _helper(): ...
if __name__ == "__main__":
    demo = Cart()
'''
TYPESCRIPT = """/* Copyright 2024 The Shop authors. */

// Routes sessions.
import { Store } from "./store";
export { Store };
export * from "./types";
export { other as renamed } from "./other";

/** Finds the session. It may be new.
 * @param id the chat */
export function route(id: string): void;
export function route(id: any) {}
export const handleText = async () => "marmot", LIMIT = 3;
const hidden = 1, inner = () => 2;
export { inner as outer };
export default class Router {
  constructor() {}
  open() {}
  private close() {}
  #seal() {}
}
export interface Options { retries: number }
export enum Mode { Fast, Slow = 2 }
"""
COMMON_JS = """const { join } = require("path");
function load() {}
function unused() {}
module.exports = { load, join, save() {}, size: 3 };
exports.reset = () => {};
"""
GO = """//go:build linux

// Package cart prices baskets.
package cart

// Cart holds lines.
type Cart struct {
	Owner string // who pays
	Lines []int
	seen  bool
}
type Pricer interface{ Price() int }

const (
	Limit, Floor = 5, 1
	hidden       = "marmot"
)

// Add puts a line in. It never fails.
func (c *Cart[T]) Add() {}
func helper()           {}
"""
RUST = """//! Prices baskets.
pub use crate::money::Money;
pub mod tax;

/// Holds lines.
#[derive(Debug)]
pub struct Cart { pub owner: String, seen: bool }
impl<T> Cart<T> {
    /// Puts a line in. It never fails.
    pub fn add(&self) { "marmot"; }
    fn audit(&self) {}
}
pub(crate) trait Pricer { fn price(&self); }
fn helper() {}
#[macro_export]
macro_rules! cart { () => {} }
"""
JAVA = """/*
 * Copyright 2024 The Shop authors.
 *
 * Licensed to the Shop under one or more agreements.
 *
 * Distributed WITHOUT WARRANTIES OF ANY KIND.
 *
 * Write to us with any questions.
 */
package shop;

/** Holds {@link Line} items. */
@Entity
public class Cart {
    public static final int LIMIT = 5, FLOOR = 1;
    private String note = "marmot";
    /** Puts a line in. It never fails. */
    public void add() {}
    void audit() {}
}
class Helper {}
"""
SAMPLES = [
    ("python", PYTHON, "Prices a Cart.", "LIMIT:10 total:12 Cart:18 Cart.owner:19 Cart.add:20"),
    (
        "typescript",
        TYPESCRIPT,
        "Routes sessions.",
        "route:11 handleText:13 LIMIT:13 outer:14 Router:16 Router.open:18 "
        "Options:22 Options.retries:22 Mode:23 Mode.Fast:23 Mode.Slow:23",
    ),
    ("javascript", COMMON_JS, "Defines load, save, reset, size.", "load:2 save:4 size:4 reset:5"),
    (
        "go",
        GO,
        "Package cart prices baskets.",
        "Cart:7 Cart.Owner:8 Cart.Lines:9 Pricer:12 Pricer.Price:12 Limit:15 Floor:15 Cart.Add:20",
    ),
    (
        "rust",
        RUST,
        "Prices baskets.",
        "Cart:7 Cart.owner:7 Cart.add:10 Pricer:13 Pricer.price:13 cart:16",
    ),
    (
        "java",
        JAVA,
        "Cart: Holds Line items.",
        "Cart:14 Cart.LIMIT:15 Cart.FLOOR:15 Cart.add:18",
    ),
]


def exports(text, grammar):
    return {each.name: each for each in outline_of(text, grammar).exports}


@pytest.mark.parametrize(
    ("grammar", "text", "summary", "public"), SAMPLES, ids=[each[0] for each in SAMPLES]
)
def test_an_outline_has_what_is_public_and_nothing_of_the_source(grammar, text, summary, public):
    outline = outline_of(text, grammar)
    assert outline.summary == summary
    assert " ".join(f"{each.name}:{each.line}" for each in outline.exports) == public
    assert outline.lines == len(text.splitlines())
    assert "marmot" not in repr(outline) and "hunter" not in repr(outline)


def test_code_that_is_commented_out_is_no_summary():
    script = '// const login = { pass: "hunter" };\nexport function open() {}\n'
    python = '# connect("db", "hunter")\ndef close(): ...\n'
    assert "hunter" not in repr([outline_of(script, "typescript"), outline_of(python, "python")])


def test_an_export_has_its_kind_and_first_doc_sentence():
    described = [
        exports(PYTHON, "python")["total"],
        exports(TYPESCRIPT, "typescript")["route"],
        exports(GO, "go")["Cart.Add"],
        exports(GO, "go")["Cart.Lines"],
        exports(RUST, "rust")["Cart"],
        exports(JAVA, "java")["Cart.add"],
    ]
    assert [(each.kind, each.summary) for each in described] == [
        ("function", "Add up the lines."),
        ("function", "Finds the session."),
        ("method", "Add puts a line in."),
        ("field", ""),
        ("struct", "Holds lines."),
        ("method", "Puts a line in."),
    ]


def test_all_decides_what_is_public_unless_it_is_computed():
    body = "from x import c\ndef _a(): ...\ndef b(): ...\ndef d(): ...\n"
    assert list(exports(f"__all__ = ('_a', 'c')\n__all__ += ['d']\n{body}", "python")) == [
        "_a",
        "d",
    ]
    assert list(exports(f"__all__ = x.__all__ + ['d']\n{body}", "python")) == ["b", "d"]


def test_a_symbol_keeps_its_sketch_when_its_neighbours_change():
    moved = exports("def first(): ...\n" + PYTHON.replace("Tax is left", "VAT was kept"), "python")
    assert moved["Cart"].sketch == exports(PYTHON, "python")["Cart"].sketch
    assert moved["total"].sketch != exports(PYTHON, "python")["total"].sketch


def test_broken_deep_and_huge_files_give_what_they_can():
    assert {"before", "after"} <= set(
        exports("def before(): ...\nx = = 1\ndef after(): ...", "python")
    )
    assert list(exports(f"export const deep = {'[' * 5000}{']' * 5000};", "tsx")) == ["deep"]
    members = "".join(f"    def m{n}(self): ...\n" for n in range(600))
    crowded = exports(f"class First:\n{members}class Last: ...", "python")
    assert len(crowded) == limits.NAMES_PER_FILE and "Last" in crowded
    huge = outline_of(f"x = 1{' ' * 1000}\n" * 1000, "python")
    assert (huge.lines, huge.exports) == (1000, [])


@settings(max_examples=300)
@given(st.sampled_from(SAMPLES), st.integers(0, 600), st.integers(0, 60), st.text(max_size=8))
def test_any_damage_to_a_file_leaves_exports_that_the_server_takes(sample, at, cut, inserted):
    grammar, text, *_ = sample
    outline = outline_of(text[:at] + inserted + text[at + cut :], grammar)
    msgspec.convert(msgspec.to_builtins(outline.exports), list[Export])
    assert all(1 <= each.line <= outline.lines for each in outline.exports)
