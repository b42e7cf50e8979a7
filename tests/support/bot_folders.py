"""Bots written to a folder, for the tests of loading, checking and the commands."""

from textwrap import dedent

ACTIONS = """
    from turnplan import Refused, tool

    PAID = []

    def look_up(item: str):
        return {"price": 5}

    @tool(writes=True)
    def pay(item: str):
        PAID.append(item)
        return len(PAID)
"""

BUYING = """
    flows:
      buy:
        examples: [I want to buy something, buy]
        slots:
          item: {choices: [tea, coffee]}
        steps:
          - collect: item
            ask: Which drink?
          - action: look_up
            into: found
          - confirm: "Pay {{ found.price }} for {{ item }}?"
          - action: pay
            into: receipt
          - say: "Receipt {{ receipt }}."
"""


def write_bot(folder, bot=BUYING, actions=ACTIONS, files=None):
    """Each text is dedented, and its line 1 is the first that is not blank."""
    for name, text in {"bot.yaml": bot, "actions.py": actions, **(files or {})}.items():
        if text is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(dedent(text).lstrip("\n"), encoding="utf-8")
    return folder


def marked_lines(text):
    """The numbers of the lines that end in `# here`."""
    return [number for number, line in enumerate(text.lstrip("\n").split("\n"), 1) if line.endswith("# here")]
