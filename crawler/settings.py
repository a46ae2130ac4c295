"""Sitemill as a Scrapy project. The defaults are in the add-on, so that other projects can have them too."""

BOT_NAME = "sitemill"
SPIDER_MODULES = ["crawler.spiders"]
COMMANDS_MODULE = "crawler.commands"
LOG_LEVEL = "INFO"
