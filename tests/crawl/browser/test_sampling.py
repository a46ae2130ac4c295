import asyncio
from array import array

from crawler.crawl.browser.sampling import Sampler
from crawler.crawl.browser.signs import Signs


def rendered(count, gain=lambda number: {}, layout=lambda number: 0, marks=lambda number: ()):
    """Offer pages all at once, and list the numbers of those that are rendered."""

    async def offer(sampler, number):
        skeleton = array("I", range(10 * layout(number), 10 * layout(number) + 10)).tobytes()
        async with sampler.trial(skeleton, Signs(True, marks=frozenset(marks(number)))) as trial:
            if trial:
                await asyncio.sleep(0)
                trial.added.update(gain(number))
            return bool(trial)

    async def run():
        sampler, verdicts = Sampler(), []
        for first in range(0, count, 4):
            verdicts += await asyncio.gather(*(offer(sampler, number) for number in range(first, first + 4)))
        return [number for number, verdict in enumerate(verdicts) if verdict]

    return asyncio.run(run())


def test_a_static_layout_is_sampled_and_then_checked_ever_more_rarely():
    assert rendered(400) == [0, 1, 22, 63, 144, 305]


def test_a_layout_that_gains_is_always_rendered_even_if_some_pages_do_not():
    assert rendered(100, lambda number: {number: 100} if number % 3 == 1 else {}) == list(range(100))


def test_a_check_finds_a_layout_that_has_begun_to_gain():
    assert rendered(100, lambda number: {number: 100} if number > 30 else {}) == [0, 1, 22, *range(63, 100)]


def test_what_a_script_adds_to_every_page_is_a_gain_only_once():
    assert len(rendered(100, lambda number: {"menu": 500})) < 12


def test_a_page_with_a_script_of_its_own_is_sampled():
    assert rendered(20, marks=lambda number: [1, 2] if number >= 9 else [1]) == [0, 1, 9]


def test_a_site_whose_pages_all_differ_pays_for_few():
    assert len(rendered(1000, layout=lambda number: number % 90, marks=lambda number: [number])) <= 30
