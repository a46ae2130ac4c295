"""The SQLite database that says what is pending and what is done."""
