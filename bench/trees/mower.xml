<!-- Modes chosen by guards on the blackboard, with a battery that drains and charges. -->
<root BTCPP_format="4">
  <BehaviorTree ID="Mower">
    <Sequence>
      <Script code="charge := 1.0; docked := false; rain := 0; tilt := 2.5; zone := 'front lawn'"/>
      <ReactiveSequence>
        <Script code="charge += docked ? 0.015625 : -0.00390625; docked = charge &lt; 0.25 || docked &amp;&amp; charge &lt; 1"/>
        <Done name="StopBlade" _skipIf="tilt &lt; 25"/>
        <Fallback>
          <Yes name="InsideFence" _failureIf="zone == ''"/>
          <Busy name="CallOwner"/>
        </Fallback>
        <ReactiveFallback>
          <Precondition if="rain &gt; 3 &amp;&amp; !docked" else="FAILURE">
            <Busy name="Shelter"/>
          </Precondition>
          <Busy name="Charge" _while="docked"/>
          <ParallelAll max_failures="1">
            <Busy name="Blade" _while="tilt &lt; 25" _onHalted="blade_stopped := true"/>
            <Repeat num_cycles="-1">
              <SequenceWithMemory>
                <CopyString name="NextLane" in="{zone}" out="{lane}"/>
                <Done name="Turn"/>
                <ForceSuccess><No name="EdgeCut"/></ForceSuccess>
                <SetBlackboard output_key="last_lane" value="{lane}"/>
              </SequenceWithMemory>
            </Repeat>
          </ParallelAll>
        </ReactiveFallback>
      </ReactiveSequence>
    </Sequence>
  </BehaviorTree>
</root>
