"""The version of Sitemill."""

VERSION = "0.1.0"
