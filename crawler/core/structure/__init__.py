"""The data in a page: entities, lists of records, products and a user's own fields."""
