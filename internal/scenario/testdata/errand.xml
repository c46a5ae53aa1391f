<root BTCPP_format="4">
  <BehaviorTree ID="Errand">
    <ReactiveSequence>
      <IsCool/>
      <Sequence>
        <SetLights lit="true"/>
        <Announce text="leaving"/>
        <NavigateToWaypoint name="Drive" waypoint="{target}" distance_left="{left}"/>
        <Announce text="arrived"/>
      </Sequence>
    </ReactiveSequence>
  </BehaviorTree>
</root>
