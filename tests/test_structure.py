import re
from collections import Counter

from scratch import PROJECT


def test_no_name_stands_for_two_classes():
    sources = (path.read_text() for path in (PROJECT / "openskilld").rglob("*.py"))
    names = Counter(name for source in sources for name in re.findall(r"(?m)^class ([A-Z]\w*)", source))
    assert [name for name, count in names.items() if count > 1] == []
