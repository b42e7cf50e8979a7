"""What a slot is taken to hold, by its key, where the bot file does not say.

This is the only place where the spelling of a key matters. `name`, `aliases`, `units`, `kind` and
`identifier` say the same things outright.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, TypeAlias

TextKind: TypeAlias = Literal["person", "place", "address", "reason"]
Cue: TypeAlias = Literal["from_", "to", "in_", "at", "because", "send_to", "i_am"]
"""The role of the words that introduce a value."""

_AREA = "city|town|country|location|area"
_VENUE = "restaurant|hotel|venue|store|cinema|clinic"
_HEAD = "(?:$| of)"  # The last word of a key says what it holds, but in "city of birth" the first does.

# In each column the first row that fits the key decides.
_ROWS: tuple[tuple[str, dict[str, str]], ...] = (
    ("reason|problem|issue|complaint|symptoms?|fault|description|details|why", {"kind": "reason", "cue": ""}),
    ("(?:recipient|payee|beneficiary)(?: name)?$", {"kind": "person", "cue": "to"}),
    ("address", {"kind": "address", "cue": ""}),
    (
        "^(?:(?:full|first|last|customer|guest|patient|contact|your) )?name$",
        {"kind": "person", "cue": "i_am"},
    ),
    (f"(?:{_AREA}|{_VENUE}|place|destination|origin|station|airport|branch|name){_HEAD}", {"kind": "place"}),
    ("from|origin|source|start|departure|depart|check ?in|pick ?up", {"cue": "from_"}),
    ("to|destination|target|end|arrival|return|check ?out|drop ?off", {"cue": "to"}),
    (f"(?:{_AREA}){_HEAD}", {"cue": "in_"}),
    (f"(?:{_VENUE})(?: name)?$", {"cue": "at"}),
    (
        "people|guests?|party|persons?|seats?|passengers?|travell?ers|adults?|diners|covers",
        {"counts": "people"},
    ),
    ("children|kids", {"counts": "children"}),
    *((f"{unit}s?", {"counts": f"{unit}s"}) for unit in ("night", "day", "hour", "room", "ticket")),
    ("rating|score|stars", {"counts": "rating"}),
    ("quantity|qty|count", {"counts": "quantity"}),
    *((word, {"counts": word}) for word in ("age", "size")),
    ("lang[a-z]*", {"holds": "language"}),
    ("(?<= )id$", {"holds": "identifier"}),
)
_NOT_THE_TOPIC = ("id", "ids", "no", "num", "number", "new")


@dataclass(frozen=True, slots=True)
class Defaults:
    spoken: str
    """The key as words."""
    topic: str
    """Under which the packs may have names for it. If not, they may for its last word."""
    kind: TextKind | None = None
    cue: Cue | Literal[""] = ""
    counts: str = ""
    """Under which the packs have its units."""
    holds: Literal["language", "identifier", ""] = ""


@lru_cache(maxsize=4096)
def defaults_for(key: str) -> Defaults:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", key).lower().replace("-", "_").split("_")
    spoken, core = " ".join(words), [word for word in words if word not in _NOT_THE_TOPIC] or words
    fitting = (row for keys, row in reversed(_ROWS) if re.search(rf"\b(?:{keys})\b", spoken))
    columns: dict[str, Any] = {column: value for row in fitting for column, value in row.items()}
    return Defaults(spoken, "_".join(core).replace("color", "colour"), **columns)
