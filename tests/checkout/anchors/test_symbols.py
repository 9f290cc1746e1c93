# ruff: noqa: E501
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.checkout.anchors.mentions import names_in, paths_in
from hardwon.checkout.anchors.symbols import SOURCE_SUFFIXES, symbol_digest
from hardwon.checkout.globs import matches

# A definition of the symbol that holds a 1, the same after a formatter, and code that only uses it.
LANGUAGES = [
    ("py", "total", "def total(a, b):\n    return f('x', 1)\n", 'def total(\n    a,\n    b,\n):\n\n    return f("x", 1)  # why\n', "from a import total\nif total(2):\n    total(3)\n"),
    ("py", "Cart.total", "class Cart:\n  async def total(s):\n    return 1\n", "class Cart:\n    async def total(s):\n        return (1)\n", "class Bag:\n  def total(s): ...\nclass Cart: ...\n"),
    ("py", "MAX_TRIES", "MAX_TRIES: int = 1\n", "MAX_TRIES:int=1\n", 'if MAX_TRIES == 2: ...\n"""\nMAX_TRIES = 3\n"""\n'),
    ("ts", "total", "export const total = a => { return 1 }\n", "export const total = (a) => {\n  return 1;\n};\n", "import { total } from './a'\n// function total() {}\n"),
    ("ts", "total", "class A {\n  async total(a: B): Promise<C> { return 1 }\n}\n", "class A {\n\tasync total(\n\t\ta: B,\n\t): Promise<C> {\n\t\treturn 1;\n\t}\n}\n", "if (total(a)) {\n  total(() => {\n  });\n}\n"),
    ("js", "total", "export default async function total(){return 1}\n", "export default async function total() {\n  return 1;\n}\n", "const x = total();\n"),
    ("go", "Cart.Total", "func (c *Cart) Total() int { return 1 }\n", "func (c *Cart) Total() int {\n\treturn 1\n}\n", "if c.Total() {\n}\ntype Cart struct{}\n"),
    ("rs", "total", "pub(crate) fn total<'a>(a: &'a str) -> u8 { 1 }\n", "pub(crate) fn total<'a>(a: &'a str) -> u8 {\n    1\n}\n", "use a::total;\nmatch total(a) {\n}\n"),
    ("java", "total", "  public static List<Tax> total(Cart c) throws E { return 1; }\n", "  public static List<Tax> total(Cart c) throws E\n  {\n    return 1;\n  }\n", "  return total(c);\n"),
    ("cs", "Total", "  public int Total(Cart c) => 1;\n", "  public int Total(Cart c)\n      => 1;\n", "  var x = Total(c);\n"),
    ("cpp", "total", "int Cart::total() const { return 1; }\n", "int Cart::total() const\n{\n    return 1;\n}\n", "int total();\n"),
    ("c", "total", "static int *total(void) { return 1; }\n", "static int *total(void)\n{\n\treturn 1; /* x */\n}\n", "while (total()) {\n}\n"),
    ("rb", "total", "def self.total(a)\n  1\nend\n", "def self.total a\n    1\nend\n", "puts total(2)\n"),
    ("php", "total", "public function total($a) { return 1; }\n", "public function total($a)\n{\n    return 1;\n}\n", "$x = total($a);\n"),
    ("kt", "total", "suspend fun Cart.total() = 1\n", "suspend fun Cart.total() =\n    1\n", "val x = cart.total()\n"),
    ("swift", "total", "func total() -> Int { 1 }\n", "func total() -> Int {\n    1\n}\n", "let x = total()\n"),
    ("sh", "total", "total() { echo 1; }\n", "total() {\n  echo 1\n}\n", "total 2\n"),
    ("sql", "totals", "CREATE TABLE totals (n int DEFAULT 1);\n", "CREATE TABLE totals (\n  n int DEFAULT 1\n);\n", "SELECT * FROM totals;\n"),
]  # fmt: skip


@pytest.mark.parametrize(
    ("suffix", "symbol", "code", "reformatted", "uses"), LANGUAGES, ids=[row[0] for row in LANGUAGES]
)
def test_a_definition_is_found_and_only_a_real_edit_changes_it(suffix, symbol, code, reformatted, uses):
    def digest(text):
        return symbol_digest(text, f"a.{suffix}", symbol)

    assert digest(code) is not None
    assert digest(f"before()\n{reformatted}\nafter()\n".replace("\n", "\r\n")) == digest(code)
    assert digest(reformatted.replace("1", "2")) not in (None, digest(code))
    assert digest(uses) is None


@given(
    st.lists(st.sampled_from([*"(){}\"'`#\n ", "/*", '"""', "def ", "run", "const "])),
    st.sampled_from(sorted(SOURCE_SUFFIXES)),
)
def test_any_text_can_be_searched(pieces, suffix):
    text = "".join(pieces)
    assert symbol_digest(text, f"a.{suffix}", "run") is None or "run" in text


@pytest.mark.parametrize("unit", ["run(", " ", "a ", "'", "/* ", "run\n", "(a)", "const "])
def test_a_huge_repetitive_file_is_searched(unit):
    assert symbol_digest(unit * 50_000 + "+run", "a.js", "run") is None


def test_paths_and_names_are_picked_out_of_prose():
    text = "See `src/a.py:12`, ./web/[id]/page.tsx (and Makefile), not https://x.org/b.py. Call getUser(), not oldUser."
    assert paths_in(text) == ["src/a.py", "web/[id]/page.tsx", "Makefile"]
    assert names_in(text) == {"getUser": True}
    assert "src/部署.py" in paths_in("见 src/部署.py") and "src/a.py" in paths_in("见src/a.py文件")


@pytest.mark.parametrize(
    ("globs", "inside", "outside"),
    [
        (["web/**"], "web/a/b.ts", "api/web/a.ts"),
        (["./packages/*/"], "packages/ui/src/a.ts", "packages"),
        (["web/*.ts"], "web/a.ts", "web/a/b.ts"),
        (["*.{ts,tsx}"], "web/a/b.tsx", "a.py"),
        (["web", "!web/legacy"], "web\\a.ts", "web/legacy/a.ts"),
        (["**/" * 200 + "x"], "a/" * 200 + "x", "a/" * 200),
    ],
)
def test_globs_confine_a_rule(globs, inside, outside):
    assert matches(globs, inside) and not matches(globs, outside) and matches([], outside)
