"""The spiders: a live site, web archives, a folder of saved pages."""
