"""Fetching a Hugging Face encoder with its tokenizer."""

from typing import Any

from transformers import AutoModel, AutoTokenizer

from ..errors import InputError


def load_pretrained(name: str) -> tuple[Any, Any]:
    """The model and the tokenizer of a hub name or a folder."""
    try:
        model = AutoModel.from_pretrained(name).float()
        # Tokens are given one by one, and byte-level tokenizers must be told that each is a word.
        tokenizer = AutoTokenizer.from_pretrained(name, add_prefix_space=True)
    except (OSError, ValueError) as error:
        raise InputError(
            f'The encoder "{name}" cannot be loaded: give a Hugging Face model that this machine '
            f"can download, or a folder that holds one. Cause: {error}"
        ) from error
    if len(tokenizer) <= len(tokenizer.all_special_tokens):
        raise InputError(
            f'The encoder "{name}" has no tokenizer files: add them with save_pretrained()'
        )
    tokenizer.backend_tokenizer.no_truncation()
    tokenizer.backend_tokenizer.no_padding()
    return model, tokenizer
