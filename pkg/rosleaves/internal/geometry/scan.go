package geometry

import (
	"errors"
	"math"

	"github.com/bt-executor/bt_executor/internal/plain"
	"github.com/bt-executor/bt_executor/pkg/ros"
)

// ScanFields are the fields of a sensor_msgs/msg/LaserScan that NearestAhead reads.
var ScanFields = []string{"angle_increment", "angle_min", "range_max", "range_min", "ranges"}

// NearestAhead returns the shortest range within halfAngle radians of straight ahead.
//
// As in REP 117, +Inf means that nothing is in range and -Inf that something is
// too close to measure. NaN and ranges outside the scanner's limits are no readings.
func NearestAhead(scan ros.Message, halfAngle float64) (float64, error) {
	ranges, ok := scan["ranges"].([]float32)
	if !ok {
		return 0, errors.New("the message is not a LaserScan")
	}
	first, _ := plain.Number(scan["angle_min"])
	step, _ := plain.Number(scan["angle_increment"])
	shortest, _ := plain.Number(scan["range_min"])
	longest, _ := plain.Number(scan["range_max"])

	nearest, usable := longest, false
	for i, beam := range ranges {
		distance := float64(beam)
		if math.IsInf(distance, 0) {
			distance = min(max(distance, 0), longest)
		} else if !(distance > 0 && distance >= shortest && distance <= longest) {
			continue
		}
		angle := first + float64(i)*step
		angle -= 2 * math.Pi * math.RoundToEven(angle/(2*math.Pi))
		if math.Abs(angle) <= halfAngle {
			nearest, usable = min(nearest, distance), true
		}
	}
	if !usable {
		return 0, errors.New("the scan has no usable beam ahead")
	}
	return nearest, nil
}
