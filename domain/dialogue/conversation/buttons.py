"""A button's payload is a plan. It comes back as a message, and is validated like any other plan."""

from pydantic import ValidationError

from .turn_plan import TurnPlan


def to_payload(plan: TurnPlan) -> str:
    return "/" + plan.model_dump_json(include=set(plan.tracks))


def from_payload(text: str) -> TurnPlan | None:
    """The plan in a payload, or None if the text is not one."""
    text = text.strip()
    if not text.startswith("/{"):
        return None
    try:
        return TurnPlan.model_validate_json(text[1:])
    except ValidationError:
        return None
