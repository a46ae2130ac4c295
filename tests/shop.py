"""A made-up shop with three layouts, and the right text of each page."""

from tests.web import FOOTER, prose

PROMISE = "Every sack leaves the mill within two working days, and you may send it back for a month if you dislike it."


def _page(title, kind, body):
    menu = '<a href="/">Home</a> <a href="/shelf/0">Flour</a> <a href="/about">About</a>'
    return (
        f'<!doctype html><title>{title} | Mill shop</title><body class="{kind}"><nav class="menu">{menu}</nav>'
        f'<div class="page">{body}</div><footer><p>{FOOTER}</p></footer>'
    )


def _cards(numbers):
    return "".join(
        f'<div class="card"><h3><a href="/item/{n}">Sack number {n}</a></h3><p class="cost">{n + 3} pounds</p></div>'
        for n in numbers
    )


def item(number, count):
    return _page(
        f"Sack number {number}",
        "single",
        f'<div class="product"><div class="summary"><h1>Sack number {number}</h1><p class="price">£{number + 3}.50</p>'
        f'</div><div class="description"><p>{prose(number)}</p><p>{prose(-number - 1, 2)}</p></div>'
        f'<div class="extra"><p>{PROMISE}</p><p>Ask us anything.</p></div></div>'
        f'<div class="related"><h2>Related</h2>{_cards((number + n) % count for n in (1, 2))}</div>',
    )


def shelf(number, count, size):
    following = f'<a href="/shelf/{number + 1}">Next</a>' if (number + 1) * size < count else ""
    cards = _cards(range(number * size, min(count, (number + 1) * size)))
    body = f'<div class="shelf"><h1>Shelf {number}</h1><div class="grid">{cards}</div></div><nav>{following}</nav>'
    return _page(f"Shelf {number}", "archive", body)


def story(name, *links):
    more = " ".join(f'<a href="{link}">More</a>' for link in links)
    return _page(name, "plain", f"<article><h1>{name}</h1><p>{prose(name)}</p></article><nav>{more}</nav>")


def shop(count=24, size=4):
    shelves = {f"/shelf/{number}": shelf(number, count, size) for number in range(-(-count // size))}
    items = {f"/item/{number}": item(number, count) for number in range(count)}
    return {"/": story("Welcome", *shelves), "/about": story("About us"), **shelves, **items}
