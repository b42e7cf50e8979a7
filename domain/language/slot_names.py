"""What people call the slots that most bots have, so that `address` answers to 地址 with no set-up."""

import re
from dataclasses import dataclass
from functools import lru_cache

from .text import Text

# The first word of each language is the one shown.
_COMMON = {
    "order": ("order number|order|order id", "订单号|订单|单号"),
    "product": ("product|item", "商品|产品"),
    "item": ("item|product", "商品|东西"),
    "items": ("items|item|products", "商品|东西"),
    "booking": ("booking number|booking|reservation", "预订号|预约号"),
    "account": ("account", "账户|账号"),
    "card": ("card|card number", "卡号|卡"),
    "reason": ("reason", "原因|理由"),
    "address": ("address", "地址"),
    "phone": ("phone number|phone|mobile|telephone", "电话|手机号|手机|号码"),
    "email": ("email address|email|e-mail", "邮箱|邮件"),
    "name": ("name", "姓名|名字"),
    "date": ("date|day", "日期|日子"),
    "day": ("day|date", "日期|日子"),
    "time": ("time", "时间"),
    "when": ("time|date", "时间|日期"),
    "quantity": ("quantity|number", "数量|件数"),
    "amount": ("amount|sum", "金额|数额"),
    "price": ("price", "价格"),
    "size": ("size", "尺码|尺寸|大小"),
    "color": ("colour|color", "颜色"),
    "colour": ("colour|color", "颜色"),
    "city": ("city", "城市"),
    "origin": ("origin", "出发地"),
    "destination": ("destination", "目的地"),
    "guests": ("number of guests|guests", "人数"),
    "people": ("number of people|people", "人数"),
    "party_size": ("party size", "人数"),
    "rating": ("rating|score", "评分"),
    "method": ("method", "方式"),
    "note": ("note", "备注"),
    "notes": ("notes|note", "备注"),
    "comment": ("comment", "评价|留言"),
    "recipient": ("recipient", "收件人|收款人"),
    "check_in": ("check-in date|check in|arrival", "入住日期|入住"),
    "check_out": ("check-out date|check out|departure", "退房日期|退房|离店"),
    "nights": ("number of nights|nights", "晚数|天数"),
    "room": ("room", "房间|房型"),
    "seat": ("seat", "座位"),
    "service": ("service", "服务|项目"),
    "type": ("type|kind", "类型|种类"),
    "doctor": ("doctor", "医生"),
}
_FILLERS = ("id", "ids", "no", "num", "number", "new")


@dataclass(frozen=True, slots=True)
class Names:
    shown: Text
    heard: tuple[str, ...]


@lru_cache(maxsize=4096)
def usual_names(key: str) -> Names:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", key).lower().replace("-", "_").split("_")
    spoken = " ".join(words)
    core = [word for word in words if word not in _FILLERS] or words
    whole = _COMMON.get("_".join(core))
    if known := whole or _COMMON.get(core[-1]):
        en, zh = (names.split("|") for names in known)
        return Names({"en": en[0] if whole else spoken, "zh": zh[0]}, (spoken, *en, *zh))
    return Names(spoken, (spoken, " ".join(core)))
