string name
uint8 passes 1
