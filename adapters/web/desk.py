"""The routes by which operators find, read, take and answer conversations, and the host speaks first."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field
from starlette.responses import Response

from ...application.dialogue.dialogue_engine import turn_taker_of
from ...domain.dialogue.conversation.listing import Summary
from ...domain.dialogue.conversation.state import DialogueState
from ...domain.dialogue.conversation.turn import Turn
from ...domain.jsonvalue import JsonObject
from .admitted import Admitted
from .bodies import Id, OptionalBody, Paging
from .refusals import needs_listing
from .responses import json_response, reply_with


class Listing(BaseModel):
    status: Literal["waiting", "taken", "misunderstood", "failed", "all", ""] = "all"
    after: str | None = Field(None, description="The `next` of the page before.")
    limit: int = Field(50, ge=1, le=500)


class ConversationList(BaseModel):
    conversations: list[Summary]
    next: str | None
    now: datetime = Field(description="By the bot's clock, to tell how long each has waited.")


class WhichTurns(Paging):
    details: bool = Field(True, description="False leaves out each turn's details, which are large.")


class ConversationPage(BaseModel):
    """There are more turns while the last one's id is below `state.turns`."""

    state: DialogueState
    turns: list[Turn]


class ByOperator(OptionalBody):
    operator: Id | None = Field(None, description="With a name, it is refused while another operator has it.")
    force: bool = Field(False, description="Go ahead even then.")


class OperatorMessage(ByOperator):
    model_config = ConfigDict(extra="forbid")

    text: str = Field(min_length=1)
    message_id: Id | None = Field(None, description="Sending the same id again gives the saved reply.")


class HostMessage(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str | None = Field(None, description="A notice. Give either this or `flow`.")
    flow: str | None = None
    slots: JsonObject | None = None
    message_id: Id | None = Field(None, description="Sending the same id again gives the saved reply.")
    user: Id | None = Field(None, description="Whose conversation it is, or is to be if it is new.")
    language: str | None = None


async def list_conversations(call: Admitted) -> Response:
    query: Listing = call.query
    with needs_listing():
        page = await call.engine.conversations(
            query.status or None, after=query.after or None, limit=query.limit
        )
    return json_response(page.to_dict() | {"now": turn_taker_of(call.engine).now().isoformat()})


async def read_conversation(call: Admitted) -> Response:
    turns = await call.engine.history(call.id, after=call.query.after, limit=call.query.limit)
    state = await call.state()
    rows = [
        turn.model_dump(mode="json", exclude=None if call.query.details else {"details"}) for turn in turns
    ]
    return json_response({"state": state.to_dict(), "turns": rows})


async def delete_conversation(call: Admitted) -> Response:
    await call.engine.delete(call.id)
    return Response(status_code=204)


async def take_over(call: Admitted) -> Response:
    return reply_with(await call.engine.take_over(call.id, **dict(call.body)))


async def say(call: Admitted) -> Response:
    return reply_with(await call.engine.say(call.id, **dict(call.body)))


async def release(call: Admitted) -> Response:
    return reply_with(await call.engine.release(call.id, **dict(call.body)))


async def notify(call: Admitted) -> Response:
    with call.capacity.for_a_turn(call.id):
        return reply_with(await call.engine.notify(call.id, deps=call.caller.deps, **dict(call.body)))
