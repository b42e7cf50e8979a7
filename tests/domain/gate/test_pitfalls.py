"""What each family gets wrong in its own way. A list is the calls, a string the answer, None a refusal."""

import pytest

from support.gate import OSLO, ROME, TIME, pairs, parser_for, streamed
from turnplan import ToolCallParser
from turnplan.domain import DIALECTS
from turnplan.ports import ToolCall

CITY = '{"city": "Oslo"}'
CALL = '{"name": "weather", "arguments": {"city": "Oslo"}}'
FERRY = ("search", {"query": "ferry times"})
PAGE = ("kb.find-page", {"page_no": 1, "from": "a*b"})
COPIED_SCHEMA = '{"name": "weather", "parameters": {"type": "object", "properties": {"city": %s}}}'
QUOTED = [
    f'The log says "<tool_call>{CALL}</tool_call>" was sent.',
    f"> <tool_call>{CALL}</tool_call>\n\nThat line is a call.",
    f"The syntax:\n\n    <tool_call>{CALL}</tool_call>\n\nThat is all.",
]
TAGS_AS_DATA = [
    "Set it with `<parameter=append>`.",
    'print("</parameter>")',
    "a</parameter>b",
    'print("see <parameter=append>true")',
    "x = '<parameter=append>true</parameter>'",
    "So:\n```\n<parameter=append>\ntrue\n</parameter>\n```",
    "<parameter>\n<name>a</name>\n</parameter>\n<other/>",
    '["a\\n</parameter>\\n", "and <parameter=path>b"]',
]
QWEN = "<tool_call>\n<function=weather>\n<parameter=city>\n"
ROME_KEYED = (
    "<arg_key>city</arg_key><arg_value>Rome</arg_value><arg_key>days</arg_key><arg_value>2</arg_value>"
)
QWEN_END = "</function>\n</tool_call>"
KIMI = "<|tool_calls_section_begin|><|tool_call_begin|>%s<|tool_call_argument_begin|>%s<|tool_call_end|>"
TO = "<|channel|>commentary to=functions."
DSML = (
    '<｜DSML｜%sinvoke name="weather"><｜DSML｜%sparameter name="city" string="%s">Oslo</｜DSML｜%sparameter>'
)


def saved(text):
    return [("save", {"path": "a", "text": text})]


def qwen_save(text):
    head = "<function=save>\n<parameter=path>\na\n</parameter>\n<parameter=text>\n"
    return f"{head}{text}\n</parameter>\n</function>"


