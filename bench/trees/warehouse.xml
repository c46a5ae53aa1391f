<!-- An order picker: a state machine in a Switch, whose subtrees finish and start again. -->
<root BTCPP_format="4" main_tree_to_execute="Picker">
  <BehaviorTree ID="Picker">
    <Sequence>
      <Script code="stage := 'fetch'; picked := 0; shelf := 'A-12'; payload := 0.0; steps := 0"/>
      <ReactiveSequence>
        <Inverter><No name="BumperPressed"/></Inverter>
        <Yes name="FleetLinkUp"/>
        <KeepRunningUntilFailure>
          <Switch4 variable="{stage}" case_1="fetch" case_2="pick" case_3="deliver" case_4="drop">
            <SubTree ID="Travel" destination="{shelf}" steps="{steps}" _onSuccess="stage = 'pick'"/>
            <SubTree ID="Pick" _autoremap="true" _onSuccess="stage = 'deliver'"/>
            <SubTree ID="Travel" destination="packing station 3" steps="{steps}" _onSuccess="stage = 'drop'"/>
            <Sequence>
              <Done name="TiltTray"/>
              <Script code="payload = 0.0; stage = 'fetch'"/>
            </Sequence>
            <AlwaysFailure/>
          </Switch4>
        </KeepRunningUntilFailure>
      </ReactiveSequence>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Travel">
    <Sequence>
      <CopyString name="Reserve" in="{destination}" out="{aisle}"/>
      <Script code="steps = 0"/>
      <ReactiveFallback>
        <ScriptCondition name="Arrived" code="steps &gt;= 20"/>
        <ReactiveSequence>
          <Yes name="AisleFree"/>
          <Script code="steps += 1"/>
          <Busy name="Drive"/>
        </ReactiveSequence>
      </ReactiveFallback>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Pick">
    <Sequence>
      <Script code="tries := 0"/>
      <RetryUntilSuccessful num_attempts="5">
        <Sequence>
          <Done name="Look" _post="tries += 1"/>
          <CopyReal name="Weigh" in="1.25" out="{weight}"/>
          <ScriptCondition name="Gripped" code="tries == 3"/>
        </Sequence>
      </RetryUntilSuccessful>
      <Script code="picked += 1; payload += weight"/>
    </Sequence>
  </BehaviorTree>
</root>
