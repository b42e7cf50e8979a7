"""Times of day as people write them: 15:30, 3pm, half past two, 下午三点半, 晚上."""

import re
from datetime import time, timedelta
from functools import cache

from ...language.text import END, START
from .base import MOST_MENTIONS, Mention, longest_first
from .numbers import BELOW_100, whole_number

# The hour that stands for each part of the day. The customer sees it before anything is booked.
_PERIODS = {
    "凌晨": 5,
    "早上|早晨|清晨|上午|(?<=[今明])早|morning": 9,
    "中午|正午|noon|midday|lunchtime": 12,
    "下午|午后|afternoon": 15,
    "傍晚": 18,
    "晚上|夜里|夜间|(?<=[今明昨])晚|evening|(?<=to)night|at night": 19,
    "半夜|午夜|midnight": 0,
}
_PERIOD = re.compile(f"(?:(?<![a-z])(?<!good )|(?<=to))(?:in the )?(?P<period>{'|'.join(_PERIODS)})(?![a-z])")
_FRACTIONS = {"半": 30, "一刻": 15, "三刻": 45, "half": 30, "quarter": 15}
_N = r"(?:\d{1,2}|[零一二两三四五六七八九十]{1,3})"
_HOUR = rf"(?P<hour>\d{{1,2}}(?!\d)|{BELOW_100})"
_HALF_DAY = rf" ?(?P<half>[ap])\.?m{END}\.?"
_NOT_A_COUNT = (
    r"(?![:./-]?\d)(?! ?(?:[a-z]+ )?(?:people|guests|persons|dollars|street|st|road|rd|avenue|ave)\b)"
)


@cache
def _forms() -> list[re.Pattern[str]]:
    forms = (
        rf"(?<![\d:])(?P<hour>\d\d?):(?P<minute>\d\d)(?::\d\d)?(?!\d)(?:{_HALF_DAY})?",
        rf"{START}{_HOUR}(?:[. ](?P<minute>\d\d|{BELOW_100}))?{_HALF_DAY}",
        rf"{START}{_HOUR} ?o'? ?clock(?:{_HALF_DAY})?",
        rf"{START}(?:a )?(?P<minute>half|quarter|\d\d?|{BELOW_100})(?: minutes)? "
        rf"(?:past|after|(?<=quarter )(?P<to>to)|(?<=minutes )(?P<before>to)) {_HOUR}(?:{_HALF_DAY})?",
        rf"(?:(?<={START}at )|(?<=around )|(?<=morning )|(?<=afternoon )|(?<=evening )|(?<=tonight ))"
        rf"{_HOUR}(?: (?P<minute>{BELOW_100}))?{END}{_NOT_A_COUNT}",
        rf"{START}{_HOUR}(?: (?P<minute>{BELOW_100}))?"
        r"(?= (?:in the (?:morning|afternoon|evening)|at night|tonight))",
        rf"(?!(?<=[快慢早晚好多少大小有差])(?<![今明]晚)一点)(?<![周期拜\d])(?P<hour>{_N})\s*[点點时]"
        r"(?![点儿])"
        rf"(?:钟|整|(?P<minute>半|[一三]刻|{_N}(?![\d十个位人件]))分?)?",
    )
    return [re.compile(form) for form in forms]


def find_times(folded: str) -> list[Mention]:
    """The times in a folded text. One that does not exist, such as 25:00, is found with the value None."""
    periods = [Mention(*match.span(), _hour_of(match)) for match in _PERIOD.finditer(folded)]
    periods = periods[:MOST_MENTIONS]
    found = [Mention(each.start, each.end, time(each.value)) for each in periods]
    for form in _forms():
        for match in form.finditer(folded):
            start, end = match.span()
            period = min(periods, key=lambda each: abs(each.start - start), default=None)
            found.append(Mention(start, end, _time(match.groupdict(), period.value if period else None)))
    exact = longest_first(found[len(periods) :])
    return [_with_period(each, periods) for each in exact] or found


def _hour_of(match: re.Match[str]) -> int:
    at = match.start("period")
    return next(hour for words, hour in _PERIODS.items() if re.compile(words).match(match.string, at))


def _with_period(mention: Mention, periods: list[Mention]) -> Mention:
    """Widen "3点" to "下午3点"."""
    near = [each for each in periods if each.start <= mention.end + 1 and mention.start <= each.end + 4]
    spans = [mention, *near]
    return Mention(min(each.start for each in spans), max(each.end for each in spans), mention.value)


def _time(parts: dict[str, str | None], period: int | None) -> time | None:
    written, minutes = parts["hour"] or "", parts.get("minute") or "0"
    hour, minute = whole_number(written), _FRACTIONS.get(minutes) or whole_number(minutes)
    if hour > 24 or minute > 59:
        return None
    if hour <= 12 and not written.startswith(("0", "零")):
        hour = _on_24_hours(hour, parts.get("half"), period)
    if parts.get("to") or parts.get("before"):
        hour, minute = hour - 1, 60 - minute
    return time(hour % 24, minute % 60)


def _on_24_hours(hour: int, half: str | None, period: int | None) -> int:
    if half:
        return hour % 12 + (12 if half == "p" else 0)
    if period is None or period == 12:
        return hour + 12 if hour <= 6 else hour  # Nobody books "at three" for the night.
    if period == 0 or period > 18:
        return hour % 12 if hour == 12 or hour < 4 else hour + 12
    return hour % 12 + 12 if period > 12 else hour % 12 if period < 9 else hour


_DELAY = re.compile(
    rf"{START}in (?P<count>\d{{1,3}}|half an|an|{BELOW_100}) (?P<unit>hour|min)(?:ute)?s?{END}"
    rf"|(?P<zh_count>{_N}|半)个?(?P<and_half>半)?(?P<zh_unit>小时|钟头|分钟)[以之]?后"
)


def find_delays(folded: str) -> list[Mention]:
    """Moments counted from now, such as "in two hours", each as a `timedelta`."""
    found: list[Mention] = []
    for match in _DELAY.finditer(folded):
        written = match["count"] or match["zh_count"]
        count = {"half an": 0.5, "半": 0.5, "an": 1}.get(written) or whole_number(written)
        minutes = 1 if (match["unit"] or match["zh_unit"]) in ("min", "分钟") else 60
        delay = timedelta(minutes=(count + (0.5 if match["and_half"] else 0)) * minutes)
        found.append(Mention(match.start(), match.end(), delay))
    return found
