import pytest

from support import SAMPLES, taped_bot
from support.asking import WEATHER, ask, error_of, streamed
from support.taped_runs import outputs, solved, steps
from turnplan.adapters.llm import Fallback, Recording, Replay, Retrying
from turnplan.adapters.llm.scripted import ScriptedLLM
from turnplan.adapters.testing.llm_contract import check_llm
from turnplan.adapters.wiring import connect
from turnplan.domain.errors import SetupError
from turnplan.ports import (
    Capabilities,
    Delta,
    LLMError,
    LLMReply,
    LLMRequest,
    Message,
    RawCall,
    ToolCall,
    Usage,
)

SAMPLE = SAMPLES / "tape-1.jsonl"
DOWN = LLMError("It is down.", kind="server")
WRONG_KEY = LLMError("The key is wrong.", kind="auth")


class Plain:
    """The least that an adapter can be."""

    async def complete(self, request):
        return LLMReply("plain")


class BreaksHalfway(Plain):
    closed = False

    async def stream(self, request):
        yield Delta("Half")
        raise LLMError("It broke.", kind="broken_stream")

    async def aclose(self):
        self.closed = True


def retrying(llm, **options):
    waits = []

    async def sleep(seconds):
        waits.append(seconds)

    return Retrying(llm, sleep=sleep, **options), waits


async def test_each_wrapper_keeps_the_contract(tmp_path):
    await check_llm(lambda script: retrying(ScriptedLLM(script))[0])
    await check_llm(lambda script: Fallback(ScriptedLLM(lambda _: LLMError("No.")), ScriptedLLM(script)))
    await check_llm(lambda script: Recording(ScriptedLLM(script), tmp_path / "tape.jsonl"))


async def test_each_wrapper_streams_from_an_adapter_that_cannot(tmp_path):
    for llm in (Retrying(Plain()), Fallback(Plain()), Recording(Plain(), tmp_path / "tape.jsonl")):
        async with llm:
            assert await streamed(llm) == [Delta("plain"), LLMReply("plain")]


async def test_the_waits_double_up_to_a_limit():
    llm, waits = retrying(ScriptedLLM([DOWN] * 5), retries=4, first_wait=1, longest_wait=5)
    assert await error_of(llm.complete(ask())) is DOWN
    assert all(0.75 * most <= wait <= most for wait, most in zip(waits, [1, 2, 4, 5], strict=True))


async def test_the_servers_wait_is_honoured():
    llm, waits = retrying(ScriptedLLM([LLMError("Wait.", retry_after=7), "Hi"]))
    assert ((await streamed(llm))[-1].text, waits) == ("Hi", [7])


@pytest.mark.parametrize("error", [WRONG_KEY, LLMError("Come back tomorrow.", retry_after=86400)])
async def test_what_waiting_will_not_cure_is_raised_at_once(error):
    llm, waits = retrying(ScriptedLLM([error, "Hi"]))
    assert (await error_of(llm.complete(ask())), waits) == (error, [])


async def test_retries_do_not_multiply():
    model = ScriptedLLM([DOWN] * 20)
    await error_of(retrying(Retrying(model, retries=3), retries=1)[0].complete(ask()))
    assert len(model.requests) == 2


async def test_a_stream_that_has_begun_is_not_begun_again():
    spare = ScriptedLLM(["Hi"])
    llm, waits = retrying(Fallback(BreaksHalfway(), spare))
    assert (await error_of(streamed(llm))).kind == "broken_stream"
    assert (waits, spare.requests) == ([], [])


async def test_a_fallback_tries_the_first_model_every_time():
    llm = Fallback(ScriptedLLM([WRONG_KEY, "first"]), ScriptedLLM(["second"]))
    assert [(await llm.complete(ask())).text for _ in range(2)] == ["second", "first"]


async def test_when_every_model_fails_every_reason_is_given():
    error = await error_of(Fallback(ScriptedLLM([DOWN]), ScriptedLLM([WRONG_KEY])).complete(ask()))
    assert str(error) == "Every model failed. (1) It is down. (2) The key is wrong."
    assert error.retryable


async def test_a_fallback_claims_what_all_can_do_and_closes_all():
    last = BreaksHalfway()
    async with Fallback(ScriptedLLM(), last) as llm:
        assert llm.capabilities == Capabilities()
    assert last.closed


