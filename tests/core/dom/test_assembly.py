import pytest

from crawler.core.dom.document import Document

SWAP = "<script>$RC('B:0','S:0')</script>"


@pytest.mark.parametrize(
    "source",
    [
        "<p>One</p><x-a><template shadowrootmode=closed><p>Two</p></template>Unslotted</x-a><p>Three",
        "<x-a><template shadowrootmode=open><h2><slot name=a>No</slot></h2><p>Two</p><slot></slot></template>"
        "<p>Three</p><b slot=a>One</b></x-a>",
        "<x-a><template shadowrootmode=open><p><slot>One</slot></p><x-b><template shadowrootmode=open><p>"
        "Two</p><slot></slot></template><p>Three</p></x-b></template> </x-a>",
        f"<p>One</p><!--$?--><template id=B:0></template>Wait<!--$--><p>Wait</p><!--/$--><!--/$--><p>Three</p>"
        f"<div hidden id=S:0><p>Two</p></div>{SWAP}",
        "<body><!--$?--><template id=B:0></template><p>Wait</p><!--/$--><p>Three</p><div hidden id=S:0><p>"
        "One</p><template id=P:1></template></div><div hidden id=S:1><p>Two</p></div>",
        "<table><tr><td>One</td></tr><template id=P:1></template></table><p>Three</p><table hidden>"
        "<tbody id=S:1><tr><td>Two</table>",
        "<p>One</p><template id=pl-7></template><p>Wait</p><!--pl-7--><p>Three</p><template id=7><p>Two</p></template>",
        "<p>One</p><!--$?--><template id=B:0></template><p>Two</p><!--/$--><template><p>Inert</p></template><p>Three",
    ],
)
def test_a_page_is_read_as_a_browser_puts_it_together(source):
    document = Document(source)
    assert [block.text for block in document.blocks if not block.hidden] == ["One", "Two", "Three"]
    assert [source[slice(*document.source_of(block))] for block in document.blocks] == ["One", "Two", "Three"]
