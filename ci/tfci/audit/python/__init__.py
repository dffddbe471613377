"""The rules for a wheel's Python code, which is read and never run.

Parsing every file would take far longer than the rest of the audit. So ruff checks the syntax, a
regular expression lists what looks like an import, and only the files in which such an import
leads nowhere are parsed.
"""
