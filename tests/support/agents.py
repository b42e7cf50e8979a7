"""Replies and tools for the agent's tests."""

from turnplan import tool
from turnplan.ports import LLMReply, RawCall, Usage


def call(tool_name, /, **arguments):
    return RawCall(tool_name, arguments)


def batch(*calls, text="", tokens=0):
    return LLMReply(text, calls, usage=Usage(input_tokens=tokens))


def handle(tool_name, tool_input, thought="Next."):
    thoughts = {"plan": ["one"], "thought": thought, "reasoning": "Because.", "criticism": "None."}
    return RawCall(
        "subtask_handle", thoughts | {"tool_call": {"tool_name": tool_name, "tool_input": tool_input}}
    )


def submit(conclusion, success=True):
    return call("subtask_submit", result={"success": success, "conclusion": conclusion})


def text_of(request):
    return "\n".join(message.content for message in request.messages)


async def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


def payment(paid, **options):
    """A tool that writes, and appends to `paid`."""

    @tool(writes=True, **options)
    async def pay(amount: int) -> str:
        paid.append(amount)
        return f"paid {amount}"

    return pay


def nested(levels):
    value = []
    for _ in range(levels):
        value = [value]
    return value


AWKWARD_RESULTS = {
    "half a character": {"name": "a\ud800"},
    "300 levels": nested(300),
    "5,000 levels": nested(5000),
    "5,000 digits": [10**4999],
}
