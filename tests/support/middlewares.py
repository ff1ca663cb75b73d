"""A base for the components that tests add to a project."""


class WithCrawler:
    @classmethod
    def from_crawler(cls, crawler):
        component = cls()
        component.crawler = crawler
        return component
