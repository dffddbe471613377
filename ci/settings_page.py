"""Prints docs/variables.md from the table of variables."""

from tfci.settings.variables import SECTIONS

_KINDS = {
    "gate": "switch",
    "python": "text",
    "platform": "text",
    "suffix": "text",
    "modules": "words",
    "rules": "words",
    "capabilities": "words",
    "growth": "size or percentage",
}


def main() -> None:
    print("# Variables\n")
    print("[Settings](settings.md) says how they are set, and what each kind may hold.")
    print("`ci/settings_page.py` generates this page.")
    for title, variables in SECTIONS.items():
        print(f"\n## {title}\n")
        if variables[0].kind == "inert":
            print(",\n".join(f"`{variable.name}`" for variable in variables) + ".")
            continue
        print("| Variable | Kind | Default | Meaning |\n|---|---|---|---|")
        for variable in variables:
            kind = ", ".join(variable.choices) or _KINDS.get(variable.kind, variable.kind)
            default = f"`{variable.default}`" if variable.default else ""
            print(f"| `{variable.name}` | {kind} | {default} | {variable.help} |")


if __name__ == "__main__":
    main()
