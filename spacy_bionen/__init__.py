"""Find diseases and chemicals in biomedical text, and link each to its concept."""

from .building import build_kb

__all__ = ["build_kb"]
