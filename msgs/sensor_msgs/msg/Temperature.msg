std_msgs/Header header
float64 temperature
float64 variance
