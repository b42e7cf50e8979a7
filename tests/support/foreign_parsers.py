"""Parsers that share no code with the gate. Each is right, until a test plants a fault in it."""

import ast
import json
import re


class Hermes:
    marker = re.compile(r"<think>.*?(?:</think>|\Z)|(<tool_call>)\s*", re.S)

    def __call__(self, text, tools):
        text, calls, at = self.prepare(text), [], 0
        while found := self.marker.search(text, at):
            at = found.end()
            if found[1]:
                call, at = self.read(text, at)
                if isinstance(call, dict) and {"name", "arguments"} <= call.keys():
                    calls.append((call["name"], call["arguments"]))
        return calls

    def prepare(self, text):
        return text

    def read(self, text, at):
        try:
            return json.JSONDecoder().raw_decode(text, at)
        except ValueError:
            return None, len(text)


class Qwen3Coder:
    marker = re.compile(r"<think>.*?(?:</think>|\Z)|<function=([^>]+)>\n", re.S)
    parameter = re.compile(r"<parameter=([^>]+)>\n(.*?)\n</parameter>\n", re.S)

    def __call__(self, text, tools):
        schemas = {tool["name"]: tool["parameters"]["properties"] for tool in tools}
        calls, at = [], 0
        while found := self.marker.search(text, at):
            name, at, arguments = found[1], found.end(), {}
            while name and (parameter := self.parameter.match(text, at)):
                key, at = parameter[1], parameter.end()
                arguments[key] = self.value(parameter[2], schemas.get(name, {}).get(key, {}))
            if name and self.is_closed(text, at):
                calls.append((name, arguments))
        return calls

    def is_closed(self, text, at):
        return text.startswith("</function>", at)

    def value(self, raw, schema):
        try:
            return raw if schema.get("type") == "string" else json.loads(raw)
        except ValueError:
            return raw


def pythonic(text, tools):
    try:
        calls = ast.parse(text.strip(), mode="eval").body.elts
        return [(call.func.id, {k.arg: ast.literal_eval(k.value) for k in call.keywords}) for call in calls]
    except (SyntaxError, ValueError, AttributeError):
        return []


def mistral(text, tools):
    marker = re.compile(r"\[THINK\].*?(?:\[/THINK\]|\Z)|\[TOOL_CALLS\]([\w.-]+)\[CALL_ID\]\w+\[ARGS\]", re.S)
    calls, at = [], 0
    while found := marker.search(text, at):
        at = found.end()
        if found[1]:
            arguments, at = Hermes().read(text, at)
            calls += [] if arguments is None else [(found[1], arguments)]
    return calls
