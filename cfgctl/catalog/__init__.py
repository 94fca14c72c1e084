"""What each program's keys are, and checking data against that."""

from cfgctl.catalog.catalog import Catalog, Spec, pattern_key
from cfgctl.catalog.shapes import Fault, ShapeCheck

__all__ = ["Catalog", "Fault", "ShapeCheck", "Spec", "pattern_key"]
