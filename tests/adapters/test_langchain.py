"""Against langchain-core itself, with a chat model whose provider is a script."""

import json
from typing import Annotated, Any

import pytest

pytest.importorskip("langchain_core")

from langchain_core import exceptions
from langchain_core.language_models import BaseChatModel, GenericFakeChatModel
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.runnables import ConfigurableField, RunnableConfig
from langchain_core.tools import InjectedToolCallId, StructuredTool, Tool, ToolException, tool
from pydantic import SecretStr

from support.agents import add, call
from turnplan import LLMError, ScriptedLLM, SetupError, ToolAgent, open_store
from turnplan.adapters.langchain import LangChainLLM, LangChainTools
from turnplan.adapters.testing import check_llm, check_tool_registry
from turnplan.ports import LLMReply, LLMRequest, Message, RawCall, Sampling

ASK = LLMRequest([Message("user", "?")])


def failure(name="APIStatusError", text="No.", **fields):
    return type(name, (Exception,), fields)(text)


def as_provider_would(entry):
    if isinstance(entry, LLMError):
        status = {"auth": 401, "server": 503, "rate_limit": 429, "context_overflow": 400}.get(entry.kind)
        response = type("Response", (), {"headers": {"retry-after": "1"} if entry.retry_after else {}})
        if status is None:
            return failure("APIConnectionError")
        return failure(text=str(entry), status_code=status, response=response)
    if not isinstance(entry, LLMReply):
        return entry
    tokens = {name: getattr(entry.usage, name) for name in ("input_tokens", "output_tokens", "total_tokens")}
    calls = [
        {"id": each.id, "type": "function", "function": {"name": each.name, "arguments": each.arguments}}
        for each in entry.tool_calls
    ]
    about = {"stop_reason": {"length": "max_tokens"}.get(entry.finish_reason, entry.finish_reason)}
    return AIMessage(
        entry.text, additional_kwargs={"tool_calls": calls}, response_metadata=about, usage_metadata=tokens
    )


class Chat(BaseChatModel):
    script: Any
    sent: Any
    temperature: float | None = None
    num_predict: int | None = None
    api_key: SecretStr = SecretStr("sk-very-secret")
    _llm_type = "scripted"

    def bind_tools(self, tools, **options):
        return self.bind(tools=tools, **options)

    def _generate(self, messages, stop=None, run_manager=None, **options):
        own = {"temperature": self.temperature, "num_predict": self.num_predict, "stop": stop}
        self.sent.append({"messages": [message.model_dump() for message in messages], **own, **options})
        if isinstance(message := as_provider_would(next(self.script)), Exception):
            raise message
        return ChatResult(generations=[ChatGeneration(message=message)])

    def _stream(self, messages, stop=None, run_manager=None, **options):
        whole = self._generate(messages, stop, **options).generations[0].message
        pieces = [AIMessageChunk(character) for character in whole.content]
        for index, each in enumerate(whole.additional_kwargs["tool_calls"]):
            head = {"index": index, "id": each["id"], "name": each["function"]["name"], "args": ""}
            rest = [{"index": index, "args": character} for character in each["function"]["arguments"]]
            pieces += [AIMessageChunk("", tool_call_chunks=[chunk]) for chunk in (head, *rest)]
        pieces.append(
            AIMessageChunk("", response_metadata=whole.response_metadata, usage_metadata=whole.usage_metadata)
        )
        return (ChatGenerationChunk(message=piece) for piece in pieces)


def chat(*script, sent=None):
    return Chat(script=iter(script), sent=[] if sent is None else sent)


async def test_the_model_and_the_tools_keep_their_contracts():
    sent = []
    await check_llm(lambda script: LangChainLLM(chat(*script, sent=sent)), sent=sent)
    await check_tool_registry(
        lambda functions: LangChainTools(map(tool, functions)), carries=["descriptions"]
    )


async def test_a_streamed_call_that_was_cut_is_not_closed_and_run():
    cut, whole = (
        LLMReply(tool_calls=[RawCall("add", text, "c1")]) for text in ('{"a": 1, "b": 2', "{a: 1, b: 25}")
    )
    agent = ToolAgent(LangChainLLM(chat(cut, whole, LLMReply("26"))), [add])
    events = [event async for event in agent.stream("?")]
    assert [step.output for step in events[-1].data.steps] == [26, "26"]


