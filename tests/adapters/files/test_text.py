from pathlib import Path

import pytest

from turnplan.adapters.files.faults import Fault, FileError, Place
from turnplan.adapters.files.text import decode_text, read_text

CHINESE = "ask: 是哪个订单？\nsay: 已退款 𠮷\n"
PATH = Path("bot.yaml")


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "gb18030"])
def test_each_encoding_gives_the_same_text_with_or_without_a_mark(encoding, mark):
    assert decode_text((mark + CHINESE).encode(encoding), PATH) == CHINESE


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CHINESE, "utf-32"),
        ("say: 退款", "gbk"),
        ("say: 請問是哪一個訂單？我們會在五天內退款。", "gbk"),
        ("say: We don’t serve cafés in Zürich", "cp1252"),
        ("say: a real \ufffd", "utf-8"),
        ("", "utf-8"),
    ],
)
def test_an_encoding_is_not_mistaken_for_another(text, encoding):
    assert decode_text(text.encode(encoding), PATH) == text


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_every_line_ending_becomes_a_newline(ending):
    assert decode_text(CHINESE.replace("\n", ending).encode(), PATH) == CHINESE


@pytest.mark.parametrize(
    "second_line",
    [
        "say: Какой у вас номер заказа?".encode("cp1251"),
        "say: ご注文番号を教えてください".encode("shift_jis"),
        "say: 我们会在五天内退款".encode()[:-1],
        b"say: \0",
    ],
)
def test_bytes_that_cannot_be_told_are_refused_with_their_line(second_line):
    with pytest.raises(FileError, match=r"bot\.yaml:2: .*UTF-8"):
        decode_text(b"languages: [en]\n" + second_line, PATH)


def test_a_file_past_the_limit_is_refused(tmp_path):
    (tmp_path / "big").write_text("x" * 11)
    assert read_text(tmp_path / "big", max_bytes=11) == "x" * 11
    with pytest.raises(FileError, match="limit of 10 bytes"):
        read_text(tmp_path / "big", max_bytes=10)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(FileError, match=r"gone\.yaml: Cannot read"):
        read_text(tmp_path / "gone.yaml")


def test_a_long_list_of_faults_is_cut_short():
    error = FileError(Fault(Place(PATH, line), "Wrong.") for line in range(1, 26))
    assert str(error).endswith("bot.yaml:20: Wrong.\n... and 5 more.")
    assert len(error.faults) == 25
