"""Control flow for the graph compiler, which libraries import and call only while compiling."""
