<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence>
      <Script code="charge := 0.9; state := 'deliver'; parcels := 0; door := 3"/>
      <ReactiveFallback>
        <ReactiveSequence>
          <No name="BumperPressed"/>
          <Busy name="Stop"/>
        </ReactiveSequence>
        <Busy name="Dock" _skipIf="charge &gt; 0.2"/>
        <Switch3 variable="{state}" case_1="idle" case_2="load" case_3="deliver">
          <Busy name="Wait"/>
          <Busy name="Load"/>
          <Timeout msec="3600000">
            <ParallelAll>
              <SubTree ID="Drive" target="{door}" _failureIf="charge &lt; 0.05"/>
              <KeepRunningUntilFailure>
                <Done name="Beep" _post="parcels += 1"/>
              </KeepRunningUntilFailure>
            </ParallelAll>
          </Timeout>
          <AlwaysFailure/>
        </Switch3>
      </ReactiveFallback>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Drive">
    <ReactiveSequence>
      <Yes name="Localized"/>
      <CopyInt in="{target}" out="{goal}"/>
      <TryCatch>
        <Busy name="Navigate"/>
        <Done name="Report"/>
      </TryCatch>
    </ReactiveSequence>
  </BehaviorTree>
</root>
