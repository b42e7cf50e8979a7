"""Numbers, dates and the names of things, in Spanish."""

_SMALL = (
    *("cero", "uno", "dos", "tres", "cuatro", "cinco", "seis"),
    *("siete", "ocho", "nueve", "diez", "once", "doce", "trece"),
    *("catorce", "quince", "dieciséis", "diecisiete", "dieciocho", "diecinueve", "veinte"),
)
_UNITS = {**{word: value for value, word in enumerate(_SMALL[1:10], 1)}, "un": 1, "una": 1}
_TENS = ("treinta", "cuarenta", "cincuenta", "sesenta", "setenta", "ochenta", "noventa")
_HUNDREDS = ("dosc", "tresc", "cuatroc", "quin", "seisc", "setec", "ochoc", "novec")
_PLACES = ("primer", "segund", "tercer", "cuart", "quint", "sext", "séptim", "octav", "noven", "décim")

NUMBERS = {
    **{word: value for value, word in enumerate(_SMALL)},
    **_UNITS,
    **{f"veinti{unit}": 20 + value for unit, value in _UNITS.items()},
    **{tens: 10 * n for n, tens in enumerate(_TENS, 3)},
    **{
        f"{tens} y {unit}": 10 * n + value
        for n, tens in enumerate(_TENS, 3)
        for unit, value in _UNITS.items()
    },
    **{f"{stem}ient{ending}": 100 * n for n, stem in enumerate(_HUNDREDS, 2) for ending in ("os", "as")},
    "cien": 100,
    "ciento": 100,
}
ORDINALS = {
    **{stem + ending: n for n, stem in enumerate(_PLACES, 1) for ending in "oa"},
    "primer": 1,
    "tercer": 3,
}

MONTHS = (
    *("enero|ene", "febrero|feb", "marzo|mar", "abril|abr", "mayo", "junio|jun", "julio|jul", "agosto"),
    *("septiembre|setiembre|sept?", "octubre|oct", "noviembre|nov", "diciembre|dic"),
)
WEEKDAYS = ("lunes", "martes", "miércoles", "jueves", "viernes", "sábado", "domingo")
TIME_UNITS = {
    "minute": "minutos?",
    "hour": "horas?",
    "day": "días?",
    "week": "semanas?",
    "month": "meses|mes",
    "year": "años?",
}

