import re

from scratch import PROJECT


def test_no_pattern_repeats_a_group_possessively():
    """Before Python 3.11.5, as on Debian 12, `(?:...)*+` can match wrongly. `(?>(?:...)*)` means the same and works."""
    sources = [*PROJECT.glob("openskilld/**/*.py"), *PROJECT.glob("plugins/**/*.py")]
    assert [str(path) for path in sources if re.search(r"(?<!\\)\)[*+?]\+", path.read_text())] == []
