"""Vocabularies and the model for names. NOTICE.txt says where each comes from."""
