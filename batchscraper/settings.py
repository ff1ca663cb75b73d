"""The Scrapy project's settings. The add-on sets all the rest."""

BOT_NAME = "batchscraper"
SPIDER_MODULES = ["batchscraper.crawl.spiders"]
ADDONS = {"batchscraper.crawl.addon.Addon": 0}
ROBOTSTXT_OBEY = True
