"""Numbers, dates and the names of things, in English."""

_SMALL = (
    *("zero", "one", "two", "three", "four", "five", "six"),
    *("seven", "eight", "nine", "ten", "eleven", "twelve", "thirteen"),
    *("fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_ROUND = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_TENS = {word: 10 * n for n, word in enumerate(_ROUND, 2)}
_PLACES = (
    *("first", "second", "third", "fourth", "fifth", "sixth", "seventh"),
    *("eighth", "ninth", "tenth", "eleventh", "twelfth", "thirteenth", "fourteenth"),
    *("fifteenth", "sixteenth", "seventeenth", "eighteenth", "nineteenth", "twentieth"),
)

NUMBERS = {
    **{word: value for value, word in enumerate(_SMALL)},
    **_TENS,
    **{f"{tens} {_SMALL[unit]}": value + unit for tens, value in _TENS.items() for unit in range(1, 10)},
    "nought": 0,
    "a single": 1,
    "a couple": 2,
}
SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "k": 10**3, "million": 10**6, "billion": 10**9}
ORDINALS = {
    **{word: value for value, word in enumerate(_PLACES, 1)},
    **{f"twenty {word}": value for value, word in enumerate(_PLACES[:9], 21)},
    "thirtieth": 30,
    "thirty first": 31,
    **{
        f"{n}{'th' if n // 10 == 1 else {1: 'st', 2: 'nd', 3: 'rd'}.get(n % 10, 'th')}": n
        for n in range(1, 32)
    },
}
FRACTIONS = {
    word + ending: value
    for value, word in [(4, "quarter"), *enumerate(_PLACES[2:10], 3)]
    for ending in ("", "s")
}

MONTHS = (
    *("January|jan", "February|feb", "March|mar", "April|apr", "May", "June|jun", "July|jul", "August|aug"),
    *("September|sept?", "October|oct", "November|nov", "December|dec"),
)
WEEKDAYS = (
    *("Monday|mon", "Tuesday|tues?", "Wednesday|wed", "Thursday|thurs?|thu", "Friday|fri"),
    *("Saturday|sat", "Sunday|sun"),
)
TIME_UNITS = {
    "minute": "minutes?|mins?",
    "hour": "hours?|hrs?",
    **{unit: f"{unit}s?" for unit in ("day", "week", "month", "year")},
}

_SHIFTS = {"(?:the )?last": -1, "this": 0, "(?:the )?next": 1}
_YEAR = "(?:,? <year>)?"
_HOUR = "<hour>(?: ?o'? ?clock)?(?![:./]?\\d)"
# In "for 4 7 pm" and "10 March 11 am", the second number is the hour. 7.5 may be half past.
_AN_HOUR = "(?:1[0-2]|ten|eleven|twelve) ?[ap]\\.? ?m\\b"
_DIGIT = f"(?:\\d(?!\\d)|(?:{'|'.join(_SMALL[:10])})\\b)"
_CLOCK = f"<hour>(?:(?:(?:\\.| (?!{_AN_HOUR}))(?!{_DIGIT})| oh )<minute>)?(?![:./-]?\\d)"
_MINUTES = "(?: minutes| mins)"
MOMENTS: dict[str, dict[str, int | str]] = {
    "today": {"days": 0},
    "tomorr?ow|tommorr?ow|tmrw?": {"days": 1},
    "yesterday": {"days": -1},
    "tonight|this evening": {"days": 0, "period": "evening"},
    "last night": {"days": -1, "period": "evening"},
    **{f"this {period}": {"days": 0, "period": period} for period in ("morning", "afternoon")},
    **{
        f"{word} {unit}": {f"{unit}s": n} for word, n in _SHIFTS.items() for unit in ("week", "month", "year")
    },
    **{f"(?:the )?{unit} after next": {f"{unit}s": 2} for unit in ("week", "month", "year")},
    "(?:the )?week before last": {"weeks": -2},
    "<weekday>": {},
    "this <weekday>": {"is_nearest": True},
    "next <weekday>": {"weeks": 1},
    "(?:the )?<weekday> after next": {"weeks": 2},
    "(?:this |the )?coming <weekday>": {"direction": 1},
    "last <weekday>": {"direction": -1},
    "(?:the )?<nth> <weekday> (?:of|in)": {},
    "(?:the )?last <weekday> (?:of|in(?! the))": {"nth": -1},
    "(?:the )?last day of": {"day": -1},
    f"<month>\\.? ?(?:the )?<day>(?!:| ?[ap]\\.?m\\b){_YEAR}": {},
    "(?<!:)(?:the )?<day>\\.? ?(?:of )?<month>(?:\\.?,? <year>)?": {},
    f"(?:(?<=of )|(?<=in ))<month>{_YEAR}": {},
    "(?:the |(?=\\d))<ordinal>(?! (?:one|[a-z]+day)\\b)": {},
    "in <span>(?:'?s? time)?": {"from_now": 1},
    "<span> from now": {"from_now": 1},  # "An hour later" may count from a time that was said before.
    "<span> ago": {"from_now": -1},
    "<span> (?:from|after)": {"from_day": 1},
    "<span> before": {"from_day": -1},
    "(?:the )?day after": {"span": "day", "from_day": 1},
    "(?:the )?day before": {"span": "day", "from_day": -1},
    f"{_CLOCK}(?= ?[ap]\\.? ?m\\b| in the | at night| noon| midnight)": {},
    f"(?<=\\bat ){_CLOCK}": {},
    "(?<![\\d:.])(?P<hour>1?\\d)(?P<minute>\\d\\d)(?= ?[ap]m\\b)": {},
    "<hour> ?o'? ?clock": {},
    f"<minute>{_MINUTES}? (?:past|after) {_HOUR}": {},
    f"half past {_HOUR}": {"minute": 30},
    f"(?:a )?quarter (?:past|after) {_HOUR}": {"minute": 15},
    f"(?:a )?quarter to {_HOUR}": {"to": 15},
    # In digits and with no "minutes", "10 to 5" is more often a range.
    f"(?<!from )(?=five|ten|twenty|[\\w-]+{_MINUTES})<to>{_MINUTES}? to {_HOUR}": {},
    f"(?<!in ){_CLOCK}": {"is_bare": True},
    "a\\.? ?m\\.?": {"half": "am"},
    "p\\.? ?m\\.?": {"half": "pm"},
    **{
        f"(?<!good )(?:in the )?{period}": {"period": period}
        for period in ("morning", "afternoon", "evening")
    },
    "(?<!one )(?<!1 )(?<!good )(?<!a )(?:in the )?night": {"period": "evening"},
    "noon|mid[ -]?day|lunchtime": {"period": "noon"},
    "midnight": {"period": "midnight"},
    "around|about": {},
}

CURRENCIES = {"$": "dollars?|bucks", "€": "euros?", "£": "pounds?|quid", "¥": "yuan"}
UNITS = {
    "percent": "per ?cent",
    "people": "people|persons?|guests?|adults?|of us|pax|seats?",
    "children": "child|children|kids?",
    "nights": "nights?",
    "days": "days?",
    "hours": "hours?|hrs?",
    "rooms": "rooms?",
    "tickets": "tickets?",
    "age": "years?(?: old)?",
    "rating": "stars?",
}
SLOT_NAMES = {
    "order": "order number|order|order id",
    "product": "product|item",
    "item": "item|product",
    "items": "items|item|products",
    "booking": "booking number|booking|reservation",
    "card": "card|card number",
    "phone": "phone number|phone|mobile|telephone",
    "phone_cues": "call me|text me|reach me|my number|tel|cell|cellphone|whatsapp",
    "reference_cues": "order|order number|order id|order no|booking|booking number|booking id|reference|ref"
    "|tracking|tracking number|invoice|invoice number|ticket|ticket number|serial number|transaction id",
    "card_code_cues": "cvv|cvv2|cvc|cvc2|cvn|cvn2",
    "card_cues": "visa|mastercard|amex|unionpay|cc",
    "id_card_cues": "id card|id number|national id|id no|social security|ssn",
    "secret": "secret|pin|password|passcode|passphrase|pwd|otp|cvv|cvc|security code|verification code",
    "email": "email address|email|e-mail",
    "date": "date|day",
    "day": "day|date",
    "when": "time|date",
    "quantity": "quantity|number",
    "amount": "amount|sum",
    "colour": "colour|color",
    "guests": "number of guests|guests",
    "people": "number of people|people",
    "notes": "notes|note",
    "check_in": "check-in date|check in|arrival",
    "check_out": "check-out date|check out|departure",
    "nights": "number of nights|nights",
    "type": "type|kind",
    "time": "time",
}
