//go:build ros

package docs

import "testing"

func TestTutorialOnROS(t *testing.T) {
	// The mission sends real goals, so keep it from a robot even outside scripts/test-ros.sh.
	t.Setenv("ROS_DOMAIN_ID", "93")
	t.Setenv("ROS_LOCALHOST_ONLY", "1")
	followTutorial(t, true)
}
