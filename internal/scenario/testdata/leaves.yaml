inputs:
  temperature:
    topic: temperature
    type: std_msgs/msg/Float32
    value: msg.data
    max_age: 2s
conditions:
  IsCool:
    when: temperature < 50
    when_unknown: failure
services:
  SetLights:
    service: lights
    type: std_srvs/srv/SetBool
    ports: {lit: {type: bool}}
    request: {data: lit}
    success: response.success
publishers:
  Announce:
    topic: announcements
    type: std_msgs/msg/String
    ports: {text: {type: string}}
    message: {data: text}
places:
  shelf: 2;1;1.5
  gate: {x: 2, y: 1, yaw: 1.5, frame: yard}
routes:
  round: [shelf, 3;3;0]
