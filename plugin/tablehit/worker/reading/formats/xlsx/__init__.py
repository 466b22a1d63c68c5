"""Reads XLSX and XLSM workbooks from their XML."""
