# yaml-language-server: $schema=../leaves.schema.json
places:
  dock: 0;0;0
  boiler: 3;1;0
  pump: 3;4;1.57
routes:
  plant_room: [boiler, pump, 1;4;3.14]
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
