import pytest

from turnplan import ScriptedLLM, SetupError, ToolAgent


def test_only_a_bot_can_be_served():
    web = pytest.importorskip("turnplan.adapters.web", exc_type=ImportError)
    with pytest.raises(SetupError, match="not a ToolAgent"):
        web.create_app(ToolAgent(ScriptedLLM()))