_NEAR = {"anteayer|antier|antes de ayer": -2, "ayer": -1, "hoy": 0, "(?<!la )mañana": 1, "pasado mañana": 2}
_SPANS = {"weeks": "semana", "months": "mes", "years": "año"}
_PERIODS = {"madrugada": "small hours", "mañana": "morning", "tarde": "afternoon", "noche": "evening"}
_HOUR = "(?:(?<=\\blas )|(?<=\\bla )(?=una|1))<hour>"
MOMENTS: dict[str, dict[str, int | str]] = {
    **{words: {"days": n} for words, n in _NEAR.items()},
    "anoche": {"days": -1, "period": "evening"},
    **{f"esta {word}": {"days": 0, "period": period} for word, period in _PERIODS.items()},
    **{f"est[ae] {word}": {field: 0} for field, word in _SPANS.items()},
    **{f"próxim[ao] {word}|{word} (?:que viene|próxim[ao])": {field: 1} for field, word in _SPANS.items()},
    **{f"{word} pasad[ao]": {field: -1} for field, word in _SPANS.items()},
    "<weekday>": {},
    "este <weekday>": {"is_nearest": True},
    "próximo <weekday>": {"direction": 1},
    "<weekday> (?:que viene|próximo)": {"direction": 1},
    "<weekday> pasado": {"direction": -1},
    "pasado <weekday>": {"direction": -1},
    "<nth> <weekday> del?": {},
    "último <weekday> del?": {"nth": -1},
    "último día del?": {"day": -1},
    "(?<!:)<day> (?:de )?<month>(?:,? (?:del? )?<year>)?": {},
    "<month>(?: (?:del? )?<year>)?": {},
    "(?:(?:(?<=\\b[ae]l )|(?<=\\bdel ))(?:día )?|día |(?<=[a-z]es )|(?<=sábado )|(?<=domingo ))"
    "(?=\\d|[a-z]+ce\\b|diec|vein|trein)<day>(?![:/.]?\\d)": {},
    "(?:dentro de|en) <span>": {"from_now": 1},
    "hace <span>": {"from_now": -1},
    "<span> (?:después|a partir) del?": {"from_day": 1},
    "<span> antes del?": {"from_day": -1},
    "día después del?": {"span": "day", "from_day": 1},
    "día antes del?": {"span": "day", "from_day": -1},
    f"{_HOUR}(?:(?: y | con |\\.)<minute>| horas| en punto)?(?![:.]?\\d)": {},
    f"{_HOUR} y media": {"minute": 30},
    f"{_HOUR} y cuarto": {"minute": 15},
    f"{_HOUR} menos <to>": {},
    f"{_HOUR} menos cuarto": {"to": 15},
    "(?=cinco|diez|veint)<to> para las? <hour>": {},
    "(?:un )?cuarto para las? <hour>": {"to": 15},
    "<hour>(?= ?[ap]\\.? ?m\\b| de la )": {},
    "(?<!en )<hour>(?![:./-]?\\d)": {"is_bare": True},
    "a\\.? ?m\\.?": {"half": "am"},
    "p\\.? ?m\\.?": {"half": "pm"},
    **{f"(?:de|por|en|a) la {word}": {"period": period} for word, period in _PERIODS.items()},
    "mediodía": {"period": "noon"},
    "medianoche": {"period": "midnight"},
    "(?:sobre|a eso de)(?= las? )": {},
}

UNITS = {
    "percent": "por ?ciento",
    "people": "personas?|adultos?|huésped(?:es)?|plazas?",
    "children": "niños?",
    "nights": "noches?",
    "days": "días?",
    "hours": "horas?",
    "rooms": "habitación|habitaciones",
    "tickets": "entradas?|billetes?|boletos?",
    "age": "años?",
    "rating": "estrellas?",
}
SLOT_NAMES = {
    "order": "número de pedido|pedido",
    "product": "producto|artículo",
    "item": "artículo|producto",
    "items": "artículos|artículo|productos",
    "booking": "número de reserva|reserva",
    "account": "cuenta",
    "card": "tarjeta",
    "reason": "motivo|razón",
    "address": "dirección|domicilio",
    "phone": "teléfono|móvil|celular",
    "phone_cues": "mi número|llámame|llámeme",
    "reference_cues": "pedido|reserva|referencia|factura",
    "id_card_cues": "dni|nie|documento de identidad",
    "secret": "clave|contraseña|nip|código de seguridad|código de verificación",
    "email": "correo electrónico|correo",
    "name": "nombre",
    "date": "fecha|día",
    "day": "día|fecha",
    "time": "hora",
    "when": "fecha y hora|fecha|hora",
    "quantity": "cantidad",
    "amount": "importe|cantidad|monto",
    "price": "precio",
    "size": "talla|tamaño",
    "colour": "color",
    "city": "ciudad",
    "origin": "origen",
    "destination": "destino",
    "guests": "número de personas|personas",
    "people": "número de personas|personas",
    "party_size": "número de personas|personas",
    "rating": "valoración",
    "method": "método",
    "note": "nota",
    "notes": "notas|nota",
    "comment": "comentario",
    "recipient": "destinatario",
    "check_in": "fecha de entrada|entrada|llegada",
    "check_out": "fecha de salida|salida",
    "nights": "número de noches|noches",
    "room": "habitación",
    "seat": "asiento",
    "service": "servicio",
    "type": "tipo",
    "doctor": "médico",
}
