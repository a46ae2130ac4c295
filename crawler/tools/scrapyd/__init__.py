"""Jobs that cron submits to one scrapyd server or several."""
