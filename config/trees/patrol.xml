<?xml version="1.0" encoding="UTF-8"?>
<!--
  Drives round four waypoints and scans at each, for ever.

  On a low battery, a lost link or an emergency, the robot goes to its base and
  waits there until the cause is gone. Without localization it stops where it is.
-->
<root BTCPP_format="4" main_tree_to_execute="Patrol">
  <BehaviorTree ID="Patrol">
    <WhileDoElse name="Move only when localized">
      <IsLocalized/>
      <WhileDoElse name="Patrol or go home">
        <ReactiveSequence name="Fit to patrol">
          <IsBatteryOK min_level="0.2" resume_level="0.8"/>
          <IsCommActive/>
          <Inverter name="No emergency">
            <EmergencyDetected/>
          </Inverter>
        </ReactiveSequence>
        <SubTree ID="Rounds"/>
        <SubTree ID="GoHome"/>
      </WhileDoElse>
      <SubTree ID="Wait" name="Stand still"/>
    </WhileDoElse>
  </BehaviorTree>

  <!-- SequenceWithMemory keeps its place, so an interrupted round goes on where it left off. -->
  <BehaviorTree ID="Rounds">
    <KeepRunningUntilFailure>
      <SequenceWithMemory name="Round">
        <SubTree ID="Visit" name="Visit A" waypoint="4;0;0"/>
        <SubTree ID="Visit" name="Visit B" waypoint="4;3;1.57"/>
        <SubTree ID="Visit" name="Visit C" waypoint="0;3;3.14"/>
        <SubTree ID="Visit" name="Visit D" waypoint="-2;1;-1.57"/>
      </SequenceWithMemory>
    </KeepRunningUntilFailure>
  </BehaviorTree>

  <!-- Always succeeds: a waypoint that cannot be reached is left for the next round. -->
  <BehaviorTree ID="Visit">
    <ForceSuccess>
      <Sequence>
        <RetryUntilSuccessful num_attempts="3">
          <Fallback>
            <NavigateToWaypoint waypoint="{waypoint}"/>
            <SubTree ID="PauseAndFail"/>
          </Fallback>
        </RetryUntilSuccessful>
        <Fallback>
          <ScanArea/>
          <SubTree ID="PauseAndFail"/>
        </Fallback>
      </Sequence>
    </ForceSuccess>
  </BehaviorTree>

  <!-- Never gives up, since the robot has nowhere else to go: three tries, then a longer rest. -->
  <BehaviorTree ID="GoHome">
    <Sequence>
      <RetryUntilSuccessful num_attempts="-1">
        <Fallback>
          <RetryUntilSuccessful num_attempts="3">
            <Fallback>
              <ReturnToBase waypoint="0;0;0"/>
              <SubTree ID="PauseAndFail"/>
            </Fallback>
          </RetryUntilSuccessful>
          <ForceFailure>
            <Sleep name="Rest" msec="60000"/>
          </ForceFailure>
        </Fallback>
      </RetryUntilSuccessful>
      <SubTree ID="Wait" name="Wait at the base"/>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="PauseAndFail">
    <ForceFailure>
      <Sleep name="Pause after a failure" msec="5000"/>
    </ForceFailure>
  </BehaviorTree>

  <!-- Runs until it is halted. -->
  <BehaviorTree ID="Wait">
    <KeepRunningUntilFailure>
      <AlwaysSuccess/>
    </KeepRunningUntilFailure>
  </BehaviorTree>
</root>
