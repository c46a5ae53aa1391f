<root BTCPP_format="4">
  <BehaviorTree ID="Scan">
    <ScanArea/>
  </BehaviorTree>
</root>
