"""The one exception that bad input raises."""


class InputError(ValueError):
    """Bad input. The message names the place, the cause and the mend."""
