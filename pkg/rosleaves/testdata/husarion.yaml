# What the safety and lights trees of Husarion's robots need from their host
# program, as YAML. The topics and limits are stand-ins.

inputs:
  battery_percent: {same_topic_as: battery_level, value: msg.percentage}
  battery_percent_round: {value: round(battery_percent * 20) / 20}
  battery_status: {same_topic_as: battery_level, value: msg.power_supply_status}
  battery_health: {same_topic_as: battery_level, value: msg.power_supply_health}
  bat_temp: {same_topic_as: battery_level, value: msg.temperature}
  cpu_temp: {topic: cpu_temp, type: std_msgs/msg/Float32, value: msg.data}
  driver_temp: {topic: driver_temp, type: std_msgs/msg/Float32, value: msg.data}
  e_stop_state: {topic: hardware/e_stop, type: std_msgs/msg/Bool, value: msg.data}
  aux_state: {topic: hardware/aux, type: std_msgs/msg/Bool, value: msg.data}
  fan_state: {topic: hardware/fan, type: std_msgs/msg/Bool, value: msg.data}

constants:
  POWER_SUPPLY_STATUS_UNKNOWN: 0
  POWER_SUPPLY_STATUS_CHARGING: 1
  POWER_SUPPLY_STATUS_DISCHARGING: 2
  POWER_SUPPLY_STATUS_NOT_CHARGING: 3
  POWER_SUPPLY_STATUS_FULL: 4
  POWER_SUPPLY_HEALTH_OVERHEAT: 2
  POWER_SUPPLY_HEALTH_DEAD: 3
  POWER_SUPPLY_HEALTH_OVERVOLTAGE: 4
  CRITICAL_BAT_TEMP: 55.0
  FATAL_BAT_TEMP: 62.0
  CPU_FAN_ON_TEMP: 70.0
  CPU_FAN_OFF_TEMP: 60.0
  DRIVER_FAN_ON_TEMP: 45.0
  DRIVER_FAN_OFF_TEMP: 35.0
  FAN_TURN_OFF_TIMEOUT: 60.0
  LOW_BATTERY_ANIM_PERIOD: 30.0
  LOW_BATTERY_THRESHOLD_PERCENT: 0.4
  CRITICAL_BATTERY_THRESHOLD_PERCENT: 0.1
  E_STOP_ANIM_ID: 0
  READY_ANIM_ID: 1
  ERROR_ANIM_ID: 2
  NO_ERROR_ANIM_ID: 3
  MANUAL_ACTION_ANIM_ID: 4
  LOW_BATTERY_ANIM_ID: 5
  CRITICAL_BATTERY_ANIM_ID: 6
  CHARGING_BATTERY_ANIM_ID: 7
  BATTERY_CHARGED_ANIM_ID: 8
  CHARGER_INSERTED_ANIM_ID: 9
  BATTERY_NOMINAL_ANIM_ID: 10
  AUTONOMOUS_ACTION_ANIM_ID: 11

blackboard:
  current_anim_id: -1
  current_battery_anim_id: -1
  current_error_anim_id: -1
  charging_anim_percent: -1.0

aliases:
  TickAfterTimeout: {node: Throttle, ports: {timeout: period}, defaults: {wait_first: true}}

conditions:
  CheckStringMsg:
    topic: "{topic_name}"
    type: std_msgs/msg/String
    ports: {topic_name: string, data: string}
    when: (msg.data ?? "") == data

services:
  CallTriggerService:
    service: "{service_name}"
    type: std_srvs/srv/Trigger
    ports: {service_name: string}
    success: response.success
  CallSetBoolService:
    service: "{service_name}"
    type: std_srvs/srv/SetBool
    ports: {service_name: string, data: bool}
    request: {data: data}
    success: response.success
  CallSetLedAnimationService:
    service: "{service_name}"
    type: husarion_ugv_msgs/srv/SetLEDAnimation
    ports: {service_name: string, id: int, param: string, repeating: {default: false}}
    request: {animation: {id: id, param: param}, repeating: repeating}
    success: response.success

publishers:
  SignalShutdown:
    topic: shutdown_reason
    type: std_msgs/msg/String
    ports: {reason: string}
    message: {data: reason}
