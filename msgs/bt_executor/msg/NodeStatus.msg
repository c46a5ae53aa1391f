# A node's answer, numbered as in BehaviorTree.CPP.

uint8 IDLE=0
uint8 RUNNING=1
uint8 SUCCESS=2
uint8 FAILURE=3
uint8 SKIPPED=4

uint8 status
