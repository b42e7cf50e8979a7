import pytest

pytest.importorskip("opentelemetry.sdk")

from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

import turnplan
from turnplan.adapters.otel import instrument, uninstrument
from turnplan.ports import LLMReply, RawCall, ToolCall, Usage


class Telemetry:
    def __init__(self, **options):
        self._spans, self._metrics, tracers = InMemorySpanExporter(), InMemoryMetricReader(), TracerProvider()
        tracers.add_span_processor(SimpleSpanProcessor(self._spans))
        instrument(tracers, MeterProvider([self._metrics]), **options)

    @property
    def spans(self):
        return self._spans.get_finished_spans()

    @property
    def everything(self):
        return "".join(span.to_json() for span in self.spans)

    def points(self, name):
        (scope,) = self._metrics.get_metrics_data().resource_metrics[0].scope_metrics
        return next(metric.data.data_points for metric in scope.metrics if metric.name == name)


@pytest.fixture(autouse=True)
def no_tracer_is_left_behind():
    yield
    uninstrument()


async def run_an_agent():
    def echo(word: str):
        return word

    script = [
        RawCall("echo", "{}"),
        RawCall("echo", "{'word': 'tangerine',}"),
        LLMReply("done", usage=Usage(7, 2)),
    ]
    return await turnplan.ToolAgent(turnplan.ScriptedLLM(script), [echo]).run("say tangerine")


async def test_a_run_holds_its_model_calls_repairs_and_tools_but_no_text():
    telemetry = Telemetry()
    await run_an_agent()
    *children, run = telemetry.spans
    assert run.name == "invoke_agent agent"
    assert [span.name for span in children] == ["chat scripted"] * 2 + ["execute_tool echo", "chat scripted"]
    assert {span.parent.span_id for span in children} == {run.context.span_id}
    assert children[1].attributes["turnplan.purpose"] == "repair"
    assert children[2].attributes["turnplan.repairs"]
    assert "tangerine" not in telemetry.everything
    tokens = {p.attributes["gen_ai.token.type"]: p.sum for p in telemetry.points("gen_ai.client.token.usage")}
    assert tokens == {"input": 7, "output": 2}
    assert "model_request" in {p.attributes["turnplan.repair"] for p in telemetry.points("turnplan.repairs")}


async def test_text_is_included_when_asked_for():
    telemetry = Telemetry(include_text=True)
    await run_an_agent()
    assert "say tangerine" in telemetry.spans[0].attributes["gen_ai.input.messages"]
    assert telemetry.spans[2].attributes["gen_ai.tool.call.result"] == "tangerine"


async def test_a_turn_says_who_planned_it_and_a_failure_only_its_kind():
    telemetry = Telemetry()
    llm = turnplan.ScriptedLLM([turnplan.LLMError("cannot take tangerine", kind="rate_limit")])
    await turnplan.load_bot(llm=llm, planner="llm").send("c1", "tangerine")
    model, turn = telemetry.spans
    assert model.attributes["error.type"] == "rate_limit"
    assert (turn.attributes["gen_ai.conversation.id"], turn.attributes["turnplan.planned_by"]) == (
        "c1",
        "llm",
    )
    assert "tangerine" not in telemetry.everything


async def test_a_result_that_has_no_text_does_not_hide_that_the_tool_ran():
    telemetry, looped = Telemetry(include_text=True), []
    looped.append(looped)
    result = await turnplan.Toolbox({"pay": lambda: looped}).call(
        ToolCall("1", "pay", {}), turnplan.Context()
    )
    assert result.ok
    assert "The tool ran" in telemetry.spans[0].attributes["gen_ai.tool.call.result"]
