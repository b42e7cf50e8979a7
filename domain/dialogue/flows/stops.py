"""The ways in which playing a run stops."""

from ...errors import SetupError


class FlowFault(SetupError):
    """A flow cannot be run as it is written."""


class QuestionAsked(Exception):
    """The run has asked a question."""


class Rewind(Exception):
    """An answer was turned down, so the run is played again without it."""


class LeaveFlow(Exception):
    """An `end` step."""


class EndTask(Exception):
    """Nothing more of this run is done, in this flow or in those that called it."""
