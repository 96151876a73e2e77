"""What would make a query identifiable, and the estimand that would follow."""

from docalc.repairing.result import Repair
from docalc.repairing.solving import repair

__all__ = ["Repair", "repair"]
