"""For scrapyd-deploy, which runs `setup.py bdist_egg`. All metadata is in pyproject.toml."""

from pathlib import Path

from setuptools import Command, setup


class BuildEgg(Command):
    """Writes the egg that a cluster's nodes get too, and nothing into the checkout."""

    user_options = [("dist-dir=", "d", "the folder to write the egg to")]  # noqa: RUF012

    def initialize_options(self) -> None:
        self.dist_dir = "dist"

    def finalize_options(self) -> None:
        Path(self.dist_dir).mkdir(parents=True, exist_ok=True)

    def run(self) -> None:
        from batchscraper.crawl.scrapyd.egg import writing_egg

        with Path(self.dist_dir, "batchscraper.egg").open("wb") as file, writing_egg(file, {}):
            pass


setup(cmdclass={"bdist_egg": BuildEgg})
