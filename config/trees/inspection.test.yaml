tree: inspection.xml
leaves: inspection.yaml
robot: true
given:
  - {expect call: lights, with: {data: true}}
  - {expect next goal: navigate_to_pose, with: {pose: 3;1}}

scenarios:
  - name: it follows the route, reports, and docks
    steps:
      - {expect next goal: navigate_to_pose, with: {pose: 3;4}}
      - {expect next goal: navigate_to_pose, with: {pose: 1;4}}
      - {expect next message: announcements, with: {data: inspection complete}}
      - {expect next goal: navigate_to_pose, with: {pose: 0;0}}
      - {expect next call: lights, with: {data: false}}
      - expect tree: succeeded

  - name: a low battery ends the round
    steps:
      - wait: 2s
      - robot: {battery: 0.25}
      - {expect cancel: navigate_to_pose, within: 100ms}
      - {expect next message: announcements, with: {data: inspection abandoned}}
      - {expect next goal: navigate_to_pose, with: {pose: 0;0}}
