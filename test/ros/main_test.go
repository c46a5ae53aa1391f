//go:build ros

// Package ros tests the installed package as its users run it: built by colcon,
// started by ros2 launch or as a binary, among peers written in rclpy.
// scripts/test-ros.sh runs it for each distribution and DDS vendor.
//
//	BT_ROS_INSTALL              the result of colcon build --merge-install, to test instead of building
//	BT_BTCPP_INTERFACES_HUMBLE  a prefix with btcpp_ros2_interfaces for Humble; likewise _JAZZY
//	BT_SOAK                     how long TestSoak runs, such as 30m
package ros

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"

	// scripts/test-ros.sh fetches what a test imports before it cuts the network, and colcon needs these.
	_ "github.com/bt-executor/bt_executor/pkg/cli"
)

// testsAtOnce is more than a small computer has cores, since the tests mostly wait.
const testsAtOnce = "5"

var (
	repository = must(filepath.Abs("../.."))
	// install is colcon's install folder.
	install = os.Getenv("BT_ROS_INSTALL")
)

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", testsAtOnce)
	// Under nohup, the nodes would inherit an ignored SIGHUP. One that is caught here is reset for them.
	if signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	err := checkIsolation()
	if err == nil && install == "" {
		install, err = build()
	}
	if err != nil {
		log.Fatal(err)
	}
	m.Run()
}

func checkIsolation() error {
	for _, link := range must(net.Interfaces()) {
		if link.Flags&net.FlagUp != 0 && link.Flags&net.FlagLoopback == 0 {
			return errors.New("these tests send goals, which must not reach a robot: run them with scripts/test-ros.sh")
		}
	}
	return nil
}

// build runs colcon in a workspace that is kept, so that the next build takes seconds.
func build() (install string, err error) {
	name := fmt.Sprintf("colcon-%s-%.4x", os.Getenv("ROS_DISTRO"), sha256.Sum256([]byte(repository)))
	workspace := filepath.Join(must(os.UserCacheDir()), "bt_executor", name)
	if err := os.MkdirAll(workspace, 0o755); err != nil {
		return "", err
	}
	lock := must(os.Open(workspace))
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}
	colcon := exec.Command("colcon", "build", "--merge-install", "--paths", repository)
	colcon.Dir = workspace
	// The package must find its compiler flags by itself, as it does for a user.
	colcon.Env = slices.DeleteFunc(colcon.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "CGO_") })
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		colcon.Env = append(colcon.Env, "GOFLAGS=-race "+os.Getenv("GOFLAGS"))
	}
	if output, err := colcon.CombinedOutput(); err != nil {
		return "", fmt.Errorf("colcon build in %s: %w\n%s", workspace, err, output)
	}
	return filepath.Join(workspace, "install"), nil
}

// shipped is the path of an installed file of config/.
func shipped(name string) string {
	return filepath.Join(install, "share", "bt_executor", "config", name)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
