exports_files([
    "LICENSE",
    "docs/api.md",
])
