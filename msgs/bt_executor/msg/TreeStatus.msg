# What the executor is doing. Latched on ~/status, and sent when it changes.

builtin_interfaces/Time stamp

string tree_id
string tree_file
# Identifies the content of the file and its includes.
string tree_hash

# idle, waiting, running, paused, succeeded, failed, error, stopping or stopped
string phase
# Why the executor is in this phase, where that is not plain.
string reason

# The names of the leaves that are running.
string[] running
