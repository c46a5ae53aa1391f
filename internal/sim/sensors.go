package sim

import (
	"fmt"
	"math"
	"time"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

const (
	laserBeams   = 360
	laserRange   = 20.0
	wallDistance = 5.0
	// obstacleBeams is how many beams on each side of straight ahead meet the obstacle.
	obstacleBeams = 5

	// AMCL's defaults: the motion that brings a new pose, and how far ahead it dates its transform.
	updateDistance, updateTurn = 0.25, 0.2
	transformTolerance         = time.Second

	localizedVariance, lostVariance = 0.02, 25.0
)

// Topic is a topic that the robot publishes.
type Topic struct {
	Name, Type string
	QoS        ros.QoS
	// Period is zero for a topic that speaks only when it has news.
	Period time.Duration
}

type sensor struct {
	Topic
	// read returns nil while the sensor is silent.
	read func() ros.Message
	// news is for a topic without a period.
	news      func() bool
	publisher ros.Publisher // nil once muted
}

func (r *Robot) openSensors() error {
	latched, lossy := ros.QoS{Latched: true, Depth: 1}, ros.QoS{BestEffort: true, Depth: 5}
	const transforms = "tf2_msgs/msg/TFMessage"
	r.odometry, r.correction = newTransform("odom", "base_footprint"), newTransform("map", "odom")
	r.sensors = []*sensor{
		{Topic: Topic{"battery_state", "sensor_msgs/msg/BatteryState", ros.QoS{}, time.Second}, read: r.readBattery},
		{Topic: Topic{"link_quality", "std_msgs/msg/Float32", ros.QoS{}, time.Second / 2}, read: r.readLink},
		{Topic: Topic{"emergency", "std_msgs/msg/Bool", latched, 0}, read: r.readEmergency},
		{Topic: Topic{"scan", "sensor_msgs/msg/LaserScan", lossy, time.Second / 5}, read: r.readLaser},
		{Topic: Topic{"amcl_pose", "geometry_msgs/msg/PoseWithCovarianceStamped", latched, 0}, read: r.readPose, news: r.hasMoved},
		{Topic: Topic{"/tf", transforms, ros.QoS{Depth: 100}, time.Second / 5}, read: r.readTransforms},
		{Topic: Topic{"/tf_static", transforms, latched, 0}, read: r.readMountings},
	}
	transport := r.config.Transport
	for _, s := range r.sensors {
		messageType, err := transport.Types().Message(s.Type)
		if err == nil {
			s.publisher, err = transport.Publisher(s.Name, messageType, s.QoS)
		}
		if err != nil {
			return fmt.Errorf("the robot cannot publish %s: %w", s.Name, err)
		}
	}
	return nil
}

// Topics lists what the robot publishes.
func (r *Robot) Topics() []Topic {
	topics := make([]Topic, len(r.sensors))
	for i, s := range r.sensors {
		topics[i] = s.Topic
	}
	return topics
}

// Mute makes the robot leave one of its Topics to someone else, for good.
func (r *Robot) Mute(topic string) {
	for _, s := range r.sensors {
		if s.Name == topic && s.publisher != nil {
			s.publisher.Close()
			s.publisher = nil
		}
	}
}

func (r *Robot) publishAll() {
	for _, s := range r.sensors {
		r.publish(s)
	}
}

func (r *Robot) publishDue() {
	now := time.Duration(r.steps) * stepPeriod
	for _, s := range r.sensors {
		if s.Period > 0 && now%s.Period == 0 || s.news != nil && s.news() {
			r.publish(s)
		}
	}
}

func (r *Robot) publish(s *sensor) {
	if s.publisher == nil || !s.QoS.Latched && s.publisher.Subscribers() == 0 {
		return
	}
	if message := s.read(); message != nil {
		if err := s.publisher.Publish(message); err != nil {
			r.say("no longer publishing %s: %v", s.Name, err)
			r.Mute(s.Name)
		}
	}
}

func (r *Robot) stamp(ahead time.Duration) ros.Message {
	return ros.TimeMessage(r.config.Transport.Loop().Date().Add(ahead))
}

func (r *Robot) header(frame string) ros.Message {
	return ros.Message{"frame_id": frame, "stamp": r.stamp(0)}
}

func (r *Robot) readBattery() ros.Message {
	status := "POWER_SUPPLY_STATUS_DISCHARGING"
	if r.charging && r.state.Battery == 1 {
		status = "POWER_SUPPLY_STATUS_FULL"
	} else if r.charging {
		status = "POWER_SUPPLY_STATUS_CHARGING"
	}
	return ros.Message{
		"header":              r.header("base_link"),
		"percentage":          float32(r.state.Battery),
		"voltage":             float32(21 + 4.2*r.state.Battery),
		"power_supply_status": status,
		"present":             true,
	}
}

func (r *Robot) readLink() ros.Message {
	if !r.state.Link {
		return nil
	}
	return ros.Message{"data": float32(r.state.LinkQuality)}
}

func (r *Robot) readEmergency() ros.Message { return ros.Message{"data": r.state.Emergency} }

func (r *Robot) readLaser() ros.Message {
	ranges := make([]float32, laserBeams)
	for i := range ranges {
		ranges[i] = wallDistance
	}
	for i := laserBeams/2 - obstacleBeams; i <= laserBeams/2+obstacleBeams; i++ {
		ranges[i] = float32(r.state.Obstacle)
	}
	const increment = 2 * math.Pi / laserBeams
	return ros.Message{
		"header":          r.header("base_scan"),
		"angle_min":       float32(-math.Pi),
		"angle_max":       float32(math.Pi - increment),
		"angle_increment": float32(increment),
		"range_max":       float32(laserRange),
		"ranges":          ranges,
	}
}

func (r *Robot) hasMoved() bool {
	return r.reported.Distance(r.state.Pose) >= updateDistance || r.reported.Turn(r.state.Pose) >= updateTurn
}

func (r *Robot) readPose() ros.Message {
	if !r.state.Localizer {
		return nil
	}
	variance := localizedVariance
	if !r.state.Localized {
		variance = lostVariance
	}
	covariance := make([]float64, 36)
	covariance[0], covariance[7], covariance[35] = variance, variance, variance
	r.reported = r.state.Pose
	return ros.Message{"header": r.header("map"), "pose": ros.Message{"pose": r.reported.Message(), "covariance": covariance}}
}

// readTransforms has perfect odometry, so that the localizer has nothing to correct.
func (r *Robot) readTransforms() ros.Message {
	r.odometry.moveTo(r.state.Pose)
	transforms := append(make([]any, 0, 2), r.odometry.stamped(r.stamp(0)))
	if r.state.Localizer {
		transforms = append(transforms, r.correction.stamped(r.stamp(transformTolerance)))
	}
	return ros.Message{"transforms": transforms}
}

func (r *Robot) readMountings() ros.Message {
	return ros.Message{"transforms": []any{
		newTransform("base_footprint", "base_link").stamped(r.stamp(0)),
		newTransform("base_link", "base_scan").stamped(r.stamp(0)),
	}}
}

// transform is a TransformStamped that is changed in place and published again, as a transport
// has copied a message when Publish returns. That saves a sixth of what a virtual run allocates.
type transform struct {
	pose            Pose
	message, header ros.Message
}

func newTransform(parent, child string) *transform {
	header := ros.Message{"frame_id": parent}
	return &transform{header: header, message: ros.Message{"header": header, "child_frame_id": child, "transform": Pose{}.transform()}}
}

func (t *transform) moveTo(pose Pose) {
	if pose != t.pose {
		t.pose, t.message["transform"] = pose, pose.transform()
	}
}

func (t *transform) stamped(stamp ros.Message) ros.Message {
	t.header["stamp"] = stamp
	return t.message
}
