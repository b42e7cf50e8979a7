"""Numbers, dates and the names of things, in Chinese."""

_DIGITS = ["", *"一二三四五六七八九"]
_BELOW_100 = {
    **{f"{_DIGITS[n // 10]}{'十' * (n > 9)}{_DIGITS[n % 10]}": n for n in range(1, 100)},
    **{f"十{digit}": 10 + n for n, digit in enumerate(_DIGITS)},
}

NUMBERS = {**_BELOW_100, "零": 0, "幺": 1, "两": 2, "俩": 2, "仨": 3}
ORDINALS = {f"第{written}": n for word, n in _BELOW_100.items() if n < 32 for written in (word, n)}

WEEKDAYS = tuple(
    f"周{day[0]}|(?:周|星期|礼拜)[{day}]" for day in ("一1", "二2", "三3", "四4", "五5", "六6", "日天7")
)
TIME_UNITS = {
    "minute": "分钟",
    "hour": "个?小时|个?钟头",
    "day": "天|日",
    "week": "周|个?星期|个?礼拜",
    "month": "个月",
    "year": "年",
}

_SHIFTS = {"上上": -2, "上": -1, "[这本]": 0, "下": 1, "下下": 2, "下下下": 3}
_NEAR = {"大前天": -3, "前天": -2, "昨[天日]": -1, "今[天日儿]": 0, "明[天日儿]": 1, "后天": 2, "大后天": 3}
_WEEK = "(?:周|星期|礼拜)"
_SPAN = "<span>(?<!\\d日)"  # 15日前 is more often "by the 15th" than "15 days ago".
_MINUTE = (
    "(?:(?:过?零|过|(?![1-5一二三四五](?![\\d十分])))<minute>(?![个位人件刻])分?)"  # 七点二 may be 7:20.
)
_HOUR = "(?<![周期拜])<hour> ?[点时]"
MOMENTS: dict[str, dict[str, int | str]] = {
    **{word: {"days": n} for word, n in _NEAR.items()},
    **{f"{word}[晚夜]": {"days": n, "period": "evening"} for n, word in enumerate("昨今明", -1)},
    **{f"{word}[早晨]": {"days": n, "period": "morning"} for n, word in enumerate("今明")},
    **{f"{word}个?(?:(?={_WEEK}[一二三四五六日天1-7])|{_WEEK})": {"weeks": n} for word, n in _SHIFTS.items()},
    **{f"{word}个?月": {"months": n} for word, n in _SHIFTS.items()},
    **{f"{word}年": {"years": n} for n, word in enumerate("前去今明后", -2)},
    "<year> ?年": {},
    "(?P<year>[一二][零一二三四五六七八九]{3})年": {},
    "<weekday>": {},
    "<nth>个<weekday>": {},
    "最后一个<weekday>": {"nth": -1},
    "最后一天": {"day": -1},
    "<month> ?月 ?<day>(?: ?[日号]|(?![点时:个]))": {},
    "<month> ?月份?": {},
    "(?<![路街道巷弄])<day>[日号](?![楼线门院房桌])": {},
    f"{_SPAN}[以之]?后": {"from_now": 1},
    "过<span>": {"from_now": 1},
    f"{_SPAN}[以之]?前": {"from_now": -1},
    "[以之再]?[后过]的?<span>": {"from_day": 1},
    "[以之]?前的?<span>": {"from_day": -1},
    f"{_HOUR}(?:钟|整|{_MINUTE})?": {},
    f"{_HOUR}半": {"minute": 30},
    f"{_HOUR}一刻": {"minute": 15},
    f"{_HOUR}三刻": {"minute": 45},
    f"{_HOUR}差<to>分?(?!刻)": {},
    f"差<to>分{_HOUR}": {},
    f"{_HOUR}差一刻": {"to": 15},
    f"差一刻{_HOUR}": {"to": 15},
    "凌晨": {"period": "small hours"},
    "早[上晨]|清晨|上午|早(?=\\d|[二三四五六七八九十])": {"period": "morning"},
    "[中正]午": {"period": "noon"},
    "下午|午后": {"period": "afternoon"},
    "傍晚": {"period": "dusk"},
    "晚[上间]|夜[里间晚]|深夜|晚(?=\\d|[五六七八九十])": {"period": "evening"},
    "半夜|午夜": {"period": "midnight"},
    "大[约概]|左右": {},
}

UNITS = {
    "percent": "百分之",
    "multiple": "[折倍成]",
    "entries": "[笔单款种项]",
    "people": "个?人|位|个?大人",
    "children": "个?(?:小孩|孩子|儿童)",
    "nights": "个?晚上?|夜",
    "days": "天",
    "hours": "个?小时",
    "rooms": "间房?|个房间",
    "tickets": "张票?",
    "age": "岁",
    "rating": "颗?星|分",
    "size": "码|号",
}
SLOT_NAMES = {
    "order": "订单号|订单|单号",
    "product": "商品|产品",
    "item": "商品|东西",
    "items": "商品|东西",
    "booking": "预订号|预约号",
    "account": "账户|账号",
    "card": "卡号|卡",
    "reason": "原因|理由",
    "address": "地址",
    "phone": "电话|手机号|手机|号码",
    "phone_cues": "联系方式|联系我|打给我|座机",
    "reference_cues": "订单|订单号|订单号码|订单编号|单号|编号|流水号|序列号|发票号|发票号码",
    "card_code_cues": "安全码",
    "id_card_cues": "身份证|证件号",
    "secret": "密码|验证码|口令|安全码|动态码",
    "email": "邮箱|邮件",
    "name": "姓名|名字",
    "date": "日期|日子|时间",
    "day": "日期|日子|时间",
    "time": "时间",
    "when": "时间|日期",
    "quantity": "数量|件数",
    "amount": "金额|数额",
    "price": "价格",
    "size": "尺码|尺寸|大小",
    "colour": "颜色",
    "city": "城市",
    "origin": "出发地",
    "destination": "目的地",
    "guests": "人数",
    "people": "人数",
    "party_size": "人数",
    "rating": "评分",
    "method": "方式",
    "note": "备注",
    "notes": "备注",
    "comment": "评价|留言",
    "recipient": "收件人|收款人",
    "check_in": "入住日期|入住",
    "check_out": "退房日期|退房|离店",
    "nights": "晚数|天数",
    "room": "房间|房型",
    "seat": "座位",
    "service": "服务|项目",
    "type": "类型|种类",
    "doctor": "医生",
}
