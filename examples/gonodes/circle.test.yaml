name: it stops at three points of the circle
tree: circle.xml
robot: true
steps:
  - {expect next goal: navigate_to_pose, with: {pose: 2;0}}
  - {expect next goal: navigate_to_pose, with: {pose: -1;1.732}}
  - {expect next goal: navigate_to_pose, with: {pose: -1;-1.732}}
  - expect tree: succeeded
