import pytest

from tests.mining import found, mine


def read(text, kind, key="value", url="https://example.com/", lang="en"):
    return found(mine(f"<html lang={lang}><p>{text}</p>", url=url), kind, key)


@pytest.mark.parametrize(
    ("text", "url", "numbers"),
    [
        ("Call (212) 555-0147 today.", "https://example.com/", ["+12125550147"]),
        ("1-800-555-0199 or 1.888.555.0100", "https://example.com/", ["+18005550199", "+18885550100"]),
        ("Ring +44 (0)20 7946 0958.", "https://example.com/", ["+442079460958"]),
        ("(+49) 30 901820", "https://example.com/", ["+4930901820"]),
        ("We are on 0113 496 0000", "https://example.co.uk/", ["+441134960000"]),
        ("Telefon: 030 / 901 820", "https://example.de/", ["+4930901820"]),
        ("01 99 00 12 34", "https://example.fr/", ["+33199001234"]),
        ("Springfield, IL 62701 217-555-0112", "https://example.com/", ["+12175550112"]),
        ("212-555-0147 9am to 5pm", "https://example.com/", ["+12125550147"]),
        ("Tel: 020 7946 0011 / 020 7946 0012", "https://example.co.uk/", ["+442079460011", "+442079460012"]),
        ("Phone: 555-0147", "https://example.com/", [None]),
    ],
)
def test_phones(text, url, numbers):
    assert read(text, "phone", url=url) == numbers


@pytest.mark.parametrize(
    "text",
    [
        "2005 - 2014",
        "12.03.2024",
        "192.168.100.200",
        "1 234 567 890",
        "ISBN 0-306-40615-2",
        "Order 2125550147",
        "62701-1234",
        "1 2 3 4 5 6 7 8 9 10",
        "3.14159265",
        "Call from 9.00 - 17.30",
        "500/600/1200",
    ],
)
def test_other_numbers_are_not_phones(text):
    assert read(text, "phone") == []


def test_the_profile_names_the_country():
    page = mine("<p>Phone: 01 234 5678, from 03/04/2024, $5</p>", '[entities]\ncountry = "ie"')
    assert found(page, "phone") + found(page, "date") == ["+35312345678", "2024-04-03"]


@pytest.mark.parametrize(
    ("text", "addresses"),
    [
        ("Write to Ann.Lee+web@Mail.Example.org.", ["Ann.Lee+web@mail.example.org"]),
        ("ann [at] example [dot] org", ["ann@example.org"]),
        ("logo@2x.png, @handle, https://social.example/@ann.lee", []),
    ],
)
def test_emails(text, addresses):
    assert read(text, "email") == addresses


@pytest.mark.parametrize(
    ("text", "lang", "dates"),
    [
        ("March 3rd, 2024 and 4 Sept. 2023", "en", ["2024-03-03", "2023-09-04"]),
        ("2024-02-29, not 2023-02-29", "en", ["2024-02-29"]),
        ("since May 2019; it may 2020", "en", ["2019-05"]),
        ("3. März 2024, 01.02.2024", "de", ["2024-03-03", "2024-02-01"]),
        ("(June 18, 1624) and 23-26 March 2026", "en", ["1624-06-18", "2026-03-26"]),
        ("at /2024/03/09/rye, or version 2024.3.9.1", "en", []),
        ("5 de mayo de 2021", "es", ["2021-05-05"]),
        ("2024年3月9日", "ja", ["2024-03-09"]),
        ("01/02/2024", "en-US", ["2024-01-02"]),
        ("01/02/2024", "en-GB", ["2024-02-01"]),
        ("01/02/2024 and 13/02/2024", "en", [None, "2024-02-13"]),
    ],
)
def test_dates(text, lang, dates):
    assert read(text, "date", lang=lang) == dates


@pytest.mark.parametrize(
    ("text", "amount", "currency"),
    [
        ("only $1,299.50!", "1299.50", "USD"),
        ("1.299,50 €", "1299.50", "EUR"),
        ("1&nbsp;299 zł", "1299", "PLN"),
        ("CHF 1'299.–", "1299", "CHF"),
        ("$5 CAD", "5", "CAD"),
        ("£2.5 million", "2500000", "GBP"),
        ("2 $5 notes", "5", "USD"),
        ("1,980円です", "1980", "JPY"),
        ("$<b>12</b><sup>99</sup>", "12.99", "USD"),
        ("<b>₹2,433</b><i>12% off</i>", "2433", "INR"),
        ("99 ر.س", "99", "SAR"),
        ("4 990 Ft", "4990", "HUF"),
        ("<b>12</b> <sup>99</sup> €", "12.99", "EUR"),
    ],
)
def test_prices(text, amount, currency):
    assert read(text, "price") == [{"amount": amount, "currency": currency}]


def test_a_dollar_is_the_local_one():
    assert read("$5", "price", url="https://example.com.au/") == [{"amount": "5", "currency": "AUD"}]


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("At 12 Mill Road, Otley, LS21 1AB we", "12 Mill Road, Otley, LS21 1AB"),
        ("400 Elm St., Suite 20<br>Springfield, IL 62701", "400 Elm St., Suite 20, Springfield, IL 62701"),
        ("Lindenstraße 14, 10969 Berlin", "Lindenstraße 14, 10969 Berlin"),
        ("8 rue des Lilas, 75019 Paris", "8 rue des Lilas, 75019 Paris"),
        ("7 Tips The Easy Way", None),
    ],
)
def test_addresses(text, address):
    assert read(text, "address") == ([address] if address else [])
