"""Views of one run record: terminal, JUnit, HTML and GitHub Actions."""
