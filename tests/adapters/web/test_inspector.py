import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

from support.processes import program
from support.serving import REFUND_BOT, served
from turnplan import ScriptedLLM, load_bot, open_store
from turnplan.ports import LLMReply, Usage

pytest.importorskip("uvicorn")
playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=20_000)

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=2</script><b id="planted">'


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program("chromium"))


@pytest.fixture(scope="module")
def store_url(tmp_path_factory):
    return f"sqlite:///{tmp_path_factory.mktemp('store')}/bot.db"


@pytest.fixture(scope="module")
def server(store_url):
    with served(REFUND_BOT, "--store", store_url) as process:
        yield process


@contextmanager
def visit(browser, server, **device):
    """The page, which must raise no error and ask no other address for anything."""
    url, surprises = f"http://127.0.0.1:{server.port}/", []
    with browser.new_context(**device) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: surprises.append(error))
        page.on("console", lambda line: "Security Policy" in line.text and surprises.append(line.text))
        page.on("request", lambda sent: url in sent.url or surprises.append(sent.url))
        page.goto(url)
        yield page
    assert not surprises


@pytest.fixture
def page(browser, server):
    with visit(browser, server) as page:
        expect(page.get_by_label("Conversation")).not_to_be_empty()
        yield page


def say(page, *texts):
    for text in texts:
        before = page.locator("article").count()
        page.get_by_label("Message").fill(text)
        page.keyboard.press("Enter")
        expect(page.locator("article")).to_have_count(before + 1)


def test_a_refund_by_card_and_button_shows_what_happened_in_each_turn(page):
    page.get_by_role("button", name="I want a refund").click()
    expect(page.locator("[aria-current=step]")).to_contain_text("order_id")
    page.get_by_text("Send a card").click()
    page.get_by_label("Card id").fill("A1001")
    page.get_by_role("button", name="Send card").click()
    expect(page.locator(".card").last).to_contain_text("delivered")
    expect(page.locator("[aria-current=step]")).to_contain_text("confirm")
    expect(page.get_by_label("Flow stack and slots")).to_contain_text("A1001")

    page.get_by_role("button", name="Confirm", exact=True).click()
    expect(page.get_by_role("log")).to_contain_text("Refunded A1001.")
    expect(page.locator(".bubble.from-customer").last).to_have_text("Confirm")
    expect(page.get_by_label("Actions")).to_contain_text("pay")

    page.reload()
    page.get_by_label("Inspect turn 1").click()
    expect(page.get_by_label("Plan", exact=True)).to_contain_text("start_flow")
    expect(page.locator(".summary")).to_have_text(re.compile(r"accepted.*examples.* ms.*0 in, 0 out"))


def test_a_models_turn_shows_its_repairs_its_tokens_and_why_it_was_refused(page, store_url):
    plan = LLMReply('{"task": {"commands": []},}', usage=Usage(input_tokens=321, output_tokens=9))
    engine = load_bot(REFUND_BOT, llm=ScriptedLLM(lambda _: plan), store=open_store(store_url), planner="llm")
    turn = engine.send_sync("by a model", "Do the thing")
    page.get_by_label("Conversation").fill("by a model")
    page.keyboard.press("Enter")
    expect(page.locator(".summary")).to_have_text(re.compile(r"missing_task_commands.*llm"))
    expect(page.locator(".summary")).to_contain_text(f"{turn.usage.input_tokens} in")
    expect(page.get_by_label("Repairs")).to_contain_text(turn.repairs[0])


def test_markup_typed_by_a_customer_stays_text(page):
    page.get_by_label("Conversation").fill(MARKUP)
    page.keyboard.press("Enter")
    say(page, "Take a note", MARKUP)
    expect(page.locator(".bubble").last).to_have_text(f"Noted: {MARKUP}")
    expect(page.locator(".card")).to_contain_text(MARKUP)
    expect(page.get_by_label("Plan", exact=True)).to_contain_text(MARKUP)
    expect(page.locator("main img, main script, #planted")).to_have_count(0)