async def test_a_call_that_langchain_set_apart_reaches_the_gate():
    broken = AIMessage("", invalid_tool_calls=[{"name": "add", "args": "{a: 1, b: 2,}", "id": "c1"}])
    assert (await ToolAgent(LangChainLLM(chat(broken, AIMessage("3"))), [add]).run("?")).steps[0].output == 3


async def test_signed_blocks_go_back_in_their_order_also_from_a_store():
    blocks = [
        {"type": "thinking", "thinking": "Add.", "signature": "s1"},
        {"type": "tool_use", "id": "c1", "name": "add", "input": {"a": 1, "b": 2}},
    ]
    calls, about = [{"name": "add", "args": {"a": 1, "b": 2}, "id": "c1"}], {"model_provider": "anthropic"}
    model = chat(AIMessage(blocks, tool_calls=calls, response_metadata=about), failure(), AIMessage("3"))
    agent = ToolAgent(LangChainLLM(model), [add], store=open_store("memory:"))
    with pytest.raises(LLMError):
        await agent.run("?", run_id="r")
    assert (await agent.resume("r")).steps[0].thoughts == {"reasoning": "Add."}
    assert model.sent[-1]["messages"][1]["content"] == blocks


@pytest.mark.parametrize("wrap", [lambda model: model, lambda model: model.with_config(tags=["x"])])
async def test_sampling_and_a_demand_reach_the_model_for_one_request(wrap):
    model = chat(
        AIMessage("", tool_calls=[{"name": "add", "args": {"a": 1, "b": 2}, "id": "c"}]), AIMessage("3")
    )
    await ToolAgent(LangChainLLM(wrap(model)), [add]).run(
        "?", must_call="add", sampling=Sampling(0.5, max_tokens=9)
    )
    assert [model.sent[0][name] for name in ("temperature", "num_predict", "tool_choice")] == [0.5, 9, "add"]
    assert model.temperature is None


async def test_a_model_that_binds_no_tools_is_shown_them_in_the_prompt():
    said = ['<tool_call>{"name": "add", "arguments": {"a": 1, "b": 2}}</tool_call>', "It is 3."]
    run = await ToolAgent(LangChainLLM(GenericFakeChatModel(messages=iter(said))), [add]).run("?")
    assert [step.output for step in run.steps] == [3, "It is 3."]


@pytest.mark.parametrize(
    ("error", "kind"),
    [
        (exceptions.ContextOverflowError("No."), "context_overflow"),
        (
            failure("ThrottlingException", response={"ResponseMetadata": {"HTTPStatusCode": 400}}),
            "rate_limit",
        ),
        (failure("ClientError", response={"ResponseMetadata": {"HTTPStatusCode": 403}}), "auth"),
        (failure("ServiceUnavailable", code=503), "server"),
        (failure("ReadTimeout"), "timeout"),
        (failure(text="Incorrect API key: sk-very-secret", status_code=401), "auth"),
    ],
)
async def test_a_failure_has_its_kind_and_no_key(error, kind):
    with pytest.raises(LLMError, match="Chat failed with") as raised:
        await LangChainLLM(chat(error)).complete(ASK)
    assert (raised.value.kind, "secret" in str(raised.value), raised.value.__cause__) == (kind, False, None)


@pytest.mark.parametrize(
    ("about", "status"), [({"finish_reason": "SAFETY"}, "failed"), ({"stopReason": "max_tokens"}, "limit")]
)
async def test_a_reply_that_was_stopped_is_not_done(about, status):
    assert (
        await ToolAgent(LangChainLLM(chat(AIMessage("It", response_metadata=about)))).run("?")
    ).status == status


@tool
def pay(amount: int, call_id: Annotated[str, InjectedToolCallId], config: RunnableConfig) -> dict:
    """Pay."""
    if amount == 0:
        raise TimeoutError
    return {"paid": amount, "by": config["configurable"]["turnplan"].user}


async def test_a_tool_waits_for_approval_and_sees_the_context_and_hides_what_is_injected():
    llm = ScriptedLLM([call("pay", amount="5"), "ok"])
    agent = ToolAgent(llm, LangChainTools(pay, needs_approval=["pay"]))
    run = await agent.resume((await agent.run("?", user="u1")).id, True)
    assert json.loads(run.steps[0].output) == {"paid": 5, "by": "u1"}
    assert list(llm.requests[0].tools[0].parameters["properties"]) == ["amount"]


