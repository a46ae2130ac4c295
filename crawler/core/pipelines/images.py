"""Lists the content's images."""

from dataclasses import replace

from crawler.core.layout.template.fingerprint import Fingerprint
from crawler.core.page import Page
from crawler.core.pipelines.step import Step
from crawler.core.render.images import lead_image, pictures_of
from crawler.core.render.view import view_of
from crawler.core.urls.resolving import Resolver


class Images(Step):
    needs = ("content",)

    def process_item(self, page: Page) -> Page:
        images = view_of(page.passage, page.url, page.selection).images
        lead = lead_image(page.passage, images, [s.pictures for s in page.template.siblings] if page.template else ())
        page["images"] = [
            {
                "url": image.url,
                "alt": image.alt,
                "caption": image.caption,
                "width": image.width,
                "height": image.height,
                "lead": image is lead,
                "source": list(page.document.source_map.element_ranges(image.element)[0]),
            }
            for image in images
        ]
        return page

    def _describe_sibling(self, page: Page, known: Fingerprint) -> Fingerprint:
        return replace(known, pictures=pictures_of(page.document, Resolver(page.document, page.url)))
