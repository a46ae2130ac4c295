"""The shipped profiles. This is a package so that they travel in wheels and eggs."""
