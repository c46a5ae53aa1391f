package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/bt-executor/bt_executor/pkg/bt"
)

const plainBinary = buildDir + "/bt_executor"

func measureCommands() {
	output("go", "build", "-o", plainBinary, "./cmd/bt_executor")
	heading("Command", "Small", "Ten times that", "Growth")
	if wanted("check") {
		atTwoSizes("`check`, %d and %d copies of the patrol", 100, measureCheck)
	}
	if wanted("test") {
		atTwoSizes("`test`, %d and %d copies of the patrol's scenario file", 3, measureTest)
	}
	if wanted("replay") {
		atTwoSizes("`replay --all`, %d and %d MB", 10, measureReplay)
	}
	footnote("Each is the fastest of %d runs.", starts)
}

// runCommand measures bt_executor, which must succeed.
func runCommand(args ...string) []figure {
	// A child's peak memory starts at its parent's, so lower that.
	debug.FreeOSMemory()
	check(os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
	var best []figure
	for range starts {
		command := exec.Command(plainBinary, args...)
		var problems strings.Builder
		command.Stderr = &problems
		start := time.Now()
		if err := command.Run(); err != nil {
			fail("%s: %w\n%s", args[0], err, &problems)
		}
		if taken := float64(time.Since(start)); best == nil || taken < best[0].value {
			peak := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10
			best = []figure{{"time", milliseconds, taken}, {"peak memory", mebibytes, float64(peak)}}
		}
	}
	return best
}

// copies puts files of config/trees in each of count folders, and returns the folder above those.
func copies(count int, names ...string) string {
	above := fmt.Sprint("copies", count)
	for _, name := range names {
		content := string(must(os.ReadFile(filepath.Join("config/trees", name))))
		for i := range count {
			write(filepath.Join(above, fmt.Sprint(i), name), content)
		}
	}
	return filepath.Join(scratch, above)
}

func measureCheck(files int) []figure {
	return runCommand(append([]string{"check"}, must(filepath.Glob(copies(files, "patrol.xml")+"/*/*.xml"))...)...)
}

func measureTest(files int) []figure {
	return runCommand("test", copies(files, "patrol.xml", "patrol.test.yaml"))
}

// measureReplay records a restless tree until its folder holds that much.
func measureReplay(megabytes int) []figure {
	r := startRecorded("bench/trees/cell.xml", bt.Recheck)
	for size := int64(0); size < int64(megabytes)*9e5; {
		r.burst()
		size = 0
		for _, file := range must(os.ReadDir(r.dir)) {
			size += must(file.Info()).Size()
		}
	}
	r.close()
	return runCommand("replay", "--all", r.dir)
}
