"""Finds the rows that are text around the data: footnotes, sections and page furniture."""
