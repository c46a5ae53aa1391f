<root BTCPP_format="4">
  <BehaviorTree ID="BeepOnArrival">
    <Sequence>
      <NavigateToWaypoint waypoint="1;0;0"/>
      <Beep/>
    </Sequence>
  </BehaviorTree>
</root>
