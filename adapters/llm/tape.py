"""Record a model's replies to a file of JSON lines, and play them back with no model."""

import json
import logging
from collections import defaultdict, deque
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from dataclasses import asdict, replace
from os import PathLike
from pathlib import Path

from pydantic import BaseModel

from ...application.model import stream_of
from ...domain.errors import LLMError, StoreError
from ...domain.jsonvalue import JsonObject, dump_json
from ...domain.messages import Delta, LLMReply, LLMRequest
from ...domain.records import check_format
from ...ports.llm import LLM, Capabilities
from ..files.faults import file_error
from ..files.text import read_lines
from ..shared.closing import Closing
from .old_tapes import OldTape
from .wrappers import Wrapper

FORMAT = 2
"""The fields are those of format 1, whose requests have the first release's prompts."""
_LARGEST_TAPE = 256_000_000

_log = logging.getLogger(__name__)


class _Entry(BaseModel, defer_build=True):
    format: int
    model: str
    capabilities: Capabilities
    request: JsonObject
    reply: LLMReply


class Recording(Wrapper):
    """Passes each request on, and appends it to the tape with its reply. Errors are not recorded."""

    def __init__(self, llm: LLM, path: str | PathLike[str]) -> None:
        super().__init__(llm)
        self._path = Path(path)
        self._append("")  # Better to fail now than after a paid request.

    async def complete(self, request: LLMRequest) -> LLMReply:
        reply = await self.llm.complete(request)
        self._record(request, reply)
        return reply

    async def stream(self, request: LLMRequest) -> AsyncGenerator[Delta | LLMReply]:
        async with aclosing(stream_of(self.llm, request)) as pieces:
            async for piece in pieces:
                if isinstance(piece, LLMReply):
                    self._record(request, piece)
                yield piece

    def _record(self, request: LLMRequest, reply: LLMReply) -> None:
        about = {"format": FORMAT, "model": self.model, "capabilities": self.capabilities}
        self._append(dump_json({**about, "request": _essence(request), "reply": asdict(reply)}) + "\n")

    def _append(self, text: str) -> None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a", encoding="utf-8", errors="backslashreplace", newline="\n") as tape:
                tape.write(text)
        except OSError as error:
            raise file_error(self._path, None, f"The tape cannot be written: {error.strerror}.") from error


class Replay(Closing):
    """Answers each request with the reply recorded for it, whatever the order.

    A request recorded several times gets those replies in turn, and then the last one again.
    """

    provider = "replay"

    def __init__(self, path: str | PathLike[str]) -> None:
        self._path = Path(path)
        entries = list(_read_tape(self._path))
        if not entries:
            raise file_error(self._path, None, "The tape is empty. Record it with Recording(llm, path).")
        self.model = entries[0].model
        self.capabilities = entries[0].capabilities
        self._replies: dict[str, deque[LLMReply]] = defaultdict(deque)
        self._as_recorded = {_key(entry.request) for entry in entries if entry.format == 1}
        self._old = OldTape((entry.request, entry.reply) for entry in entries if entry.format == 1)
        for entry in entries:
            if entry.format > 1:
                self._replies[_key(entry.request)].append(entry.reply)

    async def complete(self, request: LLMRequest) -> LLMReply:
        key = _key(_essence(request))
        if replies := self._replies.get(key):
            return replies.popleft() if len(replies) > 1 else replies[0]
        if self._as_recorded and (reply := self._old.reply_to(json.loads(key))):
            if key not in self._as_recorded:
                _log.warning("%s was recorded with older prompts, and is matched loosely.", self._path)
            return reply
        raise LLMError(
            f"{self._path} holds no reply to this request: a prompt, a tool or a result has changed. "
            "Delete the tape and record it again."
        )

    async def stream(self, request: LLMRequest) -> AsyncGenerator[Delta | LLMReply]:
        reply = await self.complete(request)
        yield Delta(reply.text, reply.reasoning)
        yield reply


def _essence(request: LLMRequest) -> JsonObject:
    """What the model is shown, without call ids, which may differ from run to run."""
    return {
        "messages": [
            [message.role, message.content, *([call.name, call.arguments] for call in message.tool_calls)]
            for message in request.messages
        ],
        "tools": [[tool.name, tool.description, tool.parameters] for tool in request.tools],
        "tool_choice": request.tool_choice,
        "response_schema": request.response_schema,
        "stop": list(request.stop),
        "sampling": {name: value for name, value in asdict(request.sampling).items() if value is not None},
    }


def _key(essence: JsonObject) -> str:
    return json.dumps(json.loads(dump_json(essence)), sort_keys=True)


def _read_tape(path: Path) -> Iterator[_Entry]:
    for number, line in read_lines(path, _LARGEST_TAPE):
        try:
            entry = json.loads(line)
            check_format(entry["format"], FORMAT, "reply")
            read = _Entry.model_validate(entry)
            read.reply = replace(read.reply, tool_calls=tuple(read.reply.tool_calls))
            yield read
        except StoreError as error:
            raise file_error(path, number, str(error)) from error
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            raise file_error(path, number, "This is not a recorded reply. Record the tape again.") from error
