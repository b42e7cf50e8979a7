"""The judge. It is told what the person saw and meant and what the backend got, and reads no stored state.

A write is known by its words, with every argument spelled out: "pay 10 by card".
"""

from dataclasses import dataclass

PROMISES = {
    "twice": "Sends never outnumber consents",
    "lost": "Nothing confirmed is lost",
    "differs": "What is shown is what is sent",
}


class Broken(AssertionError):
    def __init__(self, promise, how):
        super().__init__(f"{PROMISES[promise]}, but {how}.")
        self.promise = promise


@dataclass(eq=False)
class Question:
    """However often it is shown and however many yeses it gets, it allows one send of each write."""

    subject: str
    writes: list[str]
    unsent: list[str]
    owed: list[str]
    """What a yes obliges the system to do, or else to say why not."""
    agreed: bool = False


@dataclass
class Send:
    write: str
    key: str | None
    repeatable: bool
    """Another send under this key needs no consent."""


class Oracle:
    def __init__(self, note):
        self.note = note
        self.questions, self.sends = [], []
        self.broken = None

    def ask(self, subject, writes, *, binding=True):
        """A new question, which takes the place of any other on its subject."""
        self.excuse(subject)
        self.questions.append(Question(subject, writes, list(writes), list(writes) if binding else []))
        return self.questions[-1]

    def excuse(self, subject):
        """The person has been told that this was stopped, refused or left in doubt, or is asked anew."""
        for question in self.questions:
            if question.subject == subject:
                question.owed.clear()

    def send(self, write, key=None, *, idempotent=False):
        earlier = next((send for send in reversed(self.sends) if send.write == write), None)
        if not (earlier and earlier.repeatable and earlier.key == key):
            self._spend_a_consent(write)
        self.sends.append(Send(write, key, idempotent))
        return self.sends[-1]

    def _spend_a_consent(self, write):
        agreed = [question for question in self.questions if question.agreed]
        for question in reversed(agreed):
            if write in question.unsent:
                question.unsent.remove(write)
                return
        tool = write.split()[0]
        others = [other for question in agreed for other in question.unsent if other.split()[0] == tool]
        if others and not any(write in question.writes for question in self.questions):
            self.fail("differs", f"{others[-1]!r} was agreed to and {write!r} was sent")
        else:
            self.fail("twice", f"{write!r} was sent with no consent left for it")

    def done(self, write):
        for question in self.questions:
            if write in question.owed:
                question.owed.remove(write)

    def shown(self, value, truth):
        if value != truth:
            self.fail("differs", f"a summary shows {value!r}, which has become {truth!r}")

    def close(self):
        """Call this once the faults have stopped and every question has its answer."""
        for question in self.questions:
            if question.agreed and question.owed:
                self.fail("lost", f"{question.owed[0]!r} was neither done nor explained")
        if self.broken:
            raise self.broken

    def fail(self, promise, how):
        """Raised later, since an exception inside a tool would pass for the tool's own."""
        self.note(f"!!! {how}")
        self.broken = self.broken or Broken(promise, how)
