<!-- A drive that replans as it goes, is blocked now and then, and recovers. -->
<root BTCPP_format="4">
  <BehaviorTree ID="Navigator">
    <Sequence>
      <Script code="cycle := 0; goal := 'kitchen'; speed := 0.4"/>
      <ReactiveSequence>
        <Script code="cycle = cycle &gt;= 99 ? 0 : cycle + 1"/>
        <CopyString name="SelectPlanner" in="GridBased" out="{planner}"/>
        <CopyString name="SelectController" in="FollowPath" out="{controller}"/>
        <ReactiveFallback>
          <ReactiveSequence>
            <ScriptCondition name="PathValid" code="cycle &lt; 90"/>
            <Timeout msec="600000">
              <Parallel success_count="1" failure_count="1">
                <KeepRunningUntilFailure>
                  <Fallback>
                    <Inverter><No name="GoalUpdated"/></Inverter>
                    <CopyString name="ComputePath" in="{goal}" out="{path}"/>
                  </Fallback>
                </KeepRunningUntilFailure>
                <ReactiveSequence>
                  <CopyReal name="LimitSpeed" in="{speed}" out="{limit}"/>
                  <Busy name="FollowPath"/>
                </ReactiveSequence>
              </Parallel>
            </Timeout>
          </ReactiveSequence>
          <Sequence name="Recover">
            <Done name="ClearLocalCostmap"/>
            <Done name="ClearGlobalCostmap"/>
            <IfThenElse>
              <Yes name="RoomBehind"/>
              <Busy name="BackUp"/>
              <Busy name="Spin"/>
            </IfThenElse>
          </Sequence>
        </ReactiveFallback>
      </ReactiveSequence>
    </Sequence>
  </BehaviorTree>
</root>