@pytest.mark.parametrize(("read_only", "status"), [(False, "waiting"), (True, "done")])
async def test_a_tool_is_a_write_unless_it_is_said_to_read(read_only, status):
    llm = ScriptedLLM([call("pay", amount=0), call("pay", amount=0), "No."])
    assert (await ToolAgent(llm, LangChainTools([pay], read_only=read_only)).run("?")).status == status


async def test_every_kind_of_tool_and_result():
    def refuse():
        raise ToolException("Closed.")

    picture = [
        {"type": "text", "text": "A cat."},
        {"type": "image", "base64": "AAAA", "mime_type": "image/png"},
    ]
    schema = {"type": "object", "properties": {"n": {"type": "integer"}}}
    tools = [
        Tool("shout", str.upper, "Shout."),
        StructuredTool(name="draw", description="Draw.", args_schema=schema, func=lambda n: picture),
        StructuredTool.from_function(refuse, description="Refuse.", handle_tool_error=True),
    ]
    llm = ScriptedLLM([RawCall("shout", {"tool_input": "hi"}), call("draw", n=1), call("refuse"), "ok"])
    run = await ToolAgent(llm, LangChainTools(tools)).run("?")
    assert [step.observation for step in run.steps[:3]] == [
        "HI",
        "A cat.\n(image, not shown)",
        "[error] Closed.",
    ]


@pytest.mark.parametrize(
    "build",
    [
        lambda: LangChainLLM("gpt"),
        lambda: LangChainTools([add]),
        lambda: LangChainTools(pay, needs_approval=["py"]),
    ],
)
def test_a_bad_set_up_fails_at_once(build):
    with pytest.raises(SetupError):
        build()


@pytest.mark.parametrize("on_event", [None, lambda event: None])
async def test_a_call_that_cannot_be_forced_is_asked_for_in_words_which_stay(on_event):
    refusal = failure(text="This model does not support tool_choice of type tool.", status_code=400)
    script = [refusal, LLMReply(tool_calls=[RawCall("add", '{"a": 1, "b": 2}', "c1")]), LLMReply("3")]
    llm = LangChainLLM(Chat(script=iter(script), sent=(sent := [])))
    run = await ToolAgent(llm, [add]).run("Sum.", must_call="add", on_event=on_event)
    assert (run.output, [each.get("tool_choice") for each in sent]) == ("3", ["add", None, None])
    assert [each["messages"][0]["content"] for each in sent[1:]] == ["Sum.\n\nCall add now."] * 2


@pytest.mark.parametrize(
    "wrap",
    [
        lambda chat: chat.with_retry(),
        lambda chat: chat.with_config(tags=["a"]).with_retry(),
        lambda chat: Chat(script=iter([failure()]), sent=[]).with_fallbacks([chat]),
        lambda chat: chat.configurable_fields(num_predict=ConfigurableField("length")),
    ],
)
async def test_a_wrapped_model_keeps_function_calling_and_takes_sampling(wrap):
    llm = LangChainLLM(wrap(Chat(script=iter([LLMReply("Hi.")]), sent=(sent := []))))
    await ToolAgent(llm, [add], sampling=Sampling(temperature=0.3)).run("?")
    assert (sent[0]["tools"][0]["function"]["name"], sent[0]["temperature"]) == ("add", 0.3)


async def test_a_placeholder_key_does_not_garble_an_error():
    chat = Chat(script=iter([failure(text="max_tokens is too large")]), sent=[], api_key="x")
    with pytest.raises(LLMError, match="max_tokens is too large"):
        await LangChainLLM(chat).complete(ASK)


async def test_a_list_of_texts_stays_a_list_and_a_bare_tool_is_told_its_registry():
    @tool
    def names() -> list[str]:
        """List the names."""
        return ["Ada\nLovelace", "Bo"]

    run = await ToolAgent(ScriptedLLM([call("names"), "Two."]), LangChainTools(names)).run("?")
    assert run.steps[0].output == ["Ada\nLovelace", "Bo"]
    with pytest.raises(SetupError, match="LangChainTools"):
        ToolAgent(ScriptedLLM(), [names])
