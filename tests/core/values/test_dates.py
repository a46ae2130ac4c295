import pytest

from crawler.core.values.dates import in_local_time, parse_date


@pytest.mark.parametrize(
    ("written", "wanted"),
    [
        ("2024-05-01", "2024-05-01"),
        ("2024-05-01T23:30:00.123-07:00", "2024-05-01T23:30:00-07:00"),
        ("2024-05-01T23:30Z", "2024-05-01T23:30:00+00:00"),
        ("2024-05-01 23:30:00 +0530", "2024-05-01T23:30:00+05:30"),
        ("2024-05-01T00:00:00", "2024-05-01T00:00:00"),
        ("20240501", "2024-05-01"),
        ("2024/5/1", "2024-05-01"),
        ("1714606200", "2024-05-01T23:30:00+00:00"),
        ("Wed, 01 May 2024 23:30:00 GMT", "2024-05-01T23:30:00+00:00"),
        ("Wed May 01 23:30:00 CEST 2024", "2024-05-01T23:30:00+02:00"),
        ("May 1st, 2024 at 12:05 a.m. EDT", "2024-05-01T00:05:00-04:00"),
        ("1 May 2024, 9:00 CST", "2024-05-01T09:00:00"),
        ("1 May 2024 10:00 - 12:00", "2024-05-01T10:00:00"),
        ("1. Mai 2024", "2024-05-01"),
        ("1 de mayo de 2024", "2024-05-01"),
        ("1 мая 2024", "2024-05-01"),
        ("2024年5月1日", "2024-05-01"),
        ("01.05.24", "2024-05-01"),
        ("13/05/2024", "2024-05-13"),
        ("05/13/2024", "2024-05-13"),
        ("05/05/2024", "2024-05-05"),
    ],
)
def test_a_date_keeps_its_time_and_zone(written, wanted):
    assert parse_date(written) == wanted


@pytest.mark.parametrize(
    "written", ["01/05/2024", "1-5-24", "2024-02-30", "0001-01-01", "1970-01-01T00:00:00Z", "1.2.10", "yesterday", ""]
)
def test_what_is_ambiguous_or_no_date_is_not_guessed(written):
    assert parse_date(written) is None


@pytest.mark.parametrize(
    ("shown", "wanted"),
    [
        ("2024-05-01T21:30:00", "2024-05-01T21:30:00-05:00"),
        ("2024-05-01", "2024-05-01"),
        ("2024-05-02", "2024-05-02T02:30:00+00:00"),
        ("2024-05-03", "2024-05-02T02:30:00+00:00"),
    ],
)
def test_utc_gives_way_to_the_day_that_readers_are_shown(shown, wanted):
    assert in_local_time("2024-05-02T02:30:00+00:00", shown) == wanted


@pytest.mark.parametrize(
    "written",
    [
        "วันที่6 มีนาคม พ.ศ. 2567",
        "6 มี.ค. 67",
        "06/03/2567",
        "۱۶ اسفند ماه ۱۴۰۲",
        "۱۴۰۲/۱۲/۱۶",
        "تاریخ: 1402/12/16",
        "令和６年３月６日",
        "中華民國113年3月6日",
        "發布日期：113-03-06",
        "发布于2024-03-06",
        "٦ مارس ٢٠٢٤",
        "6 آذار 2024",
        "मार्च 6, 2024",
        "৬ মার্চ, ২০২৪",
        "6 במרץ 2024",
        "ngày 6 tháng 3 năm 2024",
        "2024. március 6.",
        "6 Μαρτίου 2024",
    ],
)
def test_other_calendars_and_scripts_give_the_gregorian_day(written):
    assert parse_date(written) == "2024-03-06"


@pytest.mark.parametrize(
    ("written", "wanted"),
    [
        ("令和元年5月1日", "2019-05-01"),
        ("16 تشرين الأول 2024", "2024-10-16"),
        ("۳۰ اسفند ۱۴۰۳", "2025-03-20"),
        ("۳۰ اسفند ۱۴۰۲", None),  # That was no leap year.
        ("١٤٤٥/٠٨/٢٥", None),  # A lunar month starts when the moon is seen.
        ("1402/12/16", None),
        ("113-03-06", None),
        ("地址 127.10.10.11", None),
        ("6年3月6日", None),
    ],
)
def test_a_calendar_is_not_guessed(written, wanted):
    assert parse_date(written) == wanted
