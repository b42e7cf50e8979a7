"""The speed of the gate

CPU time, best of several interleaved rounds. Our time is for the whole of `parse`: finding the call (in
Hermes text, unless stated), repairing it and checking its schema. The peers are given only the JSON. Only a
clean Hermes call skips the scanner. In a tag dialect, a value with an angle bracket costs more than the clean
call's. LangChain's time to parse the buffer after every chunk is scaled up from 25 evenly spaced prefixes.

Growth is the worst ratio between 5 KB and 50 KB over a set of whole, unclosed and repetitive inputs, read
with `auto` and with `loose`, at once and as a stream. Memory is the peak that `tracemalloc` sees.
"""

import json
import subprocess
import sys
import tracemalloc
from functools import partial
from statistics import median

from jsonschema import Draft202012Validator

from turnplan import ToolCall, ToolCallParser
from turnplan.domain import DIALECTS

from .common import Figure, best_times, peer_python

PEERS = ["json_repair==0.64.10", "langchain-core==1.9.6"]
RECORD = {"type": "object", "properties": {"id": {"type": "integer"}, "note": {"type": "string"}}}
SCHEMA = {
    "type": "object",
    "properties": {
        "path": {"type": "string"},
        "content": {"type": "string"},
        "append": {"type": "boolean"},
        "records": {"type": "array", "items": RECORD},
    },
    "required": ["path"],
    "additionalProperties": False,
}
TOOLS = [{"name": "save", "parameters": SCHEMA}]
LINE = 'if (a["b"] > 1) { return <p>c</p>; }\n'
OPEN = '<tool_call>\n{"name": "save", "arguments": '
TAGS = "<tool_call>\n<function=save>\n<parameter=path>\n"
M3 = "]<]minimax[>["
K3 = '<|open|>call tool="save" index="1"<|sep|>'

# Each is a start, a piece that is repeated, and an end.
SHAPES = {
    "a long string": (OPEN + '{"path": "', json.dumps(LINE)[1:-1], '"}}</tool_call>'),
    "an unclosed string": (OPEN + '{"path": "', "</tool_call> ", ""),
    "damaged records": (OPEN + '{"path": "a", "records": [', "{id: '1',},", "]}}</tool_call>"),
    "many calls": ("", OPEN + '{"path": "a"}}</tool_call>', ""),
    "many broken calls": ("", OPEN + '{"path": a}}</tool_call>', ""),
    "opening markers": ("", "<tool_call>", ""),
    "opening brackets": ("", '[{"a": ', ""),
    "opening calls": ("", "[save(path=", ""),
    "unclosed parameters": (TAGS, "a\n<parameter=path>\n", ""),
    "closing tags in a value": (TAGS, "</parameter> x ", "\n</parameter>\n</function>"),
    "stray tags in a value": (TAGS, "<parameter=x>a</parameter>b", "\n</parameter>\n</function>"),
    "false starts": ("", "<tool_call>\n<function=sa\nAgain: ", ""),
    "unclosed comments": ("", "<tool_call>{/*", ""),
    "elements": (f'{M3}<invoke name="save">{M3}<records>', f"{M3}<item>{M3}<id>1{M3}</id>{M3}</item>", ""),
    "typed arguments": (K3, '<|open|>argument key="path" type="string"<|sep|>a<|close|>argument<|sep|>', ""),
    "CDATA": ('<function name="save"><param name="path">', "<![CDATA[a]]>", "</param></function>"),
    "messages": ("", "to=self<|message|>Hm.<|eom|><|start|>assistant ", ""),
    "unknown markup": ("", "so <|use|> is `it` <b>save</b> ", ""),
    "unclosed reasoning": ("", "<think>", ""),
    "fences": ("", "```\n` ", ""),
    "labels": ("", "Action: save ", ""),
    "space": ("Action:", " \n", ""),
    "space after a marker": ("<tool_call>", "\n", "."),
    "space after a name": ('<invoke name="save', " ", "."),
    "space after a call": (OPEN + '{"path": "a"}}', "\n", "."),
    "prose": ("", "We can save {it} [later]. ", ""),
}


def measure():
    _use_peers()
    parser = ToolCallParser(TOOLS, "hermes")
    yield from _clean()
    yield from _damaged(parser)
    yield _streaming(parser)
    yield from _growth()


