"""Which layout does a page have, and where in that layout are its title and its content?"""
