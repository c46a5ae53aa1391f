<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Parallel>
      <Repeat num_cycles="-1">
        <LoopDouble queue="0.5;1.5;2.5;3.5" value="{speed}">
          <CopyReal in="{speed}" out="{command}"/>
        </LoopDouble>
      </Repeat>
      <Repeat num_cycles="-1">
        <LoopString queue="north;east;south;west" value="{side}">
          <Sequence>
            <CopyString in="{side}" out="{facing}"/>
            <SetBlackboard value="{side}" output_key="last"/>
          </Sequence>
        </LoopString>
      </Repeat>
      <RetryUntilSuccessful num_attempts="-1">
        <SequenceWithMemory>
          <Done/>
          <IfThenElse>
            <WasEntryUpdated entry="{facing}"/>
            <No/>
            <Inverter>
              <Yes/>
            </Inverter>
          </IfThenElse>
        </SequenceWithMemory>
      </RetryUntilSuccessful>
      <Sleep msec="3600000"/>
    </Parallel>
  </BehaviorTree>
</root>
