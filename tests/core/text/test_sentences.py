import html
import random

import pytest

import crawler


def sentences(body, language="en"):
    page = crawler.distill(f"<html lang={language}>{body}", profile="verbatim")
    return [page["text"][sentence["start"] : sentence["end"]] for sentence in page["sentences"]]


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en", "Dr. Lee paid $3.50 at 10 a.m. on Jan. 5.| Was it enough?| Yes!"),
        ("en", "She moved to the U.S.| The U.S. Senate met J. K. Smith of Acme Inc. in May."),
        ("en", 'He said "Stop."| "Why?" she asked.'),
        ("en", "See No. 5 in the list.| He said no.| We left."),
        ("en", "1. Open the lid.| 2. Pour the water in."),
        ("en", "The mill closed.[12]| It reopened in spring."),
        ("en", "It was good (really!) and cheap.| Well... maybe not."),
        ("en", "i went home.| it was late. :)| then i slept"),
        ("en", "Visit example.com or run main.py now.| Version 2.0.1 is out."),
        ("de", "Am 3. Oktober kam z. B. Prof. Weber zu uns.| Er wurde 80.| Das war im 20. Jahrhundert."),
        ("fr", "M. Dupont a dit : « C'est fini. »| Il est parti en 52 av. J.-C. sans rien dire !| Pourquoi ?"),
        ("es", "La Sra. Gómez vive en EE. UU. desde 1990.| ¿Por qué?| ¡Nadie lo sabe!"),
        ("it", "Il dott. Rossi è arrivato ieri sera.| Ha portato pane, vino ecc.| Poi è partito."),
        ("pl", "Mieszkam przy ul. Długiej, m.in. z bratem.| To jest mój dom."),
        ("ru", "В 1990 г. А. С. Иванов жил на ул. Мира, т. е. в центре.| Потом он уехал."),
        ("el", "Τι κάνεις σήμερα το πρωί;| Είμαι καλά."),
        ("zh", "今天下雨了。|他说：“我们走吧！”|大家都同意。"),
        ("ja", "「行こう。」と彼は言った。|本当ですか？|はい。"),
        ("ko", "오늘은 비가 옵니다.| 우산을 가져가세요."),
        ("hi", "डॉ. शर्मा आज आए हैं।| वह कल जाएंगे।"),
        ("ar", "كيف حالك اليوم؟| أنا بخير.| شكرا لك."),
        ("hy", "Այսօր անձրև է գալիս։| Վաղը արև կլինի։"),
        ("th", "วันนี้อากาศดีมากและพวกเราจะไปเที่ยวทะเลด้วยกันทั้งครอบครัว| พรุ่งนี้ฝนอาจจะตกหนักตลอดทั้งวันจึงควรพกร่มไปด้วย ครับ"),
    ],
)
def test_stops(language, marked):
    wanted = [sentence.strip() for sentence in marked.split("|")]
    assert sentences(f"<p>{html.escape(marked.replace('|', ''))}", language) == wanted


def test_blocks_force_a_break_and_inline_tags_do_not():
    body = "<h2>Flour</h2><ul><li>rye<li>wheat</ul><p>It is <b>very</b> <a href=/>Fine</a> stuff<table><td>a<td>b"
    assert sentences(body) == ["Flour", "rye", "wheat", "It is very Fine stuff", "a", "b"]


@pytest.mark.parametrize(
    ("body", "wanted"),
    [
        ("The wheel turns<br>all day long.", ["The wheel turns\nall day long."]),
        ("We met the miller<br>Sandra Lee today.", ["We met the miller\nSandra Lee today."]),
        ("It turns.<br>It stops.", ["It turns.", "It stops."]),
        ("Sandra Lee<br>12 Mill Road<br>Leeds", ["Sandra Lee", "12 Mill Road", "Leeds"]),
        ("Bring these<br>- a sack<br>- a rope.", ["Bring these", "- a sack", "- a rope."]),
        ("<b>Opening hours</b><br>Visitors may come daily.", ["Opening hours", "Visitors may come daily."]),
        ("A history of<br>Yorkshire mills", ["A history of\nYorkshire mills"]),
    ],
)
def test_a_line_break_that_only_wraps_is_no_break(body, wanted):
    assert sentences(f"<p>{body}</p>") == wanted


def test_code_is_not_split():
    assert sentences("<pre>a = 1. B = 2.\nPrint(a)</pre>") == ["a = 1. B = 2.\nPrint(a)"]
    assert sentences("<p>Type <code>Stop. Go</code> here. Then wait.") == ["Type Stop. Go here.", "Then wait."]


def test_each_sentence_points_at_its_source():
    source = "<p>Fish &amp; chips.\r\n  <b>Tea</b> 🍵 too.</p>"
    page = crawler.distill(source, profile="verbatim")
    assert [source[slice(*s["source"])] for s in page["sentences"]] == ["Fish &amp; chips.", "Tea</b> 🍵 too."]


@pytest.mark.parametrize("language", ["en", "de", "ja", "th", "el"])
def test_sentences_hold_all_the_text_once(language):
    pieces = [*'.!?;。」“"()- a1я語ก\ud800', " ", " ", "<br>", "<b>", "<code>", "</code>", "Dr", "The", ":)", " »"]
    generator = random.Random(language)
    for _ in range(200):
        body = "".join(generator.choices(pieces, k=generator.randrange(30)))
        page = crawler.distill(f"<html lang={language}><p>{body}", profile="verbatim")
        found = [page["text"][sentence["start"] : sentence["end"]] for sentence in page["sentences"]]
        assert all(sentence and sentence == sentence.strip() for sentence in found), body
        assert "".join("".join(found).split()) == "".join(page["text"].split()), body
