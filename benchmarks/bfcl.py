"""BFCL's rule for a right answer, as its data set describes it."""

import re


def is_right(calls, answers):
    """Whether the calls match the expected ones one to one, in any order."""
    if not calls or not answers:
        return len(calls) == len(answers)
    return any(
        _matches(calls[0], answer) and is_right(calls[1:], answers[:index] + answers[index + 1 :])
        for index, answer in enumerate(answers)
    )


def _matches(call, answer):
    return call.name in answer and _fits_object(call.arguments, answer[call.name])


def _fits_object(given, accepted):
    """`accepted` lists the values for each key. An empty string among them lets the key be left out."""
    return given.keys() <= accepted.keys() and all(
        any(_fits(given[key], value) for value in values) if key in given else "" in values or None in values
        for key, values in ((key, v if isinstance(v, list) else [v]) for key, v in accepted.items())
    )


def _fits(given, accepted):
    if isinstance(given, str) and isinstance(accepted, str):
        return _plain(given) == _plain(accepted)
    if isinstance(given, dict) and isinstance(accepted, dict):
        return _fits_object(given, accepted)
    if isinstance(given, list) and isinstance(accepted, list):
        return len(given) == len(accepted) and all(map(_fits, given, accepted))
    if accepted == "":
        return given == []
    return given == accepted and isinstance(given, bool) == isinstance(accepted, bool)


def _plain(text):
    return re.sub(r"[ ,./\-_*^]", "", text).lower().replace("'", '"')
