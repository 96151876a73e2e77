"""The one exception that bad input raises, and the checks of options that commands share."""


class InputError(ValueError):
    """Bad input. The message names the place, the cause and the mend."""


def check_budget(budget: object, things: str) -> None:
    if budget is not None and not (isinstance(budget, int) and budget >= 0):
        raise InputError(
            f"budget: {budget!r} is no count of {things}. Give a whole number from 0 up."
        )


def check_level(level: object) -> None:
    if not (isinstance(level, float) and 0 < level < 1):
        raise InputError(f"level: {level!r} is no confidence level. Write 95% as 0.95.")


def check_time_limit(seconds: object) -> None:
    if seconds is not None and not (isinstance(seconds, int | float) and seconds >= 0):
        raise InputError(f"time limit: {seconds!r} is no duration. Give seconds, from 0 up.")
