# scrapyd-deploy builds its egg through this file, and would otherwise write one that leaves out profiles and models.
from setuptools import setup

# It uses whatever setuptools is installed. A new venv of Python 3.11 has 65.5, which refuses a licence expression in
# pyproject.toml. Here it takes the first key, and later ones take the second. All find LICENSE and NOTICE by name.
setup(license="Apache-2.0", license_expression="Apache-2.0")
