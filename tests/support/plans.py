"""Hypothesis strategies for plans, sound and unsound."""

from hypothesis import strategies as st

from turnplan import TurnPlan

_SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8)
JSON = st.recursive(
    _SCALARS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=5,
)
_PLAIN = ("skip_question", "explain", "wait", "repeat", "handoff", "resume_flow", "cancel_flow")


def _one_of(names):
    return st.sampled_from([*names, *names, "unheard_of"])


def commands(flows, slots, values):
    flow = _one_of(flows)
    return st.one_of(
        st.builds(dict, command=st.sampled_from(["start_flow", "resume_flow", "cancel_flow"]), flow=flow),
        st.builds(
            dict, command=st.just("set_slots"), slots=st.dictionaries(_one_of(slots), values, max_size=2)
        ),
        st.builds(dict, command=st.just("confirm"), answer=st.booleans()),
        st.builds(dict, command=st.just("choose_flow"), flows=st.lists(flow, max_size=4)),
        st.builds(dict, command=st.sampled_from(_PLAIN)),
    )


def plans(bot=None, values=()):
    """Any plan, mostly in the names of this bot and with these slot values."""
    flows = list(bot.flows) if bot else []
    slots = [name for flow in flows for name in bot.flows[flow].slots]
    value = st.sampled_from(values) | JSON if values else JSON
    task = st.builds(dict, commands=st.lists(commands(flows, slots, value), max_size=3))
    knowledge = st.builds(dict, intents=st.lists(_one_of(list(bot.knowledge) if bot else []), max_size=2))
    mixed = st.fixed_dictionaries(
        {}, optional={"task": task, "knowledge": knowledge, "chitchat": st.just({})}
    )
    return (st.builds(dict, task=task) | mixed).map(TurnPlan.from_dict)
