package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// buildDir keeps the programs from one run to the next.
const buildDir = "build/bench"

// output runs a program to its end, and returns what it printed.
func output(name string, args ...string) string {
	var problems strings.Builder
	command := exec.Command(name, args...)
	command.Stderr = &problems
	printed, err := command.Output()
	if err != nil {
		fail("%s: %w\n%s%s", command, err, printed, problems.String())
	}
	return string(printed)
}

func buildPeer(folder string, targets []string, options ...string) {
	dir := filepath.Join(buildDir, folder)
	output("cmake", append([]string{"-S", "bench/peer", "-B", dir, "-DCMAKE_BUILD_TYPE=Release"}, options...)...)
	output("cmake", append([]string{"--build", dir, "--target"}, targets...)...)
}

// isolatedVariable is set for the copy of this program that runs in the private network.
const isolatedVariable = "BT_BENCH_ISOLATED"

// onPrivateNetwork builds the ROS programs, then measures where their goals can reach
// no robot: in a network with loopback alone, and with a /dev/shm of its own for Fast DDS.
func onPrivateNetwork(measure func()) {
	if os.Getenv(isolatedVariable) != "" {
		measure()
		return
	}
	output("sh", "-ec", `flags=$(scripts/cgo-flags.sh); eval "$flags"; go build -tags ros -o "$0/ros/" ./cmd/bt_executor ./bench/stamped`, buildDir)
	buildPeer("ros", []string{"node", "robot"}, "-DWITH_ROS=ON")

	const prepare = `ip link set lo up multicast on && mount -t tmpfs tmpfs /dev/shm && exec "$@"`
	args := []string{"--net", "--mount", "sh", "-c", prepare, "sh", must(os.Executable())}
	if os.Getuid() != 0 {
		args = append([]string{"--map-root-user"}, args...)
	}
	inner := exec.Command("unshare", append(args, os.Args[1:]...)...)
	inner.Env, inner.Stdout, inner.Stderr = append(os.Environ(), isolatedVariable+"=1"), os.Stdout, os.Stderr
	check(inner.Run())
}

// write puts a file in the scratch folder, and returns its path.
func write(name, content string) string {
	path := filepath.Join(scratch, name)
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, []byte(content), 0o644))
	return path
}
