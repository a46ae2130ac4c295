"""Which pages come before and after this one, in the same listing, thread or article?"""
