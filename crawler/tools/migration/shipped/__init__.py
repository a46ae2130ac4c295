"""The templates that come with Sitemill, and the files that go with them."""
