"""A crate puzzle for two. docs/tutorial.md builds it."""
