"""The output folder: ledger, archives, records and index."""
