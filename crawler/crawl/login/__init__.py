"""Crawls as a browser that is signed in: with its cookies, and only for as long as they hold."""
