uint8 SLOW=1
uint8 FAST=2
uint8 mode 1
uint8[<=2] modes
bool on
int8 small
int64 large
uint64 huge
float32 ratio
float64[3] weights [1, 2, 3]
string text
string<=3 code
builtin_interfaces/Duration wait
builtin_interfaces/Time at
geometry_msgs/Quaternion[] turns
