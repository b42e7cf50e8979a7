"""A button's payload is a plan. It comes back as a message, and is validated like any other plan."""

import json

from pydantic import ValidationError

from ..turn_plan import TurnPlan

_COMPACT = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False)


def to_payload(plan: TurnPlan) -> str:
    tracks = {track: value for track, value in plan.to_dict().items() if value is not None}
    return "/" + _COMPACT.encode(tracks)


def from_payload(text: str) -> TurnPlan | None:
    """The plan in a payload, or None if the text is not one."""
    text = text.strip()
    if not text.startswith("/{"):
        return None
    try:
        return TurnPlan.model_validate_json(text[1:])
    except ValidationError:
        return None
