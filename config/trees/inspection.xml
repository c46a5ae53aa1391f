<?xml version="1.0" encoding="UTF-8"?>
<!--
  Visits each stop of a route once, with the lights on, and returns to the base.
  A low battery or a stop that cannot be reached ends the round early.
  The route and the two extra leaves are in inspection.yaml.
-->
<root BTCPP_format="4">
  <BehaviorTree ID="Inspection">
    <Sequence>
      <Fallback>
        <ReactiveSequence>
          <IsBatteryOK min_level="0.3"/>
          <Sequence>
            <SetLights lit="true"/>
            <ForEach items="{plant_room}" item="{stop}">
              <NavigateToWaypoint waypoint="{stop}"/>
            </ForEach>
            <Announce text="inspection complete"/>
          </Sequence>
        </ReactiveSequence>
        <Announce text="inspection abandoned"/>
      </Fallback>
      <ReturnToBase waypoint="dock"/>
      <SetLights lit="false"/>
    </Sequence>
  </BehaviorTree>
</root>
