"""For chat models that were merely asked for calls, and write them wherever and however they see fit."""

from dataclasses import replace

from ..calls.wrappers import ARGUMENT_KEYS
from ..grammars.json import JSON
from ..grammars.python import PYTHON, PythonGrammar
from ..grammars.site import NAME
from ..grammars.tags import Tags
from .dialect import End, Form
from .llama import PYTHONIC

_FENCE = r"```[\w-]{0,20}\s*"
_PYTHON_CALL = rf"""["'`]?{NAME}["'`]? ?\("""
_WITH = "(?:function |tool )?with (?:the |these )?(?:following )?"
# **Parameters:**
_ARGUMENTS_LABEL = (
    rf"""(?:{_WITH})?[-*"' ]{{0,5}}(?i:{"|".join(ARGUMENT_KEYS)})[*"']{{0,2}} ?[:=]?\*{{0,2}}"""
)
# What stands between the name and the brace in: `weather` with parameters: {"city": "Oslo"}
_THEN_JSON = (
    rf"""["'`*\]]{{0,3}} ?[:,]?\s{{0,20}}(?:{_ARGUMENTS_LABEL}\s{{0,20}})?(?=(?:```\w{{0,20}}\s*|`)?\{{)"""
)
_HEADINGS = ("### Instruction", "### User", "### Human")
_SPEAKERS = ("User", "USER", "Human", "Question", "Questions", "Q", "Instruction", *_HEADINGS)

# <city>Oslo</city>
_ELEMENTS = Tags(
    key=r"<(?P<key>\w{1,100})>", value_end=r"</(?!parameters>)\w{1,100}>", template="<$key>$value</$key>"
)

LOOSE = replace(
    PYTHONIC,
    id="loose",
    markers=(),
    lookalikes=[
        Form(rf"(?=\[\s*(?:#[^\n]{{0,200}}\s*)?(?:{NAME}|'{NAME}'|\"{NAME}\") ?\()", PYTHON, marked=False),
        Form(rf"{_FENCE}(?=[\[{{])", JSON, "```", marked=False),
        Form(rf"{_FENCE}(?=(?:\[\s*)?{_PYTHON_CALL})", PYTHON, "```", marked=False),
        # [weather, city="Oslo"] and [name="weather", city="Oslo"]
        Form(
            r"""\[(?:\w{1,20}=)?["']?{tool}["']?[,:]? (?=\w{1,64}=[^{])""", PythonGrammar("]"), marked=False
        ),
        Form(r"\[{tool}\](?=\(\w{1,64}=)", PYTHON, marked=False),
        Form(r"{tool}\[(?=\w{1,64}=)", PythonGrammar("]"), marked=False),
        Form(r"(?=\{)", JSON, marked=False),
        Form(r"""(?=\[\s*["'{\[])""", JSON, marked=False),
        Form(rf"(?=\[\s*{_PYTHON_CALL})", PYTHON, marked=False),
        Form(r"{tool}(?=[(（]| \(\s*\w{1,64}=)", PYTHON, marked=False),
        Form("{tool}" + _THEN_JSON, JSON, marked=False),
        Form(rf"(?={NAME}\()", PYTHON, place="start", marked=False),
        Form(r"<function_?call>", JSON, r"</function_?call>"),
        Form(
            r"<invoke>\s*<tool_name>{name}</tool_name>\s*<parameters>",
            _ELEMENTS,
            r"</parameters>\s*</invoke>",
        ),
        *(End(f"{speaker}:(?<=\\n{speaker}:)", after_call=True) for speaker in _SPEAKERS),
        End(r"\[INST\]", after_call=True),
        End(r"assistant(?<=[\])}.]assistant)\n\n", after_call=True),  # A turn header without its tokens.
    ],
    loose=True,
)
