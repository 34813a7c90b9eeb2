"""A sentence's tokens -> the windows that the encoder reads."""

from smallprint.encoder.types import MAX_SEQUENCE_LENGTH, Tokens

_WINDOW_SIZE = MAX_SEQUENCE_LENGTH - 2
_STRIDE = 64
_MAX_SINGLE_WINDOW_LENGTH = 80
_DENSE_WINDOW_SIZE, _DENSE_STRIDE = 64, 48


def split_windows(tokens: Tokens) -> list[Tokens]:
    """Return one window, or for a long sentence overlapping ones that cover all `tokens`."""
    return _slide_window(tokens, _WINDOW_SIZE, _STRIDE)


def split_dense_windows(tokens: Tokens) -> list[Tokens]:
    """Return a full window, then short ones, so that mean pooling does not dilute a late phrase."""
    if len(tokens) <= _MAX_SINGLE_WINDOW_LENGTH:
        return [tokens]
    return [tokens[:_WINDOW_SIZE], *_slide_window(tokens[_DENSE_STRIDE:], _DENSE_WINDOW_SIZE, _DENSE_STRIDE)]


def _slide_window(tokens: Tokens, size: int, stride: int) -> list[Tokens]:
    last = max(len(tokens) - size, 0)
    return [tokens[start : start + size] for start in (*range(0, last, stride), last)]
