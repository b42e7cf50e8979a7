from hypothesis import given
from hypothesis import strategies as st

from turnplan.adapters.storage.codec import read_json, write_json, write_name

TEXT = st.text(st.characters() | st.sampled_from('\x00\ud800\\"u0'))
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | TEXT,
    lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner),
    max_leaves=8,
)


@given(JSON)
def test_any_json_comes_back_exactly_from_text_that_a_database_takes(value):
    text = write_json(value)
    assert b"\x00" not in text.encode()
    assert repr(read_json(text)) == repr(value)


def test_the_form_of_a_stored_name_never_changes():
    assert write_name('conversation:客户 "1"\x00\ud800') == 'conversation:客户 \\"1\\"\\u0000\\ud800'
    assert write_name("x" * 201).startswith("x" * 100 + "\\#")
