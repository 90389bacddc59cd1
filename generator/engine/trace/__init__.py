"""The tracer: an interpreter of the author's syntax that records, in the graph, whatever follows the controls.

Each module builds only on those before it: source, live, heap, recorder, tabling, branches, loops, calls, operators,
expressions, statements, tracer.
"""
