"""What needs Scrapy's engine: spiders, middlewares, the frontier and the workers."""
