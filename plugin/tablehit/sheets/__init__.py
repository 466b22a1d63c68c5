"""A sheet as it looks, a window at a time, and corrections to its reading, tried before they are saved."""

from tablehit.sheets.request import HeaderChange, RoleChange, TypeChange, Window
from tablehit.sheets.results import Sheet

__all__ = ["HeaderChange", "RoleChange", "Sheet", "TypeChange", "Window"]
