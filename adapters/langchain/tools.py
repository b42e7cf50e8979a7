"""LangChain's tools as a registry."""

from collections.abc import Collection, Iterable, Sequence
from copy import deepcopy
from typing import Any, cast

from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool
from pydantic import BaseModel

from ...application.toolbox import leaves_doubt
from ...domain.errors import Refused, SetupError
from ...domain.gate.schema.walk import without_titles
from ...domain.jsonvalue import JsonObject
from ...domain.tools import Context, ToolCall, ToolResult, ToolSpec


class LangChainTools:
    """LangChain does not say which tools change something, so each counts as a write unless `read_only`.

    `read_only` and `needs_approval` are True for all the tools, or the names of some. A tool finds the
    `Context` in its config, as `config["configurable"]["turnplan"]`.
    """

    def __init__(
        self,
        tools: Iterable[BaseTool] | BaseTool,
        *,
        read_only: bool | Collection[str] = False,
        needs_approval: bool | Collection[str] = False,
    ) -> None:
        self._tools: dict[str, Any] = {}
        for tool in [tools] if isinstance(tools, BaseTool) else tools:
            if not isinstance(cast(object, tool), BaseTool):
                raise SetupError(
                    f"{tool!r:.100} is no LangChain tool. Give a plain function to the agent itself."
                )
            if self._tools.setdefault(tool.name, tool) is not tool:
                raise SetupError(f"Two LangChain tools are named {tool.name!r}. Rename one.")
        reads, asks = self._named(read_only, "read_only"), self._named(needs_approval, "needs_approval")
        self.known: Sequence[ToolSpec] = [
            ToolSpec(name, tool.description, _schema(tool), name not in reads, needs_approval=name in asks)
            for name, tool in self._tools.items()
        ]

    async def specs(self) -> Sequence[ToolSpec]:
        return self.known

    async def call(self, call: ToolCall, context: Context) -> ToolResult:
        if call.name not in self._tools:
            return ToolResult(f"No tool is named {call.name!r}.", "refused", unfit=True)
        asked = {"type": "tool_call", "id": call.id, "name": call.name, "args": deepcopy(call.arguments)}
        try:
            result = await self._tools[call.name].ainvoke(asked, {"configurable": {"turnplan": context}})
        except Refused as refusal:
            return ToolResult(refusal.message, "refused", refusal.slot)
        except Exception as error:
            is_write = any(spec.is_guarded for spec in self.known if spec.name == call.name)
            status = "timeout" if is_write and leaves_doubt(error) else "error"
            return ToolResult(f"{type(error).__name__}: {error}", status)
        if not isinstance(result, ToolMessage):
            return ToolResult(result)
        return ToolResult(_output(result), "error" if result.status == "error" else "ok")

    def _named(self, chosen: bool | Collection[str], option: str) -> Collection[str]:
        if isinstance(chosen, bool):
            return self._tools.keys() if chosen else ()
        names = {chosen} if isinstance(chosen, str) else set(chosen)
        if unknown := names - self._tools.keys():
            raise SetupError(f"{option} names {min(unknown)!r}, and the tools are: {', '.join(self._tools)}.")
        return names


def _schema(tool: Any) -> JsonObject:
    """Without the arguments that LangChain injects."""
    if tool.args_schema is None and tool.args.keys() == {"tool_input"}:  # A `Tool` of one string.
        return {"type": "object", "properties": tool.args, "required": ["tool_input"]}
    schema = tool.tool_call_schema
    if not isinstance(schema, dict):
        schema = schema.model_json_schema() if issubclass(schema, BaseModel) else schema.schema()
    return {
        key: value for key, value in without_titles(cast(JsonObject, schema)).items() if key != "description"
    }


def _output(message: ToolMessage) -> object:
    """Blocks are shown as their text, with a note for each of another kind."""
    content: Any = vars(message)["content"]
    if all(isinstance(part, str) for part in content):  # A text, or a list of texts.
        return content
    blocks = message.content_blocks
    if any(block["type"] == "non_standard" for block in blocks):
        return content
    return "\n".join(b["text"] if b["type"] == "text" else f"({b['type']}, not shown)" for b in blocks)
