# All that happened since the last message on ~/changes, in order.

Change[] changes
