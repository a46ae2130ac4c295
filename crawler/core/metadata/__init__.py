"""Who wrote the page, when, and what does it say of itself?"""
