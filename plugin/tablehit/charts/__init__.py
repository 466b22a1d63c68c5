"""Charts of results, through Vega-Lite and with no model call."""

from tablehit.charts.drawing import save_chart
from tablehit.charts.spec import chart_spec

__all__ = ["chart_spec", "save_chart"]
