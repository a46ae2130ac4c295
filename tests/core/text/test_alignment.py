from crawler.core.text.alignment import align

STORY = "The mill on the river ground its last sack of flour on Friday, after two hundred years."


def test_blocks_get_the_share_of_their_words_that_the_text_has():
    blocks = ["Home", STORY, "one two three four five six seven eight nine ten", "Imprint"]
    assert align(blocks, f"{STORY.upper()}\n\none two three four five") == [0, 1, 0.5, 0]


def test_a_repeated_label_goes_to_the_block_beside_the_text():
    assert align(["History", "Shop", "Contact", "History", STORY], f"{STORY} History") == [0, 0, 0, 1, 1]


def test_text_without_spaces_is_found_by_its_characters():
    assert align(["首页", "我们明天早上一起去图书馆看书。"], "我们明天早上 一起去图书馆看书") == [0, 1]


def test_a_text_that_repeats_itself_is_counted_once():
    assert sum(align(["again and again"] * 2000, "again and again " * 1000)) == 1000
