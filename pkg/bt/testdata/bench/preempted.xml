<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence>
      <Script code="beat := 0"/>
      <ReactiveSequence>
        <Script code="beat = beat &gt;= 3 ? 0 : beat + 1"/>
        <ReactiveFallback>
          <Precondition if="beat == 0">
            <Busy name="Evade"/>
          </Precondition>
          <Busy name="Yield" _while="beat == 1" _onHalted="halted := 1"/>
          <Sequence>
            <Yes/>
            <Timeout msec="60000">
              <Busy name="Cruise"/>
            </Timeout>
          </Sequence>
        </ReactiveFallback>
      </ReactiveSequence>
    </Sequence>
  </BehaviorTree>
</root>
