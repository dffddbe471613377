exports_files([
    "LICENSE",
    "docs/framework/api.md",
])
