import pytest

from tests.mining import AIRLINES, found, mine, table


def test_three_known_airlines_type_the_column():
    page = mine(AIRLINES, url="https://airport.example.co.uk/")
    assert [field["type"] for field in page["groups"][0]["fields"]] == ["org", "phone", None]
    evidence = dict(zip(found(page, "org"), found(page, "org", "evidence"), strict=True))
    assert list(evidence) == ["Aer Lingus", "Skylark", "Lufthansa", "Blue Tern", "Air Malta", "Ryanair"]
    assert (evidence["Lufthansa"], evidence["Blue Tern"]) == ("vocabulary", "group-spread")
    assert found(page, "country") == []


def test_a_header_of_plain_cells_and_a_total_get_no_type():
    rows = [("Lufthansa", "12"), ("Ryanair", "9"), ("Blue Tern", "4"), ("Iberia", "3"), ("Total", "28")]
    assert found(mine(table(("Carrier", "Flights"), *rows)), "org") == ["Lufthansa", "Ryanair", "Blue Tern", "Iberia"]


def test_one_known_value_is_not_enough():
    page = mine(table(("Lufthansa", "12"), ("Lufthansa", "2"), ("Blue Tern", "9"), ("Skylark", "4")))
    assert set(found(page, "org")) == {"Lufthansa"}
    assert page["groups"][0]["fields"][0]["type"] is None


def test_a_type_stays_in_its_own_table():
    page = mine(AIRLINES + table(("Red Kite", "1", "a"), ("Grey Heron", "2", "b"), ("Little Owl", "3", "c")))
    assert "Red Kite" not in found(page, "org")


def test_bare_numbers_among_prices_are_prices():
    page = mine(table(("Tea", "£2.50"), ("Cake", "£3.00"), ("Soup", "4.20")))
    assert found(page, "price")[-1] == {"amount": "4.20", "currency": None}


@pytest.mark.parametrize(
    ("text", "cities"),
    [
        ("We deliver to London, Leeds and Otley.", ["London", "Leeds", "Otley"]),
        ("We deliver to London, Leeds and Nether Wallop every day.", ["London", "Leeds", "Nether Wallop"]),
        ("Shops: Quorbury | London | Birmingham", ["Quorbury", "London", "Birmingham"]),
        ("However, London and Birmingham are full.", ["London", "Birmingham"]),
        ("Home | London | Birmingham | Contact Us", ["London", "Birmingham"]),
    ],
)
def test_enumerations(text, cities):
    assert found(mine(f"<p>{text}</p>"), "city") == cities


def test_an_own_type_spreads_and_says_so():
    page = mine("<p>We sell Brie, Stilton and Yarg.</p>", '[entities.words]\ncheese = ["Brie", "Stilton"]')
    assert found(page, "cheese", "evidence") == ["vocabulary", "vocabulary", "enumeration-spread"]


def test_a_plain_list_spreads_too():
    page = mine("<ul><li>Lufthansa</li><li>Ryanair</li><li>Blue Tern</li><li>Iberia</li></ul>")
    assert found(page, "org") == ["Lufthansa", "Ryanair", "Blue Tern", "Iberia"]
    assert page["groups"] == []
