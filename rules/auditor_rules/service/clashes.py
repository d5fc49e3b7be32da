"""The wording for two Services that ask for the same number or address."""

from auditor.api import Finding, Label, Level
from auditor.network.services.allocations import Clash


def taken_twice(clash: Clash, noun: str) -> Finding:
    first, second = clash.first, clash.second
    what = f"{noun} {second.at.text}"
    cause = (
        f"it has {what} twice"
        if first.service is second.service
        else f"{first.service} has {what} too"
    )
    return Finding(
        f"{second.service} will be refused: {cause}",
        at=Label(second.at, "already taken"),
        related=[Label(first.at, f"taken by {first.service}")],
        help="choose another, or leave it out to have one assigned",
        level=Level.ERROR if clash.certain else Level.NOTE,
        assumption="" if clash.certain else "both are applied to one cluster",
    )
