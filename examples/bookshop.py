"""Write the tutorial's bookshop: 30 pages under site/, and their list, urls.txt."""

import argparse
from pathlib import Path

PLACES = ("Harbour", "Orchard", "Lighthouse", "Glacier", "Market", "Railway")
SUBJECTS = ("Atlas", "Diary", "Cookbook", "Almanac", "Letters")
PAGE = """<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><title>{title} | The Bookshop</title></head>
<body><main>
<h1>{title}</h1>
<p class="our-price">{price:.2f} €</p>
<p class="stock">In stock</p>
<p>{title} is a clothbound edition of {pages} pages, with maps, notes and an index. It is
printed on heavy paper, sewn rather than glued, and sent within two working days.</p>
</main></body>
</html>
"""


def write_book(site: Path, number: int, discount: float = 0) -> None:
    title = f"The {PLACES[number % 6]} {SUBJECTS[number % 5]}"
    page = PAGE.format(title=title, price=12.5 + number - discount, pages=180 + 8 * number)
    (site / f"book-{number}.html").write_text(page, "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--port", type=int, default=8000, help="The port to write in the list.")
    parser.add_argument("--next-day", action="store_true", help="Cut a price, and delete a page.")
    arguments = parser.parse_args()
    site = arguments.folder / "site"
    site.mkdir(parents=True, exist_ok=True)
    if arguments.next_day:
        write_book(site, 7, discount=4)
        (site / "book-12.html").unlink(missing_ok=True)
        return
    numbers = range(1, 31)
    for number in numbers:
        write_book(site, number)
    urls = (f"http://127.0.0.1:{arguments.port}/book-{number}.html\n" for number in numbers)
    (arguments.folder / "urls.txt").write_text("".join(urls))


if __name__ == "__main__":
    main()
