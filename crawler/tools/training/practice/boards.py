"""Makes up forums, wikis, books and calendars: some of their short lines matter, and some do not."""

from collections.abc import Callable

from crawler.tools.training.practice.layouts import LayoutSite

_BUTTONS = "Quote|Reply|Like|Report|Top"
_FACTS = "Date|When|Starts", "Time|Deadline", "Venue|Where|Location", "Cost|Salary|Tickets", "Organiser|Contact"


class Board(LayoutSite):
    def _layouts(self) -> list[Callable[[], str]]:
        choices: list[list[Callable[[], str]]] = [
            [self._posts, self._topics],
            [self._topics, self._posts],
            [self._wiki, self._index],
            [self._chapter, self._index],
            [self._event, self._section],
        ]
        return self.random.choice(choices)

    def _posts(self) -> str:
        posts = self._part("posts|topic|thread|messages", self._several(1, 7, self._post))
        guest = self._standing("guest", 0.4, "notice|login-prompt|quick-reply", self._long_notice)
        similar = self._if("similar", 0.3, lambda: self._shelf("Similar threads", "similar|suggested", self._teaser, 5))
        return self._crumbs() + self._heading() + posts + guest + similar

    def _post(self) -> str:
        part, gold, number = self._part, self._gold, self.random.randint(0, 5)
        counts = "".join(
            f"<div>{self._label(name)}: {self._count(f'{name} {number}')}</div>" for name in ("Posts", "Joined")
        )
        rank = f"<div>{self._label('Member|Senior member|Newbie')}</div>"
        poster = gold(part("username|author|poster", f"<a href=/u>{self._member(number)}</a>"))
        poster += self._if("statistics", 0.6, lambda: part("user-stats|details|extras", rank + counts))
        date = gold(part("date|post-date|posted", self._date()))
        text = self._several(1, 3, lambda: self._pick(self._paragraph(), f"<p>{self.filler.words(1, 6)}</p>"))
        text = gold(part("post-body|content|message-text", text))
        if self._trait("signatures", 0.5) and number % 2:
            text += part("signature|sig", self._fixed(f"signature {number}", lambda: self.filler.sentences(2)))
        buttons = self._standing("buttons", 0.6, "actions|controls|buttons", lambda: self._some_links(_BUTTONS))
        return part(
            "post|message|forum-post", part("profile|user|side", poster) + part("main|inner", date + text + buttons)
        )

    def _topics(self) -> str:
        is_table = self._trait("table", 0.5)

        def topic() -> str:
            title = f"<a href=/t>{self.filler.words(2, 9)}</a>"
            title += self._if(
                "starter", 0.6, lambda: f"<div><a href=/u>{self._member(self.random.randint(0, 5))}</a></div>"
            )
            last = f"{self._date()} <a href=/u>{self._member(self.random.randint(0, 5))}</a>"
            cells = {"subject|title": title, "replies|count": self.random.randint(0, 9), "lastpost|latest": last}
            if is_table:
                return "<tr>" + "".join(f"<td>{cell}" for cell in cells.values())
            return self._part(
                "topic-row|thread|row", "".join(self._part(name, str(cell)) for name, cell in cells.items())
            )

        topics = self._gold(self._several(1, 14, topic))
        online = self._standing("online", 0.5, "stats|whos-online|legend", self._long_notice)
        return (
            self._crumbs()
            + self._heading()
            + self._part("topics|forumlist", f"<table>{topics}</table>" if is_table else topics)
            + online
        )

    def _wiki(self) -> str:
        tag = self._fixed("tagline tag", lambda: self._pick("div", "h3", "p"))
        tagline = f"<{tag}>{self._fixed('tagline', lambda: self.filler.words(2, 7))}</{tag}>"
        jump = self._standing("jump", 0.5, "jump|skip", lambda: self._some_links("Jump to navigation|Jump to search"))
        text = self._gold(self._paragraph() + self._several(0, 5, self._element))
        text = self._part("parser-output|page|wikitext", text) if self._trait("wrapped", 0.5) else text
        source = self._if(
            "source", 0.6, lambda: f"<div>{self._label('Retrieved from')} <a href=/w>{self.title}</a></div>"
        )
        return self._heading() + self._part("body-content|wiki|page-body", tagline + jump + text + source)

    def _chapter(self) -> str:
        """The titles of the pages before and after it are no links, and change on every page."""
        words, number = self.filler.words, self.random.randint(2, 9)
        before, up, after = (
            f"<a href=/c>{self._label(step)}</a>" for step in ("Prev|Previous|Back", "Up|Home", "Next")
        )
        steps = f"<tr><td>{before}<td>{up}<td>{after}"
        titles = f"<tr><td>3.{number - 1}. {words(1, 6)}<td><a href=/>{self._label('Contents')}</a>"
        titles += f"<td>3.{number + 1}. {words(1, 6)}"
        above = f"<table><tr><th colspan=3>{self.title}<tr><td>{before}<th>{self._value('part')}<td>{after}</table>"
        above = self._if("above", 0.7, lambda: self._part("navheader|top-nav", above))
        text = self._heading() + self._gold(self._paragraph() + self._several(0, 6, self._element))
        return (
            above
            + self._part("sect1|chapter|section", text)
            + self._part("navfooter|bottom-nav", f"<table>{steps}{titles}</table>")
        )

    def _event(self) -> str:
        values = self._date(), f"{self.random.randint(8, 20)}:00", *map(self._value, ("venue", "cost", "organiser"))
        row = self._fixed("row", lambda: self._pick("<dt>{}<dd>{}", "<h4>{}</h4><p>{}</p>", "<div><b>{}:</b> {}</div>"))
        facts = "".join(
            row.format(self._label(name), value)
            for name, value in zip(_FACTS, values, strict=True)
            if self._chance(0.85)
        )
        facts = self._gold(
            self._part("event-details|facts|job-meta|info", f"<dl>{facts}</dl>" if "<dt>" in row else facts)
        )
        text = self._gold(self._part("description|entry-content", self._several(1, 4, self._paragraph)))
        more = self._if(
            "more", 0.5, lambda: self._shelf("More events|Similar jobs", "related|upcoming", self._teaser, 5)
        )
        body = self._heading() + self._shuffled("event", facts, text) + self._share()
        return self._declared("Event") + self._crumbs() + self._part("event|single|listing", body) + more

    def _member(self, number: int) -> str:
        return self._fixed(f"member {number}", lambda: self.filler.words(1, 1))

    def _count(self, key: str) -> str:
        return self._fixed(key, lambda: str(self.random.randint(1, 2020)))
