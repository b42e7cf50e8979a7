"""DeepSeek. Its tokens are spelled with ｜ (U+FF5C) and ▁ (U+2581)."""

from ..grammars.json import JSON
from ..grammars.tags import Tags
from .dialect import Dialect, Form, Rule, Section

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


def typed_markers(prefix: str, written: str) -> list[Rule]:
    """Tags that say whether a value is a string. `prefix` is a pattern, and `written` its one spelling."""
    block = f"{prefix}(?:function_|tool_)?calls>"
    parameters = Tags(
        key=rf'<{prefix}parameter\s+name="(?P<key>[^"<>\n]{{1,200}})"'
        r'(?:\s+string="(?P<is_string>true|false)")?\s*>',
        value_end=f"</{prefix}parameter>",
        template=f'<{written}parameter name="$key" string="$is_string">$value</{written}parameter>\n',
        outer=f"</?{block}",
    )
    return [
        Form(rf'<{prefix}invoke\s+name="\s*{{name}}\s*"\s*>', parameters, f"</{prefix}invoke>"),
        Form(rf'<{prefix}invoke\s+name="{{name}}"(?=\s?/>)', parameters, "/>"),
        Section(f"<{block}", f"</{block}"),
    ]


DEEPSEEK_V32 = Dialect(
    "deepseek_v32",
    typed_markers("｜DSML｜ ?", written="｜DSML｜"),
    call='<｜DSML｜invoke name="$name">\n$arguments</｜DSML｜invoke>',
    calls="$text\n<｜DSML｜function_calls>\n$calls\n</｜DSML｜function_calls>",
    tools="## Tools\n<functions>\n$lines\n</functions>",
    result="<function_results>\n<result>$result</result>\n</function_results>",
    stop=_STOP,
)

DEEPSEEK_V41 = Dialect(
    "deepseek_v41",
    typed_markers("｜DSML｜ ?", written="｜DSML｜ "),
    call='<｜DSML｜ invoke name="$name">\n$arguments</｜DSML｜ invoke>',
    calls="$text\n\n<｜DSML｜ calls>\n$calls\n</｜DSML｜ calls>",
    tools="## Tools\n\n### Available Tool Schemas\n\n$lines",
    result="<tool_result>$result</tool_result>",
    stop=_STOP,
)
