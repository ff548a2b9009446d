from hypothesis import given, strategies as st

from openskilld.features.agents.marks import ABSENT, WAITING, LayeredMarks, Marks

LAYER = st.dictionaries(st.sampled_from("abcde"), st.sampled_from([ABSENT, WAITING, "one", "two"]))


@given(LAYER, LAYER, LAYER, LAYER)
def test_news_from_two_layers_is_what_comparing_every_skill_would_give(common, own, later_common, later_own):
    earlier = LayeredMarks(Marks.of(common), Marks.of(own))
    later = LayeredMarks(Marks.of(later_common), Marks.of(later_own))
    stored = {layer.key: layer.by_name for layer in (earlier.common, earlier.own)}
    before, after = common | own, later_common | later_own
    expected = {
        name: before.get(name, ABSENT) for name in "abcde" if before.get(name, ABSENT) != after.get(name, ABSENT)
    }
    for _ in range(2):
        assert later.news(earlier.key, lambda key: dict(stored[key])) == expected


def test_lost_marks_bring_no_news():
    marks = LayeredMarks(Marks.of({"a": "one"}), Marks.of({}))
    assert marks.news("lost+too", lambda key: None) == {}
