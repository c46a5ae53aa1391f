# One thing that happened, as in a line of a recording.

builtin_interfaces/Time stamp

# tree, phase, node, input, goal, call, publish or notice
string kind
# The tree, node, input, action, service or topic.
string name
string status
string reason

# For a node, its place in the tree, counted depth first from 0.
uint32 node
# For a goal, its id in hexadecimal.
string goal
