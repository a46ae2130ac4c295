"""Compares the words that Sitemill reads in office files with those that LibreOffice prints for them.

python -m bench.office FILE... [--show]   # needs soffice on the path

LibreOffice first saves each text as ODT, DOCX, DOC and RTF. What it prints includes heads and feet.
"""

import argparse
import subprocess
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import pypdfium2

import crawler
from crawler.core.text.words import tokens

FORMATS = {
    "odt": "odt:writer8",
    "docx": "docx:MS Word 2007 XML",
    "doc": "doc:MS Word 97",
    "rtf": "rtf:Rich Text Format",
}


def saved(files, target, folder, scratch):
    command = ["soffice", f"-env:UserInstallation={(scratch / 'profile').as_uri()}", "--headless"]
    subprocess.run([*command, "--convert-to", target, "--outdir", folder, *files], check=True, capture_output=True)
    return sorted(folder.iterdir())


def printed(path):
    text = " ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path))
    return Counter(tokens(text.replace("\ufffe", " ")))


def compare(files, show):
    results = defaultdict(list)
    with TemporaryDirectory() as name:
        scratch = Path(name)
        for kind, target in FORMATS.items():
            copies = saved(files, target, scratch / kind, scratch)
            for copy, pdf in zip(copies, saved(copies, "pdf", scratch / f"{kind}-printed", scratch), strict=True):
                blocks = crawler.distill(copy, profile="verbatim").document.blocks
                theirs, ours = printed(pdf), Counter(tokens(" ".join(block.text for block in blocks)))
                if theirs:
                    common = (theirs & ours).total()
                    results[kind].append((common / max(1, ours.total()), common / theirs.total()))
                if show and theirs != ours:
                    print(copy.name, "lacks", list(theirs - ours)[:12], "adds", list(ours - theirs)[:12])
    for kind, figures in results.items():
        precision, recall = map(mean, zip(*figures, strict=True))
        print(f"{kind:5} {len(figures)} files  precision {precision:.3f}  recall {recall:.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--show", action="store_true", help="list the words that differ")
    given = parser.parse_args()
    compare(given.files, given.show)
