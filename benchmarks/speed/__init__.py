"""Speed and scale, beside two Scrapy peers: python -m benchmarks.speed DATA."""
