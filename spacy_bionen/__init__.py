"""Finds diseases and chemicals in biomedical text, and links each to its concept."""
