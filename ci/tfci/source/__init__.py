"""What a commit holds, how the checkout differs from it, and an export of it."""
