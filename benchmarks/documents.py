"""Scores the reading of documents, beside other readers.

    python -m benchmarks.documents FOLDER [CASES.json]

FOLDER holds each file beside another converter's Markdown for it, NAME.md. CASES.json holds PDFs
with patterns that their Markdown must match.
"""

import argparse
import base64
import json
import re
import time
from collections import Counter
from itertools import pairwise
from pathlib import Path
from statistics import mean
from unicodedata import normalize

import anydoc
import liteparse
import pdf_inspector
import pypdfium2

from batchscraper.extract.loader import load_page
from batchscraper.model.capture import Capture

URL = "https://files.example/document"
RAISED = re.compile("[¹²³⁰-₎]+")  # words of their own, as in <sup>
NOT_TEXT = re.compile(r"<!--.*?-->|</?(?:u|sup|sub|br)>|!\[[^\]]*\]\([^)]*\)|(?<=\])\([^)]*\)")


def ours(body):
    return load_page(Capture(URL, URL, 200, {}, body), body).page.markdown


def with_pdfium(body):
    text = "\n".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(body))
    return re.sub("[\ufffe\x02]", "", text)


def with_pdf_inspector(body):
    return pdf_inspector.process_pdf_bytes(body).markdown or ""


def with_liteparse(body):
    parser = liteparse.LiteParse(ocr_enabled=False, output_format="markdown", quiet=True)
    return parser.parse(body).text


PDF_READERS = {
    "batchscraper": ours,
    "PDFium": with_pdfium,
    "pdf-inspector": with_pdf_inspector,
    "liteparse": with_liteparse,
}
OFFICE_READERS = {"batchscraper": ours, "anydoc": anydoc.to_markdown_bytes}


def word_pairs(markdown):
    """Neighbouring words, which differ if text is lost, split or out of order."""
    text = RAISED.sub(lambda run: f" {normalize('NFKC', run[0])} ", NOT_TEXT.sub(" ", markdown))
    return Counter(pairwise(["", *re.findall(r"\w+", text.lower())]))


def agreement(markdown, guide):
    found, wanted = word_pairs(markdown), word_pairs(guide)
    return 2 * (found & wanted).total() / (found.total() + wanted.total())


def print_row(name, cells):
    print(f"{name:40}" + "".join(f"{cell:>15}" for cell in cells))


def score_files(paths, readers):
    print_row("F1 of word pairs", readers)
    scores, seconds = {name: [] for name in readers}, Counter()
    for path in paths:
        body, guide = path.read_bytes(), Path(f"{path}.md").read_text()
        for name, reader in readers.items():
            scores[name].append(agreement(reader(body), guide))
            start = time.process_time()  # a second time, with its library loaded
            reader(body)
            seconds[name] += time.process_time() - start
        print_row(path.name, (f"{scores[name][-1]:.3f}" for name in readers))
    print_row("Mean", (f"{mean(scores[name]):.3f}" for name in readers))
    print_row("CPU ms a file", (f"{1000 * seconds[name] / len(paths):.0f}" for name in readers))
    print()


def score_cases(path):
    print_row("Cases", PDF_READERS)
    for case in json.loads(path.read_text())["cases"]:
        if case["kind"].startswith("pdf-"):
            body, row = base64.b64decode(case["responses"][0]["body_base64"]), case["rows"][0]
            wanted = list(map(re.escape, row.get("markdown_has", [])))
            wanted += row.get("markdown_matches", [])
            texts = [reader(body) for reader in PDF_READERS.values()]
            right = (all(re.search(pattern, text) for pattern in wanted) for text in texts)
            print_row(case["kind"], ("right" if each else "wrong" for each in right))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("cases", type=Path, nargs="?")
    arguments = parser.parse_args()
    paths = sorted(guide.with_suffix("") for guide in arguments.folder.glob("*.*.md"))
    score_files([path for path in paths if path.suffix == ".pdf"], PDF_READERS)
    score_files([path for path in paths if path.suffix != ".pdf"], OFFICE_READERS)
    if arguments.cases:
        score_cases(arguments.cases)


if __name__ == "__main__":
    main()
