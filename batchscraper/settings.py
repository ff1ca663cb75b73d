"""The Scrapy project's settings. The add-on sets all the rest."""

BOT_NAME = "batchscraper"
SPIDER_MODULES = ["batchscraper.crawl.spiders"]
ADDONS = {"batchscraper.crawl.addon.Addon": 0}
ROBOTSTXT_OBEY = True
# Scrapy checks the format of -O before any add-on has run.
FEED_EXPORTERS = {"xlsx": "batchscraper.crawl.feeds.exporters.WorkbookExporter"}
