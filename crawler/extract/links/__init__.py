"""Where does a page, a sitemap or a feed lead?"""
