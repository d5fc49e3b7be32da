"""What other programs can fail with."""


class MissingProgramError(Exception):
    """A unit needs a program that is not installed. The audit goes on, and exits with 2."""

    def __init__(self, name: str) -> None:
        super().__init__(f"`{name}` is not on PATH")
        self.name = name


class UnavailableError(Exception):
    """A chart, base or file cannot be had. `reason` is a clause about it that is safe to print."""

    def __init__(self, reason: str, remedy: str) -> None:
        super().__init__(reason)
        self.reason = reason
        self.remedy = remedy
