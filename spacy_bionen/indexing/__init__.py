"""Choosing the MeSH headings of an article, from its linked mentions and its text."""
