"""Choosing which build is judged, and how the others count. Each choice is a new version of the definition."""

from typing import TYPE_CHECKING

import tomlkit

from dynamo_core.event.definition import Builds
from dynamo_core.intake.builds import stated_builds

from .snapshots import Snapshot

if TYPE_CHECKING:
    from .ledger import Ledger


def set_builds(
    ledger: "Ledger", now: Snapshot, current: str, earlier: str, discount: str | None, author: str, why: str = ""
) -> str:
    builds = stated_builds(now.event, current, earlier, discount)
    if builds != now.event.builds:
        text, reason = with_builds(now.toml, builds), reason_for(builds) + (f": {why}" if why else "")
        ledger.revise_plans(now.address, text, now.event.plan_rows, author, reason, now.revision)
    return f"{reason_for(builds)}."


def with_builds(toml: str, builds: Builds | None) -> str:
    document = tomlkit.parse(toml)
    document.pop("builds", None)
    if builds:
        document["builds"] = builds.model_dump(exclude_none=True)
    return tomlkit.dumps(document)


def reason_for(builds: Builds) -> str:
    weight = f" to {builds.discount:g}" if builds.discount else ""
    return f"Chose to judge build '{builds.current}', and to {builds.earlier} earlier builds{weight}"
