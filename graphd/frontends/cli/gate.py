"""`graphd changes --fail-on`: whether a change may pass. What cannot be judged does not pass."""

from graphd.protocol.messages import Answer
from graphd.render.words import counted, missing_paths, relations_line

RISKS = ("LOW", "MEDIUM", "HIGH", "CRITICAL")
CONDITIONS = ("broken", *(risk.lower() for risk in RISKS), "unknown")


def objections(answer: Answer, conditions: list[str]) -> list[str]:
    """Why the change fails the gate; empty if it passes."""
    found = []
    if not answer["complete"]:
        found.append(f"the answer lags ({relations_line(answer)})")
    if "missing_paths" in answer:
        found.append(missing_paths(answer))
    if "broken" in conditions and answer["broken_count"]:
        found.append(counted(answer["broken_count"], "broken caller"))
    risk = answer["risk"]
    failing = {risk for least in conditions if least.upper() in RISKS for risk in RISKS[RISKS.index(least.upper()) :]}
    if risk in failing or (risk == "UNKNOWN" and "unknown" in conditions):
        found.append(f"the risk is {risk}")
    return found
