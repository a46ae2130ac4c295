# scrapyd-deploy builds its egg through this file, and would otherwise write one that leaves out profiles and models.
from setuptools import setup

setup()
