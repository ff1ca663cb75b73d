"""All of Scrapy: the add-on, the spider and their components."""
