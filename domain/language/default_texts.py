"""Everything the engine says of its own accord. A bot replaces any of it under `texts:`."""

from collections.abc import Mapping
from difflib import get_close_matches

_ENGLISH_AND_CHINESE = {
    # Asking what was meant
    "missing_track": (
        "Sorry, I didn't catch that. Would you like something done, or do you have a question?",
        "抱歉，我没太明白。您是想办理业务，还是想咨询问题？",
    ),
    "multiple_tracks": (
        "You mentioned more than one thing. Which shall we take first?",
        "您提到了不止一件事，想先处理哪一件？",
    ),
    "missing_task_commands": (
        "Which service do you need? I can help with: {{ flows }}.",
        "您想办理哪项业务？我可以帮您：{{ flows }}。",
    ),
    "missing_knowledge_intent": (
        "Which topic is your question about? I know about: {{ topics }}.",
        "您想了解哪方面的信息？比如：{{ topics }}。",
    ),
    "missing_focused_object": (
        "Please send me the {{ type }} you mean first, or type its number.",
        "请先把您想咨询的{{ type }}发给我，也可以输入它的编号。",
    ),
    "object_requires_intent": (
        "What would you like to do with {{ type }} {{ id }}?"
        "{% if options %} For example: {{ options }}.{% endif %}",
        "收到{{ type }} {{ id }}，您想做什么？{% if options %}比如：{{ options }}。{% endif %}",
    ),
    "guesses": ("Perhaps one of these: {{ options }}.", "也许是其中一项：{{ options }}。"),
    "choose": ("Which do you mean: {{ options }}?", "您指的是哪一项：{{ options }}？"),
    "not_understood": ("Sorry, I didn't catch that.", "抱歉，我没太明白。"),
    "not_yes_or_no": (
        "Sorry, I need a clear yes or no before I go on.",
        "抱歉，需要您明确答复，我才能继续。",
    ),
    "unsupported": ("Sorry, I can't help with that here.", "抱歉，这个我暂时办不了。"),
    "unavailable": ("Sorry, that isn't available right now.", "抱歉，这项业务目前无法办理。"),
    "closed_slot": ("Sorry, that isn't something I can change.", "抱歉，这项内容我无法更改。"),
    "unseen_identifier": (
        "I don't want to guess. What is the {{ slot }}?",
        "为避免弄错，请告诉我具体的{{ slot }}。",
    ),
    "offer_person": (
        "If you prefer, I can pass you to a person (a human agent).",
        "如果需要，我也可以为您转人工客服。",
    ),
    # Questions and answers
    "ask": ("What is the {{ slot }}?", "请告诉我{{ slot }}。"),
    "choices": ("The options are: {{ options }}.", "可选的有：{{ options }}。"),
    "no_choices": (
        "Sorry, there is nothing to choose from for the {{ slot }}.",
        "抱歉，目前没有可选的{{ slot }}。",
    ),
    "corrected": ("OK, I changed the {{ slot }} to {{ value }}.", "好的，{{ slot }}已改为{{ value }}。"),
    "keep": (
        "I still have {{ value }} as the {{ slot }}. Shall I keep that? If not, tell me the right one.",
        "{{ slot }}目前仍是{{ value }}，要保留吗？如需更改，请告诉我正确的{{ slot }}。",
    ),
    "why": (
        "I need the {{ slot }} to go on with this request ({{ flow }}).",
        "办理{{ flow }}需要用到{{ slot }}。",
    ),
    "why_confirm": ("I only go ahead once you have agreed.", "需要您同意之后，我才会办理。"),
    "cannot_skip": (
        "I can't go on without this. You can answer, or cancel this request.",
        "这一步不能跳过。您可以继续回答，也可以取消本次办理。",
    ),
    "wait": ("Of course, take your time.", "好的，不着急，我等您。"),
    # Confirmations and writes
    "declined": (
        "OK, nothing has been submitted. Would you like to change a detail, or stop here?",
        "好的，没有提交。您想修改哪项信息，还是就此取消？",
    ),
    "stale_confirmation": (
        "Please check the current details first.",
        "请先核对一下最新的信息。",
    ),
    "action_failed": (
        "Sorry, something went wrong on our side. I have kept your answers. Shall I try again?",
        "抱歉，系统出了点问题，您提供的信息都还在。要再试一次吗？",
    ),
    "write_in_doubt": (
        "I can't tell yet whether your request ({{ flow }}) went through. Shall I send it again?",
        "暂时无法确定这次{{ flow }}的处理结果。要用同一个请求再试一次吗？",
    ),
    "how_to_send_again": (
        'To be sure that nothing is done twice by mistake, please tap Yes or write "send it again".',
        "为避免误操作造成重复办理，请点击“是”，或回复“再试一次”。",
    ),
    "unfit_value": (
        "Sorry, I can't use that as the {{ slot }}.",
        "抱歉，这个{{ slot }}无法使用。",
    ),
    "left_in_doubt": (
        "I can't tell whether your request ({{ flow }}) went through. A person can check it for you.",
        "暂时无法确定这次{{ flow }}的处理结果，可以转人工客服为您核实。",
    ),
    "already_done": (
        "Your request ({{ flow }}) has already been submitted, so I can't change it here. {{ outcome }}",
        "这次{{ flow }}已经提交，无法在这里修改了。{{ outcome }}",
    ),
    "final": ("The {{ slot }} can't be changed any more.", "{{ slot }}已经不能更改了。"),
    "too_late": (
        "A person can still help to change it, or we can start a new request.",
        "如需更改，可以转人工客服，或者重新发起一次申请。",
    ),
    # Tasks
    "resumed": ("Back to where we were: {{ flow }}.", "我们继续刚才的{{ flow }}。"),
    "cancelled": ("OK, I have stopped that ({{ flow }}).", "好的，已停止办理{{ flow }}。"),
    "cancelled_after_write": (
        "OK, I have stopped that ({{ flow }}). What was already submitted still stands.",
        "好的，已停止办理{{ flow }}。已经提交的部分仍然有效。",
    ),
    "nothing_pending": (
        "Nothing is pending right now. What can I do for you?",
        "目前没有正在办理的事项。请问有什么可以帮您？",
    ),
    "not_pending": ("That isn't in progress ({{ flow }}).", "目前没有正在办理的{{ flow }}。"),
    "too_many_tasks": (
        "Too many things are open at once. Let's finish or cancel one first.",
        "同时办理的事项太多了，请先完成或取消一项。",
    ),
    "expired": (
        "It has been a while, so your unfinished request ({{ flow }}) has expired. You can start it again.",
        "间隔时间较长，之前未完成的{{ flow }}已过期，您可以重新办理。",
    ),
    "flow_changed": (
        "This service ({{ flow }}) has been updated, so let me go over it again.",
        "{{ flow }}的流程有更新，我们再核对一遍。",
    ),
    "flow_failed": (
        "Sorry, something went wrong on our side, and I can't go on with this ({{ flow }}).",
        "抱歉，系统出了点问题，{{ flow }}暂时无法继续。",
    ),
    "failed_after_write": (
        "Your request ({{ flow }}) was submitted, but then something went wrong on our side.",
        "这次{{ flow }}已经提交，但随后系统出了点问题。",
    ),
    "anything_else": ("Is there anything else I can do for you?", "还有什么可以帮您？"),
    "handoff": (
        "I'm passing you to a person (a human agent), who will see our conversation.",
        "正在为您转接人工客服，对方可以看到我们的对话。",
    ),
    # Knowledge and small talk
    "no_answer": ("Sorry, I don't have any information on that.", "抱歉，我没有找到相关的信息。"),
    "answer_failed": (
        "Sorry, I couldn't look that up just now. Please try again.",
        "抱歉，暂时查询不到，请稍后再试。",
    ),
    "source": ("(Source: {{ source }})", "（来源：{{ source }}）"),
    "greeting": ("Hello!", "您好！"),
    "thanks": ("You're welcome!", "不客气！"),
    "goodbye": ("Goodbye, and take care!", "再见，祝您愉快！"),
    "identity": (
        "I'm {{ name or 'the assistant here' }}, an automated helper.",
        "我是{{ name or '这里的智能助手' }}，由程序自动为您服务。",
    ),
    "small_talk": ("Happy to chat!", "很高兴和您聊天！"),
    "abilities": ("I can help with: {{ options }}.", "我可以帮您：{{ options }}。"),
    # Messages that cannot be read
    "empty_message": (
        "Your message was empty. What would you like to say?",
        "您的消息是空的，请问想说什么？",
    ),
    "too_long": (
        "That message is too long. Please keep it within {{ limit }} characters.",
        "这条消息太长了，请控制在{{ limit }}字以内。",
    ),
    # Buttons
    "button_confirm": ("Confirm", "确认"),
    "button_decline": ("No", "不对"),
    "button_yes": ("Yes", "是"),
    "button_no": ("No", "否"),
    "button_skip": ("Skip", "跳过"),
    "button_cancel": ("Stop", "不办了"),
    "button_change": ("Change the {{ slot }}", "修改{{ slot }}"),
    "button_person": ("Talk to a person", "转人工"),
    "button_task": ("Get something done", "办理业务"),
    "button_knowledge": ("Ask a question", "咨询问题"),
    "button_chitchat": ("Just chat", "随便聊聊"),
    # The types of card
    "type_any": ("order or product", "订单或商品"),
    "type_order": ("order", "订单"),
    "type_product": ("product", "商品"),
}

DEFAULT_TEXTS: Mapping[str, Mapping[str, str]] = {
    name: {"en": english, "zh": chinese} for name, (english, chinese) in _ENGLISH_AND_CHINESE.items()
}


def check_text_name(name: str) -> None:
    """Besides the default texts, a bot may name its own types of card, as `type_booking`."""
    if name not in DEFAULT_TEXTS and not name.startswith("type_"):
        closest = get_close_matches(name, DEFAULT_TEXTS, n=3, cutoff=0)
        raise ValueError(f"No default text is named {name!r}. The closest are: {', '.join(closest)}.")
