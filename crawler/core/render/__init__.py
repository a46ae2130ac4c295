"""What does the content look like to a reader: its structure, images, embeds and tables?"""
