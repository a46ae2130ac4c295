"""Trains the model for names, and rebuilds the vocabularies that entities are found with."""
