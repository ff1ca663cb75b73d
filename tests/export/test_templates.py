import io
import subprocess
import sys

from parsel import Selector

from batchscraper.crawl.scrapyd.egg import writing_egg
from batchscraper.export.html import write_html_report
from batchscraper.export.report import build_report
from batchscraper.ledger import Ledger

MARKUP = "\"'><img src=x onerror=alert(1)>"


def python(code, *arguments):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def test_text_stays_text_in_every_figure(crawl):
    stage = {"stage": 1, "rows": 1, "valid": 0, "passed": False, "by_reason": {MARKUP: 1}}
    texts = dict.fromkeys(("list", "contract", "stopped_by"), MARKUP)
    texts |= {"by_field": {MARKUP: 1}, "warnings": [{"message": MARKUP}], "stages": [stage]}
    file = io.BytesIO()
    with Ledger(crawl(["nonsense"]).path) as ledger:
        batch = ledger.latest_batch()
        write_html_report(file, ledger, batch, build_report(ledger, batch) | texts)
    page = Selector(file.getvalue().decode())
    assert not page.css("img")
    for place in ("title", "h1", "header p", "#by_field", "#warnings", "#stages"):
        assert MARKUP in page.css(place).xpath("string()").get()


def test_a_zipped_egg_has_the_templates(crawl, tmp_path):
    report, egg = crawl(["nonsense"]).path / "report.html", tmp_path / "project.egg"
    report.unlink()
    with egg.open("wb") as file, writing_egg(file, {}):
        pass
    code = (
        "import pathlib, sys; sys.path.insert(0, sys.argv[1]);"
        "from batchscraper.operations import folders;"
        "folders.export_folder(pathlib.Path(sys.argv[2])); print(folders.__file__)"
    )
    assert python(code, egg, report.parent).startswith(str(egg))
    assert Selector(report.read_text("utf-8")).css("#by_reason a::text").get() == "invalid_url"


def test_a_crawl_starts_without_loading_jinja2():
    code = (
        "import sys, batchscraper.crawl.spiders.batch, batchscraper.export.folder;"
        "print('jinja2' in sys.modules)"
    )
    assert python(code) == "False\n"
