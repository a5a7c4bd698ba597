"""The error that users can fix themselves."""


class InputError(ValueError):
    """Bad data, a bad setting or a damaged model. Commands print it as one line."""
