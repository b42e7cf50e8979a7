"""The roles that words play. A pack gives its words for each, and the rules know nothing but these names."""

from collections.abc import Mapping

from .phrases import Phrases


class Words:
    """The phrases of one or more languages, by role."""

    # Fillers: what may stand beside an answer without changing it
    courtesy: Phrases  # please, thanks. The only fillers beside a yes.
    polite: Phrases  # oh, sorry, well
    around_command: Phrases  # can you, I'd like to
    lead: Phrases  # Before a value: I'd like, make it, on the
    tail: Phrases  # After a value: is fine, instead
    offering: Phrases  # Puts a value as a question: how about
    question_mark: Phrases  # A word that does the work of one.
    pointing: Phrases  # Beside an option: that, the one with

    # Yes and no
    yes: Phrases
    no: Phrases
    short_yes: Phrases  # A yes to a question, but not to a summary: I do
    confirming: Phrases  # Means nothing but "confirm".
    acknowledging: Phrases  # A yes that may only mean "I see".
    inviting: Phrases  # In a notice, looks for an answer: let us know
    hedge: Phrases
    condition: Phrases  # Opens or ends a clause on which a yes depends: if, as long as
    reserving: Phrases  # Opens a reservation beside a yes: but, leave out
    restating: Phrases  # Between a yes and the name of the task: yes, book it
    approving: Phrases  # Approves an agent's call. Narrower than a yes, since "it did" must not.
    sending_again: Phrases  # Those that let it repeat a call whose outcome is unknown.

    # Denying and correcting
    denial: Phrases  # Any negation.
    no_denial: Phrases  # What only looks like one.
    declining: Phrases  # Something is not wanted.
    undoing: Phrases  # Asks for the opposite of what follows: cancel, unblock
    opposite: Phrases  # Prefixes that do so: un
    past: Phrases  # Told as history, so it asks for nothing.
    reporting: Phrases  # Beside the name of a task, speaks of it and does not ask for it: why, did you
    not_before: Phrases  # Takes back the value that follows.
    not_after: Phrases  # Takes back the value before it.
    retracting: Phrases  # Does that too, when it stands between two values: 3, no 4
    objecting: Phrases  # May open a correction, and cannot negate a verb: wait, but
    changing: Phrases  # Marks a correction: make it, I meant
    mistake: Phrases  # wrong, a typo
    own_mistake: Phrases  # I typed, fix
    i_meant: Phrases
    instead: Phrases
    adding: Phrases  # too, as well

    # Sentences
    joint: Phrases  # Between clauses.
    listing: Phrases  # Between the items of a list.
    question: Phrases
    request: Phrases
    for_a_figure: Phrases  # when, how many
    for_a_fact: Phrases  # Opens a question that proposes nothing: where, which
    second_thought: Phrases  # Wants something to come before a yes takes effect: first, before
    for_a_price: Phrases  # how much is, fee
    for_a_time: Phrases  # how long
    time_span: Phrases  # Units of time, as a document gives them: days
    for_a_way: Phrases  # how do I
    follow_up: Phrases  # what about
    it: Phrases
    mine: Phrases
    function: Phrases  # Single words that say nothing of a text's subject.
    asking: Phrases  # More of those, which frame a request.
    interrogative: Phrases  # Left out of a search.
    everyday: Phrases  # Count for less in a search.

    # Small talk
    greeting: Phrases
    thanks: Phrases
    goodbye: Phrases
    identity: Phrases
    banter: Phrases
    pleasantry: Phrases  # May stand around the others.

    # Commands
    cancel: Phrases
    cancel_all: Phrases
    cancel_verb: Phrases  # May also be about an order: cancel it
    giving_up: Phrases  # Can only be about the task: never mind
    dropping: Phrases  # Before the name of a task that is called off: no need for
    lost_interest: Phrases  # Cancels, unless it may answer "why?".
    retry: Phrases
    skip: Phrases
    nothing: Phrases
    dont_know: Phrases
    wait: Phrases
    repeat: Phrases
    explain: Phrases
    resume: Phrases
    handoff: Phrases
    none_of_these: Phrases
    dont_ask: Phrases
    speak: Phrases  # Beside the name of a language.

    # Options
    top: Phrases
    middle: Phrases
    bottom: Phrases
    from_the_end: Phrases  # Beside an ordinal.
    numbered: Phrases  # Before a place: option, number
    every: Phrases
    both: Phrases
    wishing: Phrases  # Describes an option that has not been listed yet: cheapest, the same, whichever
    restricting: Phrases  # Limits a request to a part: just the, except
    excepting: Phrases
    others: Phrases  # the other one, the rest
    ending: Phrases  # Beside the last digits.
    starting: Phrases  # Beside the first.
    with_: Phrases  # Before the name of a yes/no slot.
    without: Phrases

    # Free text
    link: Phrases  # Between a slot's name and its value.
    owner: Phrases  # May stand between those two: of my order
    from_: Phrases
    to: Phrases
    in_: Phrases
    at: Phrases
    because: Phrases
    send_to: Phrases  # Introduces an address.
    pay_to: Phrases  # Introduces a payee, whatever the letter case.
    i_am: Phrases  # Introduces the customer's name.
    answer_opening: Phrases  # it's, somewhere in
    answer_closing: Phrases  # Ends a name or an address, and is never part of one: please, will do
    evading: Phrases  # A delay, a refusal, or a pointer to what was said before.
    referring: Phrases  # Stands for a name or an address: the usual one
    sentence: Phrases  # Shows a sentence, where a name or an address is expected.
    address: Phrases
    problem: Phrases  # Shows a complaint.
    which_thing: Phrases  # Says which thing is meant, or how soon, and so gives no reason.
    a_thing: Phrases  # Opens the name of a thing.
    title: Phrases  # Takes a full stop inside a name: Dr, St
    particle: Phrases  # In lower case inside a name: of, de
    personal_name: Phrases

    # Numbers and dates. Each pack reads these with its own words only.
    minus: Phrases
    point: Phrases
    half: Phrases
    plus: Phrases  # The "and" inside a number.
    a: Phrases  # One, before a scale, a fraction or a unit of time.
    parts_of: Phrases  # Between a denominator and the numerator that follows it.
    not_a_number: Phrases
    maybe_one: Phrases  # The number one, or an article.
    counters: Phrases  # May follow any whole number: pieces
    measures: Phrases  # Units that are nobody's amount: minutes, months
    out_of: Phrases
    date_link: Phrases  # Between the parts of a date and time.

    # Figures in a model's answer
    added_to: Phrases  # Between two terms of a sum, as the next four are: plus
    less: Phrases
    multiplied_by: Phrases
    divided_by: Phrases
    equals: Phrases
    up_to: Phrases  # Between the ends of a range.
    before_a_unit: Phrases  # May part a number from its unit of time: working
    lasting: Phrases  # Shows that "a week" is a length, and no rate: takes, within
    tenths_to_pay: Phrases  # After a number, makes it a discount: 8折 is 20% off.

    # Telling languages apart
    marks: Phrases  # Words that show a sentence in this language.
    borrowed: Phrases  # Words of other languages that its speakers use.

    def __init__(self, *tables: Mapping[str, str]) -> None:
        for role in ROLES:
            setattr(self, role, Phrases(*(table.get(role, "") for table in tables)))


ROLES = tuple(Words.__annotations__)
