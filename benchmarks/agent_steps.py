"""One contender of `agent_overhead`, run as a script in that contender's own environment.

Usage: python agent_steps.py CONTENDER async|blocking. Prints CPU seconds per step for each run length.
"""

import asyncio
import json
import statistics
import sys
import time

TOOL_COUNT = 10
RUNS = {10: 15, 100: 3}
QUESTION, ANSWER = "Look things up.", "done"
TOOL_DOC = """Look up a city.

Args:
    city: Name of the city.
    days: Number of days.
"""


class Script:
    """What every fake model says: `length` calls, one per reply, and then the answer."""

    def restart(self, length):
        self.length, self.asked, self.executed = length, 0, 0

    def next_call(self):
        if self.asked == self.length:
            return None
        self.asked += 1
        return (
            f"call_{self.asked}",
            f"tool_{self.asked % TOOL_COUNT}",
            f'{{"city": "Oslo", "days": {self.asked}}}',
        )

    def tools(self, is_async):
        return [self._tool(f"tool_{number}", is_async) for number in range(TOOL_COUNT)]

    def _tool(self, name, is_async):
        def blocking(city: str, days: int) -> str:
            self.executed += 1
            return f"{city}: {days}"

        async def awaitable(city: str, days: int) -> str:
            return blocking(city, days)

        function = awaitable if is_async else blocking
        function.__name__ = function.__qualname__ = name
        function.__doc__ = TOOL_DOC
        return function


def bare_loop(script, is_async):
    from jsonschema import Draft202012Validator

    schema = {
        "type": "object",
        "properties": {"city": {"type": "string"}, "days": {"type": "integer"}},
        "required": ["city", "days"],
        "additionalProperties": False,
    }
    tools = {function.__name__: (function, Draft202012Validator(schema)) for function in script.tools(False)}

    def run():
        messages = [{"role": "user", "content": QUESTION}]
        while call := script.next_call():
            call_id, name, text = call
            messages.append({"role": "assistant", "tool_calls": [call]})
            function, validator = tools[name]
            arguments = json.loads(text)
            validator.validate(arguments)
            messages.append({"role": "tool", "tool_call_id": call_id, "content": function(**arguments)})
        return ANSWER

    return run


def turnplan(script, is_async):
    from turnplan import ToolAgent
    from turnplan.ports import Capabilities, LLMReply, RawCall

    class Fake:
        capabilities = Capabilities(tools=True)

        async def complete(self, request):
            call = script.next_call()
            return LLMReply(tool_calls=[RawCall(call[1], call[2], call[0])]) if call else LLMReply(ANSWER)

    agent = ToolAgent(Fake(), script.tools(is_async), max_steps=1000)

    async def run_async():
        return (await agent.run(QUESTION)).output

    return run_async if is_async else lambda: agent.run_sync(QUESTION).output


def agno(script, is_async):
    from agno.agent import Agent
    from agno.models.base import Model
    from agno.models.response import ModelResponse

    class Fake(Model):
        def invoke(self, *args, **kwargs):
            if call := script.next_call():
                wire = {
                    "id": call[0],
                    "type": "function",
                    "function": {"name": call[1], "arguments": call[2]},
                }
                return ModelResponse(role="assistant", tool_calls=[wire])
            return ModelResponse(role="assistant", content=ANSWER)

        async def ainvoke(self, *args, **kwargs):
            return self.invoke()

        invoke_stream = ainvoke_stream = _parse_provider_response = _parse_provider_response_delta = None

    agent = Agent(model=Fake(id="fake"), tools=script.tools(is_async), telemetry=False)

    async def run_async():
        return (await agent.arun(QUESTION)).content

    return run_async if is_async else lambda: agent.run(QUESTION).content


def time_steps(contender, mode):
    script, loop = Script(), asyncio.new_event_loop()
    run = {"bare_loop": bare_loop, "turnplan": turnplan, "agno": agno}[contender](script, mode == "async")

    def once(length):
        script.restart(length)
        start = time.process_time()
        answer = loop.run_until_complete(run()) if mode == "async" else run()
        seconds = time.process_time() - start
        assert (answer, script.executed) == (ANSWER, length)
        return seconds / (length + 1)

    for _ in range(3):
        once(10)
    return {length: statistics.median(once(length) for _ in range(runs)) for length, runs in RUNS.items()}


if __name__ == "__main__":
    print(json.dumps(time_steps(*sys.argv[1:])))
