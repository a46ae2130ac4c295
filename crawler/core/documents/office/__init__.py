"""The files of word processors, presentations, spreadsheets and e-books, which anydoc reads."""
