class InputError(ValueError):
    """A file or a setting is at fault. The message names it, the cause and the remedy."""