PITFALLS = {
    "chatglm3": [
        ("我来查。\nweather\n```python\ntool_call(city='Oslo')\n```", [OSLO]),
        ("weather\n ```python\ntool_call(city='Oslo')", [OSLO]),
        ("weather\n```python\nweather(city='Oslo')\n```", [OSLO]),
        ("Weather\n```python\ntool_call(**{'city': 'Oslo'})\n```", [OSLO]),
        ("get_time\n```python\ntool_call()\n```<|observation|>\n12:00<|assistant|>\nNoon.", [TIME]),
        ("save\n```python\ntool_call(path='a', text='''x\n'y'\n''')\n```", saved("x\n'y'\n")),
        ("interpreter\n```python\nimport os\n```", None),
        ("weather\n```python\ntool_call('Oslo')\n```", None),
        ("weather\n```python\ntool_call(city='Oslo') if x else 0\n```", None),
        ("weather\n```python\ntool_call(city=f'{x}')\n```", None),
        ("weather\n```python\nsearch(query='x')\n```", None),
        ("weather\n```python\n", None),
        ("\n晴。<|user|>谢谢", "晴。"),
        ("weather\nis what I can look up.", "weather\nis what I can look up."),
    ],
    "glm4": [("get_time\n{}", [TIME]), (f"weather\n```json\n{CITY}\n```", [OSLO]), ("search", "search")],
    "glm45": [
        ("<tool_call>weather<arg_key>city</arg_key><arg_value>Oslo</arg_value></tool_call>", [OSLO]),
        (
            "<tool_call> weather \n<arg_key> city </arg_key>\n<arg_value>Oslo</arg_value>\n</tool_call>",
            [OSLO],
        ),
        ("<tool_call>weather<arg_key>city</arg_key><arg_value>Oslo</tool_call>", [OSLO]),
        (f"<tool_call>weather\n{CITY}\n</tool_call>", [OSLO]),
        ("<tool_call>get_time\n</tool_call>", [TIME]),
        ("<tool_call> get_time </tool_call>", [TIME]),
        ("<tool_call>weather<arg_key>city</arg_key></tool_call>", None),
        (
            "<tool_call>weather<arg_key>city</arg_key><arg_value><arg_value> Oslo</arg_value></tool_call>",
            None,
        ),
        ("<tool_call>search<arg_key>query</arg_key><arg_value>a\n</tool_call>", None),
        ("<tool_call>search<arg_key>query</arg_key><arg_value>ferry</arg_value>times</tool_call>", None),
        (
            f"<tool_call>weather{ROME_KEYED}</tool_call>[weather(city='Rome', days=2)]",
            [ROME],
        ),
        (
            "<tool_call>search<arg_key>query</arg_key><arg_value>`a</arg_value>b<arg_value>`</arg_value></tool_call>",
            None,
        ),
        ("<tool_call>weather<arg_key>city</arg_key><arg_value>Oslo</arg_value>", None),
        (
            "<tool_call>weather<arg_key>city</arg_key><arg_value>Oslo</arg_value><arg_key>days</tool_call>",
            None,
        ),
    ],
    "hermes": [
        (f"Sure.\n{CALL}\n</tool_call>", [OSLO]),
        *((text, text) for text in QUOTED),
        (f"<tool_call>\n```json\n{CALL}\n```\n</tool_call>", [OSLO]),
        (f"<tool_call>{CALL}\n<tool_call>{CALL}", [OSLO, OSLO]),
        (f"<tool_call>{CALL}}}</tool_call>", [OSLO]),
        (f"<tool_call>{CALL}</tool_call>\n{CALL}\n</tool_call>", [OSLO]),
        (f"{CALL}\n<tool_call>{CALL}</tool_call>", [OSLO]),
        (f"<tool_call>{CALL}</tool_", [OSLO]),
        (f"<tool_call>{CALL}</tool_call>```xml\n<tool_call>get_time</tool_call>\n```", [OSLO]),
        (f'<tool_call>{{"type": "function", "function": {CALL}}}</tool_call>', [OSLO]),
        ("<tool_call>{'arguments': {'city': 'Oslo'}, 'name': 'weather'}</tool_call>", [OSLO]),
        ('<tool_call>{"name": "get_time"}</tool_call>', [TIME]),
        ('<tool_call>{"name": "get_time", "arguments": ""}</tool_call>', [TIME]),
        ('<tool_call>{"name": "search", "arguments": "ferry times"}</tool_call>', [FERRY]),
        ('<tool_call>weather(city="Oslo")</tool_call>', [OSLO]),
        (f"<tool_call>{CALL}</tool_call>\n<tool_response>4</tool_response>It is 4.", [OSLO]),
        (f'<think>"a</think>b" <tool_call>{CALL}</tool_call> no</think>Hi', "Hi"),
        (f"An open ``` fence.</think><tool_call>{CALL}</tool_call>", [OSLO]),
        ("So:\n```\n<think>a</think>\n```", "So:\n```\n<think>a</think>\n```"),
        (f"It looks like <tool_call>{CALL}</tool_call>.", f"It looks like <tool_call>{CALL}</tool_call>."),
        ("<tool_call>[]</tool_call>No tool fits.", "No tool fits."),
        (f"<tool_call>[{CALL}, ...]</tool_call>", None),
        ('<tool_call>{"name": "remove", "arguments": {"paths": ["a"]}, "dry_run": true}</tool_call>', None),
        ('<tool_call>{"name": "weather", "arguments": {"city": "Oslo"</tool_call>', None),
        ('<tool_call>{"name": "get_time", "name": "search", "arguments": {}}</tool_call>', None),
        ('<tool_call>{"name": "weather", "city": "Oslo"}</tool_call>', None),
        (f'<tool_call>{{"arguments": {CITY}}}</tool_call>', None),
        ('<tool_call>{"name": "weather", "arguments": ["Oslo"]}</tool_call>', None),
        (f'<tool_call>{{"name": "save", "arguments": {{"text": "<tool_call>{CALL}</tool_call>"}}}}', None),
        ("<tool_call>look it up</tool_call>", None),
        ("<tool_call></tool_call>", None),
        ("Wait.\n<tool_call>\n", None),
        ("Wait.\n<tool_ca", None),
        ("<think>Let me see, the", None),
    ],
    "qwen3_coder": [
        (f"{QWEN}Oslo\n{QWEN_END}", [OSLO]),
        (f"{QWEN}Oslo\n</param>\n{QWEN_END}", [OSLO]),
        (f"{QWEN}Oslo\n</city>\n{QWEN_END}", [OSLO]),
        (f"{QWEN}Oslo\n</parameter>\n</tool_call>", [OSLO]),
        (f"{QWEN}Oslo\n</parameter>\n<parameter=days>\nNone\n</parameter>\n{QWEN_END}", [OSLO]),
        (f"{QWEN}Rome\n</parameter\n<parameter=days>\n2\n</parameter>\n{QWEN_END}", [ROME]),
        (f"{QWEN}Rome\n</parameter/>\n<parameter=days>2</parameter>\n{QWEN_END}", [ROME]),
        (f"{QWEN}Oslo\n{QWEN_END}\n{QWEN}Oslo\n</parameter>\n{QWEN_END}", [OSLO, OSLO]),
        (f"{QWEN}Oslo\n</parameter>\n{QWEN_END}".replace("\n", "\r\n"), [OSLO]),
        (
            qwen_save("Use:\n<parameter=x>\n1\n</parameter>\nok"),
            saved("Use:\n<parameter=x>\n1\n</parameter>\nok"),
        ),
        (
            qwen_save(f"{QWEN}x\n</parameter>\n{QWEN_END}\nok"),
            saved(f"{QWEN}x\n</parameter>\n{QWEN_END}\nok"),
        ),
        (
            qwen_save("Write <function=NAME> and <parameter=KEY>."),
            saved("Write <function=NAME> and <parameter=KEY>."),
        ),
        (qwen_save("\n x\n"), saved("\n x\n")),
        (qwen_save(""), saved("")),
        *((qwen_save(text), saved(text)) for text in TAGS_AS_DATA),
        (qwen_save("Set it with <parameter=append> first."), None),
        (qwen_save("x\n</parameter>\n<parameter=append\ntrue"), None),
        (qwen_save("x\n</parameter>\ntrue"), None),
        (f"{QWEN}Oslo\n<parameter=when>\nnow\n</parameter>\n{QWEN_END}", None),
        (f"{QWEN}Oslo\n</parameter>\nand\n<parameter=days>\n2\n</parameter>\n{QWEN_END}", None),
        (f"{QWEN}Oslo\n</parameter>\n", None),
        ("<tool_call>\n<function=weat", None),
    ],
    "llama3": [
        ('{"type": "function", "name": "weather", "parameters": {"city": "Oslo"}}<|eot_id|>', [OSLO]),
        (f"<function=weather>{CITY}", [OSLO]),
        (f"Let me look.\n\n{CALL}", [OSLO]),
        (f"It would be:\n{CALL}", f"It would be:\n{CALL}"),
        ("<function=get_time></function>", [TIME]),
        ('<|python_tag|>search.call(query="ferry times")', [FERRY]),
        ("<|python_tag|>import math\nprint(math.pi)<|eom_id|>", None),
        ('<|python_tag|>print("x")<|eom_id|>', None),
        ('{"name": "weather", "population": 3}', '{"name": "weather", "population": 3}'),
    ],
    "pythonic": [
        ("[get_time()] * 3", None),
        ('[kb.find-page(from="a", page_no=-1_000)]', [("kb.find-page", {"from": "a", "page_no": -1000})]),
        ("[remove(paths=('a',), dry_run=true,)]", [("remove", {"paths": ["a"], "dry_run": True})]),
        (r"[save(path='a', text=r'\d\n')]", saved(r"\d\n")),
        ('<|python_start|>[weather(city="Oslo")]<|python_end|>', [OSLO]),
        ('<|tool_call_start|>[weather(city="Oslo")]<|tool_call_end|>Checking.', [OSLO]),
        ('weather(city="Oslo")', [OSLO]),
        ('weather(city="Oslo"), get_time(), weather(city="Rome", days=2)', [OSLO, TIME, ROME]),
        ("<|tool_call_start|>[get_time()]<|tool_call_end|>[get_time()]<|tool_call_end|>", [TIME]),
        ("<|tool_call_start|>[get_time(), get_time()]<|tool_call_end|>[get_time()]", [TIME, TIME]),
        ('我来查。\n[weather(city="Oslo")]', [OSLO]),
        ("[weather(city=Oslo)]", None),
        ('[search("ferry times")]', None),
        ('[weather(city="Oslo", days=1+1)]', None),
        ('[weather(city="Oslo", days=4 // 2\n)]', None),
        ('[weather(city="Oslo", days=1,250)]', None),
        ('[weather(city="Oslo") for _ in x]', None),
        ('[weather(city="Oslo"), ...]', None),
        ('[weather(city="Oslo"), weather(city="Ro', None),
        ('[weather(city="Oslo")', None),
        ("[book_flight()]", None),
        ("[f(x) for x in xs] maps f.", "[f(x) for x in xs] maps f."),
    ],
    "mistral": [
        (f"[TOOL_CALLS]weather{CITY}</s>", [OSLO]),
        (f"weather{CITY}", [OSLO]),
        (f'[TOOL_CALLS][{CALL}] I\'ll check ("soon").', [OSLO]),
        ("[TOOL_CALLS]get_time[ARGS]", [TIME]),
        ("[TOOL_CALLS]get_time", [TIME]),
        (f"[TOOL_CALLS]get_time[ARGS][TOOL_CALLS]weather[ARGS]{CITY}", [TIME, OSLO]),
        (f"[TOOL_CALLS]weather[ARGS]{CITY}{CITY}", None),
        ("[TOOL_CALLS]kb.find-page[ARGS]", None),
        (f"[TOOL_CALLS][{CALL}, ", None),
        ("[TOOL_CALLS]", None),
    ],
    "deepseek_v3": [
        (f"<｜tool▁call▁begin｜>function<｜tool▁sep｜>weather\n```json\n{CITY}\n```", [OSLO]),
        ("<｜tool▁call▁begin｜>function<｜tool▁sep｜>get_time\n```json\n\n```<｜tool▁call▁end｜>", [TIME]),
    ],
    "deepseek_v31": [("<｜tool▁call▁begin｜>get_time<｜tool▁sep｜><｜tool▁call▁end｜>", [TIME])],
    "deepseek_v32": [
        ('<｜DSML｜invoke name="get_time"/>', [TIME]),
        (DSML % ("", "", "true", "") + "</｜DSML｜invoke>", [OSLO]),
        ("<｜DSML｜tool_calls>" + DSML % ("", "", "false", "") + "</｜DSML｜tool_calls>", [OSLO]),
        ("<｜DSML｜ calls>" + DSML % (" ", " ", "true", " ") + "</｜DSML｜ invoke></｜DSML｜ calls>", [OSLO]),
    ],
    "kimi_k2": [
        (KIMI % (" weather:0 ", CITY), [OSLO]),
        (KIMI % ("functions.weather", CITY), [OSLO]),
        (KIMI % ("functions_kb_find_page_12", "{}"), [("kb.find-page", {})]),
        (KIMI % ("functions.get_time:0", ""), [TIME]),
        (KIMI % ("call00003", CITY), None),
        (KIMI.replace("><", "> ok <", 1) % ("functions.weather:0", CITY), [OSLO]),
    ],
    "harmony": [
        (f"{TO}weather<|channel|>commentary <|constrain|>json<|message|>{CITY}<|call|>", [OSLO]),
        (f"<|start|>assistant to=functions.weather<|channel|>commentary json<|message|>{CITY}", [OSLO]),
        (f"<|channel|>analysis to=functions.weather code<|message|>{CITY}<|call|>", [OSLO]),
        (f"<|channel|>commentary<|channel|>commentary to=functions.weather<|message|>{CITY}", [OSLO]),
        (f"<|channel|>commentary<|constrain|>json to=functions.weather<|message|>{CITY}", [OSLO]),
        (f"{TO}get_time<|message|><|call|><|start|>functions.get_time to=assistant<|message|>1", [TIME]),
        ('<|channel|>analysis to=browser.search<|message|>{"query": "x"}<|call|>', None),
        ("<|channel|>analysis to=python code<|message|>print(1)<|call|>", None),
        (f"{TO}weat", None),
        (f"<|channel|>final<|message|>{CALL}<|return|>", CALL),
    ],
    "minimax": [
        (
            '<invoke name="weather">\n<parameter name="city">Rome\n'
            '<parameter name="days">2</parameter></invoke>',
            [ROME],
        ),
        (
            '<invoke name="search"><parameter name="query">nil</parameter></invoke>',
            [("search", {"query": "nil"})],
        ),
    ],
    "granite": [(f"[{CALL}]", [OSLO]), ("<think>Hm.</think><response>Hello.</response>", "Hello.")],
    "phi4": [(f"<|tool_call|>{CALL}<|/tool_call|><|end|>", [OSLO]), (f"functools[{CALL}] Done.", [OSLO])],
    "gemma": [
        ('```tool_code\nprint(default_api.weather(city="Oslo"))\n```', [OSLO]),
        ('```tool_code\nweather(city="Oslo")\nget_time()\n```\n```tool_output\n4\n```', [OSLO, TIME]),
        ("<|tool_call>call:remove{paths:[{a b:1}]}", [("remove", {"paths": [{"a b": 1}]})]),
        ('Wait<|tool_call>:weather{city:<|"|>Oslo<|"|>}<tool_call|>', [OSLO]),
        ('<|tool_call>call:google:maps:weather{city:<|"|>Oslo<|"|>}<tool_call|>', [OSLO]),
        ('<|tool_call>call:weather(city="Oslo")<tool_call|>', [OSLO]),
        ('<|tool_call>call:search{query:<|"|>007<|"|>}<tool_call|>', [("search", {"query": "007"})]),
        ("<start_function_call>call:get_time{}<end_function_call><start_function_response>x", [TIME]),
        ('```tool_code\nweather(city="Oslo")\nimport os\n```', None),
        ("<|channel>thought\nHm.<channel|>Hello.<turn|>", "Hello."),
    ],
    "react": [
        (f"Thought: look. Action: weather Action Input: {CITY}", [OSLO]),
        (f"**Thought:** look\n**Action:** `weather`\n**Action Input:** `{CITY}`", [OSLO]),
        (f"Action：weather\nAction Input：{CITY}\nAction: get_time\nAction Input: {{}}", [OSLO]),
        ('Action: search\nAction Input: "ferry times"\nObservation: 9:00', [FERRY]),
        ("Action: search\nAction Input: ```\nferry times\n```", [FERRY]),
        ("Action: search\nAction Input: ferry times\nThought: wait\nFinal Answer: 9", [FERRY]),
        ('Action: search\nAction Input: "a b" c', [("search", {"query": '"a b" c'})]),
        ("Action: get_time\nAction Input: None", [TIME]),
        ("Action: get_time\nAction Input:\nObservation:", [TIME]),
        ("Action: get_time", [TIME]),
        (f"Action: weather\nAction Input: {CITY} No.</think>Final Answer: Hi", "Hi"),
        ('Action: weather(city="Oslo")', [OSLO]),
        ("Action: weather\nAction Input: Oslo, 3 days", None),
        ('Action: search\nAction Input: query="ferry times"', [FERRY]),
        ("Action: search\nAction Input: query: x", None),
        ("Action: Look It Up\nAction Input: x", None),
        ("Action: search\nAction Input:", None),
        (" I know it now.\nFinal Answer: 4\nAction: none needed", "4\nAction: none needed"),
        ("Thought: no tool\nAction: None\nFinal Answer: Hi", "Hi"),
        ("Action: Final Answer\nAction Input: Hi", "Hi"),
        ("Thought: I cannot help with that.", "I cannot help with that."),
    ],
    "structured_chat": [
        ('Action:\n```json\n{{"action": "get_time", "action_input": {{}}}}\n```', None),
        (f'Thought: look\nAction:\n{{"action": "weather", "action_input": {CITY}}}\nObservation: 4', [OSLO]),
        (f'{{"action": "weather", "action_input": {CITY}}}', [OSLO]),
        ('I will search.\n```json\n{"action": "search", "action_input": "ferry times"}\n```', [FERRY]),
        ('Thought: done\nAction:\n```\n{"action": "Final Answer", "action_input": "Hi"}\n```', "Hi"),
        ('{"action": "Final Answer", "action_input": "Hi"}', "Hi"),
        ('Action:\n```\n{"action": "Final Answer", "action_input": "H', None),
        ('Sure.\n```json\n{"action": "book_flight", "action_input": {"to": "Riga"}}\n```', None),
        ('It sends:\n```json\n{"action": "opened"}\n```', 'It sends:\n```json\n{"action": "opened"}\n```'),
    ],
    "loose": [
        ('```python\nimport x\n\nr = weather(city="Oslo")  # go\nprint(r)\n```', [OSLO]),
        ('```python\ndef weather(city="Rome"):\n    pass\n\nprint(weather(city="Oslo"))\n```', [OSLO]),
        ('```python\nweather(city="Oslo")\nprint("done")\n```', [OSLO]),
        ('```\na = weather(city="Oslo")\nb = api.weather(city="Rome", days=2)\n```', [OSLO, ROME]),
        ('[weather(city="Oslo")]\n\n* `weather(city, days)`: the forecast', [OSLO]),
        ('[{weather(city="Oslo")}]', [OSLO]),
        ('{"result": [weather(city="Oslo")]}', [OSLO]),
        ('{"name": "weather", "params": [{"name": "city", "value": "Oslo"}]}', [OSLO]),
        ('1. weather(city="Oslo")\n2. weather(city="Rome", days=2)', [OSLO, ROME]),
        ('For Oslo: [weather(city="Oslo")]\nFor Rome: [weather(city="Rome", days=2)]', [OSLO, ROME]),
        ('[weather(city="Oslo")], [weather(city="Rome", days=2)]', [OSLO, ROME]),
        ('[\n weather(city="Oslo")\n weather(city="Rome", days=2)\n]', [OSLO, ROME]),
        ("[get_time(), get_time()]", [TIME, TIME]),
        ('The function weather(city, days) fits.\n\n`weather(city="Oslo")`', [OSLO]),
        ('The function is not called directly, so:\n[weather(city="Oslo")]', [OSLO]),
        ('Here is an example of the call:\n```\nweather(city="Oslo")\n```', [OSLO]),
        ('For example: weather(city="Oslo")', [OSLO]),
        ('[weather(city="Oslo")]\n\nAlternatively:\n[weather(city="Rome")]', [OSLO]),
        ('[weather(city="Oslo")]\nUser: and Rome?\n[weather(city="Rome")]', [OSLO]),
        ('Call: weather(city="Oslo")<bot_end>\nThought: weather(city="x")', [OSLO]),
        ('<<function>>functions.weather(city: "Oslo")', [OSLO]),
        ('["weather(city="Oslo")"]', [OSLO]),
        ("['weather'(city='Oslo')]", [OSLO]),
        (f"weather(params={CITY})", [OSLO]),
        (f'["weather", {CITY}]', [OSLO]),
        (f"[weather, {CITY}]", [OSLO]),
        ('[weather, city="Oslo"]', [OSLO]),
        (f"[func_name=weather, params={CITY}]", [OSLO]),
        (f"**Function:** `weather`\n**Parameters:**\n```json\n{CITY}\n```", [OSLO]),
        (f'{{"function": "weather", "parameters": {CITY}}}', [OSLO]),
        (f'{{"function": {{"name": "weather"}}, "parameters": {CITY}}}', [OSLO]),
        (f'{{"weather": {{"parameters": {CITY}}}}}', [OSLO]),
        ('{"name": "weather", "city": "Oslo"}', [OSLO]),
        ('{"function_call": "weather(city=\'Oslo\')"}', [OSLO]),
        (
            f'{{"why": "x", "tool_uses": [{{"recipient_name": "weather", "parameters": {CITY}}}]}}',
            [OSLO],
        ),
        (f'Action: ```json\n[{{"tool_name": "weather", "parameters": {CITY}}}]\n```', [OSLO]),
        (f"""<functioncall> {{"name": "weather", "arguments": '{CITY}'}} <|endoftext|>""", [OSLO]),
        ('{"name": "kb.find-page", "arguments": {"page\\_no": 1}}', [("kb.find-page", {"page_no": 1})]),
        (
            "<function_calls><invoke>\n<tool_name>weather</tool_name>\n<parameters>\n<city>Rome</city>\n"
            "<days>2</days>\n</parameters>\n</invoke></function_calls>",
            [ROME],
        ),
        (
            "<invoke><tool_name>search</tool_name><parameters>"
            "<query>a <b>c</b> d</query></parameters></invoke>",
            [("search", {"query": "a <b>c</b> d"})],
        ),
        ('[weather](city="Oslo")', [OSLO]),
        ('[weather[city="Oslo"]]', [OSLO]),
        ('[name="weather", city="Oslo"]', [OSLO]),
        ('[func1(name="weather", city="Oslo")]', [OSLO]),
        ('\\[weather(city="Oslo")\\]', [OSLO]),
        ('[weather(city="Oslo"))]', [OSLO]),
        ('[weather({city="Oslo"})]', [OSLO]),
        ('[{"call": "weather(city=\'Oslo\')"}]', [OSLO]),
        (f'["weather", {CITY}, "get_time", {{}}]', [OSLO, TIME]),
        (f'{{"weather": [{CITY}, {{"city": "Rome", "days": 2}}]}}', [OSLO, ROME]),
        ('{"name": "weather", "parameters": "days=2, city=\'Rome\'"}', [ROME]),
        (f"Use the `weather` function with these parameters:\n```json\n{CITY}\n```", [OSLO]),
        (COPIED_SCHEMA % '"Oslo"', [OSLO]),
        (COPIED_SCHEMA % '{"type": "string", "value": "Oslo"}', [OSLO]),
        ('[get\\_time(), kb.find-page(page\\_no=1, from="a\\*b")]', [TIME, PAGE]),
        ('[weather(city="Oslo")] and [weather(city="Rome", days=2)]', [OSLO, ROME]),
        ('[weather(city="Oslo")]assistant\n\n[get_time()]', [OSLO]),
        ('[weather(city="Oslo")] Note: days is not required.', [OSLO]),
        ('[weather(city="Oslo")]\n\nThe other functions are not relevant.', [OSLO]),
        ('`get_time` is not relevant.\n[weather(city="Oslo")]', [OSLO]),
        ('The days are not given, so the call is: [weather(city="Oslo")]', [OSLO]),
        ('The question lacks the days. With the default:\n[weather(city="Oslo")]', [OSLO]),
        (COPIED_SCHEMA % '{"type": "string"}', None),
        ('[book(name="weather", city="Oslo")]', None),
        ('[weather(city="Oslo"), days=2)]', None),
        ('[weather(city="<city>")]', None),
        ('[weather(city="YOUR_CITY")]', None),
        ('```python\nbook_flight(to="Riga")\n```', None),
        ('```python\ncity = "Oslo"\nweather(city=city)\n```', None),
        ('```python\nr = weather("Oslo")\n```', None),
        ('Sure:\n[book_flight(to="Riga")]', None),
        ('Sure: [weather(city="Os', None),
        ('```json\n[{"name": "weather", "arguments": {"city": "Os', None),
    ],
}
SHOWN_IN_LOOSE = [
    'If you meant a city, I could call weather(city="Oslo").',
    'A call such as `weather(city="Oslo")` needs a city.',
    'weather(city="Oslo") would work, but you named no city.',
    'None of the functions can do that. The nearest is:\n```\nweather(city="Oslo")\n```',
    'I called weather(city="Oslo") and it returned 4.',
    'Try search(query=weather(city="Oslo")) yourself.',
    'Like so:\n```python\nprint(sep="")\n```',
    "f(x=2) equals 4.",
    'This tool cannot book ships. It is used like this:\n[weather(city="Oslo")]',
    'The question lacks a city. For example:\n[weather(city="Oslo")]',
    '[weather(city="Oslo")]\n\nHowever, this function is not suitable for tides.',
    "The only tool is get_time(), which is unrelated.",
    '```json\n{"name": "Ada", "tags": ["weather"]}\n```',
    '{"note": "see weather(city=\'Oslo\') for more"}',
]


