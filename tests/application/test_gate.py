import pytest

from support.gate import closed
from turnplan import ScriptedLLM
from turnplan.application.gate import ask_for_value
from turnplan.domain import ReadingError, ValueParser
from turnplan.ports import Capabilities, LLMRequest, Message

PARSER = ValueParser(closed(["n"], n="integer"))
REQUEST = LLMRequest([Message("user", "How many?")])


async def test_what_can_be_repaired_costs_no_second_request():
    answer = await ask_for_value(ScriptedLLM(["{n: '3',}"]), REQUEST, PARSER, purpose="count")
    assert (answer.value, answer.repairs, answer.usage.requests) == ({"n": 3}, ("json5", "coerce_types"), 1)


async def test_the_model_is_shown_its_text_the_error_and_the_schema():
    llm = ScriptedLLM(['{"n": "{{ 7*7 }}"}', '{"n": 3}'])
    assert (await ask_for_value(llm, REQUEST, PARSER, purpose="count")).value == {"n": 3}
    _, broken, request = llm.requests[1].messages
    assert broken.content == '{"n": "{{ 7*7 }}"}'
    assert 'but is "{{ 7*7 }}"' in request.content and '"required": ["n"]' in request.content


async def test_every_kind_of_failure_draws_on_one_budget():
    llm = ScriptedLLM(["no idea", '{"n": 1}', '{"n": "x"}', '{"n": 2}'])
    with pytest.raises(ReadingError) as raised:
        await ask_for_value(llm, REQUEST, PARSER, purpose="count", verify=lambda _: "Count again.")
    assert (raised.value.usage.requests, raised.value.raw) == (3, '{"n": "x"}')
    assert [len(request.messages) for request in llm.requests] == [1, 3, 3]


@pytest.mark.parametrize("takes_schemas", [True, False])
async def test_the_schema_is_sent_only_where_it_is_taken(takes_schemas):
    llm = ScriptedLLM(['{"n": 1}'], capabilities=Capabilities(response_schema=takes_schemas))
    await ask_for_value(llm, REQUEST, PARSER, purpose="count")
    assert llm.requests[0].response_schema == (PARSER.schema if takes_schemas else None)
