import pytest

from crawler.core.text.words import count_words


@pytest.mark.parametrize(
    ("text", "least", "most"),
    [
        ("", 0, 0),
        ("It's a well-kept mill.", 4, 4),
        ("Die Mühle läuft.", 3, 3),
        ("오늘 날씨가 좋다", 3, 3),
        ("我们明天早上一起去图书馆看书。", 6, 9),
        ("私は毎朝コーヒーを飲みます。", 6, 9),
        ("วันนี้อากาศดีมากเราไปเที่ยวทะเล", 6, 9),
        ("用 Python 写", 3, 3),
    ],
)
def test_words_are_counted_with_or_without_spaces(text, least, most):
    assert least <= count_words(text) <= most