@pytest.mark.parametrize(
    ("dialect", "text", "expected"),
    [(dialect, *row) for dialect, rows in PITFALLS.items() for row in rows]
    + [("loose", text, text) for text in SHOWN_IN_LOOSE],
)
def test_a_pitfall_is_avoided(dialect, text, expected):
    reading = parser_for(dialect).parse(text)
    assert pairs(reading.calls) == pairs(expected if isinstance(expected, list) else [])
    assert reading.ok == (expected is not None)
    assert not isinstance(expected, str) or reading.text == expected
    is_taken_back = text.count("</think>") > text.count("<think>")  # Which a stream cannot foresee.
    assert is_taken_back or streamed(parser_for(dialect), text)[0] == reading.calls


@pytest.mark.parametrize(
    "arguments", ['ry":"B2"}', 'times"}', 'Here:\n```json\n{"query":"a"}\n```', '```json\n{"query":"a"}']
)
def test_a_piece_of_an_object_is_no_bare_string(arguments):
    assert parser_for("hermes").check("search", arguments).code == "invalid_argument"


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_call_that_leaves_out_every_argument_may_be_followed_by_another(dialect):
    tool = {"name": "browse", "parameters": {"type": "object", "properties": {"page": {"type": "integer"}}}}
    text = DIALECTS[dialect].show_calls([ToolCall("abcdefghi", "browse", each) for each in ({}, {"page": 2})])
    reading = ToolCallParser([tool], dialect).parse(text)
    assert (reading.problems, reading.calls[0].arguments) == ((), {})


@pytest.mark.parametrize("city", ["Oslo", "Oslo > Rome"])
def test_the_next_call_is_not_taken_for_an_argument_that_was_left_out(city):
    text = f"<invoke><tool_name>weather</tool_name><parameters><city>{city}</city></parameters></invoke>\n"
    reading = parser_for("loose").parse(text * 2)
    assert (pairs(reading.calls), reading.ok) == (pairs([("weather", {"city": city})] * 2), True)
    assert streamed(parser_for("loose"), text * 2)[0] == reading.calls
