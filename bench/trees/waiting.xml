<!-- The cheapest tick that a real mission has: one long action, and nothing to check. -->
<root BTCPP_format="4">
  <BehaviorTree ID="Errand">
    <Sequence>
      <Done name="Undock"/>
      <RetryUntilSuccessful num_attempts="3">
        <Busy name="Drive"/>
      </RetryUntilSuccessful>
      <Done name="Dock"/>
    </Sequence>
  </BehaviorTree>
</root>
