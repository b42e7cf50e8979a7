"""What a customer says about options before they are listed, and whether that is worth a model's time."""

from collections.abc import Sequence

from ...language.phrases import made_of
from ...language.utterance import read
from ..bot.definition import loads_choices
from ..conversation.messages import Line, transcript
from ..conversation.state import FlowRun, tapped_title
from ..conversation.turn_plan import from_payload
from ..replies.context import TurnContext
from ..slots import Option
from .vocabulary import option_words, share_a_word, task_words, telling_words

_FIRST, _LATEST = 3, 4  # A task's first messages tend to hold its wishes, however long it then takes.
_LONGEST = 1000


def note_wish(turn: TurnContext) -> None:
    """Keep a message that no rule has accounted for, if any flow of the bot could use it."""
    said, words = turn.said, turn.lexicon.words
    answers_with_all = turn.state.question and made_of(
        said.plain, words.every, words.both, words.pointing, words.courtesy
    )
    if not said.telling or said.is_small_talk or answers_with_all or not loads_choices(turn.bot):
        return
    earlier = turn.state.wishes if turn.state.stack else turn.state.wishes[1 - _FIRST :]
    wishes = list(dict.fromkeys([*earlier, turn.heard[:_LONGEST]]))
    turn.state.wishes = wishes[:_FIRST] + wishes[_FIRST:][-_LATEST:]


def conversation_of(turn: TurnContext) -> str:
    """The recent lines, after the wishes that have left them or were cut short. A tap reads as its title."""
    state = turn.state
    last = tapped_title(state, state.heard) if from_payload(state.heard) else state.heard
    lines = [*state.recent, *([Line(role="user", text=last)] if last else [])]
    earlier = [wish for wish in state.wishes if all(wish not in line.text for line in lines)]
    return transcript([*(Line(role="user", text=wish) for wish in earlier), *lines])


def has_new_wish(turn: TurnContext) -> bool:
    return turn.heard[:_LONGEST] in turn.state.wishes


def words_left_over(turn: TurnContext, run: FlowRun) -> set[str]:
    """The words of the wishes that neither ask for this task nor stand in a value that it has."""
    if not turn.state.wishes:
        return set()
    known = [*turn.bot.flows[run.flow].examples, *run.slots.values()]
    rest = telling_words(turn.state.wishes, turn.lexicon) - telling_words(known, turn.lexicon)
    return rest - task_words(turn, run)


def describes_an_option(turn: TurnContext) -> bool:
    """As "the cheapest" and "the same size" do, whatever the options are."""
    return any(read(wish, turn.lexicon).says(turn.lexicon.words.wishing) for wish in turn.state.wishes)


def names_an_option(turn: TurnContext, run: FlowRun, options: Sequence[Option]) -> bool:
    rest = words_left_over(turn, run)
    return bool(rest) and share_a_word(rest, option_words(options, turn.lexicon))