async def test_a_tape_answers_by_request_in_any_order(tmp_path):
    tape = tmp_path / "new" / "tape.jsonl"
    rich = LLMReply(
        "a\u2028", (RawCall("f", {"x": 1}, "c1", {"s": 1}),), "hm", "stop", Usage(1, 2, 1), {"p": [1]}
    )
    recording = Recording(ScriptedLLM([rich, "one", "two"]), tape)
    await streamed(recording, ask("A", tools=[WEATHER]))
    await recording.complete(ask("B"))
    await recording.complete(ask("B"))
    replay = connect(f"replay:{tape}")
    assert [(await replay.complete(ask("B"))).text for _ in range(3)] == ["one", "two", "two"]
    assert await streamed(replay, ask("A", tools=[WEATHER])) == [Delta(rich.text, "hm"), rich]
    assert replay.capabilities == recording.capabilities
    assert "record it again" in str(await error_of(replay.complete(ask("A"))))


async def test_call_ids_may_differ_between_runs(tmp_path):
    def request(call_id):
        call = Message("assistant", tool_calls=[ToolCall(call_id, "f", {})])
        return LLMRequest([call, Message("tool", "ok", tool_call_id=call_id)])

    await Recording(Plain(), tmp_path / "tape").complete(request("first"))
    assert (await Replay(tmp_path / "tape").complete(request("second"))).text == "plain"


@pytest.mark.parametrize("name", ["tape-1.jsonl", "tape-2.jsonl"])
async def test_a_tape_of_each_format_plays(name):
    reply = await Replay(SAMPLE.with_name(name)).complete(ask("北京天气？", tools=[WEATHER]))
    assert reply.tool_calls == (RawCall("weather", '{"city": "北京"}', "c1"),)


@pytest.mark.parametrize(
    ("content", "problem"),
    [("", "is empty"), ("\n{oops", "tape:2: This is not"), ("[]", "tape:1"), ('{"format": 3}', "Upgrade")],
)
def test_a_faulty_tape_is_reported_with_its_line(tmp_path, content, problem):
    (tmp_path / "tape").write_text(content)
    with pytest.raises(SetupError, match=problem):
        Replay(tmp_path / "tape")


def test_a_tape_that_cannot_be_written_is_reported_before_any_request(tmp_path):
    with pytest.raises(SetupError, match="cannot be written"):
        Recording(Plain(), tmp_path)


def test_wrappers_tell_how_long_their_models_may_take():
    slow = Plain()
    slow.timeout = 40
    assert [llm.timeout for llm in (Retrying(slow), Fallback(slow, slow), Fallback(Plain()))] == [
        40,
        80,
        None,
    ]


async def test_a_tape_with_the_first_releases_prompts_plays_but_answers_no_other_question():
    tape = Replay(SAMPLE.with_name("tape-of-runs-1.jsonl"))
    assert await outputs(tape) == ("Read.", "Solved.")
    with pytest.raises(LLMError, match="holds no reply"):
        await outputs(tape, "Who wrote it?")


@pytest.mark.parametrize(
    ("question", "done"),
    [
        ("in a row", [1, 2, 3, "Saved."]),
        ("a picture", [4, "Seen."]),
        ("refused", [5, "Once."]),
    ],
)
async def test_an_old_tape_makes_each_write_once_whatever_is_now_shown_or_read_otherwise(question, done):
    tape = Replay(SAMPLE.with_name("tape-of-steps-1.jsonl"))
    assert await steps(lambda _: tape, [question, question]) == done * 2


async def test_an_old_tape_keeps_its_place_when_earlier_steps_are_no_longer_shown():
    tape = Replay(SAMPLE.with_name("tape-of-steps-1.jsonl"))
    assert await steps(lambda _: tape, ["in a row"], max_history_chars=1) == [1, 2, 3, "Saved."]


@pytest.mark.parametrize("room", [1000, 1800, 100_000])
async def test_an_old_tape_of_the_solver_plays_wherever_its_summaries_now_fall(room):
    assert await solved(Replay(SAMPLE.with_name("tape-of-steps-1.jsonl")), room) == ("done", [8])


async def test_a_tape_of_the_solver_with_the_second_releases_prompts_plays():
    assert await solved(Replay(SAMPLE.with_name("tape-of-steps-2.jsonl"))) == ("done", [8])


@pytest.mark.parametrize("name", ["tape-of-plans-1.jsonl", "tape-of-labels-1.jsonl"])
async def test_a_bots_tape_from_the_first_release_plays_but_answers_no_other_message(name):
    tape = Replay(SAMPLE.with_name(name))
    chat, _, booking, guests = await taped_bot.replies(tape)
    assert (chat, booking) == (("In my own words, about chitchat.", ()), ("For how many people?", ()))
    assert guests[1] == ()
    [(_, errors)] = await taped_bot.replies(tape, ["something else entirely"])
    assert "holds no reply" in errors[0]