def _use_peers():
    """Both are pure Python over pydantic, so they can share our process and take turns with us."""
    program = "import sysconfig; print(sysconfig.get_path('purelib'))"
    sys.path.append(
        subprocess.check_output([peer_python("parsers", PEERS), "-c", program], text=True).strip()
    )


def _hermes(arguments):
    return f"{OPEN}{arguments}}}\n</tool_call>"


def _stream(parser, text, size=4):
    stream = parser.stream()
    for at in range(0, len(text), size):
        stream.feed(text[at : at + size])
    return stream.finish()


def _clean():
    ratios = {name: _clean_ratio(name, dialect) for name, dialect in DIALECTS.items()}
    slowest = max(ratios, key=ratios.get)
    for which, ratio in [
        ("Hermes", ratios["hermes"]),
        ("Hermes with `auto`", _clean_ratio("auto", DIALECTS["hermes"])),
        ("median dialect", median(ratios.values())),
        (f"slowest dialect ({slowest})", ratios[slowest]),
    ]:
        yield Figure(
            f"A clean 200 B call, {which}, against json.loads and a validator", ratio, "×", at_most=2
        )


def _clean_ratio(read_as, written_in):
    arguments = {"path": "notes/today.txt", "content": "Call the bank. " * 6, "append": True}
    parser, validator = ToolCallParser(TOOLS, read_as), Draft202012Validator(SCHEMA)
    text, bare = written_in.show_calls([ToolCall("a1b2c3d4e", "save", arguments)]), json.dumps(arguments)
    assert parser.parse(text).calls
    ours, floor = best_times(
        lambda: parser.parse(text), lambda: validator.validate(json.loads(bare)), rounds=40, repeat=25
    )
    return ours / floor


def _damaged(parser):
    import json_repair

    contents = {
        "records": {"records": [{"id": number, "note": f"row {number} of many"} for number in range(500)]},
        "one string": {"content": LINE * 500},
    }
    for name, content in contents.items():
        arguments = json.dumps({"path": "a"} | content)[:-1] + ",}"
        text = _hermes(arguments)
        assert parser.parse(text).calls
        ours, peer = best_times(partial(parser.parse, text), partial(json_repair.loads, arguments), rounds=9)
        yield Figure(
            f"A damaged 20 KB call ({name}), speed-up over json_repair", peer / ours, "×", at_least=1
        )


def _streaming(parser):
    from langchain_core.utils.json import parse_partial_json

    arguments = json.dumps({"path": "a", "content": LINE * 2500})
    prefixes = [arguments[: len(arguments) * (2 * step + 1) // 50] for step in range(25)]
    assert _stream(parser, _hermes(arguments)).calls
    ours, sample = best_times(
        lambda: _stream(parser, _hermes(arguments)), lambda: list(map(parse_partial_json, prefixes)), rounds=3
    )
    peer = sample / len(prefixes) * len(arguments) / 4
    return Figure("Streaming 100 KB by 4 characters, speed-up over LangChain", peer / ours, "×", at_least=100)


def _growth():
    times, memories = {}, {}
    for dialect in ("auto", "loose"):
        parser = ToolCallParser(TOOLS, dialect)
        for name, (start, piece, end) in SHAPES.items():
            small, large = (start + piece * (size // len(piece)) + end for size in (5_000, 50_000))
            for how, read in (("whole", parser.parse), ("streamed", partial(_stream, parser, size=64))):
                # Ten small reads take about as long as one large, so a busy machine disturbs both alike.
                ten, one = best_times(
                    lambda read=read, small=small: [read(small) for _ in range(10)],
                    partial(read, large),
                    rounds=2,
                )
                times[f"{name}, {dialect}, {how}"] = 10 * one / ten
            memories[f"{name}, {dialect}"] = _peak(parser.parse, large) / _peak(parser.parse, small)
    for what, ratios in (("time", times), ("memory", memories)):
        worst = max(ratios, key=ratios.get)
        yield Figure(f"Ten times the input, worst growth in {what} ({worst})", ratios[worst], "×", at_most=15)


def _peak(read, text):
    tracemalloc.start()
    read(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak
