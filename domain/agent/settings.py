"""How one model is talked to, and how the tools that it calls are run."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ..errors import LLMErrorKind, SetupError
from ..gate.dialects.dialect import Dialect
from ..gate.values.policy import RepairPolicy
from ..messages import Sampling


@dataclass(frozen=True)
class Settings:
    render: Callable[..., str]
    """Renders a prompt template, given its name and variables."""
    dialect: str | Dialect = "native"
    policy: RepairPolicy = field(default_factory=RepairPolicy)
    role: str = "agent"
    repair_role: str | None = None
    sampling: Sampling = field(default=Sampling())
    stop: bool | tuple[str, ...] = True
    """True is the dialect's own stop sequences, and False is none."""
    takes_tools: bool = True
    """Whether the model's adapter has function calling."""
    takes_schema: bool = False
    custom_prompts: bool = False
    """Without them, native function calling needs no template, and none is loaded."""
    tool_timeout: float | None = None
    max_result_chars: int | None = 20_000
    max_history_chars: int | None = 200_000
    max_repeats: int | None = 5
    tolerates: frozenset[LLMErrorKind] = frozenset()
    styles: dict[tuple[int, ...], Any] = field(
        default_factory=dict[tuple[int, ...], Any], init=False, repr=False, compare=False
    )
    """Those built so far, by the identities of their tools, because each holds compiled validators."""

    def __post_init__(self) -> None:
        for name in "tool_timeout", "max_result_chars", "max_history_chars", "max_repeats":
            limit = getattr(self, name)
            if limit is not None and not limit > 0:
                raise SetupError(f"{name} must be above 0, or None for no limit. It is {limit!r}.")
