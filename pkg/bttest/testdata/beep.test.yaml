name: it beeps on arrival
tree: beep.xml
steps:
  - {serve: navigate_to_pose, succeed after: 5s}
  - {expect node: Beep, becomes: SUCCESS, after: 5s}
