"""Write the guides' practice shop: 30 pages under site/, and their list.

The list is books.csv, with a price watcher's own columns; urls.txt has the URLs alone.
"""

import argparse
from pathlib import Path

NUMBERS = range(1, 31)
PLACES = ("Harbour", "Orchard", "Lighthouse", "Glacier", "Market", "Railway")
SUBJECTS = ("Atlas", "Diary", "Cookbook", "Almanac", "Letters")
STOCK = '<p class="stock">In stock</p>'
PAGE = """<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><title>{title} | The Bookshop</title></head>
<body><main>
<h1>{title}</h1>
<p class="our-price">{price:.2f} €</p>
{stock}
<p>{title} is a clothbound edition of {pages} pages, with maps, notes and an index. It is
printed on heavy paper, sewn rather than glued, and sent within two working days.</p>
</main></body>
</html>
"""


def write_book(site: Path, number: int, price: float | None = None, stock: str = STOCK) -> None:
    title = f"The {PLACES[number % 6]} {SUBJECTS[number % 5]}"
    page = PAGE.format(
        title=title, price=price or 12.5 + number, stock=stock, pages=180 + 8 * number
    )
    (site / f"book-{number}.html").write_text(page, "utf-8")


def first_day(site: Path, port: int) -> None:
    urls = {number: f"http://127.0.0.1:{port}/book-{number}.html" for number in NUMBERS}
    lines = [f"{url},{400 + number:05d},{7.5 + number:.2f}" for number, url in urls.items()]
    (site.parent / "books.csv").write_text("\n".join(["URL,SKU,Our price", *lines, ""]))
    (site.parent / "urls.txt").write_text("\n".join([*urls.values(), ""]))
    for number in NUMBERS:
        write_book(site, number)


def second_day(site: Path) -> None:
    write_book(site, 7, 15.5)
    (site / "book-12.html").unlink()


def third_day(site: Path) -> None:
    prices = {3: 155.0, 7: 15.5, 20: 26.5}
    for number in NUMBERS:
        if number != 12:
            write_book(site, number, prices.get(number), stock="")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--port", type=int, default=8000, help="The port to write in the list.")
    parser.add_argument("--next-day", action="store_true", help="Go on to day 2, or then day 3.")
    arguments = parser.parse_args()
    site = arguments.folder / "site"
    site.mkdir(parents=True, exist_ok=True)
    if not arguments.next_day:
        first_day(site, arguments.port)
    elif (site / "book-12.html").exists():
        second_day(site)
    else:
        third_day(site)


if __name__ == "__main__":
    main()
