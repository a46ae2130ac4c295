"""Makes up shops. A product often has less to say than the cards beside it, and few real shops show that."""

from collections.abc import Callable

from crawler.tools.training.practice.layouts import LayoutSite

_PROMISES = (
    "Free delivery on all orders over 50|30 days to return, no questions asked|Secure payment with all major cards|"
    "Order before noon and we ship the same day|Two years of warranty on everything we sell|Need help? Call us"
)
_BUYING = "Add to cart|Buy now|Add to basket|Add to wishlist|Compare|Quick view|Select options|Read more"
_RELATED = "Related products|You may also like|Customers also bought|Recently viewed|Best sellers"
_PRICES = "$%d.00", "€%d", "£%d.99", "Rp %d.000", "%d,50 €", "%d руб.", "%d.90 CHF", "RM%d.00", "%d,00 zł"


class Shop(LayoutSite):
    def _layouts(self) -> list[Callable[[], str]]:
        first, second = self.random.choice([(self._product, self._category)] * 3 + [(self._category, self._product)])
        return [first, second, self._article]

    def _product(self) -> str:
        part, gold = self._part, self._gold
        price = gold(part("price|product-price|price-box|amount", self._price(self.random.random())))
        summary = self._if("summary", 0.5, lambda: gold(part("short-description|summary|intro", self._paragraph())))
        stock = self._label("|Availability: |Stock: ") + self._pick(
            *[self._label("In stock")] * 4, self._label("Sold out")
        )
        stock = self._if("stock", 0.6, lambda: gold(part("stock|availability|in-stock", stock)))
        sku = f"{self._label('SKU|Item number|Article no.')}: {self.random.randint(1000, 99999)}"
        sku = self._if("sku", 0.6, lambda: gold(part("sku|product-meta|reference", sku)))
        promises = self._standing("promises", 0.7, "shipping-info|trust|usp|benefits|delivery", self._promises)
        order = self._shuffled("summary", price + summary, stock, sku) + self._shuffled(
            "buy", self._form(), promises, self._share()
        )
        top = part("product-info|summary-wrap|product-main", self._heading() + order)
        top = part("product-top|row|product-view", part("gallery|images|product-media", "<img src=a>" * 3) + top)
        terms = self._standing("terms", 0.3, "returns|accordion|policy|faq", self._long_notice)
        shelves = self._if(
            "related", 0.8, lambda: self._shelf(_RELATED, "related|upsells|products-slider", self._card, 10)
        )
        shelves += self._if(
            "viewed", 0.25, lambda: self._shelf("Recently viewed|New in", "recent|featured", self._card, 10)
        )
        is_inside = self._trait("shelves inside", 0.5)
        body = part("product|product-page|single-product", top + self._details() + terms + shelves * is_inside)
        return self._declared("Product") + self._crumbs() + body + shelves * (not is_inside)

    def _details(self) -> str:
        filler, part, gold = self.filler, self._part, self._gold
        # Variants of one product have one description.
        writer = filler.seeded(self.random.choice(self.stock[:4])) if self._chance(0.2) else filler
        count = self.random.randint(0, 1) if self._trait("terse", 0.5) else self.random.randint(1, 4)
        text = "".join(f"<p>{writer.sentences(self.sentences)}</p>" for _ in range(count))
        text = text and gold(part("description|tab-content|product-details", text))
        row = self._fixed(
            "row", lambda: self._pick("<tr><th>{}<td>{}", "<tr><td>{}<td>{}", "<li>{}: {}", "<dt>{}<dd>{}")
        )
        names = [f"attribute {number}" for number in range(self.random.randint(1, 2 if self._trait("few", 0.3) else 7))]
        rows = "".join(row.format(self._fixed(name, lambda: filler.words(1, 2)), self._value(name)) for name in names)
        tag = {"<tr>": "table", "<li>": "ul", "<dt>": "dl"}[row[:4]]
        table = self._if(
            "table", 0.7, lambda: gold(part("attributes|specs|data-table|params", f"<{tag}>{rows}</{tag}>"))
        )
        tabs = "".join(f"<li><a href=#t>{self._label(tab)}</a>" for tab in ("Description", "Details", "Reviews (0)"))
        tabs = self._if("tabs", 0.5, lambda: f"<ul class=tabs>{tabs}</ul>")
        reviews = self._standing(
            "reviews", 0.4, "reviews|review-form", lambda: f"<p>{filler.label('There are no reviews yet.')}</p>"
        )
        return part(
            "tabs-wrapper|product-collateral|more-info", tabs + self._shuffled("details", text, table) + reviews
        )

    def _form(self) -> str:
        options = self._several(2, 4, lambda: f"<option>{self.filler.words(1, 2)}")
        choice = self._if(
            "options", 0.4, lambda: f"<label>{self._label('Size|Colour')}</label><select>{options}</select>"
        )
        return f"<form>{choice}{self._part('cart|actions|buy', f'<button>{self._label(_BUYING)}</button>')}</form>"

    def _category(self) -> str:
        filler, part = self.filler, self._part
        intro = self._some(0.3, "-") and self._gold(part("term-description|intro|category-text", self._paragraph()))
        count = f"<p>{self._label('Showing all results|Sort by price|Products found')} {self.random.randint(1, 99)}</p>"
        filters = self._standing("filters", 0.6, "filters|widget|facets", lambda: self._links(4, 20))
        filters += self._if(
            "best", 0.25, lambda: self._shelf("Best sellers|On sale", "widget|sidebar-block", self._card, 3)
        )
        cards = "".join(self._card(seed, True) for seed in self._some_stock(1, 9))
        notice = self._standing("category notice", 0.3, "seo-text|newsletter|banner", self._long_notice)
        main = self._heading() + intro + self._if("count", 0.6, lambda: part("toolbar|result-count", count))
        main += part("products|product-grid|collection", cards)
        main += self._some(0.5, part("pagination|pager", f'<a href="?1">1</a> <a href="?2">{filler.label("Next")}</a>'))
        return self._crumbs() + part("shop|catalog|category", filters + part("results|listing", main)) + notice

    def _card(self, seed: float, is_content: bool = False) -> str:
        filler, part = self.filler.seeded(seed), self._part
        name = f'<a href="/{seed}">{filler.words(2, 9)}</a>'
        text = f"<h3>{name}</h3>" if self._trait("card headings", 0.5) else part("name|product-title|title", name)
        text = self._if("card brand", 0.25, lambda: part("brand|vendor", self._value("brand"))) + text
        text += part("price|product-price|amount", self._price(seed))
        # A theme has the description in each card for its list view, and the style sheet hides it in the grid.
        blurb = self._if(
            "card blurbs", 0.25, lambda: part("short-description|excerpt|desc", f"<p>{filler.sentences(8)}</p>")
        )
        buy = self._standing(
            "card button", 0.5, "button|add|actions", lambda: f"<a href=?a>{self.filler.label(_BUYING)}</a>"
        )
        text = part("card-body|caption|info", (self._gold(text) if is_content else text) + blurb + buy)
        return part("product-card|card|item", part("thumb|image", f'<a href="/{seed}"><img src=a></a>') + text)

    def _promises(self) -> str:
        return self._several(1, 4, lambda: f"<p>{self.filler.label(_PROMISES)}</p>")

    def _price(self, seed: float) -> str:
        return self._fixed("price", lambda: self._pick(*_PRICES)) % (1 + self._spread() * seed)

    def _spread(self) -> int:
        """Some shops have few prices, so that a product's own stands on other pages too."""
        return 4 if self._trait("few prices", 0.3) else 300
