import ast
import time

import pytest
from hypothesis import given, strategies as st

from openskilld.features.libraries.imports import node_imports, python_imports


def split(imports):
    return [each.name for each in imports if not each.optional], [each.name for each in imports if each.optional]


@pytest.mark.parametrize(
    ("source", "required", "optional"),
    [
        ("import a, b.c as d\nfrom e import f, g as h\nfrom . import i\nfrom .j import k", "a b.c e.f e.g", ""),
        (
            "from a import (\n    b,  # why\n    c,\n)\nfrom d import *\nimport e, \\\n  f; import g",
            "a.b a.c d e f g",
            "",
        ),
        ('"""\nimport a\n"""\n# import b\nx = "import c"\ny = \'\'\'it\'s\nfrom d import e\'\'\'\nimport f', "f", ""),
        ("try:\n    import a\nexcept ImportError:\n    a = None\nimport b", "b", "a"),
        ("try:\n    import a\nexcept ImportError:\n    print('pip install a')\n    sys.exit(1)", "a", ""),
        ("try: import a\nexcept ImportError: raise SystemExit('no a')", "a", ""),
        ("try:\n    import a\nexcept ImportError:\n    import b", "", "a b"),
        ("def f(\n    x,\n):\n    import a\n    try:\n        import b\n    except E:\n        exit(1)", "", "a b"),
        ("if TYPE_CHECKING:\n    import a\nelse:\n    import b\nif __name__ == '__main__':\n    import c", "c", "a b"),
        ("class A:\n\timport a\n\tdef f(self):\n\t\timport b", "a", "b"),
        ("lazy import a\nlazy from b import c\nlazy = 1\nimport lazy\nfrom lazy import d", "a b.c lazy lazy.d", ""),
        ("important = 1\nfromage = 2\nimport this is prose", "", ""),
        ('type X = int\nprint(f"{d["k"]}")\ncall(...,\nimport a', "a", ""),
    ],
)
def test_python(source, required, optional):
    assert split(python_imports(source)) == (required.split(), optional.split())


@pytest.mark.parametrize(
    ("source", "required", "optional"),
    [
        (
            "import a from 'a'\nimport {\n b\n} from \"@s/b/sub.js\"\nimport 'c/config'\nexport * from 'd'",
            "a @s/b c d",
            "",
        ),
        ("const { a } = require('a'), b = await import('b')", "a b", ""),
        ("require('fs'); require('node:test'); import './x'; import '#y'; import '@/z'; import 'fs/promises'", "", ""),
        ("// require('a')\n/* import 'b' */ x = `\nimport c from 'c'`; y = \"require('d')\"; o.require('e')", "", ""),
        ("try { require('a') } catch {}\nconst f = () => import('b')\nrequire('c')", "c", "a b"),
        ("import type { A } from 'a'\ns.replace(/['{]/g, ''); require('b')", "b", ""),
    ],
)
def test_node(source, required, optional):
    assert split(node_imports(source)) == (required.split(), optional.split())


NAMES = st.sampled_from(["a", "b.c", "imports"])
SIMPLE = st.one_of(
    NAMES.map("import {}".format),
    NAMES.map("from {} import (\nx,\ny)".format),
    st.text("import a\n'\"\\#(", max_size=12).map(lambda text: f"x = {text!r}  # ' ("),
    st.just('"""\nimport no\n\\"""\n"""'),
)
HEADERS = st.sampled_from(["def f(a=(1,\n2)):", "if x[1:]:", "while x:"])


def nested(inner):
    indented = st.tuples(HEADERS, inner).map(lambda pair: f"{pair[0]}\n " + pair[1].replace("\n", "\n "))
    return indented | st.lists(inner, min_size=2, max_size=3).map("\n".join)


@given(st.recursive(SIMPLE, nested, max_leaves=8))
def test_python_agrees_with_the_real_parser(source):
    tree = ast.parse(source)
    statements = [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    expected = {(node.lineno, node not in tree.body) for node in statements}
    assert {(each.line, each.optional) for each in python_imports(source)} == expected


@pytest.mark.parametrize("piece", ['"', "'''\"", "(", "if x:\n ", "import type ", "=/[", "from ", "`\\", "/*", "=> "])
def test_no_text_takes_long(piece):
    began, source = time.process_time(), piece * 20_000 + "\nimport a"
    assert len(python_imports(source)) + len(node_imports(source)) <= 1
    assert time.process_time() - began < 5
