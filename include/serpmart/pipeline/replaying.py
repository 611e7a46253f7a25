"""The step that replays a workspace's systems."""

from typing import Any

from serpmart.workspace import Workspace


def replay_systems(workspace: Workspace) -> dict[str, Any]:
    """Store what each system answers now as its run of yesterday. A system that fails is listed as refused."""
    from serpmart.offline.replay.nightly import replay_workspace

    report, summaries = replay_workspace(workspace)
    for summary in summaries:
        print(summary)
    return report.model_dump(mode="json")
