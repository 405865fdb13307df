"""One module a group, found by name. Each has `cases(sizes)`, which yields its `Case`s."""
