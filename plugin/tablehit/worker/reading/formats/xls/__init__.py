"""Reads XLS workbooks, through xlrd."""
