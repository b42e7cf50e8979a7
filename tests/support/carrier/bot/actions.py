"""Lumen Mobile's backend. `context.deps` may be a connection from `open_backend`."""

import hashlib
import json
import sqlite3
from datetime import date
from decimal import Decimal

from turnplan import Context, Refused, tool

CODE = "482913"  # What the fake SMS gateway always sends.


def open_backend(path=":memory:"):
    db = sqlite3.connect(path, check_same_thread=False, isolation_level=None)
    db.row_factory = sqlite3.Row
    db.executescript("""
    create table if not exists accounts(user primary key, owed, plan, email, address, pin);
    create table if not exists visits(id integer primary key, user, day, window, problem);
    create table if not exists ledger(id integer primary key, key unique, user, kind, detail);
    create table if not exists sms(user, body);""")
    return db


DB = open_backend()


def _db(c):
    db, user = c.deps or DB, c.user or "guest"
    if db.execute(
        "insert or ignore into accounts values(?, '186.50', 'plus', 'old@example.com', '1 Old Road', '')",
        [user],
    ).rowcount:
        db.execute(
            "insert into visits(user, day, window, problem) values(?, '2030-03-12', '09:00', 'noise')", [user]
        )
    return db, user


def _log(c, kind, **detail):
    db, user = _db(c)
    db.execute(
        "insert or ignore into ledger(key, user, kind, detail) values(?,?,?,?)",
        [c.idempotency_key, user, kind, json.dumps(detail, default=str)],
    )
    return db.execute("select max(id) from ledger").fetchone()[0]


def _set(c, column, value):
    db, user = _db(c)
    db.execute(f"update accounts set {column}=? where user=?", [value, user])


def load_account(c: Context) -> dict:
    db, user = _db(c)
    row = db.execute("select * from accounts where user=?", [user]).fetchone()
    return {
        "owed": row["owed"],
        "plan": row["plan"],
        "methods": [
            {"id": "visa", "label": {"en": "Visa ending 4242", "zh": "Visa卡 尾号4242"}},
            {"id": "mastercard", "label": {"en": "Mastercard ending 8810", "zh": "万事达卡 尾号8810"}},
            {"id": "alipay", "label": {"en": "Alipay", "zh": "支付宝"}},
        ],
        "lines": [
            {"id": "13800138000", "label": {"en": "main line 13800138000", "zh": "主卡 13800138000"}},
            {"id": "13900139000", "label": {"en": "second line 13900139000", "zh": "副卡 13900139000"}},
        ],
        "charges": [
            {"id": "C1", "label": {"en": "Roaming in Japan ¥68", "zh": "日本漫游 68元"}},
            {"id": "C2", "label": {"en": "GameZone subscription ¥30", "zh": "游戏会员包月 30元"}},
            {"id": "C3", "label": {"en": "Extra data ¥9.50", "zh": "套外流量 9.5元"}},
        ],
    }


def send_code(c: Context) -> None:
    db, user = _db(c)
    db.execute("insert into sms values(?, ?)", [user, CODE])


def check_code(code: str, c: Context) -> None:
    if code != CODE:
        raise Refused({"en": "That code is wrong.", "zh": "验证码不正确。"}, slot="code")


def check_plan(plan: str, c: Context) -> None:
    if plan == load_account(c)["plan"]:
        raise Refused({"en": "You already have that plan.", "zh": "您已经是这个套餐了。"}, slot="plan")


def free_windows(day: date, c: Context) -> list[dict]:
    taken = {r[0] for r in _db(c)[0].execute("select window from visits where day=?", [str(day)])}
    free = [
        {"id": a, "label": f"{a}-{b}"}
        for a, b in [("09:00", "11:00"), ("13:00", "15:00"), ("16:00", "18:00")]
        if a not in taken
    ]
    if day.weekday() == 6 or not free:
        raise Refused({"en": "No engineer is free that day.", "zh": "当天没有空档。"}, slot="day")
    return free


def next_visit(c: Context) -> dict:
    db, user = _db(c)
    row = db.execute("select id, day from visits where user=? order by day", [user]).fetchone()
    if not row:
        raise Refused({"en": "You have no visit booked.", "zh": "您没有预约。"})
    return dict(row)


def explain_bill(c: Context) -> dict:
    charges = load_account(c)["charges"]
    return {
        "en": "This bill is ¥186.50, against ¥79 last month. The extras: "
        + "; ".join(x["label"]["en"] for x in charges),
        "zh": "本月186.50元，上月79元。多出的是：" + "；".join(x["label"]["zh"] for x in charges),
    }


def usage(c: Context) -> dict:
    owed = load_account(c)["owed"]
    return {"en": f"You have 3.2GB left, and owe ¥{owed}.", "zh": f"剩余流量3.2GB，待缴{owed}元。"}


@tool(writes=True, idempotent=True)
def pay(amount: Decimal, method: str, c: Context) -> str:
    _set(c, "owed", str(Decimal(load_account(c)["owed"]) - amount))
    return f"R{_log(c, 'pay', amount=amount, method=method)}"


@tool(writes=True)
def switch_plan(plan: str, start: str, c: Context) -> None:
    _set(c, "plan", plan)
    _log(c, "plan", plan=plan, start=start)


@tool(writes=True)
def send_credit(phone: str, amount: Decimal, c: Context) -> None:
    _log(c, "transfer", phone=phone, amount=amount)


@tool(writes=True)
def suspend_line(line: str, c: Context) -> None:
    _log(c, "suspend", line=line)


@tool(writes=True)
def book_visit(problem: str, day: date, window: str, c: Context) -> str:
    db, user = _db(c)
    insert = "insert into visits(user, day, window, problem) values(?,?,?,?)"
    return f"V{db.execute(insert, [user, str(day), window, problem]).lastrowid}"


@tool(writes=True)
def cancel_booking(visit_id: int, c: Context) -> None:
    db, user = _db(c)
    db.execute("delete from visits where id=? and user=?", [visit_id, user])


@tool(writes=True)
def open_dispute(charge: str, reason: str, c: Context) -> str:
    return f"D{_log(c, 'dispute', charge=charge, reason=reason)}"


@tool(writes=True)
def save_email(email: str, c: Context) -> None:
    _set(c, "email", email)


@tool(writes=True)
def save_address(address: str, c: Context) -> None:
    _set(c, "address", address)


@tool(writes=True)
def add_data(pack: str, c: Context) -> None:
    _log(c, "data", pack=pack)


@tool(writes=True)
def save_pin(pin: str, c: Context) -> None:
    _set(c, "pin", hashlib.sha256(pin.encode()).hexdigest())
