"""What surrounds the content of a page, and where in that are its title and its content?"""
