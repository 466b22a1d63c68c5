"""Tools for agents, each declared once and offered through every interface."""

from tablehit.tools.tool import Tool
from tablehit.tools.toolbox import Toolbox

__all__ = ["Tool", "Toolbox"]
