"""Documents in and out. Nothing here knows of models."""

from .reading import InputFormat, read_records
from .writing import OutputFormat, write_records

__all__ = ["InputFormat", "OutputFormat", "read_records", "write_records"]
