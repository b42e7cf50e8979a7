"""DeepSeek. Its tokens are spelled with ｜ (U+FF5C) and ▁ (U+2581)."""

from ..grammars.json import JSON
from ..grammars.tags import Tags
from .dialect import Dialect, Form, Section

_BEGIN, _SEPARATOR, _END = "<｜tool▁call▁begin｜>", "<｜tool▁sep｜>", "<｜tool▁call▁end｜>"
_SECTIONS = (Section("<｜tool▁calls▁begin｜>", "<｜tool▁calls▁end｜>"), Section(_BEGIN, _END))
_CALLS = "$text\n<｜tool▁calls▁begin｜>$calls<｜tool▁calls▁end｜>"
_RESULT = "<｜tool▁output▁begin｜>$result<｜tool▁output▁end｜>"
_STOP = ("<｜end▁of▁sentence｜>",)

DEEPSEEK_V3 = Dialect(
    "deepseek_v3",
    [Form(rf"{_BEGIN}\s*function{_SEPARATOR}\s*{{name}}", JSON, _END), *_SECTIONS],
    call=f"{_BEGIN}function{_SEPARATOR}$name\n```json\n$arguments\n```{_END}",
    calls=_CALLS,
    result=f"<｜tool▁outputs▁begin｜>{_RESULT}<｜tool▁outputs▁end｜>",
    stop=_STOP,
)

DEEPSEEK_V31 = Dialect(
    "deepseek_v31",
    [
        Form(rf"{_BEGIN}\s*(?!function{_SEPARATOR}\s*\w){{name}}\s*(?:{_SEPARATOR}|(?={_END}))", JSON, _END),
        *_SECTIONS,
    ],
    call=f"{_BEGIN}$name{_SEPARATOR}$arguments{_END}",
    calls=_CALLS,
    separator="",
    tools="## Tools\n$lines",
    result=_RESULT,
    stop=_STOP,
)

_BLOCK = "｜DSML｜ ?(?:function_|tool_)?calls>"
_PARAMETERS = Tags(
    key=r'<｜DSML｜ ?parameter\s+name="(?P<key>[^"<>\n]{1,200})"'
    r'(?:\s+string="(?P<is_string>true|false)")?\s*>',
    value_end="</｜DSML｜ ?parameter>",
    template='<｜DSML｜parameter name="$key" string="$is_string">$value</｜DSML｜parameter>\n',
    outer=f"</?{_BLOCK}",
)

DEEPSEEK_V32 = Dialect(
    "deepseek_v32",
    [
        Form(r'<｜DSML｜ ?invoke\s+name="\s*{name}\s*"\s*>', _PARAMETERS, "</｜DSML｜ ?invoke>"),
        Form(r'<｜DSML｜ ?invoke\s+name="{name}"(?=\s?/>)', _PARAMETERS, "/>"),
        Section(f"<{_BLOCK}", f"</{_BLOCK}"),
    ],
    call='<｜DSML｜invoke name="$name">\n$arguments</｜DSML｜invoke>',
    calls="$text\n<｜DSML｜function_calls>\n$calls\n</｜DSML｜function_calls>",
    tools="## Tools\n<functions>\n$lines\n</functions>",
    result="<function_results>\n<result>$result</result>\n</function_results>",
    stop=_STOP,
)
