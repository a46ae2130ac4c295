"""What does this page share with other pages of its site?"""
