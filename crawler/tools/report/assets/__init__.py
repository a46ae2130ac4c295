"""The templates, style sheets and scripts of the report, and what it says about each verdict."""
