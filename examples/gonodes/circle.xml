<root BTCPP_format="4">
  <BehaviorTree ID="Circle">
    <LoopDouble queue="0;120;240" value="{degrees}">
      <Sequence>
        <PointOnCircle degrees="{degrees}" pose="{stop}"/>
        <NavigateToWaypoint waypoint="{stop}"/>
      </Sequence>
    </LoopDouble>
  </BehaviorTree>
</root>
