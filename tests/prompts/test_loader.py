import pytest

from turnplan import Prompts, SetupError

NAME = "clarify/rewrite"


def test_every_built_in_template_compiles_and_has_text():
    assert NAME in Prompts.names()
    for name in Prompts.names():
        assert Prompts({name: Prompts().source(name)}).source(name).strip()


def test_a_template_is_replaced_from_a_map_or_a_folder(tmp_path):
    (tmp_path / "clarify").mkdir()
    (tmp_path / f"{NAME}.jinja2").write_text("你好 {{ reason }}", encoding="utf-8-sig")
    for prompts in (Prompts({NAME: "你好 {{ reason }}"}), Prompts(tmp_path)):
        assert prompts.render(NAME, reason="{{ 7*7 }}") == "你好 {{ 7*7 }}"
        assert prompts.variables(NAME) == {"reason"}


@pytest.mark.parametrize(
    ("replacements", "message"),
    [
        ({"clarify/rewrit": "x"}, "The prompts are"),
        ({NAME: "\n{% if %}"}, "line 2"),
        ("nowhere", "no folder"),
    ],
)
def test_a_bad_replacement_fails_at_once(replacements, message):
    with pytest.raises(SetupError, match=message):
        Prompts(replacements)


def test_an_unknown_variable_is_named_with_those_on_offer():
    with pytest.raises(SetupError, match=r"'typo' is undefined.*given reason"):
        Prompts({NAME: "{{ typo }}"}).render(NAME, reason="")
