"""Which parts of this page repeat, and what are their fields?"""
