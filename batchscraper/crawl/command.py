"""The exit code of `scrapy crawl` and `scrapy runspider`, which is otherwise always 0."""

import inspect

from scrapy.commands import ScrapyCommand


def running_command() -> ScrapyCommand | None:
    """The command whose event loop we are in; None where a program embeds the crawler.

    Scrapy hands a spider no reference to it, and replacing the commands would work in this project
    alone, not for a subclass in another or under Scrapyd.
    """
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        if frame.f_code.co_name == "run":
            command = frame.f_locals.get("self")
            if isinstance(command, ScrapyCommand):
                return command
    return None
