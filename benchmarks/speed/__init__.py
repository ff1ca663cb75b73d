"""Speed and scale, beside Scrapy with trafilatura: python -m benchmarks.speed DATA."""
