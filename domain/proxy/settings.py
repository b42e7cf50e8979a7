"""What holds for every request to one proxy."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ..gate.dialects.dialect import Dialect
from ..gate.values.policy import RepairPolicy


@dataclass(frozen=True, slots=True, eq=False)
class ProxySettings:
    render: Callable[..., str]
    """Renders a prompt template, given its name and variables."""
    dialect: Dialect | None = None
    """The server takes no tools, so they are put into the prompt in this dialect."""
    policy: RepairPolicy = field(default_factory=RepairPolicy)
    starts_in_reasoning: bool = False
