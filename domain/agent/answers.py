"""What a person's answer to a waiting run means."""

from typing import Literal

from ..machine.effects import HumanAnswer


def is_yes(answer: HumanAnswer) -> bool:
    """Only a plain yes counts: "yes, but only half" approves nothing."""
    if isinstance(answer, bool):
        return answer
    return _says(answer, "approving")


def answer_for(
    question_id: str, follows_a_yes: bool, answer: HumanAnswer | None, reply_to: str | None
) -> HumanAnswer | None:
    """The answer, unless it may have been meant for another question."""
    if answer is None or reply_to not in (None, question_id):
        return None
    if (
        question_id.startswith("unknown_outcome")
        and isinstance(answer, str)
        and _says(answer, "sending_again")
    ):
        return True
    return None if follows_a_yes and reply_to is None and is_yes(answer) else answer


def _says(answer: str, role: Literal["approving", "sending_again"]) -> bool:
    from ..language.packs import every_language  # Slow to import, and most agents never ask a person.

    lexicon = every_language()
    return getattr(lexicon.words, role).has(lexicon.fold(answer).replace(",", "").strip(" \t\r\n.!。"))


def in_words(answer: HumanAnswer) -> str:
    return answer if isinstance(answer, str) else "yes" if answer else "no"
