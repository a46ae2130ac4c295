"""Which of this page's blocks are its content?"""
