"""Prints docs/variables.md from the table of variables."""

from tfci.settings.variables import INERT, SECTIONS


def main() -> None:
    print("# Variables\n")
    print("[Settings](settings.md) says how they are set, and what each kind may hold.")
    print("`ci/settings_page.py` generates this page.")
    for section in SECTIONS:
        print(f"\n## {section.title}\n")
        print("| Variable | Kind | Default | Meaning |\n|---|---|---|---|")
        for variable in section.variables():
            kind = ", ".join(variable.choices) or variable.kind.replace("gate", "switch")
            default = f"`{variable.default}`" if variable.default else ""
            print(f"| `{variable}` | {kind} | {default} | {variable.help} |")
    print("\n## Accepted from `ci/official`, with a note, and not acted on\n")
    print(",\n".join(f"`{variable}`" for variable in INERT) + ".")


if __name__ == "__main__":
    main()
