<!-- Three arms in parallel, each a subtree that works through a queue of parts and sometimes fails. -->
<root BTCPP_format="4" main_tree_to_execute="Cell">
  <BehaviorTree ID="Cell">
    <Sequence>
      <Script code="made := 0; scrap := 0; mode := 2"/>
      <WhileDoElse>
        <Sequence>
          <Yes name="DoorsClosed"/>
          <Yes name="AirPressureOK"/>
          <Inverter><No name="LightCurtainBroken"/></Inverter>
        </Sequence>
        <Parallel success_count="-1" failure_count="2">
          <SubTree ID="Arm" tool="gripper" force="12.5" made="{made}" scrap="{scrap}"/>
          <SubTree ID="Arm" tool="screwdriver" force="3.0" made="{made}" scrap="{scrap}"/>
          <SubTree ID="Arm" tool="glue gun" force="0.5" made="{made}" scrap="{scrap}"/>
          <Switch2 variable="{mode}" case_1="1" case_2="2">
            <Busy name="JogConveyor"/>
            <Busy name="RunConveyor"/>
            <Busy name="HoldConveyor"/>
          </Switch2>
        </Parallel>
        <Busy name="SafeStop"/>
      </WhileDoElse>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Arm">
    <KeepRunningUntilFailure>
      <LoopInt queue="1;2;3;4;5;6;7;8" value="{slot}">
        <Fallback>
          <Sequence _onSuccess="made += 1">
            <CopyString name="ChangeTool" in="{tool}" out="{mounted}"/>
            <CopyInt name="MoveToSlot" in="{slot}" out="{at}"/>
            <Script code="travel := 0"/>
            <ReactiveFallback>
              <ScriptCondition name="Touching" code="travel &gt;= 4"/>
              <ReactiveSequence>
                <Script code="travel += 1"/>
                <CopyReal name="SetForce" in="{force}" out="{applied}"/>
                <Busy name="Approach"/>
              </ReactiveSequence>
            </ReactiveFallback>
            <ScriptCondition name="Inspect" code="at != 5"/>
          </Sequence>
          <Done name="Discard" _post="scrap += 1"/>
        </Fallback>
      </LoopInt>
    </KeepRunningUntilFailure>
  </BehaviorTree>
</root>