def test_enter_does_not_send_while_an_input_method_is_composing(page):
    devtools = page.context.new_cdp_session(page)
    page.get_by_label("Message").focus()
    devtools.send(
        "Input.imeSetComposition", {"text": "woyaotuikuan", "selectionStart": 12, "selectionEnd": 12}
    )
    devtools.send(
        "Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 13}
    )
    devtools.send("Input.insertText", {"text": "我要退款"})
    expect(page.get_by_label("Message")).to_have_value("我要退款")
    page.keyboard.press("Enter")
    expect(page.locator(".bubble.from-customer")).to_have_text(["我要退款"])


def test_it_works_by_keyboard_alone(page):
    def press_on(control):
        for _ in range(20):
            page.keyboard.press("Shift+Tab")
            if control.evaluate("control => control === document.activeElement"):
                return page.keyboard.press("Enter")
        pytest.fail("Tab does not reach it.")

    for text in ("I want a refund", "A1001"):
        page.keyboard.type(f"{text}\n")
    press_on(page.get_by_role("button", name="Confirm", exact=True))
    expect(page.get_by_role("log")).to_contain_text("Refunded A1001.")
    press_on(page.get_by_label("Inspect turn 1"))
    expect(page.locator("#detail h2")).to_contain_text("Turn 1")


def test_a_phone_shows_one_side_at_a_time_and_nothing_overflows(browser, server):
    with visit(
        browser, server, viewport={"width": 360, "height": 700}, is_mobile=True, has_touch=True
    ) as page:
        say(page, "Take a note", "long" * 100)
        expect(page.get_by_role("button", name="Send", exact=True)).to_be_in_viewport()
        expect(page.locator("#detail")).to_be_hidden()
        assert page.locator("#turns").evaluate("side => side.scrollWidth") <= 360
        page.get_by_role("button", name="Inside the turn").tap()
        expect(page.get_by_label("Plan", exact=True)).to_be_in_viewport()
        assert page.locator("#detail").evaluate("side => side.scrollWidth") <= 360


def test_a_downloaded_conversation_passes_as_a_test(page, tmp_path):
    say(page, "I want a refund", "A1001")
    page.get_by_role("button", name="Confirm", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download as test").click()
    bot = shutil.copytree(REFUND_BOT, tmp_path / "bot")
    download.value.save_as(saved := bot / "tests" / download.value.suggested_filename)
    assert "Refunded A1001." in saved.read_text()
    done = subprocess.run([sys.executable, "-m", "turnplan", "test", bot], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_an_operator_takes_over_and_releases(page):
    say(page, "When are you open")
    page.get_by_role("button", name="Take over").click()
    page.get_by_role("button", name="Release").click()
    expect(page.locator(".notice")).to_have_text(["A person has the conversation", "Back with the bot"])


def test_a_message_whose_answer_was_lost_is_kept_and_counts_once(page):
    page.route("**/messages", lambda route: (route.fetch(), route.abort()), times=1)
    page.get_by_label("Message").fill("When are you open")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_be_visible()
    expect(page.get_by_label("Message")).to_have_value("When are you open")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_be_hidden()
    expect(page.locator("article")).to_have_count(1)


def test_it_asks_for_the_operators_token(browser):
    tokens = {"TURNPLAN_TOKEN": "customer", "TURNPLAN_OPERATOR_TOKEN": "operator"}
    with served(REFUND_BOT, **tokens) as server, visit(browser, server) as page:
        page.get_by_label("Operator token").fill("customer")
        page.keyboard.press("Enter")
        expect(page.locator("#problem")).to_contain_text("for operators")
        page.get_by_label("Operator token").fill("operator")
        page.keyboard.press("Enter")
        say(page, "When are you open")
        assert "operator" not in page.url
