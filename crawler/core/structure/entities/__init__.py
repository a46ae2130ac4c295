"""Which people, organisations, places, numbers and dates does this page name?"""
